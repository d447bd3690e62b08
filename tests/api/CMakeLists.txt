# The public API, through the shared library.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/cpp-api.md
     ${PROJECT_SOURCE_DIR}/docs/services.md)
add_custom_command(
  OUTPUT docs_test.cpp
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_examples.py docs_test.cpp ${pages}
  DEPENDS extract_examples.py ${pages}
  VERBATIM)

add_executable(iskra_api_tests c_api_test.cpp context_test.cpp expression_set_test.cpp expression_test.cpp table_test.cpp
                               type_test.cpp value_test.cpp docs_test.cpp)
target_link_libraries(iskra_api_tests PRIVATE iskra::iskra GTest::gtest_main)
find_package(Arrow QUIET)
if(Arrow_FOUND)
  target_sources(iskra_api_tests PRIVATE arrow_test.cpp)
  target_link_libraries(iskra_api_tests PRIVATE Arrow::arrow_shared)
endif()
iskra_compile_by_folder(iskra_api_tests)
gtest_discover_tests(iskra_api_tests TEST_PREFIX api/ DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
add_dependencies(iskra_tests iskra_api_tests)
