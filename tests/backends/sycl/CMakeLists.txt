# Built as a user would: the kernel files are in a static library, and the program's own file and
# one of the library's are compiled for the host alone.
add_library(sycl_mixed_library STATIC mixed_kernels.cpp mixed_plain.cpp)
target_link_libraries(sycl_mixed_library PRIVATE ferry_warnings)
ferry_add_kernels(sycl_mixed_library SOURCES mixed_kernels.cpp)
add_executable(sycl_mixed_test mixed_test.cpp)
target_include_directories(sycl_mixed_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sycl_mixed_test PRIVATE
  sycl_mixed_library ferry::ferry ferry_warnings GTest::gtest_main)
add_test(NAME sycl_mixed_test COMMAND sycl_mixed_test)
set_tests_properties(sycl_mixed_test PROPERTIES LABELS suite)
add_dependencies(suite sycl_mixed_test)

add_executable(sycl_any_test ../any/mixed_main.cpp ../any/mixed_kernels.cpp)
target_include_directories(sycl_any_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sycl_any_test PRIVATE ferry::ferry ferry_warnings)
ferry_add_kernels(sycl_any_test SOURCES ../any/mixed_kernels.cpp)
add_test(NAME sycl_any_test COMMAND sycl_any_test sycl)
set_tests_properties(sycl_any_test PROPERTIES LABELS suite)
add_dependencies(suite sycl_any_test)

ferry_add_suite(sycl_backend_test backend_test.cpp)
ferry_add_suite(sycl_float_test float_test.cpp)
