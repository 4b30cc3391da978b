// Includes the whole SYCL back end.
#pragma once

#include <ferry/backends/sycl/driver.hpp>
#include <ferry/backends/sycl/services.hpp>
