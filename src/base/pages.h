// Blocks of memory from the system.
#pragma once

#include <cstddef>

namespace iskra::inline base {

/// A large block lies in huge pages, where the system has them. It is given back with the size that it was taken with.
char* take_memory(std::size_t size);
void return_memory(char* start, std::size_t size) noexcept;

/// Page faults are most of the time of a pass that fills a huge buffer. This takes them beforehand, where they can be
/// stopped, by writing to the buffer. It leaves a modest one alone.
void fault_in(char* start, std::size_t size);

}  // namespace iskra::inline base
