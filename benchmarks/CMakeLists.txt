find_package(benchmark REQUIRED)

add_subdirectory(everyday)
add_subdirectory(kernels)
add_subdirectory(lanes)
add_subdirectory(structs)
add_subdirectory(kokkos)
if(FERRY_WITH_CUDA)
  add_subdirectory(cuda)
endif()

if(FERRY_WITH_SYCL)
  add_subdirectory(sycl)
endif()
