# The project that .ci/hip builds: the tests of kernels and the scenarios for an AMD GPU and for the stand-in.
# Most of the time goes into headers, so each program's files are compiled as one.
cmake_minimum_required(VERSION 3.25)
project(ferry_on_hip LANGUAGES CXX)

cmake_path(SET tests NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
add_subdirectory(${tests}/.. ferry)
find_package(GTest REQUIRED)
enable_testing()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_compile_definitions(FERRY_TEST_BACKEND=hip_backend)
include_directories(${tests})

file(GLOB runtime CONFIGURE_DEPENDS ../*.cpp)
list(FILTER runtime EXCLUDE REGEX "_test\\.cpp$")
add_library(stand_in STATIC ${runtime})
target_include_directories(stand_in SYSTEM BEFORE PUBLIC ../include)
target_compile_definitions(stand_in PUBLIC FERRY_DETAIL_HIP_STAND_IN)
target_link_libraries(stand_in PUBLIC ferry::ferry)
set_source_files_properties(../blocks.cpp ../fiber.cpp PROPERTIES COMPILE_OPTIONS -O2)

function(add_program name)
  list(TRANSFORM ARGN PREPEND ${tests}/ REGEX "^[a-z]")
  foreach(program ${name}_gpu ${name}_stand_in)
    add_executable(${program} ${ARGN})
    set_target_properties(${program} PROPERTIES UNITY_BUILD ON)
    target_link_libraries(${program} PRIVATE GTest::gtest_main)
  endforeach()
  ferry_add_kernels(${name}_gpu)
  # Host code is not optimised, which halves the build. Here clang 19 refuses the spelling -O1.
  target_compile_options(${name}_gpu PRIVATE "SHELL:-Xarch_device --optimize=1")
  target_link_libraries(${name}_stand_in PRIVATE stand_in)
  add_test(NAME ${name} COMMAND ${name}_stand_in)
endfunction()

add_program(kernels launch/arguments_test.cpp backends/services_test.cpp
            kernel/builtins_test.cpp kernel/math_test.cpp kernel/groups_test.cpp
            kernel/shared_loops_test.cpp algorithms/numbers_test.cpp
            algorithms/structs_test.cpp containers/growing_test.cpp memory/parts_test.cpp)
# clang 19 warns inside libstdc++ 12's std::stable_sort, which these tests compare with.
target_compile_options(kernels_gpu PRIVATE -Wno-deprecated-declarations)
target_compile_options(kernels_stand_in PRIVATE -Wno-deprecated-declarations)

include(${tests}/scenarios/join.cmake)
file(GLOB scenarios CONFIGURE_DEPENDS ${tests}/scenarios/*.cpp)
ferry_join_programs(scenarios.cpp ${scenarios})
add_program(scenarios ${CMAKE_CURRENT_BINARY_DIR}/scenarios.cpp)

# A HIP build must still work where there is no AMD GPU.
add_test(NAME scenarios_as_compiled COMMAND scenarios_gpu)

add_executable(driver_stand_in driver_test.cpp)
target_link_libraries(driver_stand_in PRIVATE stand_in GTest::gtest_main)
add_test(NAME driver COMMAND driver_stand_in --gtest_filter=-cuda_value.*)
set_tests_properties(kernels scenarios scenarios_as_compiled driver PROPERTIES TIMEOUT 300)
