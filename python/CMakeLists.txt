# The Python package, laid out in this build folder. Debian 12 has no nanobind, so there it is left out.
find_package(Python 3.12 QUIET COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT SKBUILD AND NOT (Python_FOUND AND nanobind_ROOT))
  message(STATUS "Python 3.12 with nanobind was not found, so iskra is built without its Python module")
  return()
endif()
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(iskra_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp interrupt.cpp values.cpp)
iskra_compile_by_folder(iskra_python)
set_target_properties(iskra_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY iskra)

if(SKBUILD)
  target_link_libraries(iskra_python PRIVATE iskra_engine)
  set_target_properties(iskra_library PROPERTIES EXCLUDE_FROM_ALL ON)
  # These use the libraries of their environment; release/repair_wheel.py bundles them.
  foreach(binary iskra_python iskra_program iskra_parquet)
    if(TARGET ${binary})
      set_target_properties(${binary} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
      # A manylinux host's C++ runtime is older than the compiler, so each binary has a hidden one of its own.
      target_link_options(${binary} PRIVATE -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
      install(TARGETS ${binary} DESTINATION iskra)
    endif()
  endforeach()
else()
  target_link_libraries(iskra_python PRIVATE iskra::iskra)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} iskra/*.py)
  foreach(source IN LISTS sources)
    configure_file(${source} ${source} COPYONLY)
  endforeach()
endif()
