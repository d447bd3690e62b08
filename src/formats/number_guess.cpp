#include "formats/number_guess.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/scan.h"
#include "formats/append.h"
#include "types/decimal.h"
#include "types/kinds.h"
#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

constexpr int digits_always_kept = 15;
constexpr int digits_ever_printed = 17;

/// Whether the nearest DOUBLE prints as the same number.
bool survives_as_double(std::string_view text, const DecimalText& number) {
  const double nearest = parse_double(text).value_or(NAN);
  if (!std::isfinite(nearest)) return false;
  const Decimal printed = to_decimal(nearest);
  const auto scale = static_cast<int>(std::clamp<std::int64_t>(number.scale(), -1000, 1000));
  const auto digits = number.digits(max_decimal_precision, scale);
  return digits && digits == rescale(printed, max_decimal_precision, scale) &&
         rescale({*digits, scale}, max_decimal_precision, printed.scale) == printed.digits;
}

/// A quick test for the numbers that programs write: the text is the shortest that gives its DOUBLE.
bool is_shortest_form(std::string_view text) {
  std::array<char, 32> printed;
  const auto [end, error] = std::to_chars(printed.data(), printed.data() + printed.size(),
                                          parse_double(text).value_or(NAN), std::chars_format::fixed);
  return error == std::errc() && text == std::string_view(printed.data(), end);
}

}  // namespace

void NumberGuess::widen(Kind kind, std::int64_t whole, std::int64_t scale) {
  if (kind == Kind::float64 || (kind_ != Kind::float64 && properties_of(kind).rank > properties_of(kind_).rank))
    kind_ = kind;
  whole_ = std::max(whole_, whole);
  scale_ = std::max(scale_, scale);
}

void NumberGuess::add_integer(std::string_view digits) {
  constexpr std::size_t always_int = 9;
  if (digits.size() <= always_int) return widen(Kind::int32, std::ssize(digits), 0);
  const auto value = parse_bare_integer(digits);
  const auto length = std::ssize(digits.substr(std::min(digits.find_first_not_of("+-0"), digits.size())));
  widen(!value ? Kind::decimal : std::in_range<std::int32_t>(*value) ? Kind::int32 : Kind::int64, length, 0);
}

bool NumberGuess::add_decimal(std::string_view text) {
  const auto number = parse_decimal(text);
  if (number) widen(Kind::decimal, std::max<std::int64_t>(number->precision() - number->scale(), 0), number->scale());
  return number.has_value();
}

/// The common case: digits, perhaps with a point, that a DOUBLE is known to keep.
bool NumberGuess::add_plain(std::string_view text) {
  const char* const end = text.data() + text.size();
  const char* first = text.data() + (text.starts_with('-') ? 1 : 0);
  const char* point = skip_digits(text.data(), first, end);
  if (point == end && point != first && end - first <= digits_always_kept) {
    add_integer(text);
    return true;
  }
  if (point == end || point == first || *point != '.' || skip_digits(text.data(), point + 1, end) != end) return false;
  const char* leading = std::find_if(first, end, [](char c) { return c > '0'; });
  const auto digits = end - leading - (leading < point ? 1 : 0);
  if (digits > digits_ever_printed || end - point > 100) return false;
  if (digits > digits_always_kept && !is_shortest_form(text)) return false;
  widen(Kind::float64, std::max<std::int64_t>(point - leading, 0), end - point - 1);
  return true;
}

bool NumberGuess::add_exactly(std::string_view text) {
  if (add_plain(text)) return true;
  const auto number = parse_decimal(text);
  if (!number) {
    if (std::isfinite(parse_double(text).value_or(0))) return false;
    has_infinite_ = true;
    add_double();
    return true;
  }
  const bool is_integer = text.size() - number->whole.size() <= (number->negative ? 1U : 0U) || text == "0";
  if (is_integer) {
    add_integer(text);
  } else {
    widen(Kind::float64, std::ssize(number->whole) + number->exponent, number->scale());
  }
  const bool is_extreme = std::abs(number->exponent) > 290;
  const bool is_long = is_integer || is_extreme || number->precision() > digits_ever_printed;
  const bool is_known = double_loses_ || (double_rounds_ && !is_long);
  if (is_known || (number->precision() <= digits_always_kept && !is_extreme)) return true;
  if (!survives_as_double(text, *number)) {
    double_rounds_ = true;
    double_loses_ = is_long;
  }
  return true;
}

Type NumberGuess::type() const {
  if (kind_ != Kind::decimal && (kind_ != Kind::float64 || !double_rounds_)) return kind_;
  if (whole_ + scale_ <= max_decimal_precision && !has_infinite_) {
    return Type::decimal(static_cast<int>(whole_ + scale_), static_cast<int>(scale_));
  }
  return double_loses_ ? Kind::string : Kind::float64;
}

}  // namespace iskra::inline formats
