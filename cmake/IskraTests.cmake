# iskra_add_tests(<folder> [PREFIX <text>] [OPTIONS <argument>...])
#
# Registers each scripted test file under the folder with CTest, named by the prefix and its relative path.
# The tests run in that folder, with the options passed to `iskra test`.
function(iskra_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "PREFIX" "OPTIONS")
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.sql" "${folder}/*.sql.out")
  if(NOT files)
    message(FATAL_ERROR "${folder} holds no .sql or .sql.out file")
  endif()
  foreach(file IN LISTS files)
    string(REGEX REPLACE "\\.sql(\\.out)?$" "" name "${file}")
    # A script stands for the answers beside it.
    if(file MATCHES "\\.sql$" OR NOT "${name}.sql" IN_LIST files)
      add_test(NAME "${given_PREFIX}${name}" COMMAND iskra::program test ${given_OPTIONS} "${file}"
               WORKING_DIRECTORY "${folder}")
    endif()
  endforeach()
endfunction()
