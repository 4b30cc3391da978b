// Ferry's version. CMakeLists.txt and conanfile.py read the three numbers from this file.
#pragma once

#define FERRY_VERSION_MAJOR 0
#define FERRY_VERSION_MINOR 2
#define FERRY_VERSION_PATCH 0

/// The version as one number, for `#if`. Version 1.2.3 would be 10203.
#define FERRY_VERSION \
  (FERRY_VERSION_MAJOR * 10000 + FERRY_VERSION_MINOR * 100 + FERRY_VERSION_PATCH)

/// The version as a string literal, such as "1.2.3".
#define FERRY_VERSION_STRING \
  FERRY_DETAIL_VERSION_OF(FERRY_VERSION_MAJOR, FERRY_VERSION_MINOR, FERRY_VERSION_PATCH)

// The first macro expands the names to their numbers, and the second quotes those.
#define FERRY_DETAIL_VERSION_OF(x, y, z) FERRY_DETAIL_VERSION_TEXT(x, y, z)
#define FERRY_DETAIL_VERSION_TEXT(x, y, z) #x "." #y "." #z
