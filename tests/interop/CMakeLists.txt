# Each opt-in header against the real library. All must be installed, as .ci/host does it; Thrust
# and mdspan come with the CUDA toolkit.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(CUDAToolkit REQUIRED)
find_path(FERRY_THRUST_INCLUDE thrust/device_vector.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
          PATH_SUFFIXES cccl REQUIRED)
find_path(FERRY_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)
find_package(Kokkos 4 QUIET)
if(NOT Kokkos_FOUND)
  # Debian has Kokkos as a part of Trilinos, whose CMake package needs all the other parts.
  find_path(FERRY_KOKKOS_INCLUDE Kokkos_Core.hpp PATH_SUFFIXES trilinos REQUIRED)
  find_library(FERRY_KOKKOS_LIBRARY trilinos_kokkoscore REQUIRED)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE ${FERRY_KOKKOS_INCLUDE})
  target_link_libraries(Kokkos::kokkos INTERFACE ${FERRY_KOKKOS_LIBRARY})
endif()

enable_language(C)
find_package(HDF5 REQUIRED COMPONENTS C)

function(ferry_has_numpy result python)
  execute_process(COMMAND ${python} -c "from numpy import from_dlpack; import h5py"
                  RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(FERRY_NUMPY_PYTHON python3 VALIDATOR ferry_has_numpy REQUIRED)

ferry_add_host_test(eigen_test eigen_test.cpp)
target_link_libraries(eigen_test PRIVATE Eigen3::Eigen)

ferry_add_host_test(kokkos_test kokkos_test.cpp)
target_link_libraries(kokkos_test PRIVATE Kokkos::kokkos)

ferry_add_host_test(thrust_test thrust_test.cpp mdspan_test.cpp)
target_include_directories(thrust_test SYSTEM PRIVATE ${FERRY_THRUST_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(thrust_test PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)

add_library(dlpack_module MODULE dlpack_module.cpp)
target_include_directories(dlpack_module SYSTEM PRIVATE ${FERRY_DLPACK_INCLUDE})
target_link_libraries(dlpack_module PRIVATE ferry::ferry ferry_warnings)
add_test(NAME DLPack.WithNumPy COMMAND ${FERRY_NUMPY_PYTHON} -B
         ${CMAKE_CURRENT_SOURCE_DIR}/dlpack_test.py $<TARGET_FILE:dlpack_module>)

ferry_add_host_test(dlpack_queues_test dlpack_queues_test.cpp)
target_include_directories(dlpack_queues_test SYSTEM PRIVATE ${FERRY_DLPACK_INCLUDE})
target_link_libraries(dlpack_queues_test PRIVATE ferry_cuda_stand_in)

add_executable(mpi_test mpi_test.cpp)
target_include_directories(mpi_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mpi_test PRIVATE ferry::ferry ferry_warnings GTest::gtest MPI::MPI_CXX)
# For the checksums of the large messages.
target_compile_options(mpi_test PRIVATE -O1)
foreach(suite Mpi MpiLarge)
  add_test(NAME ${suite}.OnTwoRanks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
           ${MPIEXEC_PREFLAGS} $<TARGET_FILE:mpi_test> --gtest_filter=${suite}.* --gtest_fail_fast)
  set_tests_properties(${suite}.OnTwoRanks PROPERTIES PROCESSORS 2 TIMEOUT 300)
endforeach()

ferry_add_host_test(hdf5_test hdf5/hdf5_test.cpp hdf5/changes_test.cpp)
target_link_libraries(hdf5_test PRIVATE HDF5::HDF5)
ferry_add_host_test(random_checkpoints_test ../memory/random_types_test.cpp)
target_compile_definitions(random_checkpoints_test PRIVATE FERRY_TEST_CHECKPOINTS)
target_link_libraries(random_checkpoints_test PRIVATE HDF5::HDF5)
add_executable(hdf5_tool hdf5/hdf5_tool.cpp)
target_include_directories(hdf5_tool PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hdf5_tool PRIVATE ferry::ferry ferry_warnings HDF5::HDF5)
# These two take long to optimise, and hdf5_test covers the optimised code.
set_property(TARGET random_checkpoints_test hdf5_tool APPEND PROPERTY COMPILE_OPTIONS -O0)
add_test(NAME Checkpoints.WithH5py COMMAND ${FERRY_NUMPY_PYTHON} -B
         ${CMAKE_CURRENT_SOURCE_DIR}/hdf5/hdf5_test.py $<TARGET_FILE:hdf5_tool>)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/patterns patterns)
target_link_libraries(patterns PRIVATE ferry_warnings)
target_compile_options(patterns PRIVATE -O2)
foreach(backend cpu checked)
  add_test(NAME Patterns.${backend} COMMAND ${FERRY_NUMPY_PYTHON} -B
           ${CMAKE_CURRENT_SOURCE_DIR}/patterns_test.py $<TARGET_FILE:patterns> ${backend}
           ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS})
  set_tests_properties(Patterns.${backend} PROPERTIES PROCESSORS 2 TIMEOUT 300)
endforeach()

add_dependencies(host_tests mpi_test dlpack_module hdf5_tool patterns)
set_property(DIRECTORY PROPERTY LABELS host)
