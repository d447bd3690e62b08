find_package(Arrow QUIET)
find_package(Parquet QUIET)
if(NOT Parquet_FOUND)
  message(STATUS "Arrow C++ was not found, so iskra is built without Parquet")
  return()
endif()

# The engine looks for the module beside its own binary, and in the library folder next to that.
add_library(iskra_parquet MODULE column.cpp reader.cpp writer.cpp)
iskra_compile_by_folder(iskra_parquet)
target_include_directories(iskra_parquet PRIVATE ../src ../include)
target_link_libraries(iskra_parquet PRIVATE Parquet::parquet_shared Arrow::arrow_shared)
set_target_properties(iskra_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
