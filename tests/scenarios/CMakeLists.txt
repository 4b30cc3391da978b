# Users' programs that must work unchanged, and the examples. Each checks its own answer.
include(join.cmake)
file(GLOB programs CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/examples/*.cpp
     ${PROJECT_SOURCE_DIR}/examples/guide/*.cpp)
set(joined ${CMAKE_CURRENT_BINARY_DIR}/scenarios.cpp)
ferry_join_programs(${joined} ${programs})
ferry_add_test_program(scenarios ${joined})
add_test(NAME Scenarios COMMAND scenarios)
set_tests_properties(Scenarios PROPERTIES LABELS suite)
foreach(backend cpu checked)
  add_test(NAME Examples.${backend} COMMAND scenarios examples_)
  add_test(NAME Guide.${backend} COMMAND scenarios guide_)
  set_tests_properties(Examples.${backend} Guide.${backend}
                       PROPERTIES ENVIRONMENT FERRY_BACKEND=${backend})
endforeach()
