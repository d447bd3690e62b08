#include "types/interval_text.h"

#include <algorithm>
#include <array>
#include <utility>

#include "types/calendar.h"
#include "types/number_text.h"

namespace iskra::inline types {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t size;
  char separator;  // from the unit before it
  int width;
};

constexpr std::array<Unit, 6> units = {{
    {"year", 12, 0, 1},
    {"month", 1, '-', 1},
    {"day", micros_per_day, 0, 1},
    {"hour", micros_per_hour, ' ', 2},
    {"minute", micros_per_minute, ':', 2},
    {"second", micros_per_second, ':', 2},
}};

const Unit& describe(IntervalUnit unit) { return units[static_cast<std::size_t>(unit)]; }

/// Appends the units of a type, and returns what is left of the count's magnitude.
std::int64_t append_units(std::string& out, std::int64_t count, const Type& type) {
  std::array<char, 2 * max_number_size> text{};
  char* end = text.data();
  if (count < 0) *end++ = '-';
  auto rest = count < 0 ? -static_cast<std::uint64_t>(count) : static_cast<std::uint64_t>(count);
  for (const Unit* unit = &describe(type.first_unit()); unit <= &describe(type.last_unit()); ++unit) {
    if (unit != &describe(type.first_unit())) *end++ = unit->separator;
    end = write_padded(end, rest / unit->size, unit->width);
    rest %= unit->size;
  }
  out.append(text.data(), end);
  return static_cast<std::int64_t>(rest);
}

void append_fraction(std::string& out, std::int64_t micros) {
  std::array<char, max_number_size> text{};
  out.append(text.data(), write_fraction(text.data(), micros));
}

std::optional<Int128> take_units(Scanner& scanner, const Type& type) {
  const bool negative = scanner.take_minus();
  Int128 count = 0;
  for (const Unit* unit = &describe(type.first_unit()); unit <= &describe(type.last_unit()); ++unit) {
    const bool leads = unit == &describe(type.first_unit());
    if (!leads && !scanner.skip(unit->separator)) return std::nullopt;
    const auto value = scanner.take_number(1, leads || type.is(Kind::year_month) ? 18 : 2);
    if (!value || (!leads && *value >= unit[-1].size / unit->size)) return std::nullopt;
    count += Int128{*value} * unit->size;
  }
  if (type.last_unit() == IntervalUnit::second && scanner.skip('.')) {
    const std::string_view fraction = scanner.take_digits(9);
    if (fraction.empty()) return std::nullopt;
    count += fraction_to_micros(fraction);
  }
  return negative ? -count : count;
}

/// What follows the word INTERVAL: ` -'1-2' YEAR TO MONTH`.
std::optional<Int128> take_quoted_units(Scanner& scanner, const Type& type) {
  const auto skip_next = [&](std::string_view word) { return scanner.skip_blanks() && scanner.skip_word(word); };
  if (!scanner.skip_blanks()) return std::nullopt;
  const bool negative = scanner.take_minus();
  const auto count = scanner.skip('\'') ? take_units(scanner, type) : std::nullopt;
  if (!count || !scanner.skip('\'') || !skip_next(describe(type.first_unit()).name)) return std::nullopt;
  if (type.first_unit() != type.last_unit() && !(skip_next("to") && skip_next(describe(type.last_unit()).name))) {
    return std::nullopt;
  }
  return negative ? -*count : *count;
}

/// A unit of a calendar interval. Its size is in months, days or microseconds, as its `unit` implies.
struct NamedUnit {
  std::string_view name;
  IntervalUnit unit;
  std::int64_t size;
};

constexpr std::array<NamedUnit, 9> named_units = {{
    {"year", IntervalUnit::year, 12},
    {"month", IntervalUnit::month, 1},
    {"week", IntervalUnit::day, 7},
    {"day", IntervalUnit::day, 1},
    {"hour", IntervalUnit::hour, micros_per_hour},
    {"minute", IntervalUnit::minute, micros_per_minute},
    {"second", IntervalUnit::second, micros_per_second},
    {"millisecond", IntervalUnit::second, micros_per_milli},
    {"microsecond", IntervalUnit::second, 1},
}};

template <class Field>
bool add_to(Field& field, Int128 amount) {
  return amount == static_cast<Field>(amount) && !__builtin_add_overflow(field, static_cast<Field>(amount), &field);
}

