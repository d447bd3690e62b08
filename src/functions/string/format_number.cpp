// Numbers by the patterns of Java's DecimalFormat.
#include <algorithm>
#include <cmath>

#include "base/names.h"
#include "base/pattern_size.h"
#include "expr/scalar.h"
#include "functions/string/digits.h"
#include "functions/string/prepared.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

struct NumberPattern {
  struct Affixes {
    std::string prefix;
    std::string suffix;
    bool operator==(const Affixes&) const = default;
  };

  /// Thousands are grouped, and there are just so many decimals.
  explicit NumberPattern(std::size_t decimals) : least_fraction(decimals), most_fraction(decimals) {}

  explicit NumberPattern(string_view text) {
    check_pattern_size(text);
    if (text.empty()) return;
    Scanner scanner(text);
    positive.prefix = take_affix(scanner);
    read_digits(scanner);
    positive.suffix = take_affix(scanner);
    negative = {'-' + positive.prefix, positive.suffix};
    if (scanner.skip(';') && !scanner.done()) {
      Affixes given{take_affix(scanner)};
      scanner.take(scanner.rest().find_first_not_of("#0,.E"));
      given.suffix = take_affix(scanner);
      if (given != positive) negative = given;
    }
    is_valid = is_valid && scanner.done();
  }

  Affixes positive;
  Affixes negative = {"-"};
  std::size_t least_whole = 1;
  std::size_t most_whole = 0;
  std::size_t least_fraction = 0;
  std::size_t most_fraction = 0;
  std::size_t group = 3;
  std::size_t exponent_digits = 0;
  int scaling = 0;  // 2 for per cent
  bool always_shows_point = false;
  bool is_valid = true;

 private:
  std::string take_affix(Scanner& scanner) {
    std::string affix;
    bool quoted = false;
    while (!scanner.done() && (quoted || !string_view("#0,.;").contains(scanner.rest().front()))) {
      if (scanner.skip('\'')) {
        scanner.skip('\'') ? void(affix += '\'') : void(quoted = !quoted);
      } else if (!quoted && scanner.skip_word("¤")) {
        affix += scanner.skip_word("¤") ? "USD" : "$";
      } else {
        if (!quoted && scanner.rest().starts_with('%')) scaling = 2;
        if (!quoted && scanner.rest().starts_with("‰")) scaling = 3;
        affix += scanner.take(1);
      }
    }
    is_valid = is_valid && !quoted;
    return affix;
  }

  void read_digits(Scanner& scanner) {
    const string_view whole = scanner.take(scanner.rest().find_first_not_of("#0,"));
    const bool has_point = scanner.skip('.');
    const string_view fraction = scanner.take(scanner.rest().find_first_not_of("#0"));
    const bool has_exponent = !(whole.empty() && fraction.empty()) && scanner.skip('E');
    if (has_exponent) exponent_digits = scanner.take(scanner.rest().find_first_not_of('0')).size();
    least_whole = std::ranges::count(whole, '0');
    most_whole = least_whole + std::ranges::count(whole, '#');
    least_fraction = std::ranges::count(fraction, '0');
    most_fraction = fraction.size();
    group = whole.contains(',') ? whole.size() - 1 - whole.rfind(',') : 0;
    always_shows_point = has_point && (most_whole == 0 || fraction.empty());
    // Java reads #.## as 0.## and .## as .0#.
    if (has_point && least_whole + least_fraction == 0 && most_whole + most_fraction > 0) {
      (most_whole > 0 ? least_whole : least_fraction) = 1;
    }
    is_valid = is_valid && whole.find('#', whole.find('0')) == string_view::npos && !whole.ends_with(',') &&
               !fraction.contains("#0") && has_exponent == (exponent_digits > 0);
  }
};

