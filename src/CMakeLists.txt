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
