option(FERRY_TEST_STAND_IN "Without CUDA, also run the suite on the stand-in CUDA runtime" ON)
option(FERRY_TEST_SCENARIOS_ONLY "Build only the scenarios, which need no GoogleTest" OFF)
if(FERRY_TEST_SCENARIOS_ONLY)
  set(FERRY_TEST_STAND_IN OFF)
else()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
option(FERRY_TEST_OPTIMISER "Test what the optimiser makes of kernels" ON)
set(FERRY_TEST_FILE "" CACHE STRING "The one file in tests/ to build, for the host's back ends")
option(FERRY_TEST_INTEROP "Also test ferry/interop, which needs each of its libraries" OFF)

# Most tests compile for far longer than they run, so a target that needs speed asks for it. The
# presets that optimise all of them name no build type.
foreach(language CXX CUDA HIP)
  string(REPLACE -O3 "" CMAKE_${language}_FLAGS_RELEASE "${CMAKE_${language}_FLAGS_RELEASE}")
endforeach()
function(ferry_optimise level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
  endforeach()
endfunction()

if(FERRY_TEST_FILE)
  add_executable(one_test ${FERRY_TEST_FILE})
  target_include_directories(one_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(one_test PRIVATE ferry::ferry ferry_warnings GTest::gtest_main)
  add_test(NAME ${FERRY_TEST_FILE} COMMAND one_test --gtest_brief=1)
  return()
endif()

add_subdirectory(cuda_stand_in)
if(FERRY_TEST_EMULATOR)
  add_subdirectory(emulator)
  set(CMAKE_CUDA_ARCHITECTURES ${FERRY_EMULATED_ARCHITECTURES})
endif()

# Builds the programs that run on every back end, and no others. suite.txt lists them.
add_custom_target(suite)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/suite.txt CONTENT "$<JOIN:$<TARGET_PROPERTY:suite,PROGRAMS>,\n>\n")
function(ferry_add_to_suite name)
  add_dependencies(suite ${name})
  set_property(TARGET suite APPEND PROPERTY PROGRAMS ${name})
endfunction()

# ferry_add_test_program(name file...)
# A program that runs on every back end: on real CUDA where it is compiled in, else on the stand-in.
function(ferry_add_test_program name)
  add_executable(${name} ${ARGN})
  ferry_add_to_suite(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ferry::ferry ferry_warnings)
  if(FERRY_WITH_CUDA)
    ferry_compile_as_cuda(${name})
    ferry_run_on_emulator(${name})
  elseif(FERRY_WITH_HIP)
    ferry_compile_as_hip(${name})
  elseif(FERRY_WITH_SYCL)
    ferry_compile_as_sycl(${name})
  elseif(FERRY_TEST_STAND_IN)
    target_link_libraries(${name} PRIVATE ferry_cuda_stand_in)
  endif()
endfunction()

# Tests that are written once and run on every back end.
function(ferry_add_suite name)
  ferry_add_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  # Listing the tests starts the GPU's driver, which can take longer than the usual 5 seconds.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS suite TIMEOUT 300)
endfunction()

# The target without_cub builds and runs, for CUDA alone, the programs that otherwise use CUB.
add_custom_target(without_cub)
function(ferry_also_without_cub name)
  if(FERRY_WITH_CUDA)
    set(program ${name}_without_cub)
    add_executable(${program} EXCLUDE_FROM_ALL ${ARGN})
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${program} PRIVATE ferry::ferry ferry_warnings GTest::gtest_main)
    target_compile_definitions(${program} PRIVATE FERRY_NO_CUB FERRY_TEST_BACKEND=cuda_backend)
    ferry_compile_as_cuda(${program})
    ferry_run_on_emulator(${program})
    add_custom_target(run_${program} COMMAND ${program})
    add_dependencies(without_cub run_${program})
  endif()
endfunction()

add_subdirectory(scenarios)
if(FERRY_WITH_CUDA)
  add_executable(gpu_probe backends/cuda/probe.cu)
  target_link_libraries(gpu_probe PRIVATE ferry_warnings)
  ferry_compile_as_cuda(gpu_probe)
  ferry_run_on_emulator(gpu_probe)
endif()
if(FERRY_TEST_SCENARIOS_ONLY)
  return()
endif()

