add_executable(gpu_benchmark algorithms.cu everyday.cu kernels.cu sparse.cu structs.cu)
target_link_libraries(gpu_benchmark PRIVATE ferry::ferry ferry_warnings benchmark::benchmark_main)
ferry_compile_as_cuda(gpu_benchmark)
set_source_files_properties(kernels.cu sparse.cu structs.cu PROPERTIES COMPILE_DEFINITIONS FERRY_NO_CUB)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cusparse)
  target_link_libraries(gpu_benchmark PRIVATE CUDA::cusparse)
  target_compile_definitions(gpu_benchmark PRIVATE FERRY_BENCHMARK_CUSPARSE)
endif()

if(FERRY_BUILD_TESTS AND FERRY_TEST_EMULATOR)
  ferry_run_on_emulator(gpu_benchmark)
endif()
