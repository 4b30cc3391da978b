# Compiles the code of Ferry's that is no template once, with the compiler of the project that uses it.
include_guard(GLOBAL)

set(FERRY_PRECOMPILE auto CACHE STRING
    "Which targets use Ferry's compiled library: auto (programs and shared libraries), all or none")

# Sets `definitions` and `libraries` to what ferry::ferry passes on. A static or object library may
# be linked where ferry::ferry is not, so by default it compiles its own copy.
function(ferry_add_library source include_dir threads definitions libraries)
  if(NOT FERRY_PRECOMPILE MATCHES "^(auto|all|none)$")
    message(FATAL_ERROR "FERRY_PRECOMPILE is \"${FERRY_PRECOMPILE}\". It takes auto, all or none.")
  endif()
  set(${definitions} "" PARENT_SCOPE)
  set(${libraries} "" PARENT_SCOPE)
  if(FERRY_PRECOMPILE STREQUAL "none" OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  if(NOT TARGET ferry_compiled)
    add_library(ferry_compiled STATIC EXCLUDE_FROM_ALL ${source})
    target_compile_features(ferry_compiled PRIVATE cxx_std_20)
    target_include_directories(ferry_compiled PRIVATE ${include_dir})
    target_link_libraries(ferry_compiled PRIVATE ${threads})
    # The project's own warnings are not for this file.
    target_compile_options(ferry_compiled PRIVATE -O2 $<$<NOT:$<BOOL:${FERRY_WERROR}>>:-w>)
    set_target_properties(ferry_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON
                          CXX_VISIBILITY_PRESET hidden CXX_CLANG_TIDY "")
  endif()
  set(uses_it 1)
  if(FERRY_PRECOMPILE STREQUAL "auto")
    set(uses_it "$<IN_LIST:$<TARGET_PROPERTY:TYPE>,EXECUTABLE$<SEMICOLON>SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>")
  endif()
  set(${definitions} "$<${uses_it}:FERRY_DETAIL_HAS_LIBRARY>" PARENT_SCOPE)
  set(${libraries} ferry_compiled PARENT_SCOPE)
endfunction()
