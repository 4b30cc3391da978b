// The functions and variables of one PTX file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "../types.hpp"
#include "tokens.hpp"

namespace ptx {

// What the emulator needs from the runtime above it, which defines these.
namespace device {

struct allocation {
  std::byte* start;
  std::size_t bytes;
};

// The memory around an address. Throws `fault`, with the reason, if kernels cannot use it.
allocation find(u64 address);
// Aligned to 256 bytes.
std::byte* allocate(std::size_t bytes);
void release(void* data);

}  // namespace device

struct variable {
  std::string_view name;
  space home = space::global;
  type element;
  std::size_t alignment = 1;
  std::size_t bytes = 0;  // 0 for the shared memory that a launch sizes
  std::string_view initialiser;
  std::byte* address = nullptr;  // of a global, from its first use on
};

// Reads from after the state space to the end of the extents.
variable read_variable(tokens& input, space home);

struct routine {
  std::string_view name;
  bool is_kernel = false;
  std::vector<variable> results;
  std::vector<variable> parameters;
  std::string_view text;  // of a definition, from its linkage on
  std::string_view body;  // empty if it is only declared
  u64 most_threads = 1024;
};

// Only finds where each function is. A kernel is decoded at its first launch.
class module {
 public:
  explicit module(std::string_view text);

  int architecture() const { return architecture_; }

  // The module without its other kernels.
  std::string text_with_only(const routine& kernel) const;

  // Null if there is none.
  const routine* find_routine(std::string_view name) const;
  variable* find_variable(std::string_view name);

  // A function's address is that of its `routine`.
  const routine& routine_at(u64 address) const;
  std::byte* address_of(variable& global);

 private:
  void read_routine(tokens& input, bool is_kernel, const char* start);
  u64 read_initial_value(tokens& input, type element);

  std::string_view text_;
  int architecture_ = 0;
  std::unordered_map<std::string_view, routine> routines_;
  std::unordered_map<std::string_view, variable> variables_;
};

}  // namespace ptx
