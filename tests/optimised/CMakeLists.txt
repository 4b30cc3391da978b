# What the optimiser makes of kernels, under each instruction set.
ferry_add_host_test(optimised_test differential_test.cpp const_variant_test.cpp width_test.cpp)
target_compile_definitions(optimised_test PRIVATE FERRY_NO_CHECKED)
ferry_optimise(2 optimised_test)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang") # which may have no wide loops otherwise
  ferry_vectorise_kernels(optimised_test)
endif()
add_test(NAME Optimised.calls_vector_maths COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/calls-vector-maths
         $<TARGET_FILE:optimised_test> "${CMAKE_CXX_COMPILER_ID}-$<CONFIG>")
set_tests_properties(Optimised.calls_vector_maths PROPERTIES SKIP_RETURN_CODE 77)

function(ferry_test_each_instruction_set name program)
  foreach(set baseline avx2 avx512)
    add_test(NAME ${name}.with_${set} COMMAND ${program} --gtest_brief=1)
    set_tests_properties(${name}.with_${set} PROPERTIES LABELS ${program} TIMEOUT 300
                         ENVIRONMENT FERRY_INSTRUCTION_SET=${set}
                         SKIP_REGULAR_EXPRESSION "is \"${set}\". This processor has")
  endforeach()
endfunction()
ferry_test_each_instruction_set(Optimised optimised_test)

ferry_join_tests(lanes kernel/lanes optimised/lanes_maths)
add_executable(lanes_test ${lanes})
target_include_directories(lanes_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(lanes_test PRIVATE ferry::ferry ferry_warnings GTest::gtest_main)
target_compile_definitions(lanes_test PRIVATE FERRY_NO_CHECKED)
ferry_optimise(2 lanes_test)
ferry_test_each_instruction_set(Lanes lanes_test)
