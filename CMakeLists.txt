cmake_minimum_required(VERSION 3.25)

set(version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/ferry/core/types/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define FERRY_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

project(ferry VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Sends C++ structs to kernels on CPU threads and GPUs")

option(FERRY_BUILD_CONTOUR "Build ferry-contour" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_BUILD_TESTS "Build the tests" OFF)
option(FERRY_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(FERRY_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_WERROR "Treat warnings in Ferry's own targets as errors" OFF)

include(GNUInstallDirs)
include(cmake/ferry-kernels.cmake)
include(cmake/ferry-library.cmake)

add_library(ferry INTERFACE)
add_library(ferry::ferry ALIAS ferry)
target_compile_features(ferry INTERFACE cxx_std_20)
target_include_directories(ferry INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Not exported: an installed package looks for OpenMP, and compiles the library, with its user's compiler.
ferry_find_threads(threads)
ferry_add_library(src/ferry.cpp ${PROJECT_SOURCE_DIR}/include "${threads}" definitions libraries)
target_compile_definitions(ferry INTERFACE "$<BUILD_INTERFACE:${definitions}>")
target_link_libraries(ferry INTERFACE "$<BUILD_INTERFACE:${libraries}>" "$<BUILD_INTERFACE:${threads}>")

if(FERRY_INSTALL)
  include(cmake/install.cmake)
endif()

if(FERRY_BUILD_CONTOUR OR FERRY_BUILD_TESTS OR FERRY_BUILD_BENCHMARKS)
  include(cmake/own-targets.cmake)
  if(TARGET ferry_compiled)
    target_link_libraries(ferry_compiled PRIVATE ferry_warnings)
  endif()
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
