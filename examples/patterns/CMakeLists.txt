cmake_minimum_required(VERSION 3.25)
project(patterns C CXX)  # FindHDF5 needs C

if(NOT TARGET ferry::ferry)
  find_package(ferry REQUIRED)
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)

add_executable(patterns main.cpp solver.cpp kernels.cpp)
target_link_libraries(patterns PRIVATE ferry::ferry MPI::MPI_CXX HDF5::HDF5)
ferry_add_kernels(patterns SOURCES kernels.cpp)
