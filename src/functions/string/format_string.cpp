// Java's Formatter. It sees Spark's values as they are stored: a date is its days, and a timestamp its microseconds.
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/names.h"
#include "base/pattern_size.h"
#include "expr/scalar.h"
#include "functions/string/digits.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

/// Some text, and the `%[position$][flags][width][.precision]conversion` after it, if any.
struct Specifier {
  std::string text;
  std::size_t argument = 0;  // counted from 1; 0 for none
  std::string flags;
  std::size_t width = 0;
  std::optional<std::int64_t> precision;
  char conversion = 0;  // in lower case
  bool upper = false;

  [[nodiscard]] bool has(char flag) const { return std::ranges::contains(flags, flag); }
};

struct Conversion {
  char letter;
  string_view flags;
  bool has_upper_case;
  bool takes_precision;
};

// clang-format off
constexpr auto conversions = std::to_array<Conversion>({
    {'b', "-<", true, true}, {'h', "-<", true, true}, {'s', "-<", true, true}, {'c', "-<", true, false},
    {'d', "-+ 0,(<", false, false}, {'o', "-#0<", false, false}, {'x', "-#0<", true, false},
    {'e', "-#+ 0(<", true, true}, {'f', "-#+ 0,(<", false, true}, {'g', "-+ 0,(<", true, true},
    {'a', "-#+ 0<", true, true}, {'t', "-<", true, false}, {'%', "-", false, false}, {'n', "", false, false}});
// clang-format on

bool is_sound(const Specifier& spec) {
  const auto* rule = std::ranges::find(conversions, spec.conversion, &Conversion::letter);
  if (rule == conversions.end() || (spec.upper && !rule->has_upper_case)) return false;
  const bool repeats =
      std::ranges::any_of(spec.flags, [&](char flag) { return std::ranges::count(spec.flags, flag) > 1; });
  return !repeats && spec.flags.find_first_not_of(rule->flags) == std::string::npos &&
         (!spec.precision || rule->takes_precision) && (spec.width > 0 || !(spec.has('-') || spec.has('0'))) &&
         !(spec.has('-') && spec.has('0')) && !(spec.has('+') && spec.has(' '));
}

struct Format {
  explicit Format(string_view text) {
    check_pattern_size(text);
    Scanner scanner(text);
    while (!scanner.done() && fault.empty()) {
      Specifier& spec = specifiers.emplace_back(Specifier{std::string(scanner.take(scanner.rest().find('%')))});
      const string_view rest = scanner.rest();
      if (scanner.skip('%') && !read(scanner, spec)) fault = rest.substr(0, rest.size() - scanner.rest().size());
    }
  }

  std::vector<Specifier> specifiers;
  /// The first specifier that is not valid.
  std::string fault;

 private:
  bool read(Scanner& scanner, Specifier& spec) {
    constexpr std::size_t most_digits = 9;
    Scanner ahead = scanner;
    std::optional<std::int64_t> position = ahead.take_number(1, most_digits);
    ahead.skip('$') ? void(scanner = ahead) : position.reset();
    spec.flags = scanner.take(std::min(most_digits, scanner.rest().find_first_not_of("-#+ 0,(<")));
    spec.width = scanner.take_number(1, most_digits).value_or(0);
    if (scanner.skip('.')) spec.precision = scanner.take_number(1, most_digits).value_or(-1);
    const string_view letter = scanner.take(1);
    if (letter.empty() || spec.precision == -1 || position == 0) return false;
    spec.conversion = ascii_lower(letter).front();
    spec.upper = spec.conversion != letter.front();
    if (spec.conversion == '%' || spec.conversion == 'n') return is_sound(spec);
    if (!spec.has('<')) last_ = position ? *position : ++in_order_;
    spec.argument = last_;
    return last_ != 0 && is_sound(spec);
  }

  std::size_t in_order_ = 0;
  std::size_t last_ = 0;
};

/// Puts the sign around a magnitude, and zeros between them.
std::string with_sign(const Specifier& spec, bool negative, std::string magnitude, string_view radix = "") {
  const bool brackets = negative && spec.has('(');
  std::string lead(negative ? (brackets ? "(" : "-") : spec.has('+') ? "+" : spec.has(' ') ? " " : "");
  lead += radix;
  if (brackets) magnitude += ')';
  const bool fills = spec.has('0') && !magnitude.starts_with("Infinity");
  if (fills && spec.width > lead.size() + magnitude.size()) lead.resize(spec.width - magnitude.size(), '0');
  return lead + magnitude;
}

std::string format_integer(const Specifier& spec, Cell value) {
  const std::int64_t number = integer_in(value);
  const auto bits = static_cast<std::uint64_t>(number);
  if (spec.conversion == 'd') {
    return with_sign(spec, number < 0, with_commas(fmt::to_string(number < 0 ? -bits : bits), spec.has(',') ? 3 : 0));
  }
  const std::uint64_t pattern = bits & ~std::uint64_t{0} >> (64 - 8 * width_of(value.vector->storage));
  if (spec.conversion == 'o') return with_sign(spec, false, fmt::format("{:o}", pattern), spec.has('#') ? "0" : "");
  return with_sign(spec, false, fmt::format("{:x}", pattern), spec.has('#') ? "0x" : "");
}

std::string fixed_notation(const Specifier& spec, Digits number, std::int64_t places) {
  number.round_half_up(places);
  std::string fraction = number.fraction();
  fraction.resize(places, '0');
  const std::string whole = number.whole();
  return with_commas(whole.empty() ? "0" : whole, spec.has(',') ? 3 : 0) + (places > 0 || spec.has('#') ? "." : "") +
         fraction;
}

