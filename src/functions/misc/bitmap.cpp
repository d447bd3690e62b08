// Where a number lies in Spark's bitmaps of distinct values.
#include "expr/scalar.h"

namespace iskra::inline functions {

void define_bitmap(FunctionRegistry& registry) {
  constexpr std::int64_t bits = 32'768;

  registry
      .define("bitmap_bucket_number", "The bitmap of 32,768 bits that holds a number; 1 to 32,768 are in the first.")
      .parameters("n")
      .example("bitmap_bucket_number(40000)", "2")
      .overload(scalar([](std::int64_t n) { return n > 0 ? 1 + (n - 1) / bits : n / bits; }));

  registry.define("bitmap_bit_position", "A number's bit in its bitmap, counted from 0.")
      .parameters("n")
      .example("bitmap_bit_position(40000)", "7231")
      .overload(scalar([](std::int64_t n) { return n > 0 ? (n - 1) % bits : -(n % bits); }));
}

}  // namespace iskra::inline functions
