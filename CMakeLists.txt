cmake_minimum_required(VERSION 3.25)
project(iskra VERSION 0.1.0 LANGUAGES CXX)

option(ISKRA_BUILD_TESTS "Configure the tests and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ISKRA_BUILD_PROGRAM "Build the iskra program and the Parquet module" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Without contraction, floating-point results are the same on every processor. No code reads errno or traps.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno -fno-trapping-math
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-ftree-vectorize>)


include(cmake/Bundle.cmake)
add_subdirectory(grammar)
add_subdirectory(src)
if(ISKRA_BUILD_PROGRAM)
  add_subdirectory(parquet)
  add_subdirectory(repl)
  add_executable(iskra::program ALIAS iskra_program)
  include(cmake/IskraTests.cmake OPTIONAL)
  include(cmake/Install.cmake)
endif()
if(SKBUILD)
  add_subdirectory(python)
elseif(ISKRA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(python EXCLUDE_FROM_ALL)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
