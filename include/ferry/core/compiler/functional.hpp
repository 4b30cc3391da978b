// Includes std::function, std::plus, std::less and the like, without the rest of <functional>.
#pragma once

#include <cstddef>

// The rest of libstdc++'s <functional> would add a fifth of a second to each file.
#if defined(__GLIBCXX__) && __has_include(<bits/std_function.h>) && __has_include(<bits/stl_function.h>)
#include <bits/std_function.h>
#include <bits/stl_function.h>
#else
#include <functional>
#endif
