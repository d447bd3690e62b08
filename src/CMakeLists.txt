find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n data)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.cpp)
add_library(iskra_engine OBJECT ${engine_sources})
target_include_directories(iskra_engine PUBLIC . ../include)
target_link_libraries(iskra_engine
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE iskra_grammar ICU::uc ICU::i18n ICU::data OpenSSL::Crypto PkgConfig::pcre2 simdjson::simdjson ZLIB::ZLIB)

# The engine behind the public headers. Everything else in it is hidden.
add_library(iskra_library SHARED)
add_library(iskra::iskra ALIAS iskra_library)
target_link_libraries(iskra_library PRIVATE iskra_engine)
target_include_directories(iskra_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:include>)
target_compile_features(iskra_library PUBLIC cxx_std_20)
target_link_options(iskra_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map
                                          LINKER:-Bsymbolic-functions)
# conda-forge's linker does not follow a library's own search path.
cmake_path(GET ZLIB_LIBRARY_RELEASE PARENT_PATH dependencies)
target_link_options(iskra_library INTERFACE $<BUILD_INTERFACE:LINKER:-rpath-link,${dependencies}>)
set_target_properties(iskra_library PROPERTIES
  OUTPUT_NAME iskra
  EXPORT_NAME iskra
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