# Sets `name` to one source file that includes these tests. They then share their headers and
# instantiations, with any compiler.
function(ferry_join_tests name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1_test.cpp\"\n")
  string(JOIN "" joined ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${joined}")
  set(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp PARENT_SCOPE)
endfunction()

# Tests of the host's back ends alone, which the host compiler builds.
add_custom_target(host_tests)
function(ferry_add_host_test name)
  add_executable(${name} ${ARGN})
  add_dependencies(host_tests ${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ferry::ferry ferry_warnings GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS host.${name} TIMEOUT 300)
endfunction()

ferry_join_tests(structs rules/structs memory/arrays memory/nested memory/round_trip
                 containers/soa launch/arguments rules/maps)
ferry_add_suite(structs_test ${structs})
target_compile_definitions(structs_test PRIVATE FERRY_NO_CUB)
ferry_add_host_test(host_structs_test rules/odd_types_test.cpp rules/plain_test.cpp
                    rules/forgotten_test.cpp core/address_set_test.cpp
                    memory/bulk_test.cpp memory/convert_test.cpp memory/copy_test.cpp
                    memory/objects_test.cpp
                    containers/resend_test.cpp)
if(NOT FERRY_TEST_INTEROP) # which has the same tests with checkpoints
  ferry_add_host_test(random_types_test memory/random_types_test.cpp)
endif()
# ThreadSanitizer has an operator new of its own, which cannot be replaced.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  ferry_add_host_test(allocation_test memory/failures_test.cpp)
endif()
ferry_add_host_test(extension_test interop/message_test.cpp interop/traits_test.cpp
                    classes/host_test.cpp)
if(FERRY_TEST_INTEROP)
  add_subdirectory(interop)
endif()
add_subdirectory(refused)
add_test(NAME Gdb.PrintsArraysAndViews COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gdb/check ${CMAKE_CXX_COMPILER})
set_tests_properties(Gdb.PrintsArraysAndViews PROPERTIES SKIP_RETURN_CODE 77 LABELS gdb)

ferry_join_tests(language kernel/builtins kernel/math kernel/groups kernel/shared_loops kernel/lanes
                 kernel/standard_library launch/faults launch/large backends/services classes/kernels classes/living)
ferry_add_suite(kernel_language_test ${language})
target_compile_definitions(kernel_language_test PRIVATE FERRY_NO_CUB)
set(algorithm_tests algorithms/numbers algorithms/structs)
if(FERRY_WITH_CUDA) # here, where CUB is parsed anyway
  list(APPEND algorithm_tests backends/cuda/resources)
endif()
ferry_join_tests(algorithms ${algorithm_tests})
ferry_add_suite(algorithms_test ${algorithms})
ferry_also_without_cub(algorithms_test ${algorithms})

if(FERRY_TEST_EMULATOR)
  set(launch_counts launch/counts kernel/traffic algorithms/traffic)
endif()
ferry_join_tests(applications backends/any/any memory/on_device memory/parts containers/growing
                 algorithms/results ${launch_counts})
ferry_add_suite(applications_test ${applications})
target_compile_definitions(applications_test PRIVATE FERRY_NO_CUB)
# nvcc reads a file four times, so the longest programs meet the checked back end in .ci/sanitize.
# Two of them also do without the check of calls, as the emulator shows what a dropped call spoils.
if(FERRY_TEST_EMULATOR)
  set_property(TARGET structs_test applications_test kernel_language_test APPEND
               PROPERTY COMPILE_DEFINITIONS FERRY_TEST_WITHOUT_CHECKED)
  set_property(TARGET structs_test applications_test PROPERTY CUDA_COMPILER_LAUNCHER ${CMAKE_CUDA_COMPILER_LAUNCHER})
endif()
ferry_add_host_test(primitives_test algorithms/primitives_test.cpp kernel/manual_test.cpp
                    backends/cpu/process_test.cpp backends/cpu/schedule_test.cpp)
ferry_optimise(1 primitives_test ferry_cuda_stand_in)
ferry_add_host_test(checked_test backends/checked/faults_test.cpp backends/checked/clean_test.cpp
                    backends/checked/hidden_test.cpp backends/checked/crashes_test.cpp
                    backends/checked/pointers_test.cpp backends/checked/order_test.cpp)
if(FERRY_TEST_OPTIMISER)
  add_subdirectory(optimised)
endif()
if(FERRY_WITH_CUDA)
  ferry_join_tests(driver backends/cuda/driver backends/cuda/groups)
  ferry_add_suite(cuda_driver_test ${driver})
  ferry_add_suite(cuda_layout_test backends/cuda/layout_test.cpp)
  target_compile_definitions(cuda_layout_test PRIVATE FERRY_NO_CUB)
  # Its types are mislaid on purpose, and their kernels never start.
  set_property(TARGET cuda_layout_test PROPERTY CUDA_COMPILER_LAUNCHER "")
  # The host compiler's file comes first, so the linker keeps its inline functions.
  add_executable(mixed_any_test backends/any/mixed_main.cpp backends/any/mixed_kernels.cpp)
  target_include_directories(mixed_any_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(mixed_any_test PRIVATE ferry::ferry ferry_warnings)
  ferry_compile_as_cuda(mixed_any_test SOURCES backends/any/mixed_kernels.cpp)
  ferry_run_on_emulator(mixed_any_test)
  add_test(NAME Cuda.any_backend_in_two_files COMMAND mixed_any_test cuda)
  foreach(script print-format host-calls dropped-calls architectures)
    add_test(NAME Cuda.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/backends/cuda/${script}
                                         ${CMAKE_CUDA_COMPILER})
  endforeach()
endif()
add_executable(profile_program core/profile_program.cpp)
target_link_libraries(profile_program PRIVATE ferry::ferry ferry_warnings)
add_test(NAME Profile.table_at_exit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/core/profile
                                            $<TARGET_FILE:profile_program>)
if(LINUX) # as that script needs GNU's tools
  add_test(NAME Scripts.gpu-check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/gpu-check)
endif()

if(FERRY_WITH_SYCL)
  add_subdirectory(backends/sycl)
endif()

if(FERRY_BUILD_CONTOUR)
  add_subdirectory(contour)
endif()
