# kernwell_embed_kernels(TARGET NAME [NAMESPACE N] FILES...) gives TARGET the header
# "embedded/NAME.hpp". Its function N::NAME() returns the files, in order, as kernwell::Program takes
# them. N is `embedded` by default. A change to a file rebuilds TARGET.
function(kernwell_embed_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 given "" NAMESPACE "")
  if(NOT given_NAMESPACE)
    set(given_NAMESPACE embedded)
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kernwell_embed_kernels takes a target, a function's name, and files")
  endif()
  set(files "")
  foreach(path IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND files "${path}")
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.hpp CONTENT "#pragma once
#include <kernwell/program.hpp>
namespace ${given_NAMESPACE} {
std::vector<::kernwell::SourceFile> ${name}();
}
")
  set(source ${folder}/embedded/${name}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DNAMESPACE=${given_NAMESPACE} "-DFILES=${files}"
            -DOUTPUT=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# The build runs this file as a script to write the source. Every byte is escaped, so that no text
# can end its literal.
if(CMAKE_SCRIPT_MODE_FILE AND DEFINED FILES)
  set(entries "")
  foreach(path IN LISTS FILES)
    cmake_path(GET path FILENAME file_name)
    string(HEX "${file_name}" name_digits)
    file(READ "${path}" text_digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" name_literal "${name_digits}")
    string(REGEX REPLACE "(..)" "\\\\x\\1" text_literal "${text_digits}")
    string(APPEND entries "{\"${name_literal}\"sv, \"${text_literal}\"sv},\n")
  endforeach()
  file(WRITE "${OUTPUT}"
       "#include \"${NAME}.hpp\"\n"
       "std::vector<kernwell::SourceFile> ${NAMESPACE}::${NAME}() {\n"
       "using namespace std::string_view_literals;\nreturn {\n${entries}};\n}\n")
endif()
