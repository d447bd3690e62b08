// Spark's bitmaps of distinct values. Each has 32,768 bits.
#include <algorithm>
#include <bit>
#include <functional>
#include <span>

#include "expr/scalar.h"
#include "functions/aggregate/fold.h"

namespace iskra::inline functions {
namespace {

constexpr std::int64_t bits = 32'768;

/// `fill` is each byte of the bitmap of no rows.
template <char fill>
struct Bitmap {
  using State = std::span<char>;

  static State start(Arena& arena) {
    const State bytes(arena.allocate<char>(bits / 8), bits / 8);
    std::ranges::fill(bytes, fill);
    return bytes;
  }
  static void finish(State bytes, Builder& out) { out.append_text_copy({bytes.data(), bytes.size()}); }
};

struct SetBits : Bitmap<0> {
  static void add(State bytes, Cell value) {
    const auto position = value.as<std::int64_t>();
    if (position < 0 || position >= bits) {
      throw Error(
          "INVALID_BITMAP_POSITION",
          fmt::format("A bitmap has no bit {}. `bitmap_bit_position` gives one from 0 to {}.", position, bits - 1));
    }
    bytes[position / 8] = static_cast<char>(bytes[position / 8] | 1 << position % 8);
  }
};

/// A shorter bitmap counts as if it ended in zeros.
template <char fill, class Operation>
struct Combine : Bitmap<fill> {
  static void add(std::span<char> bytes, Cell value) {
    const auto other = value.as<std::string_view>();
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = Operation()(bytes[i], i < other.size() ? other[i] : '\0');
  }
};

template <class Rule>
NodePtr bind_combination(Binding& binding) {
  binding.expect_kind(0, Kind::binary);
  return fold(binding, Kind::binary, Rule());
}

NodePtr bind_bitmap_count(Binding& binding) {
  binding.expect_kind(0, Kind::binary);
  return apply(binding, scalar([](Bytes bitmap) {
                 std::int64_t count = 0;
                 for (const char byte : bitmap.bytes) count += std::popcount(static_cast<std::uint8_t>(byte));
                 return count;
               }));
}

}  // namespace

void define_bitmaps(FunctionRegistry& registry) {
  registry
      .define("bitmap_bucket_number", "The bitmap of 32,768 bits that holds a number; 1 to 32,768 are in the first.")
      .parameters("n")
      .example("bitmap_bucket_number(40000)", "2")
      .overload(scalar([](std::int64_t n) { return n > 0 ? 1 + (n - 1) / bits : n / bits; }));
  registry.define("bitmap_bit_position", "A number's bit in its bitmap, counted from 0.")
      .parameters("n")
      .example("bitmap_bit_position(40000)", "7231")
      .overload(scalar([](std::int64_t n) { return n > 0 ? (n - 1) % bits : -(n % bits); }));
  registry.define("bitmap_count", "The number of bits that are set.")
      .parameters("bitmap")
      .example("bitmap_count(X'0F01')", "5")
      .bind(bind_bitmap_count);

  registry.define("bitmap_construct_agg", "The bitmap in which the bits at these positions are set.")
      .parameters("position")
      .example("SELECT bitmap_count(bitmap_construct_agg(id % 3)) FROM range(9)", "3")
      .bind([](Binding& binding) {
        binding.expect(0, Kind::int64);
        return fold(binding, Kind::binary, SetBits());
      });
  registry.define("bitmap_or_agg", "The bits that are set in any of the bitmaps.")
      .parameters("bitmap")
      .example("SELECT bitmap_count(bitmap_or_agg(b)) FROM VALUES (X'03'), (X'06') t(b)", "3")
      .bind(bind_combination<Combine<0, std::bit_or<char>>>);
  registry.define("bitmap_and_agg", "The bits that are set in all of the bitmaps.")
      .parameters("bitmap")
      .example("SELECT bitmap_count(bitmap_and_agg(b)) FROM VALUES (X'03'), (X'06') t(b)", "1")
      .bind(bind_combination<Combine<static_cast<char>(0xFF), std::bit_and<char>>>);
}

}  // namespace iskra::inline functions
