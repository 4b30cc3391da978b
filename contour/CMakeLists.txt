# The header-only isosurface library, and the ferry-contour tool with its own dependencies.
add_library(ferry_contour INTERFACE)
add_library(ferry::contour ALIAS ferry_contour)
set_target_properties(ferry_contour PROPERTIES EXPORT_NAME contour)
target_include_directories(ferry_contour INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ferry_contour INTERFACE ferry::ferry)
if(FERRY_INSTALL)
  install(TARGETS ferry_contour EXPORT ferry-contour-targets)
  install(DIRECTORY include/ferry TYPE INCLUDE)
  install(EXPORT ferry-contour-targets NAMESPACE ferry:: DESTINATION ${FERRY_PACKAGE_DIR})
endif()

if(NOT FERRY_BUILD_CONTOUR)
  return()
endif()

# Makes the target ferry_contour_${name} of a header and, unless that is all, a library. Few of
# these libraries ship a CMake package on every system.
function(ferry_contour_dependency name header package)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "LIBRARY;FOLDER" "")
  add_library(ferry_contour_${name} INTERFACE)
  find_path(FERRY_${name}_INCLUDE ${header} PATH_SUFFIXES ${arg_FOLDER})
  set(found ${FERRY_${name}_INCLUDE})
  if(arg_LIBRARY)
    find_library(FERRY_${name}_LIBRARY ${arg_LIBRARY} PATH_SUFFIXES ${arg_FOLDER})
    if(NOT FERRY_${name}_LIBRARY)
      set(found FALSE)
    endif()
    target_link_libraries(ferry_contour_${name} INTERFACE ${FERRY_${name}_LIBRARY})
  endif()
  if(NOT found)
    message(FATAL_ERROR "ferry-contour needs ${name} (on Debian, ${package}). Install it, add its "
                        "folder to CMAKE_PREFIX_PATH, or set FERRY_BUILD_CONTOUR=OFF.")
  endif()
  target_include_directories(ferry_contour_${name} SYSTEM INTERFACE ${FERRY_${name}_INCLUDE})
endfunction()

ferry_contour_dependency(cli11 CLI/App.hpp libcli11-dev)
ferry_contour_dependency(fast_float fast_float/fast_float.h libfast-float-dev)
ferry_contour_dependency(deflate libdeflate.h libdeflate-dev LIBRARY deflate)
ferry_contour_dependency(fontconfig fontconfig/fontconfig.h libfontconfig-dev LIBRARY fontconfig)
ferry_contour_dependency(freetype ft2build.h libfreetype-dev LIBRARY freetype FOLDER freetype2)
ferry_contour_dependency(hdf5 hdf5.h libhdf5-dev LIBRARY hdf5 FOLDER hdf5/serial)
ferry_contour_dependency(json json-c/json.h libjson-c-dev LIBRARY json-c)
ferry_contour_dependency(lz4 lz4.h liblz4-dev LIBRARY lz4)
ferry_contour_dependency(lzma lzma.h liblzma-dev LIBRARY lzma)
ferry_contour_dependency(pugixml pugixml.hpp libpugixml-dev LIBRARY pugixml)
ferry_contour_dependency(unistring uniconv.h libunistring-dev LIBRARY unistring)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

add_library(ferry_contour_reading STATIC
  io/join/amr.cpp io/join/blocks.cpp io/join/ghosts.cpp io/join/pieces.cpp
  io/model/cell_lists.cpp io/model/cells.cpp io/model/column.cpp io/model/dataset.cpp
  io/model/lagrange.cpp io/model/mesh.cpp io/model/shapes.cpp
  io/read/binary_array.cpp io/read/collection.cpp io/read/hdf_file.cpp io/read/input_file.cpp
  io/read/legacy.cpp io/read/legacy_scanner.cpp io/read/numbers.cpp io/read/read.cpp
  io/read/vtkhdf.cpp io/read/xml.cpp io/read/xml_document.cpp
  io/util/json.cpp io/util/parallel.cpp io/util/signals.cpp io/util/text.cpp
  tool/engine/assemble.cpp
  tool/prepare/convex_set.cpp tool/prepare/fields.cpp tool/prepare/prepare.cpp
  tool/prepare/refine.cpp tool/prepare/seams.cpp tool/prepare/subdivide.cpp tool/prepare/wavelet.cpp)
target_include_directories(ferry_contour_reading PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ferry_contour_reading
  PUBLIC ferry::contour
  PRIVATE ferry_warnings ferry_contour_deflate ferry_contour_fast_float ferry_contour_hdf5
          ferry_contour_json ferry_contour_lz4 ferry_contour_lzma ferry_contour_pugixml
          ferry_contour_unistring)

add_library(ferry_contour_engine STATIC tool/engine/engine.cpp)
target_link_libraries(ferry_contour_engine PUBLIC ferry_contour_reading PRIVATE ferry_warnings)
# Only lines and polyhedra have a scan, which is not worth parsing CUB for.
target_compile_definitions(ferry_contour_engine PRIVATE FERRY_NO_CUB)
ferry_add_kernels(ferry_contour_engine)

add_library(ferry_contour_command STATIC
  io/join/layout.cpp
  io/write/output_file.cpp io/write/write.cpp io/write/xml_output.cpp
  tool/command/options.cpp tool/command/run.cpp tool/command/run_common.cpp
  tool/command/series_run.cpp tool/command/shared_run.cpp tool/command/single_run.cpp
  tool/picture/axes.cpp tool/picture/camera.cpp tool/picture/canvas.cpp tool/picture/domain.cpp
  tool/picture/legend.cpp tool/picture/picture.cpp
  tool/report/info.cpp tool/report/printing.cpp tool/report/report.cpp)
target_compile_definitions(ferry_contour_command PRIVATE FERRY_CONTOUR_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry_contour_command
  PUBLIC ferry_contour_engine Threads::Threads
  PRIVATE ferry_warnings ferry_contour_cli11 ferry_contour_fontconfig ferry_contour_freetype
          ferry_contour_pugixml PNG::PNG)

# Their files are small beside the headers that they share.
set_target_properties(ferry_contour_reading ferry_contour_command PROPERTIES UNITY_BUILD ON)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set_target_properties(ferry_contour_reading ferry_contour_command PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
endif()
# Ferry's maths functions would hide the C library's from the files joined to this one.
set_source_files_properties(io/util/parallel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Optimising the parser of the command line would only lengthen the build.
set_source_files_properties(tool/command/options.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O0>)

option(FERRY_CONTOUR_MPI "Let ferry-contour share out a .pvtu under mpirun" OFF)
if(FERRY_CONTOUR_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_executable(ferry-contour tool/main_mpi.cpp)
  target_link_libraries(ferry-contour PRIVATE MPI::MPI_CXX)
else()
  add_executable(ferry-contour tool/main.cpp)
endif()
target_link_libraries(ferry-contour PRIVATE ferry_contour_command ferry_warnings)

if(FERRY_INSTALL)
  install(TARGETS ferry-contour)
endif()
