// The kernels and variables that nvcc's start-up code has registered, by their host addresses.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "../ptx/parsing/program.hpp"

namespace emulator {

struct image;

class kernel {
 public:
  kernel(image& home, std::string_view name) : home_(&home), name_(name) {}

  std::string_view name() const { return name_; }
  // Decodes it at the first call, and ends the process if it cannot.
  ptx::program& program();
  // Runs ptxas at the first call.
  const ptx::resources& resources();
  // Ends the process with the cause and the kernel's name.
  [[noreturn]] void report(const char* cause) const;

  std::optional<std::size_t> allowed_shared_bytes;

 private:
  image* home_;
  std::string_view name_;
  std::optional<ptx::program> program_;
  std::optional<ptx::resources> resources_;
};

// The caller holds a stand_in::call. Null, or empty, for an address that was not registered.
kernel* find_kernel(const void* stub);
std::span<std::byte> find_variable(const void* shadow);

}  // namespace emulator
