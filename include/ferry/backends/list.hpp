// The back ends besides the CPU, one line each. See core/backend/entry.hpp.
#pragma once

#include <ferry/backends/checked/entry.hpp>
#include <ferry/backends/cuda/entry.hpp>
#include <ferry/backends/hip/entry.hpp>
#include <ferry/backends/sycl/entry.hpp>
