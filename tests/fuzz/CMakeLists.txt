# Needs the fuzz preset, which compiles everything with libFuzzer's instrumentation.
add_executable(iskra_fuzz main.cpp targets.cpp)
target_link_libraries(iskra_fuzz PRIVATE iskra_engine)
target_link_options(iskra_fuzz PRIVATE -fsanitize=fuzzer)
