# kernwell_embed_kernels(TARGET NAME FILES...) gives TARGET the header "embedded/NAME.hpp", whose
# function kernwell::embedded::NAME() returns the files' text, in order.
function(kernwell_embed_kernels target name)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  set(header "#pragma once\n#include <kernwell/program.hpp>\nnamespace kernwell::embedded {\n")
  file(CONFIGURE OUTPUT ${folder}/embedded/${name}.hpp
       CONTENT "${header}std::vector<SourceFile> ${name}();\n}\n")
  set(source ${folder}/embedded/${name}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${ARGN}" -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# The build runs this file as a script to write the source.
if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(path IN LISTS FILES)
    file(READ ${path} text)
    cmake_path(GET path FILENAME file_name)
    string(APPEND entries "{\"${file_name}\", R\"kernel(${text})kernel\"},\n")
  endforeach()
  file(WRITE ${OUTPUT}
       "#include \"embedded/${NAME}.hpp\"\n"
       "std::vector<kernwell::SourceFile> kernwell::embedded::${NAME}() {\nreturn {\n${entries}};\n}\n")
endif()
