find_package(BZip2 REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n data)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

include(${PROJECT_SOURCE_DIR}/cmake/Layers.cmake)

# A layer may include those above it. The libraries after its name are its own.
iskra_layer(base ICU::uc OpenSSL::Crypto simdjson::simdjson)
iskra_layer(types ICU::uc ICU::i18n ICU::data)
iskra_layer(vector)
iskra_layer(syntax iskra_grammar ICU::uc)
iskra_layer(expr)
iskra_layer(formats ICU::uc OpenSSL::Crypto pugixml::pugixml simdjson::simdjson)
iskra_layer(functions ICU::uc ICU::i18n OpenSSL::Crypto PkgConfig::pcre2 pugixml::pugixml ZLIB::ZLIB)
iskra_layer(io BZip2::BZip2 ICU::uc pugixml::pugixml simdjson::simdjson ZLIB::ZLIB)
iskra_layer(catalog)
iskra_layer(plan)
iskra_layer(bind)
iskra_layer(exec)
iskra_layer(session)
iskra_layer(api)

# Likewise, a family of functions may include those before it.
iskra_check_includes(
  FAMILIES cast predicate conditional math datetime operator bitwise array map lookup lambda struct string regex url hash
           misc formats generator aggregate variant window collation)

# The engine behind the public headers. Everything else in it is hidden.
add_library(iskra_library SHARED)
add_library(iskra::iskra ALIAS iskra_library)
target_link_libraries(iskra_library PRIVATE iskra_engine)
target_include_directories(iskra_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:include>)
# The public headers ask less of a host than the engine does.
target_compile_features(iskra_library INTERFACE cxx_std_20)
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
