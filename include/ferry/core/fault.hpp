// FERRY_ASSERT, for programs that include it by this name. No other header does.
#pragma once

#include <ferry/backends/kernel_support.hpp>
