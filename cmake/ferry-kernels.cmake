# What a project that uses Ferry needs, whether it is installed or fetched.
include_guard(GLOBAL)

set(FERRY_BACKENDS auto CACHE STRING
    "Back ends to compile kernels for: auto, or a list of cpu, checked, cuda, hip and sycl")
option(FERRY_CHECK_CUDA_CALLS "Refuse CUDA kernels that make a call which cannot work on a GPU" ON)

# Sets `result` to the libraries behind the CPU back end's threads.
macro(ferry_find_threads result)
  find_package(Threads REQUIRED)
  find_package(OpenMP QUIET COMPONENTS CXX)
  set(${result} Threads::Threads)
  if(TARGET OpenMP::OpenMP_CXX)
    list(APPEND ${result} OpenMP::OpenMP_CXX)
  else()
    message(STATUS "Ferry found no OpenMP for this compiler: kernels will run on Ferry's own threads.")
  endif()
endmacro()

include(${CMAKE_CURRENT_LIST_DIR}/ferry-sycl.cmake)

# Sets FERRY_WITH_HIP. The C++ compiler builds the kernels: CMake's own HIP language needs a ROCm
# layout that Debian's packages do not have.
function(ferry_enable_hip)
  set(FERRY_WITH_HIP OFF PARENT_SCOPE)
  if(NOT "hip" IN_LIST FERRY_BACKENDS)
    return()
  endif()
  if("cuda" IN_LIST FERRY_BACKENDS)
    message(FATAL_ERROR "FERRY_BACKENDS names cuda and hip, but a file has one compiler.")
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "FERRY_BACKENDS names hip, but ${CMAKE_CXX_COMPILER} does not compile HIP. "
                        "Set CMAKE_CXX_COMPILER to hipcc or the clang++ that it runs.")
  endif()
  if(NOT CMAKE_HIP_ARCHITECTURES)
    message(FATAL_ERROR "FERRY_BACKENDS names hip, and AMD code runs only on the GPUs that it was "
                        "built for. List them in CMAKE_HIP_ARCHITECTURES, such as gfx90a.")
  endif()
  find_library(FERRY_HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib REQUIRED)
  set(FERRY_WITH_HIP ON PARENT_SCOPE)
endfunction()

function(ferry_compile_as_hip target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE options)
  list(PREPEND options -xhip --include=ferry/backends/hip/library_faults.hpp)
  if(given_SOURCES)
    set_property(SOURCE ${given_SOURCES} TARGET_DIRECTORY ${target} APPEND
                 PROPERTY COMPILE_OPTIONS ${options})
  else()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${FERRY_HIP_LIBRARY})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${FERRY_HIP_LIBRARY})
endfunction()

# Sets `result` to the architectures of this machine's NVIDIA cards, such as 86;90.
function(ferry_find_local_cards result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listing RESULT_VARIABLE status ERROR_QUIET)
  set(cards "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${listing}")
    list(TRANSFORM cards REPLACE "\\." "")
    list(REMOVE_DUPLICATES cards)
  endif()
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()

# The local cards that nvcc knows. Otherwise 75, which the driver compiles for any card from Turing
# on. CMake's "native" would fail with no GPU, and with a card that is newer than nvcc.
function(ferry_choose_cuda_architectures)
  include(CheckLanguage)
  check_language(CUDA)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  ferry_find_local_cards(cards)
  set(chosen "")
  foreach(card IN LISTS cards)
    if(known MATCHES "sm_${card}[^0-9]" OR CMAKE_CUDA_COMPILER MATCHES "clang[^/]*$")
      list(APPEND chosen ${card})
    else()
      list(APPEND chosen 75)
    endif()
  endforeach()
  if(NOT chosen)
    set(chosen 75)
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "CUDA architectures")
endfunction()

