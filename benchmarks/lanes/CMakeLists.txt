find_package(OpenMP QUIET COMPONENTS CXX)
find_program(FERRY_ISPC ispc)
if(NOT OpenMP_CXX_FOUND OR NOT FERRY_ISPC OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(STATUS "lanes_benchmark is left out: its peers need OpenMP, ISPC and x86-64")
  return()
endif()

# Ferry's side is built as packages are, at -O2 for any processor. The peers get the best flags.
add_executable(lanes_benchmark on_lanes.cpp ordinary.cpp)
target_compile_options(lanes_benchmark PRIVATE -O2)
set_target_properties(lanes_benchmark PROPERTIES UNITY_BUILD OFF)  # the files use the same names
target_link_libraries(lanes_benchmark PRIVATE OpenMP::OpenMP_CXX ferry_warnings benchmark::benchmark_main)
ferry_add_kernels(lanes_benchmark)

function(add_ispc_peer name target)
  add_custom_command(OUTPUT ${name}.o DEPENDS peers.ispc problems.h
                     COMMAND ${FERRY_ISPC} -O3 --pic --woff --opt=fast-math --target=${target} -DPEER=${name}
                             ${CMAKE_CURRENT_SOURCE_DIR}/peers.ispc -o ${name}.o)
  target_sources(lanes_benchmark PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endfunction()
add_ispc_peer(ispc_8 avx2-i32x8)
add_ispc_peer(ispc_16 avx2-i32x16)
add_ispc_peer(ispc_512 avx512skx-i32x16)

function(add_openmp_peer name)
  add_library(${name}_peer OBJECT peers.cpp)
  target_link_libraries(${name}_peer PRIVATE OpenMP::OpenMP_CXX ferry_warnings)
  target_compile_features(${name}_peer PRIVATE cxx_std_20)
  target_compile_definitions(${name}_peer PRIVATE PEER=${name})
  target_compile_options(${name}_peer PRIVATE -O3 -ffast-math ${ARGN}
                         $<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec -Wno-pass-failed>)
  target_link_libraries(lanes_benchmark PRIVATE ${name}_peer)
endfunction()
add_openmp_peer(openmp -march=x86-64-v3)
add_openmp_peer(openmp_512 -march=x86-64-v4 -mprefer-vector-width=512)
