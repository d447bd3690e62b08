#include "functions/string/digits.h"

#include <fmt/format.h>

#include <cmath>

namespace iskra::inline functions {

Digits::Digits(Decimal value) : negative_(value.digits < 0) {
  const Int128 magnitude = negative_ ? -value.digits : value.digits;
  const auto low = static_cast<std::uint64_t>(magnitude);
  digits_ = low == magnitude ? fmt::format_int(low).str() : fmt::to_string(magnitude);
  point_ = std::ssize(digits_) - value.scale;
  cut(std::ssize(digits_), false);
}

Digits::Digits(double value) : Digits(to_decimal(value)) {
  negative_ = std::signbit(value);
  source_ = value;
}

void Digits::cut(std::int64_t kept, bool rounds_up) {
  digits_.resize(std::max<std::int64_t>(kept, 0));
  digits_.resize(digits_.find_last_not_of(rounds_up ? '9' : '0') + 1);
  if (rounds_up && digits_.empty()) {
    digits_ = "0";
    ++point_;
  }
  if (rounds_up) ++digits_.back();
  if (digits_.empty()) point_ = 0;
}

void Digits::round_half_up(std::int64_t places) {
  const std::int64_t kept = point_ + places;
  if (kept < std::ssize(digits_)) cut(kept, kept >= 0 && digits_[kept] >= '5');
}

void Digits::round_half_even(std::int64_t places) {
  const std::int64_t kept = point_ + places;
  if (kept < 0 || kept + 1 != std::ssize(digits_) || digits_.back() != '5') return round_half_up(places);
  int excess = 0;
  if (source_ != 0) {
    std::string exact = fmt::format("{:.60e}", std::abs(source_));
    exact = exact.erase(1, 1).substr(0, exact.find('e'));
    excess = exact.substr(0, exact.find_last_not_of('0') + 1).compare(digits_);
  }
  cut(kept, excess > 0 || (excess == 0 && kept > 0 && digits_[kept - 1] % 2 == 1));
}

std::string Digits::whole() const {
  std::string digits = digits_;
  digits.resize(std::max<std::int64_t>(point_, 0), '0');
  return digits;
}

std::string Digits::fraction() const {
  if (point_ < 0) return std::string(-point_, '0') + digits_;
  return point_ < std::ssize(digits_) ? digits_.substr(point_) : "";
}

std::string with_commas(std::string_view digits, std::size_t group) {
  std::string text;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (group != 0 && i != 0 && (digits.size() - i) % group == 0) text += ',';
    text += digits[i];
  }
  return text;
}

std::int64_t integer_in(Cell value) {
  return with_flat_type(value.vector->storage, [value]<class T>(T) -> std::int64_t {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) return value.as<T>();
    return 0;
  });
}

}  // namespace iskra::inline functions
