#include "types/hex.h"

#include <array>
#include <cstdint>

#include "types/deadline.h"

namespace iskra {

char* write_hex(char* out, std::string_view bytes, bool upper_case) {
  const std::string_view digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  checked_loop(0, bytes.size(), [=](std::size_t at) {
    const auto byte = static_cast<std::uint8_t>(bytes[at]);
    out[2 * at] = digits[byte >> 4];
    out[2 * at + 1] = digits[byte & 15];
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

}  // namespace iskra
