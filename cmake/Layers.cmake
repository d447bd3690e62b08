# The engine is a stack of layers: a folder, a namespace and a target each. iskra_engine stands for them all.
add_library(iskra_engine INTERFACE)
set(layers "")

# The layers share one precompiled header. It has a target of its own, since no layer's own macros may go into it.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(iskra_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(iskra_precompiled PRIVATE fmt::fmt Threads::Threads)
target_precompile_headers(iskra_precompiled PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                                                <optional> <span> <variant> <vector> <fmt/format.h>)

# iskra_layer(<folder> [<library>...])
macro(iskra_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(iskra_${folder} OBJECT ${sources})
  iskra_compile_by_folder(iskra_${folder})
  target_include_directories(iskra_${folder} PUBLIC . ../include)
  list(TRANSFORM layers PREPEND iskra_ OUTPUT_VARIABLE lower_layers)
  target_link_libraries(iskra_${folder} PUBLIC fmt::fmt Threads::Threads ${lower_layers} PRIVATE ${ARGN})
  target_link_libraries(iskra_engine INTERFACE iskra_${folder})
  target_sources(iskra_engine INTERFACE $<TARGET_OBJECTS:iskra_${folder}>)
  target_precompile_headers(iskra_${folder} REUSE_FROM iskra_precompiled)
  list(APPEND layers ${folder})
endmacro()

# iskra_check_includes(FAMILIES <folder of functions/>...)
#
# All layers share one include path, so the compiler would take an include that runs the wrong way. This fails the
# build on one.
function(iskra_check_includes)
  cmake_parse_arguments(arg "" "" FAMILIES ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  add_custom_command(
    OUTPUT includes_checked
    COMMAND ${CMAKE_COMMAND} "-Dlayers=${layers}" "-Dfamilies=${arg_FAMILIES}" -Droot=${CMAKE_CURRENT_SOURCE_DIR}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes_checked
    DEPENDS ${files}
    COMMENT "Checking that includes run one way"
    VERBATIM)
  add_custom_target(iskra_includes ALL DEPENDS includes_checked)
endfunction()
