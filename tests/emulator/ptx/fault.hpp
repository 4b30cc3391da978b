// The two ways in which an emulated kernel stops early.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace ptx {

// Something that PTX leaves undefined, or that the emulator does not know.
struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The kernel ended itself, which a GPU reports to the host.
struct trap {
  bool assertion = false;
};

template <class... Piece>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Piece&... pieces) {
  std::ostringstream text;
  (text << ... << pieces);
  throw fault(text.str());
}

}  // namespace ptx
