if(NOT TARGET OpenMP::OpenMP_CXX)
  message(STATUS "structs_benchmark is left out: its peers need OpenMP")
  return()
endif()

add_executable(structs_benchmark classes.cpp kernels.cpp shapes.cpp transfers.cpp)
target_link_libraries(structs_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main)
# Where a short loop happens to lie would otherwise outweigh the differences being measured.
target_compile_options(structs_benchmark PRIVATE -falign-loops=64)
