# Defines iskra::iskra, iskra::program and iskra_add_tests.
include(${CMAKE_CURRENT_LIST_DIR}/iskraTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/IskraTests.cmake)

# conda-forge's ICU and Arrow need a newer C++ runtime than some systems have, so a program links the bundled one.
cmake_path(SET iskra_runtime NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../libstdc++.so.6)
if(EXISTS ${iskra_runtime})
  set_property(TARGET iskra::iskra APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${iskra_runtime})
endif()