/// Adds `-1.5 seconds` to the sum.
bool take_term(Scanner& scanner, IntervalText& sum) {
  const int sign = scanner.take_minus() ? -1 : 1;
  scanner.skip_blanks();
  const std::string_view whole = scanner.take_digits();
  const std::string_view fraction = scanner.skip('.') ? scanner.take_digits(9) : "";
  const auto value = whole.empty() && !fraction.empty() ? 0 : parse_integer(whole);
  if (!value || !scanner.skip_blanks()) return false;
  const auto* unit =
      std::ranges::find_if(named_units, [&](const auto& named) { return scanner.skip_word(named.name); });
  const std::int64_t micros = fraction_to_micros(fraction);
  if (unit == named_units.end() || (!fraction.empty() && unit->size != micros_per_second)) return false;
  scanner.skip_word("s");
  if (!scanner.skip_blanks() && !scanner.done()) return false;

  sum.first = std::min(sum.first, unit->unit);
  sum.last = std::max(sum.last, unit->unit);
  const Int128 amount = sign * (Int128{*value} * unit->size + micros);
  if (unit->unit > IntervalUnit::day) return add_to(sum.interval.micros, amount);
  return add_to(unit->unit == IntervalUnit::day ? sum.interval.days : sum.interval.months, amount);
}

}  // namespace

std::int64_t unit_size(IntervalUnit unit) { return describe(unit).size; }

std::optional<IntervalUnit> find_interval_unit(std::string_view name) {
  const auto* unit = std::ranges::find(units, name, &Unit::name);
  return unit == units.end() ? std::nullopt : std::optional(static_cast<IntervalUnit>(unit - units.begin()));
}

void append_interval(std::string& out, std::int64_t count, const Type& type) {
  constexpr std::string_view keyword = "INTERVAL";
  out.append(keyword).append(" '");
  const std::int64_t rest = append_units(out, count, type);
  if (type.last_unit() == IntervalUnit::second) append_fraction(out, rest);
  out.append("'").append(type.to_sql(), keyword.size());
}

void append_hive_interval(std::string& out, std::int64_t count, const Type& type) {
  const std::int64_t micros = append_units(
      out, count - count % (type.last_unit() == IntervalUnit::second ? 1 : unit_size(type.last_unit())), type.kind());
  if (type.is(Kind::year_month)) return;
  std::array<char, max_number_size> text{'.'};
  out.append(text.data(), write_padded(text.data() + 1, micros * 1000, 9));
}

void append_interval(std::string& out, Interval interval) {
  const std::size_t start = out.size();
  const auto separate = [&] { out.append(out.size() > start ? " " : ""); };
  for (const auto& [value, name] : {std::pair<std::int64_t, std::string_view>{interval.months / 12, " years"},
                                    {interval.months % 12, " months"},
                                    {interval.days, " days"},
                                    {interval.micros / micros_per_hour, " hours"},
                                    {interval.micros / micros_per_minute % 60, " minutes"}}) {
    if (value == 0) continue;
    separate();
    append_number(out, value);
    out += name;
  }
  const std::int64_t micros = interval.micros % micros_per_minute;
  if (micros == 0 && out.size() > start) return;
  separate();
  if (micros < 0) out += '-';
  append_number(out, std::abs(micros) / micros_per_second);
  append_fraction(out, std::abs(micros) % micros_per_second);
  out += " seconds";
}

std::optional<std::int64_t> parse_interval(std::string_view text, const Type& type) {
  Scanner scanner(trim_controls(text));
  const auto count = scanner.skip_word("interval") ? take_quoted_units(scanner, type) : take_units(scanner, type);
  if (!count || !scanner.done()) return std::nullopt;
  const std::int64_t kept =
      type.is(Kind::year_month) ? static_cast<std::int32_t>(*count) : static_cast<std::int64_t>(*count);
  return kept == *count ? std::optional(kept) : std::nullopt;
}

std::optional<IntervalText> parse_interval_text(std::string_view text) {
  Scanner scanner(trim_controls(text));
  if (scanner.skip_word("interval") && !scanner.skip_blanks()) return std::nullopt;
  IntervalText sum;
  while (take_term(scanner, sum)) {
    if (scanner.done()) return sum;
  }
  return std::nullopt;
}

std::optional<Interval> parse_interval(std::string_view text) {
  const auto parsed = parse_interval_text(text);
  return parsed ? std::optional(parsed->interval) : std::nullopt;
}

}  // namespace iskra::inline types
