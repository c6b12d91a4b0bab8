# As a script: the tool's output builds its tables when any program that holds it starts, which
# takes a millisecond a grammar. This moves that work to the first use of each class.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(source ${SOURCES})
    file(READ ${source} text)
    string(REGEX REPLACE "\n[A-Za-z]+::Initializer [A-Za-z]+::_init;" "" text "${text}")
    string(REPLACE "_interpreter = new" "static const Initializer once;\n  _interpreter = new"
           text "${text}")
    file(WRITE ${source} "${text}")
  endforeach()
  return()
endif()

find_program(ANTLR_TOOL antlr4 REQUIRED)
find_path(ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
if(QLATHE_PYTHON)  # Debian's static library cannot go into a shared object.
  find_library(ANTLR_RUNTIME antlr4-runtime REQUIRED)
else()
  find_library(ANTLR_RUNTIME libantlr4-runtime.a REQUIRED)
endif()
add_custom_target(grammars)  # Generates every parser, and compiles none.

# Generates <Name>Lexer and <Name>Parser, in namespace qlathe::grammar, from the combined grammar
# <Name>.g4, and builds them as `target`. The 4.7.2 tool's output compiles only as C++17.
function(qlathe_grammar target grammar)
  get_filename_component(name ${grammar} NAME_WE)
  set(folder ${PROJECT_BINARY_DIR}/generated/${name})
  set(sources ${folder}/${name}Lexer.cpp ${folder}/${name}Parser.cpp)
  add_custom_command(
    OUTPUT ${sources} ${folder}/${name}Lexer.h ${folder}/${name}Parser.h
    COMMAND ${ANTLR_TOOL} -Dlanguage=Cpp -encoding UTF-8 -Werror -no-listener
            -package qlathe::grammar -Xexact-output-dir -o ${folder} ${grammar}
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${grammar} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_custom_target(${target}_sources DEPENDS ${sources})
  add_dependencies(grammars ${target}_sources)
  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_sources)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
  target_compile_options(${target} PRIVATE -w)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${folder}> ${ANTLR_INCLUDE})
  target_link_libraries(${target} PUBLIC ${ANTLR_RUNTIME})
endfunction()