std::string format_floating(const Specifier& spec, double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return with_sign(spec, value < 0, "Infinity");
  Digits number(value);
  std::int64_t places = spec.precision.value_or(6);
  if (spec.conversion == 'f') return with_sign(spec, number.is_negative(), fixed_notation(spec, number, places));
  if (spec.conversion == 'g') places = std::max<std::int64_t>(places, 1) - 1;
  number.round_half_up(places - number.exponent());
  const std::int64_t exponent = number.exponent();
  if (spec.conversion == 'g' && exponent >= -4 && exponent <= places) {
    return with_sign(spec, number.is_negative(), fixed_notation(spec, number, places - exponent));
  }
  number.shift(-exponent);
  return with_sign(spec, number.is_negative(),
                   fmt::format("{}e{:+03}", fixed_notation(spec, number, places), exponent));
}

bool is_stored_as_integer(const Type& type) {
  return type.is_integral() || type.is_datetime() || type.is_ansi_interval();
}

/// Java's `toString`, where that is more than an address.
std::optional<std::string> plain_text(Cell value, const Type& type) {
  std::string text;
  if (type.is(Kind::string)) return make_valid_utf8(value.as<string_view>());
  if (type.is(Kind::boolean)) return value.as<bool>() ? "true" : "false";
  if (is_stored_as_integer(type)) append_number(text, integer_in(value));
  if (type.is(Kind::float32)) append_number(text, value.as<float>());
  if (type.is(Kind::float64)) append_number(text, value.as<double>());
  if (type.is(Kind::decimal)) append_decimal(text, {value.as<Int128>(), type.scale()}, true);
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<std::string> convert(Call& call, const Specifier& spec) {
  const char letter = spec.conversion;
  if (spec.argument == 0) return letter == 'n' ? "\n" : "%";
  if (spec.argument >= call.count()) {
    return call.fail("INVALID_PARAMETER_VALUE.PATTERN", "The format asks for value {} of {}.", spec.argument,
                     call.count() - 1);
  }
  const Cell value = call.at(spec.argument);
  const Type& type = call.type(spec.argument);
  if (letter == 'b') return !value.is_null() && (!type.is(Kind::boolean) || value.as<bool>()) ? "true" : "false";
  if (value.is_null()) return "null";
  if (auto text = letter == 's' ? plain_text(value, type) : std::nullopt) return text;
  const auto is_one_of = [letter](string_view letters) { return std::ranges::contains(letters, letter); };
  if (is_one_of("shat")) {
    throw not_implemented(fmt::format("the format %{} for {}", letter, type.to_sql()));
  }
  if (is_one_of("dox") && is_stored_as_integer(type)) return format_integer(spec, value);
  if (is_one_of("efg") && type.is_floating()) {
    return format_floating(spec, type.is(Kind::float32) ? value.as<float>() : value.as<double>());
  }
  if (letter == 'c' && is_stored_as_integer(type) && value.vector->storage != Storage::int64) {
    const std::int64_t code = integer_in(value);
    if (code >= 0 && code <= 0x10FFFF) return encode_code_point(static_cast<char32_t>(code));
  }
  return call.fail("INVALID_PARAMETER_VALUE.PATTERN", "%{} cannot format this {}.", letter, type.to_sql());
}

/// Java counts UTF-16 units, and half of a pair becomes a question mark.
void cut_to(std::string& text, std::size_t units) {
  string_view rest = text;
  std::size_t kept = 0;
  while (!rest.empty() && kept + (character_size(rest.front()) == 4 ? 2 : 1) <= units) {
    kept += take_code_point(rest) > 0xFFFF ? 2 : 1;
  }
  if (!rest.empty()) text.replace(text.size() - rest.size(), rest.size(), units - kept, '?');
}

std::optional<string_view> format_row(Call& call, const Format& format) {
  if (!format.fault.empty()) {
    return call.fail("INVALID_PARAMETER_VALUE.PATTERN", "{} is no format specifier.", excerpt(format.fault));
  }
  TextBuilder out(call.arena());
  for (const Specifier& spec : format.specifiers) {
    out.append(spec.text);
    if (spec.conversion == 0) continue;
    if (spec.width > 0 || spec.precision)
      call.context().tracker().require(4 * (spec.width + spec.precision.value_or(0)));
    std::optional<std::string> text = convert(call, spec);
    if (!text) return std::nullopt;
    if (spec.precision && (spec.conversion == 's' || spec.conversion == 'b' || call.at(spec.argument).is_null())) {
      cut_to(*text, *spec.precision);
    }
    const string_view shown = spec.upper ? upper_case(call.arena(), *text) : *text;
    const std::size_t gap = spec.width == 0 ? 0 : spec.width - std::min(spec.width, utf16_length(shown));
    out.append(spec.has('-') ? 0 : gap, ' ');
    out.append(shown);
    out.append(spec.has('-') ? gap : 0, ' ');
  }
  return out.finish();
}

}  // namespace

void define_format_string(FunctionRegistry& registry) {
  registry.define("format_string", "Values put into a format, as Java's `String.format` does.")
      .alias("printf")
      .parameters("format, value...")
      .example("format_string('%-4s|%05d|%.1f', 'ab', 42, 2.25D)", "ab  |00042|2.3")
      .accepts_null(~std::uint32_t{1})
      .bind([](Binding& binding) {
        const Prepared<Format> formats(binding, 0);
        return apply(binding,
                     scalar([formats](Call& call, string_view text) { return format_row(call, formats(text)); }));
      });
}

}  // namespace iskra::inline functions
