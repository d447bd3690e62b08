# A C program that serves a request. Set CMAKE_PREFIX_PATH to an installed iskra.
cmake_minimum_required(VERSION 3.25)
project(serve LANGUAGES C CXX)

find_package(iskra REQUIRED)

add_executable(serve serve.c)
target_compile_options(serve PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(serve PRIVATE iskra::iskra)

enable_testing()
add_test(NAME serve COMMAND serve [[{"cart": [{"price": 2.5, "qty": 4}], "visits": 0}]])
set_tests_properties(serve PROPERTIES PASS_REGULAR_EXPRESSION [["total":10.0,"per_visit":null.*per_visit: DIVIDE_BY_ZERO]])
