find_package(Kokkos 4 QUIET)
if(NOT Kokkos_FOUND OR NOT "OPENMP" IN_LIST Kokkos_DEVICES)
  message(STATUS "kokkos_benchmark and build_time_benchmark are skipped: they need Kokkos 4 with "
                 "OpenMP. Set Kokkos_ROOT to one.")
  return()
endif()

add_executable(kokkos_benchmark kernels.cpp hash_maps.cpp)
target_link_libraries(kokkos_benchmark PRIVATE ferry::ferry ferry_warnings Kokkos::kokkos
                                               benchmark::benchmark)
# Where a short loop happens to lie would otherwise outweigh the differences being measured.
target_compile_options(kokkos_benchmark PRIVATE -falign-loops=64)

# Building this target takes the measurement.
add_custom_target(build_time_benchmark USES_TERMINAL
  COMMAND python3 -B ${PROJECT_SOURCE_DIR}/benchmarks/build_time/measure.py
          --compiler ${CMAKE_CXX_COMPILER}
          --kokkos-include "$<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_INCLUDE_DIRECTORIES>"
  COMMAND_EXPAND_LISTS VERBATIM)
