#include "base/hex.h"

#include <array>
#include <cstdint>
#include <cstring>

#include "base/interrupt.h"

namespace iskra::inline base {

char* write_hex(char* out, std::string_view bytes, bool upper_case) {
  static constexpr auto pairs = [] {
    std::array<std::array<char, 2>, 512> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      const std::string_view digits = i < 256 ? "0123456789abcdef" : "0123456789ABCDEF";
      table[i] = {digits[i >> 4 & 15], digits[i & 15]};
    }
    return table;
  }();
  checked_loop(0, bytes.size(), [=, own = &pairs[upper_case ? 256 : 0]](std::size_t at) {
    std::memcpy(out + 2 * at, own + static_cast<std::uint8_t>(bytes[at]), 2);
  });
  return out + 2 * bytes.size();
}

std::string encode_hex(std::string_view bytes, bool upper_case) {
  std::string digits(2 * bytes.size(), '0');
  write_hex(digits.data(), bytes, upper_case);
  return digits;
}

char* read_hex(char* out, std::string_view digits) {
  static constexpr auto values = [] {
    std::array<std::uint8_t, 256> table{};
    for (std::size_t c = 0; c < table.size(); ++c) table[c] = digit_value(static_cast<char>(c));
    return table;
  }();
  int seen = 0;
  const auto value = [&](std::size_t at) {
    const int digit = values[static_cast<std::uint8_t>(digits[at])];
    seen |= digit;
    return digit;
  };
  if (digits.size() % 2 != 0) *out++ = static_cast<char>(value(0));
  for (std::size_t at = digits.size() % 2; at < digits.size(); at += 2) {
    *out++ = static_cast<char>(value(at) << 4 | value(at + 1));
  }
  return seen < 16 ? out : nullptr;
}

std::optional<std::string> decode_hex(std::string_view digits) {
  std::string bytes((digits.size() + 1) / 2, 0);
  return read_hex(bytes.data(), digits) != nullptr ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace iskra::inline base
