// Values that differ from row to row whatever the input.
#include <array>
#include <atomic>
#include <bit>

#include "base/hex.h"
#include "base/random.h"
#include "expr/scalar.h"
#include "functions/math/seeded.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_uuid(Binding& binding) {
  const Sequence<MersenneTwister> sequence(take_seed(binding));
  return apply(binding, scalar([sequence](Call& call) {
                 constexpr std::size_t size = 36;
                 const auto [first, second] = sequence.draw(
                     [](MersenneTwister& random) { return std::array{random.next_long(), random.next_long()}; });
                 const std::uint64_t high = (first & ~0xF000ULL) | 0x4000;  // version 4
                 const std::uint64_t low = (second & ~0ULL >> 2) | 1ULL << 63;
                 const std::array words = {std::byteswap(high), std::byteswap(low)};
                 const auto* bytes = reinterpret_cast<const char*>(words.data());
                 char* text = call.arena().allocate_text(size + 1);
                 for (char* next = text; const std::size_t group : {4, 2, 2, 2, 6}) {
                   next = write_hex(next, {std::exchange(bytes, bytes + group), group}, false);
                   *next++ = '-';
                 }
                 return std::string_view(text, size);
               }));
}

NodePtr bind_randstr(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) binding.expect_constant(i);
  binding.expect_one_of(0, {Kind::int32});
  const Cell given = binding.expect_constant(0);
  const std::int32_t length = given.is_null() ? 0 : given.as<std::int32_t>();
  if (length < 0) binding.refuse("INVALID_PARAMETER_VALUE.LENGTH", "The length cannot be negative.");
  binding.consume(0);
  const Sequence<XorShiftRandom> sequence(take_seed(binding));
  return apply(binding, scalar([sequence, length](Call& call) {
                 constexpr std::string_view symbols = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
                 char* text = call.arena().allocate_text(length);
                 sequence.draw([&](XorShiftRandom& random) {
                   for (char& c : std::span(text, length))
                     c = symbols[std::abs(random.next_int() % std::ssize(symbols))];
                 });
                 return std::string_view(text, length);
               }));
}

}  // namespace

void define_random_text(FunctionRegistry& registry) {
  registry
      .define("randstr", "A random text of letters and digits. A seed gives Spark's sequence for a single partition.")
      .parameters("length, seed?")
      .example("length(randstr(8))", "8")
      .volatility(Volatility::per_call)
      .bind(bind_randstr);
}

void define_identifiers(FunctionRegistry& registry) {
  registry.define("uuid", "A random UUID. It is not fit to be a secret.")
      .parameters("seed?")
      .example("length(uuid())", "36")
      .volatility(Volatility::per_call)
      .bind(bind_uuid);

  registry.define("monotonically_increasing_id", "The rows numbered from 0, as in a single partition of Spark's.")
      .parameters("")
      .example("SELECT monotonically_increasing_id() FROM range(5, 8)", "0; 1; 2")
      .volatility(Volatility::per_call)
      .bind([](Binding& binding) {
        return apply(binding, scalar([next = std::make_shared<std::atomic<std::int64_t>>()] { return (*next)++; }));
      });
}

}  // namespace iskra::inline functions
