# How the programs that nvcc builds for the tests are checked and run where there is no GPU.
set(emulate OFF)
if(FERRY_WITH_CUDA)
  ferry_find_local_cards(cards)
  if(NOT cards)
    set(emulate ON)
  endif()
  find_package(Python3 QUIET)
  set(compare ${CMAKE_CURRENT_LIST_DIR}/parameters.py)
  if(NOT Python3_FOUND)
    message(WARNING "There is no Python, so the offsets of kernels' parameters are not compared.")
  elseif(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
    set(CMAKE_CUDA_COMPILER_LAUNCHER env CCACHE_PREFIX=${compare} ${CMAKE_CXX_COMPILER_LAUNCHER})
  else()
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${compare})
  endif()
endif()
option(FERRY_TEST_EMULATOR "Run the CUDA tests on the PTX emulator" ${emulate})
if(NOT FERRY_WITH_CUDA)
  set(FERRY_TEST_EMULATOR OFF)
endif()
if(FERRY_TEST_EMULATOR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--no-compress>)  # leaves the PTX readable
  # The tests need no machine code.
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^([0-9]+).*" "\\1-virtual"
       OUTPUT_VARIABLE FERRY_EMULATED_ARCHITECTURES)
endif()

# Links a program with the emulator in place of CUDA's runtime, if the tests use it.
function(ferry_run_on_emulator target)
  if(FERRY_TEST_EMULATOR)
    set_property(TARGET ${target} PROPERTY CUDA_RUNTIME_LIBRARY None)
    # CMake may put it before the static libraries that need it.
    target_link_options(${target} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(${target} PRIVATE ferry_emulator)
  endif()
endfunction()
