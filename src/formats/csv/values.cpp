#include "formats/csv/values.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/names.h"
#include "formats/append.h"
#include "types/decimal.h"
#include "types/number_text.h"
#include "types/variant/builder.h"

namespace iskra::inline formats {
namespace {

constexpr auto npos = std::string_view::npos;

/// `1,234.5` or `1.234,5` as `1234.5`. The result is empty where the marks stand in the wrong places.
std::string without_marks(std::string_view text, char decimal_mark) {
  const char thousands_mark = decimal_mark == '.' ? ',' : '.';
  const std::size_t end = std::min(text.find(decimal_mark), text.size());
  const bool is_grouped = text.find(thousands_mark) != npos;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool parts_groups = is_grouped && at > 0 && at < end && (end - at) % 4 == 0 && is_digit(text[at - 1]);
    if (parts_groups != (text[at] == thousands_mark) || (parts_groups && (plain == "0" || plain == "-0"))) return {};
    if (!parts_groups) plain += at == end ? '.' : text[at];
  }
  return plain;
}

std::optional<bool> read_boolean(std::string_view text) {
  if (text.size() == 4 && same_name(text, "true")) return true;
  return text.size() == 5 && same_name(text, "false") ? std::optional(false) : std::nullopt;
}

bool starts_with_iso_date(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-' && is_digit(text[0]) && is_digit(text[9]);
}

bool has_nanoseconds(std::string_view text) {
  constexpr std::size_t kept = 6;
  std::string_view fraction = text.substr(std::min(text.find('.'), text.size() - 1) + 1);
  fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
  return fraction.find_first_not_of('0', kept) != npos;
}

Kind common_kind(Kind left, Kind right) {
  const auto is_time = [](Kind kind) { return kind == Kind::date || kind == Kind::timestamp; };
  if (left == right || left == Kind::null) return right;
  return is_time(left) && is_time(right) ? Kind::timestamp : Kind::string;
}

/// Notes a text that is a number with one of the two decimal marks.
bool note_comma(CsvGuess& guess, std::string_view text) {
  if (text.find(',') == npos) return false;
  const bool with_point = parse_decimal(without_marks(text, '.')).has_value();
  if (!with_point && !parse_decimal(without_marks(text, ','))) return false;
  if (guess.with_comma.empty()) guess.with_comma = text;
  guess.comma_marks_decimals |= !with_point;
  return true;
}

}  // namespace

Type CsvGuess::type() const { return kind == Kind::null ? Kind::string : kind == Kind::float64 ? number.type() : kind; }

CsvValues::CsvValues(const FormatOptions& options, const Settings& settings, Rules rules)
    : rules_(rules),
      times_(options, settings),
      null_text_(options.text("nullValue", "")),
      empty_text_(options.text("emptyValue", "")),
      nan_text_(options.text("nanValue", "NaN")),
      infinity_text_(options.text("positiveInf", "Inf")),
      negative_infinity_text_(options.text("negativeInf", "-Inf")),
      decimal_mark_(rules == Rules::lossless ? options.character("decimalMark", '\0') : '\0'),
      prefers_date_(options.flag("preferDate", true)) {
  if (rules == Rules::lossless) options.allow_only("decimalMark", {".", ","});
}

bool CsvValues::append(Builder& out, CsvField field, const Type& type) const {
  if (field.is_quoted && field.text.empty()) field.text = out.arena().keep(empty_text_);
  const bool is_text = type.is(Kind::string) || type.is(Kind::binary);
  if (!is_text && rules_ == Rules::lossless) field = {trim_blanks(field.text)};
  if (is_null(field)) {
    out.append_null();
    return true;
  }
  if (is_text) {
    out.append(field.text);
    return true;
  }
  if (type.is(Kind::variant)) {
    out.append(to_variant(out.arena(), field.text));
    return true;
  }
  if (type.is_numeric()) {
    return decimal_mark_ == '\0' ? append_number(out, field.text, type)
                                 : append_number(out, without_marks(field.text, decimal_mark_), type);
  }
  return type.is(Kind::boolean) ? append_if_any(out, read_boolean(field.text))
                                : append_time(out, field.text, type, times_);
}

