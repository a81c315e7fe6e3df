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

  list(LENGTH files count)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.hpp CONTENT "#pragma once
#include <kernwell/program.hpp>
namespace ${given_NAMESPACE} {
// NOLINTBEGIN
extern const char* const ${name}_strings[];
extern const unsigned long ${name}_sizes[];
inline std::vector<::kernwell::SourceFile> ${name}() {
  const auto at = [](int i) { return std::string_view(${name}_strings[i], ${name}_sizes[i]); };
  std::vector<::kernwell::SourceFile> files;
  for (int i = 0; i < ${count}; ++i) files.push_back({at(2 * i), at(2 * i + 1)});
  return files;
}
// NOLINTEND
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

# The build runs this file as a script to write the source. That includes no header, and so compiles
# at once. Every byte is escaped, so that no text can end its literal.
if(CMAKE_SCRIPT_MODE_FILE AND DEFINED FILES)
  set(strings "")
  set(sizes "")
  foreach(path IN LISTS FILES)
    cmake_path(GET path FILENAME file_name)
    string(HEX "${file_name}" name_digits)
    file(READ "${path}" text_digits HEX)
    foreach(digits name_digits text_digits)
      string(REGEX REPLACE "(..)" "\\\\x\\1" literal "${${digits}}")
      string(LENGTH "${${digits}}" length)
      string(APPEND strings "\"${literal}\",\n")
      string(APPEND sizes "${length} / 2, ")
    endforeach()
  endforeach()
  file(WRITE "${OUTPUT}"
       "namespace ${NAMESPACE} {\n"
       "extern const char* const ${NAME}_strings[] = {\n${strings}};\n"
       "extern const unsigned long ${NAME}_sizes[] = {${sizes}};\n}\n")
endif()
