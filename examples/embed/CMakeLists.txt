# A program that embeds iskra. Set CMAKE_PREFIX_PATH to an installed iskra, or ISKRA_SOURCE to a checkout.
cmake_minimum_required(VERSION 4.4)
project(embed LANGUAGES CXX)

if(ISKRA_SOURCE)
  add_subdirectory(${ISKRA_SOURCE} iskra EXCLUDE_FROM_ALL)
else()
  find_package(iskra REQUIRED)
endif()

add_executable(find_max find_max.cpp)
target_link_libraries(find_max PRIVATE iskra::iskra)

enable_testing()
add_test(NAME find_max COMMAND find_max)
