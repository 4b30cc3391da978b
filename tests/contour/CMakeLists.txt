# Only extract_test.cpp and traffic_test.cpp hold kernels. The other tests reach every back end through the tool's.
add_library(contour_samples STATIC fixtures/hdf_samples.cpp fixtures/samples.cpp)
target_link_libraries(contour_samples
  PUBLIC ferry_contour_reading
  PRIVATE ferry_warnings ferry_contour_deflate ferry_contour_hdf5 ferry_contour_lz4 ferry_contour_lzma)
target_compile_options(contour_samples PRIVATE -O0)

find_package(PNG REQUIRED)
set(kernel_tests extract_test.cpp)
if(FERRY_TEST_EMULATOR)
  ferry_join_tests(kernel_tests contour/extract contour/traffic)
endif()
add_executable(contour_test
  cells_test.cpp collection_test.cpp command_test.cpp ${kernel_tests} lines_test.cpp
  picture_test.cpp fixtures/random_grids.cpp read_test.cpp refine_test.cpp surface_test.cpp)
target_link_libraries(contour_test PRIVATE
  contour_samples ferry_contour_command ferry_warnings GTest::gtest_main PNG::PNG)
set_target_properties(contour_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# These compile for longer than they run.
target_compile_options(contour_test PRIVATE $<$<CONFIG:Release>:-O0>)
target_include_directories(contour_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(contour_test PRIVATE FERRY_NO_CUB)
ferry_add_kernels(contour_test SOURCES ${kernel_tests})
ferry_run_on_emulator(contour_test)
ferry_add_to_suite(contour_test)
add_test(NAME contour_test COMMAND contour_test)
set_tests_properties(contour_test PROPERTIES LABELS suite TIMEOUT 300)

# The tool's own object files, with the emulator in place of CUDA's runtime.
if(FERRY_TEST_EMULATOR)
  add_executable(ferry-contour-emulated ${PROJECT_SOURCE_DIR}/contour/tool/main.cpp)
  target_link_libraries(ferry-contour-emulated PRIVATE ferry_contour_command)
  ferry_run_on_emulator(ferry-contour-emulated)
endif()

# The script fuzz/run builds this in a folder of its own, with the instrumentation that it needs.
add_executable(contour_fuzz EXCLUDE_FROM_ALL fuzz/fuzz_main.cpp)
target_link_libraries(contour_fuzz PRIVATE contour_samples ferry_warnings)
target_link_options(contour_fuzz PRIVATE -fsanitize=fuzzer)
target_compile_options(contour_fuzz PRIVATE -O0)  # the kernels, whose share of a run is small
