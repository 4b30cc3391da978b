# find_package(ferry) gives the target ferry::ferry and the command ferry_add_kernels.
include(${CMAKE_CURRENT_LIST_DIR}/ferry-kernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ferry-library.cmake)
if(NOT TARGET ferry::ferry)
  include(${CMAKE_CURRENT_LIST_DIR}/ferry-targets.cmake)
  ferry_find_threads(ferry_threads)
  get_target_property(ferry_include_dir ferry::ferry INTERFACE_INCLUDE_DIRECTORIES)
  ferry_add_library(${CMAKE_CURRENT_LIST_DIR}/ferry.cpp "${ferry_include_dir}" "${ferry_threads}"
                    ferry_definitions ferry_libraries)
  set_property(TARGET ferry::ferry APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS ${ferry_definitions})
  set_property(TARGET ferry::ferry APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${ferry_libraries} ${ferry_threads})
  include(${CMAKE_CURRENT_LIST_DIR}/ferry-contour-targets.cmake OPTIONAL)
endif()
