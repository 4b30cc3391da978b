find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  message(STATUS "The kernel benchmarks are left out: their peers need OpenMP")
  return()
endif()

add_executable(launches_benchmark launches.cpp)
target_link_libraries(launches_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main)
# Ferry asks g++ for these in its own loops, so the hand-written ones get them too.
target_compile_options(launches_benchmark PRIVATE
                       "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

add_executable(threads_benchmark threads.cpp)
target_link_libraries(threads_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main)

add_executable(applications_benchmark applications.cpp)
target_link_libraries(applications_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main)

enable_language(C)
find_package(HDF5 QUIET COMPONENTS C)
if(HDF5_FOUND)
  add_executable(checkpoints_benchmark checkpoints.cpp)
  target_link_libraries(checkpoints_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main HDF5::HDF5)
else()
  message(STATUS "checkpoints_benchmark is left out: it needs HDF5")
endif()

# Thrust is only headers here: those of the CUDA toolkit serve, with no GPU.
find_package(TBB QUIET)
find_package(CUDAToolkit QUIET)
find_path(FERRY_THRUST_DIR thrust/version.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
if(NOT TBB_FOUND OR NOT FERRY_THRUST_DIR)
  message(STATUS "algorithms_benchmark is left out: its peers need Thrust and TBB")
  return()
endif()

add_executable(algorithms_benchmark algorithms.cpp)
target_include_directories(algorithms_benchmark SYSTEM PRIVATE ${FERRY_THRUST_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(algorithms_benchmark PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
target_link_libraries(algorithms_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main TBB::tbb)
