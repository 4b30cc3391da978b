# One target of each kind, for .ci/options to see which of them use Ferry's compiled library.
cmake_minimum_required(VERSION 3.25)
project(options LANGUAGES CXX)
add_subdirectory(../.. ferry)

add_executable(program main.cpp)
add_library(shared SHARED kernels.cpp)
add_library(module MODULE kernels.cpp)
add_library(static STATIC kernels.cpp)
add_library(object OBJECT kernels.cpp)
foreach(target program shared module static object)
  target_link_libraries(${target} PRIVATE ferry::ferry)
endforeach()
target_link_libraries(program PRIVATE static)