std::string_view CsvValues::to_variant(Arena& arena, std::string_view text) const {
  VariantBuilder variant(arena);
  const auto append = [&variant](const auto& value) {
    if (value) variant.append(*value);
    return value.has_value();
  };
  const bool is_typed = variant.append_exact_number(text) ||
                        (other_kind(text) == Kind::date && append(times_.date(text))) ||
                        append(times_.timestamp(text, false)) || append(read_boolean(text));
  if (!is_typed) variant.append(text);
  return variant.finish();
}

bool CsvValues::append_number(Builder& out, std::string_view text, const Type& type) const {
  if (type.is_integral()) return append_integer(out, text, type.kind());
  if (type.is(Kind::float64)) return append_if_any(out, read_float<double>(text));
  if (type.is(Kind::float32)) return append_if_any(out, read_float<float>(text));
  return append_parsed_decimal(out, text, type);
}

template <class Float>
std::optional<Float> CsvValues::read_float(std::string_view text) const {
  if (text == nan_text_) return NAN;
  if (text == infinity_text_) return HUGE_VALF;
  if (text == negative_infinity_text_) return -HUGE_VALF;
  std::optional<Float> value;
  if constexpr (std::is_same_v<Float, float>) {
    value = parse_float(text);
  } else {
    value = parse_double(text);
  }
  // Unlike a cast, Java's own parser knows only these spellings.
  const bool is_other_spelling = value && !std::isfinite(*value) && std::ranges::none_of(text, is_digit) &&
                                 text.find("NaN") == npos && text.find("Infinity") == npos;
  return is_other_spelling ? std::nullopt : value;
}

void CsvValues::widen(CsvGuess& guess, CsvField field) const {
  // A few texts may be headings above numbers, but more show that the column is text.
  constexpr std::int64_t few = 8;
  if (guess.words > guess.typed + few) return;
  const bool is_lossless = rules_ == Rules::lossless;
  const std::string_view text = is_lossless ? trim_blanks(field.text) : field.text;
  if (text.empty() || text == null_text_) return;
  const Kind kind = add_number(guess.number, text) ? Kind::float64 : other_kind(text);
  guess.kind = common_kind(guess.kind, kind);
  if (kind != Kind::string) {
    ++guess.typed;
  } else if (!(is_lossless && decimal_mark_ == '\0' && note_comma(guess, text)) && guess.words++ == 0) {
    guess.first_word = text;
  }
}

bool CsvValues::add_number(NumberGuess& guess, std::string_view text) const {
  if (rules_ == Rules::lossless) {
    // Postal codes and telephone numbers start with a zero or a plus sign, which a number would lose.
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    if (digits.starts_with('+') || (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]))) return false;
    if (digits.empty() || (!is_digit(digits[0]) && !read_float<double>(text))) return false;
    return decimal_mark_ == '\0' ? guess.add_exactly(text) : guess.add_exactly(without_marks(text, decimal_mark_));
  }
  if (parse_bare_integer(text)) {
    guess.add_integer(text);
    return true;
  }
  auto number = parse_decimal(text);
  if (number && number->scale() == 0) return guess.add_decimal(text);
  if (!read_float<double>(text)) return false;
  guess.add_double();
  return true;
}

Kind CsvValues::other_kind(std::string_view text) const {
  const bool is_iso = starts_with_iso_date(text);
  const bool may_be_date = times_.has_date_format() || (is_iso && text.size() == 10);
  if (prefers_date_ && may_be_date && times_.date(text, false)) return Kind::date;
  // Spark takes even `12:30` or `2024-01` for a timestamp.
  const bool may_be_time =
      rules_ == Rules::spark || (is_iso && !has_nanoseconds(text)) || times_.has_timestamp_format();
  if (may_be_time && times_.timestamp(text, false)) return Kind::timestamp;
  return read_boolean(text) ? Kind::boolean : Kind::string;
}

}  // namespace iskra::inline formats
