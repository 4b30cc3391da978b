# A user's project. It takes Ferry from a git repository if one is given, else from a package.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(FERRY_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(ferry GIT_REPOSITORY ${FERRY_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(ferry)
else()
  find_package(ferry 0.1 REQUIRED)
endif()

add_executable(user main.cpp)
ferry_add_kernels(user)

add_executable(precompiled EXCLUDE_FROM_ALL main.cpp)
ferry_add_kernels(precompiled)
target_precompile_headers(precompiled PRIVATE <ferry/ferry.hpp>)

add_library(surfaces OBJECT EXCLUDE_FROM_ALL surfaces.cpp)
target_link_libraries(surfaces PRIVATE ferry::contour)
