// What ptxas makes of a kernel for an H100: its registers, and the frame of each of its functions.
#pragma once

#include <string_view>

#include "../ptx/parsing/program.hpp"

namespace emulator {

// Throws `fault` if ptxas refuses the kernel.
ptx::resources assemble(const ptx::module& source, const ptx::routine& kernel);

}  // namespace emulator
