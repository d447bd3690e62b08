// Integers in other bases, and the factorial.
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "base/hex.h"
#include "expr/scalar.h"

namespace iskra::inline functions {
namespace {

std::string_view in_base(Call& call, std::uint64_t value, int base, bool negative = false) {
  std::array<char, 65> text{'-'};
  char* end = std::to_chars(text.begin() + (negative ? 1 : 0), text.end(), value, base).ptr;
  if (base > 10) std::transform(text.begin(), end, text.begin(), [](char c) { return c >= 'a' ? c - 'a' + 'A' : c; });
  return call.arena().keep({text.data(), end});
}

std::string_view hex_of(Call& call, std::string_view bytes) {
  char* digits = call.arena().allocate_text(2 * bytes.size());
  return {digits, write_hex(digits, bytes)};
}

/// The number is 64 bits, which a positive `to` reads as unsigned and a negative one as signed.
std::optional<std::string_view> convert_base(Call& call, std::string_view text, int from, int to, bool saturates) {
  constexpr std::uint64_t greatest = std::numeric_limits<std::uint64_t>::max();
  const std::size_t start = text.find_first_not_of(' ');
  if (start == std::string_view::npos || from < 2 || from > 36 || to < -36 || to > 36 || std::abs(to) < 2)
    return std::nullopt;
  const bool negative = text[start] == '-';
  std::uint64_t value = 0;
  for (const char digit : text.substr(start + (negative ? 1 : 0))) {
    if (digit_value(digit) >= from) break;
    const UInt128 longer = UInt128{value} * from + digit_value(digit);
    if (longer > greatest && !saturates) return call.fail("ARITHMETIC_OVERFLOW", "The number needs more than 64 bits.");
    value = static_cast<std::uint64_t>(std::min<UInt128>(longer, greatest));
  }
  const bool top_bit = value > greatest / 2;
  if (to > 0) return in_base(call, !negative ? value : top_bit ? greatest : -value, to);
  return in_base(call, top_bit ? -value : value, -to, negative || top_bit);
}

}  // namespace

void define_digit_functions(FunctionRegistry& registry) {
  registry.define("bin", "A BIGINT's binary digits, in two's complement.")
      .parameters("n")
      .example("bin(10)", "1010")
      .overload(scalar([](Call& call, std::int64_t n) { return in_base(call, n, 2); }));
  registry.define("hex", "A BIGINT's hexadecimal digits, or two for each byte of a string or binary.")
      .parameters("expr")
      .example("hex(255)", "FF")
      .example("hex('Az')", "417A")
      .overload(scalar([](Call& call, std::int64_t n) { return in_base(call, n, 16); }))
      .overload(scalar([](Call& call, Bytes value) { return hex_of(call, value.bytes); }))
      .overload(scalar([](Call& call, std::string_view text) { return hex_of(call, text); }));
  registry.define("unhex", "The bytes that hexadecimal digits stand for; NULL for any other text.")
      .parameters("digits")
      .example("unhex('1ff')", "[01 FF]")
      .overload(scalar([](Call& call, std::string_view digits) {
        char* bytes = call.arena().allocate_text((digits.size() + 1) / 2);
        char* end = read_hex(bytes, digits);
        return end == nullptr ? std::nullopt : std::optional(Bytes{{bytes, end}});
      }));
  registry.define("conv", "A number's digits in another base from 2 to 36; a negative base gives a sign.")
      .parameters("digits, from_base, to_base")
      .example("conv('ff', 16, 8)", "377")
      .bind([](Binding& binding) {
        return apply(binding, scalar([legacy = binding.settings().is_legacy()](Call& call, std::string_view text,
                                                                               std::int32_t from, std::int32_t to) {
                       return convert_base(call, text, from, to, legacy);
                     }));
      });
  registry.define("factorial", "The product 1 * 2 * ... * n; NULL outside 0..20.")
      .parameters("n")
      .example("factorial(6)", "720")
      .overload(scalar([](std::int32_t n) -> std::optional<std::int64_t> {
        static constexpr auto products = [] {
          std::array<std::int64_t, 21> table{1};
          for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * static_cast<std::int64_t>(i);
          return table;
        }();
        return n >= 0 && n < std::ssize(products) ? std::optional(products[n]) : std::nullopt;
      }));
}

}  // namespace iskra::inline functions
