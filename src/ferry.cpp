// The code that is no template, compiled once. See ferry/core/compiler/compiled.hpp.
#define FERRY_DETAIL_IS_LIBRARY

#undef FERRY_NO_CHECKED
#include <ferry/ferry.hpp>
