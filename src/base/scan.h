// Finds bytes sixteen at a time.
#pragma once

#include <bit>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace iskra::inline base {

/// The first byte in [at, end) that passes the test, or `end`. Nothing is read outside [start, end).
///
/// The test takes an `unsigned char` or a vector of them, so it joins comparisons with `|` and `&`.
template <class Test>
[[gnu::always_inline]] inline const char* find_byte([[maybe_unused]] const char* start, const char* at, const char* end,
                                                    Test test) {
#if defined(__SSE2__)
  using Lanes [[gnu::vector_size(16)]] = unsigned char;
  constexpr int width = sizeof(Lanes);
  const auto matches = [test](const char* first) {
    Lanes bytes;
    std::memcpy(&bytes, first, sizeof bytes);
    return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(test(bytes))));
  };
  for (; end - at >= width; at += width) {
    if (const unsigned found = matches(at); found != 0) [[likely]]
      return at + std::countr_zero(found);
  }
  if (end - start >= width) return at + std::countr_zero((matches(end - width) | 1U << width) >> (width - (end - at)));
#endif
  while (at != end && !test(static_cast<unsigned char>(*at))) ++at;
  return at;
}

inline const char* skip_digits(const char* start, const char* at, const char* end) {
  return find_byte(start, at, end, [](auto c) { return (c < '0') | (c > '9'); });
}

}  // namespace iskra::inline base
