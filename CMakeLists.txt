cmake_minimum_required(VERSION 3.25)
project(ferry VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Sends C++ structs to kernels on CPU threads and GPUs")

option(FERRY_BUILD_CONTOUR "Build ferry-contour" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_BUILD_TESTS "Build the tests" OFF)
option(FERRY_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(FERRY_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_WERROR "Treat warnings in Ferry's own targets as errors" OFF)

include(GNUInstallDirs)
include(cmake/ferry-kernels.cmake)

add_library(ferry INTERFACE)
add_library(ferry::ferry ALIAS ferry)
target_compile_features(ferry INTERFACE cxx_std_20)
target_include_directories(ferry INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Not exported: an installed package looks for OpenMP again, for its user's compiler.
ferry_find_threads(threads)
target_link_libraries(ferry INTERFACE "$<BUILD_INTERFACE:${threads}>")

if(FERRY_INSTALL)
  include(cmake/install.cmake)
endif()

if(FERRY_BUILD_CONTOUR OR FERRY_BUILD_TESTS OR FERRY_BUILD_BENCHMARKS)
  include(cmake/own-targets.cmake)
endif()
if(FERRY_BUILD_TESTS)
  include(tests/emulator/programs.cmake)
endif()
add_subdirectory(contour)
if(FERRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FERRY_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
