# Generates the lexer and the parser. conda-forge's runtime has no CMake package.
find_program(ANTLR_TOOL antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY antlr4-runtime REQUIRED)

set(generated SqlLexer.cpp SqlLexer.h SqlParser.cpp SqlParser.h)
list(TRANSFORM generated PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${ANTLR_TOOL} -Dlanguage=Cpp -Werror -no-listener -package iskra::grammar -o ${CMAKE_CURRENT_BINARY_DIR}
          SqlLexer.g4 SqlParser.g4
  DEPENDS SqlLexer.g4 SqlParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_library(iskra_grammar STATIC ${generated})
target_include_directories(iskra_grammar SYSTEM PUBLIC ${ANTLR_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(iskra_grammar PUBLIC ${ANTLR_LIBRARY})
# ANTLR 4.7 writes u8 literals for std::string.
target_compile_options(iskra_grammar PRIVATE -w -fno-char8_t)
