# A C program that serves a request. Set CMAKE_PREFIX_PATH to an installed iskra.
cmake_minimum_required(VERSION 4.4)
project(serve LANGUAGES C CXX)

find_package(iskra REQUIRED)

add_executable(serve serve.c)
target_compile_features(serve PRIVATE c_std_23)
target_compile_options(serve PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(serve PRIVATE iskra::iskra)

enable_testing()
add_test(NAME serve COMMAND serve [[{"cart": [{"price": 2.5, "qty": 4}], "visits": 0}]])
set_tests_properties(serve PROPERTIES PASS_REGULAR_EXPRESSION [["total":10.0,"per_visit":null.*per_visit: DIVIDE_BY_ZERO]])
