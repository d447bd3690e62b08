# What `cmake --install` and `cpack` lay out: the program, the library, and the CMake package `iskra`.
include(CMakePackageConfigHelpers)

set_target_properties(iskra_program PROPERTIES EXPORT_NAME program)
iskra_install(iskra_program bin lib EXPORT iskra)
iskra_install(iskra_library lib lib EXPORT iskra)
if(TARGET iskra_parquet)
  iskra_install(iskra_parquet lib lib)
endif()
cmake_path(SET dependency_prefix NORMALIZE ${ANTLR_INCLUDE_DIR}/../..)
install(CODE "set(script \"${PROJECT_SOURCE_DIR}/release/licences.py\" \"${dependency_prefix}\")")
install(CODE [[
  set(bundled ${CMAKE_INSTALL_MANIFEST_FILES})
  list(FILTER bundled INCLUDE REGEX "/lib/lib[^/]*\\.so[^/]*$")
  list(FILTER bundled EXCLUDE REGEX "/libiskra[^/]*$")
  execute_process(COMMAND python3 -B ${script} "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/iskra/licences" ${bundled}
                  COMMAND_ERROR_IS_FATAL ANY)]])
install(DIRECTORY include/iskra DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/iskra)
install(DIRECTORY tests/oracle DESTINATION share/iskra USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md DESTINATION share/iskra OPTIONAL)

write_basic_package_version_file(iskraConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT iskra NAMESPACE iskra:: FILE iskraTargets.cmake DESTINATION lib/cmake/iskra)
install(FILES cmake/iskraConfig.cmake cmake/IskraTests.cmake ${PROJECT_BINARY_DIR}/iskraConfigVersion.cmake
        DESTINATION lib/cmake/iskra)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME iskra-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