/// Scales a number for scientific notation, and gives its exponent.
std::int64_t normalise(Digits& number, const NumberPattern& pattern) {
  const auto most_whole = static_cast<std::int64_t>(pattern.most_whole);
  number.round_half_even(most_whole + static_cast<std::int64_t>(pattern.most_fraction) - number.exponent() - 1);
  if (number.is_zero()) return 0;
  const bool is_engineering = most_whole > 1 && pattern.most_whole > pattern.least_whole;
  const std::int64_t exponent = is_engineering
                                    ? number.exponent() - (number.exponent() % most_whole + most_whole) % most_whole
                                    : number.exponent() + 1 - static_cast<std::int64_t>(pattern.least_whole);
  number.shift(-exponent);
  return exponent;
}

std::string format_digits(Digits number, const NumberPattern& pattern) {
  const bool is_scientific = pattern.exponent_digits > 0;
  const std::int64_t exponent = is_scientific ? normalise(number, pattern) : 0;
  if (!is_scientific) number.round_half_even(static_cast<std::int64_t>(pattern.most_fraction));
  std::string whole = number.whole();
  std::string fraction = number.fraction();
  fraction.resize(std::max(fraction.size(), pattern.least_fraction), '0');
  const std::size_t least_whole =
      std::max<std::size_t>(pattern.least_whole, fraction.empty() && !is_scientific ? 1 : 0);
  whole.insert(0, least_whole - std::min(least_whole, whole.size()), '0');
  std::string text = with_commas(whole, is_scientific ? 0 : pattern.group);
  if (!fraction.empty() || pattern.always_shows_point) text.append(".").append(fraction);
  if (is_scientific)
    text += fmt::format("E{}{:0{}}", exponent < 0 ? "-" : "", std::abs(exponent), pattern.exponent_digits);
  return text;
}

std::string format_number(Cell value, const Type& type, const NumberPattern& pattern) {
  const auto with_affixes = [&](bool is_negative, const std::string& digits) {
    const auto& affixes = is_negative ? pattern.negative : pattern.positive;
    return affixes.prefix + digits + affixes.suffix;
  };
  if (type.is_floating()) {
    const double plain = type.is(Kind::float32) ? value.as<float>() : value.as<double>();
    const double number = plain * static_cast<double>(powers_of_ten[pattern.scaling]);
    if (std::isnan(number)) return "NaN";
    return with_affixes(std::signbit(number), std::isinf(number) ? "∞" : format_digits(Digits(number), pattern));
  }
  Digits number(type.is(Kind::decimal) ? Decimal{value.as<Int128>(), type.scale()} : Decimal{integer_in(value), 0});
  number.shift(pattern.scaling);
  return with_affixes(number.is_negative(), format_digits(number, pattern));
}

NodePtr bind_format_number(Binding& binding) {
  binding.expect_numeric(0);
  if (binding.expect_one_of(1, {Kind::int32, Kind::string}).is(Kind::int32)) {
    return apply(binding, scalar([](Call& call, Cell value, std::int32_t decimals) -> std::optional<std::string> {
                   constexpr std::int32_t most_for_primitives = 340;
                   if (decimals < 0) return std::nullopt;
                   const std::size_t shown =
                       call.type(0).is(Kind::decimal) ? decimals : std::min(decimals, most_for_primitives);
                   call.context().tracker().require(4 * shown);
                   return format_number(value, call.type(0), NumberPattern(shown));
                 }));
  }
  const Prepared<NumberPattern> patterns(binding, 1);
  return apply(binding, scalar([patterns](Call& call, Cell value, string_view text) -> std::optional<std::string> {
                 const NumberPattern& pattern = patterns(text);
                 if (pattern.is_valid) return format_number(value, call.type(0), pattern);
                 return call.fail("INVALID_FORMAT.UNEXPECTED_TOKEN", "{} is no number pattern.", excerpt(text));
               }));
}

}  // namespace

void define_format_number(FunctionRegistry& registry) {
  registry
      .define("format_number", "A number with grouped thousands and so many decimals, or by a DecimalFormat pattern.")
      .parameters("number, decimalsOrPattern")
      .example("format_number(1234567.891, 2)", "1,234,567.89")
      .example("format_number(0.256, '0.0%')", "25.6%")
      .bind(bind_format_number);
}

}  // namespace iskra::inline functions
