find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  message(STATUS "The everyday benchmarks are left out: their peers need OpenMP")
  return()
endif()

# Ferry's side is built as packages are, at -O2 for any processor. The peers get the best flags.
add_library(everyday_peers STATIC peers.cpp exact_peers.cpp reduction_peers.cpp)
target_link_libraries(everyday_peers PRIVATE OpenMP::OpenMP_CXX ferry_warnings)
target_compile_features(everyday_peers PRIVATE cxx_std_20)
target_compile_options(everyday_peers PRIVATE -O3 -march=native -fno-math-errno
                       $<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec -Wno-pass-failed>)
set_source_files_properties(peers.cpp PROPERTIES COMPILE_OPTIONS -ffast-math)

add_executable(everyday_benchmark arithmetic.cpp kernels.cpp reductions.cpp shared_loops.cpp)
target_compile_options(everyday_benchmark PRIVATE -O2)
target_link_libraries(everyday_benchmark PRIVATE everyday_peers ferry_warnings benchmark::benchmark_main)
ferry_add_kernels(everyday_benchmark)

# The peers are lambdas in the same files, so both sides get the best flags.
add_executable(survey_benchmark launches.cpp survey.cpp survey_data.cpp)
target_compile_options(survey_benchmark PRIVATE -O3 -march=native $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(survey_benchmark PRIVATE OpenMP::OpenMP_CXX ferry_warnings benchmark::benchmark_main)
ferry_add_kernels(survey_benchmark)

find_package(hwy QUIET)
if(NOT hwy_FOUND)
  message(STATUS "sorting_benchmark is left out: its peer needs Highway")
  return()
endif()
add_executable(sorting_benchmark sorting.cpp)
target_compile_options(sorting_benchmark PRIVATE -O2)
target_link_libraries(sorting_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main hwy::hwy_contrib)