# Sets FERRY_WITH_CUDA, FERRY_WITH_HIP and FERRY_WITH_SYCL. A macro, because a language can only be
# enabled at file scope.
macro(ferry_enable_backends)
  foreach(ferry_backend IN LISTS FERRY_BACKENDS)
    if(NOT ferry_backend MATCHES "^(auto|cpu|checked|cuda|hip|sycl)$")
      message(FATAL_ERROR "FERRY_BACKENDS names \"${ferry_backend}\". "
                          "It takes auto, or a list of cpu, checked, cuda, hip and sycl.")
    endif()
  endforeach()
  ferry_enable_sycl()
  ferry_enable_hip()
  set(FERRY_WITH_CUDA OFF)
  if("cuda" IN_LIST FERRY_BACKENDS)
    set(FERRY_WITH_CUDA ON)
  elseif("auto" IN_LIST FERRY_BACKENDS AND NOT FERRY_WITH_SYCL AND NOT FERRY_WITH_HIP)
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      set(FERRY_WITH_CUDA ON)
    endif()
  endif()
  if(FERRY_WITH_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      ferry_choose_cuda_architectures()
    endif()
    if(CMAKE_CUDA_COMPILER MATCHES "clang[^/]*$") # CMake before 4 tries only cards that CUDA 13 lacks
      set(CMAKE_CUDA_COMPILER_ID_TEST_FLAGS_FIRST --cuda-gpu-arch=sm_75)
    endif()
    enable_language(CUDA)
  endif()
endmacro()

function(ferry_compile_as_cuda target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  if(NOT given_SOURCES)
    get_target_property(given_SOURCES ${target} SOURCES)
    list(FILTER given_SOURCES INCLUDE REGEX "\\.(cpp|cc|cxx|cu)$")
  endif()
  set_source_files_properties(${given_SOURCES} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
  # A target takes this property when it is made, which may have been before CUDA was enabled.
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(architectures MATCHES "^$|-NOTFOUND$")
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
  endif()
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    set(options --expt-relaxed-constexpr --extended-lambda)
    if(OpenMP_CXX_FOUND)
      list(APPEND options -Xcompiler=-fopenmp)
    endif()
  else()
    # From CUDA 13 on, CUB is in a folder that only nvcc knows.
    list(TRANSFORM CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES REPLACE "(.+)" "-isystem\\1/cccl" OUTPUT_VARIABLE options)
    # clang's OpenMP needs its own runtime. Without the option, launches use that of the C++ files.
    if(OpenMP_CXX_FOUND AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
      list(APPEND options -fopenmp)
    endif()
  endif()
  if(cuda_std_20 IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    target_compile_features(${target} PRIVATE cuda_std_20)
  else() # CMake before 3.25.2
    list(APPEND options -std=c++20)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")

  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ferry-check-cuda.cmake)
  if(FERRY_CHECK_CUDA_CALLS AND NOT check IN_LIST launcher)
    set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER ${CMAKE_COMMAND} -P ${check} -- ${launcher})
  endif()
endfunction()

# Lets the host compiler vectorise kernels that take roots, that branch, that use many arrays, or that
# have long bodies in short loops. No value changes, but the maths functions need no longer set errno,
# and a branch that is not taken may raise a floating-point exception.
function(ferry_vectorise_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  set(for_gcc -fno-math-errno -fno-trapping-math --param=vect-max-version-for-alias-checks=200
              --param=max-completely-peeled-insns=600)
  if(MINGW) # whose g++ does not align the stack for AVX registers, should -march ask for them
    list(APPEND for_gcc -Wa,-muse-unaligned-vector-move)
  endif()
  # clang-tidy and clangd read g++'s command lines, and would warn of those two.
  set(options "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${for_gcc};-Wno-unused-command-line-argument>")
  if(NOT FERRY_WITH_HIP AND NOT FERRY_WITH_SYCL)
    set(for_clang -mllvm -runtime-memory-check-threshold=200)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 18) # see ferry/core/simd/hot_loops.hpp
      list(APPEND for_clang -mllvm -enable-interleaved-mem-accesses=false -DFERRY_NO_INTERLEAVED_ACCESSES)
    endif()
    if(NOT given_SOURCES) # where a repeated -mllvm would be dropped
      list(JOIN for_clang " " for_clang)
      string(PREPEND for_clang SHELL:)
    endif()
    list(APPEND options "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-fno-math-errno;-fno-trapping-math;${for_clang}>"
                        $<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-fno-math-errno>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CUDA_HOST_COMPILER MATCHES "clang")
    list(JOIN for_gcc "$<COMMA>" joined)
    list(APPEND options "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${joined}>")
  endif()
  if(given_SOURCES)
    set_property(SOURCE ${given_SOURCES} TARGET_DIRECTORY ${target} APPEND
                 PROPERTY COMPILE_OPTIONS ${options})
  else()
    target_compile_options(${target} PRIVATE ${options})
  endif()
endfunction()

# ferry_add_kernels(target [SOURCES file...])
# Compiles the target's C++ files, or only those listed, for the back ends in FERRY_BACKENDS.
macro(ferry_add_kernels target)
  ferry_enable_backends()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ferry::ferry)
  ferry_vectorise_kernels(${target} ${ARGN})
  if(FERRY_WITH_CUDA)
    ferry_compile_as_cuda(${target} ${ARGN})
  elseif(FERRY_WITH_HIP)
    ferry_compile_as_hip(${target} ${ARGN})
  elseif(FERRY_WITH_SYCL)
    ferry_compile_as_sycl(${target} ${ARGN})
  endif()
endmacro()
