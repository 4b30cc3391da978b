# A stand-in for the CUDA runtime. What links it compiles the CUDA back end with the host compiler.
add_library(ferry_cuda_stand_in STATIC EXCLUDE_FROM_ALL
  blocks.cpp copies.cpp device_memory.cpp devices.cpp fiber.cpp kernels.cpp names.cpp streams.cpp)
target_include_directories(ferry_cuda_stand_in SYSTEM BEFORE PUBLIC include)
target_compile_definitions(ferry_cuda_stand_in PUBLIC FERRY_DETAIL_CUDA_STAND_IN)
target_link_libraries(ferry_cuda_stand_in PUBLIC ferry::ferry PRIVATE ferry_warnings)
if(APPLE) # which has <ucontext.h> only on request
  target_compile_definitions(ferry_cuda_stand_in PRIVATE _XOPEN_SOURCE=700 _DARWIN_C_SOURCE)
endif()

# Every item of every kernel passes through these, so they are optimised in any build. A fiber that
# is parked in them would also unbalance ThreadSanitizer's record of the call stack.
set_source_files_properties(blocks.cpp fiber.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-sanitize=thread")

# Built with the host compiler even where CUDA is, so the back end's code runs with no GPU.
if(FERRY_TEST_STAND_IN)
  add_executable(stand_in_test ../backends/cuda/driver_test.cpp ../backends/cuda/groups_test.cpp
                 failures_test.cpp strictness_test.cpp two_devices_test.cpp)
  target_link_libraries(stand_in_test PRIVATE ferry_cuda_stand_in ferry_warnings GTest::gtest_main)
  target_compile_options(stand_in_test PRIVATE -O0)
  set_target_properties(stand_in_test PROPERTIES UNITY_BUILD ON)
  gtest_discover_tests(stand_in_test TEST_PREFIX stand_in. DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS stand-in TIMEOUT 300)
endif()
