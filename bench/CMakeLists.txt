find_package(benchmark REQUIRED)

add_executable(iskra_latency latency.cpp)
target_link_libraries(iskra_latency PRIVATE iskra::iskra)

add_executable(iskra_sweep sweep.cpp)
target_link_libraries(iskra_sweep PRIVATE iskra_engine benchmark::benchmark)
