# ferry_emulator: the stand-in's runtime under CUDA's own headers, with nvcc's PTX executed beneath.
# It is shared, so that a program and its plug-ins see one device.
function(ferry_add_emulator nvcc)
  cmake_path(GET nvcc PARENT_PATH tools)
  find_program(ptxas ptxas HINTS ${tools} REQUIRED NO_CACHE)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB interpreter CONFIGURE_DEPENDS ${here}/ptx/parsing/*.cpp ${here}/ptx/execution/*.cpp)
  file(GLOB instructions CONFIGURE_DEPENDS ${here}/ptx/instructions/*.cpp)
  file(GLOB runtime CONFIGURE_DEPENDS ${here}/runtime/*.cpp)
  foreach(name copies device_memory devices streams)
    list(APPEND runtime ${here}/../cuda_stand_in/${name}.cpp)
  endforeach()
  add_library(ferry_emulator SHARED ${interpreter} ${instructions} ${runtime})
  target_compile_features(ferry_emulator PRIVATE cxx_std_20)
  target_compile_definitions(ferry_emulator PRIVATE STAND_IN_EMULATOR "EMULATOR_PTXAS=\"${ptxas}\"")
  target_compile_options(ferry_emulator PRIVATE -O2 -frounding-math -fno-semantic-interposition)
  target_link_options(ferry_emulator PRIVATE LINKER:-Bsymbolic-functions)
  # The toolkit's cuda_runtime.h must be found before the stand-in's.
  target_include_directories(ferry_emulator SYSTEM PRIVATE ${ARGN} ${here}/../cuda_stand_in/include)
  set_target_properties(ferry_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The instructions' files use the same names for their helpers, so they are compiled apart.
  set_source_files_properties(${interpreter} PROPERTIES UNITY_GROUP interpreter)
  set_source_files_properties(${runtime} PROPERTIES UNITY_GROUP runtime)
endfunction()
