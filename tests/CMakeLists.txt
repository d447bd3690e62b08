# Build the target iskra_tests, and run ctest.
find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_custom_target(iskra_tests)

# The engine's insides.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(iskra_unit_tests ${unit_sources} fuzz/targets.cpp)
iskra_compile_by_folder(iskra_unit_tests)
target_include_directories(iskra_unit_tests PRIVATE fuzz)
target_compile_definitions(iskra_unit_tests PRIVATE ISKRA_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(iskra_unit_tests PRIVATE iskra_engine GTest::gtest_main rapidcheck)
gtest_discover_tests(iskra_unit_tests TEST_PREFIX unit/ DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
add_dependencies(iskra_tests iskra_unit_tests)

# All headers in one file, so that two classes of one name do not compile.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_library(iskra_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(iskra_headers PRIVATE iskra_api iskra_grammar)
add_dependencies(iskra_tests iskra_headers)

# It replaces operator new, so it is a program of its own.
add_executable(iskra_allocation_tests allocation_test.cpp)
target_link_libraries(iskra_allocation_tests PRIVATE iskra_engine GTest::gtest_main)
add_test(NAME allocation COMMAND iskra_allocation_tests)
add_dependencies(iskra_tests iskra_allocation_tests)

add_subdirectory(api)
add_subdirectory(fuzz)

if(TARGET iskra_python)
  add_dependencies(iskra_tests iskra_python)
  add_test(NAME python COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider -p iskra.testing
                   tests/python docs/python.md examples/etl
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

if(COMMAND iskra_add_tests)
  iskra_add_tests(sql PREFIX sql/ OPTIONS --replay all --known-differences known-differences.txt)
  iskra_add_tests(../examples/etl/tests PREFIX etl/ OPTIONS --mode ansi --var run_date=2024-03-02)
  add_subdirectory(program)
endif()
