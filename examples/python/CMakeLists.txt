# pip runs this file, through scikit-build-core.
cmake_minimum_required(VERSION 3.25)
project(triangles LANGUAGES CXX)

set(FERRY_BACKENDS cpu)  # NumPy's arrays are in host memory.
# A copy of this folder outside Ferry's repository uses an installed Ferry.
if(EXISTS ${PROJECT_SOURCE_DIR}/../../include/ferry/ferry.hpp)
  add_subdirectory(../.. ferry)
else()
  find_package(ferry 0.2 REQUIRED)
endif()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# Without NOMINSIZE, nanobind would have the kernels optimised for size.
nanobind_add_module(triangles NOMINSIZE NB_SUPPRESS_WARNINGS triangles.cpp)
ferry_add_kernels(triangles)
target_compile_options(triangles PRIVATE -Wall -Wextra -Wpedantic)
install(TARGETS triangles LIBRARY DESTINATION .)
