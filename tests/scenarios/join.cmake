# Nearly all the time of compiling a small program goes into headers, so the tests join them.

# ferry_join_programs(OUTPUT file...)
# Writes one source file with each program in a namespace. It runs those whose name, such as
# scenarios_grid, starts with its argument, and stops at the first that fails.
function(ferry_join_programs output)
  set(headers "#include <cstdio>" "#include <string_view>"
              "#include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect.hpp\"")
  foreach(program IN LISTS ARGN)
    string(REGEX REPLACE ".*/([^/]+)/([^/]+)\\.cpp" "\\1_\\2" name ${program})
    file(STRINGS ${program} includes REGEX "^#include <")
    list(APPEND headers ${includes})
    # Only a real main may leave its return out.
    file(READ ${program} text)
    if(text MATCHES "\nint main\\(\\) {.*\n  return")
      set(head "run()")
      set(call "if (${name}::run() != 0) return 1")
    else()
      set(head "unused(); void run()")
      set(call "${name}::run()")
    endif()
    string(APPEND bodies "#define main() ${head}\nnamespace ${name} {\n#include \"${program}\"\n}\n"
                         "#undef main\n")
    string(APPEND calls "  if (chosen(\"${name}\")) { ${call}; }\n")
  endforeach()
  list(JOIN headers "\n" headers)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
@headers@
@bodies@
int main(int count, char** arguments) {
  int ran = 0;
  const auto chosen = [&](std::string_view name) {
    if (count > 1 && !name.starts_with(arguments[1])) return false;
    std::printf("%d: %s\n", ++ran, name.data());
    std::fflush(stdout);
    return true;
  };
@calls@  return ran > 0 ? 0 : 1;
}
]])
endfunction()
