# One test per program that must not compile. A precompiled header makes each take under a second.
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR}/include)
set(header ${CMAKE_CURRENT_BINARY_DIR}/umbrella.hpp)
file(CONFIGURE OUTPUT ${header} CONTENT "#include <ferry/ferry.hpp>\n")
add_test(NAME Refused.Setup COMMAND ${compile} -x c++-header ${header} -o ${header}.gch)
set_tests_properties(Refused.Setup PROPERTIES FIXTURES_SETUP umbrella LABELS refused)

# The folders are those of include/ferry, but for cuda/ and gcc/, which only one compiler refuses.
file(GLOB programs CONFIGURE_DEPENDS */*.cpp)
list(FILTER programs EXCLUDE REGEX "/cuda/[^/]*$")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(FILTER programs EXCLUDE REGEX "/gcc/[^/]*$")
endif()
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_test(NAME Refused.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${program} ${compile}
                                        -fsyntax-only -include ${header})
  set_tests_properties(Refused.${name} PROPERTIES FIXTURES_REQUIRED umbrella LABELS refused)
endforeach()

if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  foreach(name cuda/hidden_std_complex cuda/host_only_call launch/host_data_on_device)
    add_test(NAME Refused.nvcc.${name}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp
                     ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -x cu -ptx -o /dev/null
                     -DFERRY_NO_CUB -I${PROJECT_SOURCE_DIR}/include)
    set_tests_properties(Refused.nvcc.${name} PROPERTIES LABELS refused)
  endforeach()
endif()
