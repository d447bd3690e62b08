# Tests of the iskra program from outside, as its users run it.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME program/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(program/${name} PROPERTIES ENVIRONMENT "ISKRA=$<TARGET_FILE:iskra_program>")
endforeach()
