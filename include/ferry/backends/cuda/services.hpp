// The functions for a program's own CUDA streams.
#pragma once

#include <ferry/backends/gpu/services.hpp>
