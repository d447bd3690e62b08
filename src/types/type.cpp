#include <fmt/format.h>
#include <iskra/error.h>
#include <iskra/type.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "base/names.h"
#include "types/collation.h"
#include "types/kinds.h"

namespace iskra {
namespace {

constexpr int max_precision = 38;
constexpr int max_time_precision = 6;

constexpr std::array<std::string_view, 6> unit_names = {"year", "month", "day", "hour", "minute", "second"};

std::string flat_name(const Type& type) {
  if (type.is(Kind::decimal)) return fmt::format("decimal({},{})", type.precision(), type.scale());
  if (type.is(Kind::time)) return fmt::format("time({})", type.precision());
  if (type.is(Kind::string) && type.length() >= 0) {
    return fmt::format("{}({})", type.is_padded() ? "char" : "varchar", type.length());
  }
  std::string name(properties_of(type.kind()).name);
  if (type.is_ansi_interval()) {
    name.append(" ").append(unit_names[static_cast<std::size_t>(type.first_unit())]);
    if (type.last_unit() != type.first_unit()) {
      name.append(" to ").append(unit_names[static_cast<std::size_t>(type.last_unit())]);
    }
  }
  return name;
}

void append_quoted_if_needed(std::string& out, std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_word = [&](char c) { return c == '_' || is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); };
  if (!name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word)) {
    out += name;
    return;
  }
  out += '`';
  for (const char c : name) out.append(c == '`' ? 2 : 1, c);
  out += '`';
}

void append_name(std::string& out, const Type& type, bool as_sql) {
  out += as_sql ? ascii_upper(flat_name(type)) : flat_name(type);
  if (type.is(Kind::string) && type.has_collation())
    out.append(as_sql ? " COLLATE " : " collate ").append(type.collation());
  if (!type.is_nested()) return;
  out += '<';
  std::string_view separator;
  for (const Field& field : (type.is(Kind::map) ? type.element() : type).fields()) {
    out += std::exchange(separator, as_sql ? ", " : ",");
    if (type.is(Kind::structure) && as_sql) {
      append_quoted_if_needed(out, field.name);
      out += ": ";
    } else if (type.is(Kind::structure)) {
      out.append(field.name).append(":");
    }
    append_name(out, field.type, as_sql);
  }
  out += '>';
}

}  // namespace

Type::Type(Kind kind) : kind_(kind) {
  if (kind == Kind::decimal) first_ = 10;
  if (kind == Kind::time) first_ = max_time_precision;
  if (kind == Kind::year_month) second_ = static_cast<std::uint8_t>(IntervalUnit::month);
  if (kind == Kind::day_time) {
    first_ = static_cast<std::int32_t>(IntervalUnit::day);
    second_ = static_cast<std::uint8_t>(IntervalUnit::second);
  }
  if (kind == Kind::array) *this = array(Kind::null);
  if (kind == Kind::map) *this = map(Kind::null, Kind::null);
}

Type Type::decimal(int precision, int scale) {
  if (precision > max_precision) {
    throw Error("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                fmt::format("A DECIMAL has at most {} digits, not {}.", max_precision, precision));
  }
  if (scale < 0) throw Error("NEGATIVE_SCALE_DISALLOWED", fmt::format("A DECIMAL cannot have the scale {}.", scale));
  if (scale > precision) {
    throw Error("INVALID_DECIMAL_TYPE", fmt::format("The scale {} is above the precision {}.", scale, precision));
  }
  Type type(Kind::decimal);
  type.first_ = precision;
  type.second_ = static_cast<std::uint8_t>(scale);
  return type;
}

Type Type::interval(IntervalUnit first, IntervalUnit last) {
  Type type(first <= IntervalUnit::month ? Kind::year_month : Kind::day_time);
  type.first_ = static_cast<std::int32_t>(first);
  type.second_ = static_cast<std::uint8_t>(last);
  return type;
}

Type Type::bounded_string(int length, bool padded) {
  Type type(Kind::string);
  type.first_ = std::min(length, std::numeric_limits<int>::max() - 1) + 1;
  type.second_ = padded ? 1 : 0;
  return type;
}

Type Type::collated_string(std::string_view collation) {
  Type type(Kind::string);
  type.collation_ = Collation::named(collation).number();
  return type;
}

std::string Type::collation() const { return Collation::numbered(is(Kind::string) ? collation_ : 0).rules().name(); }

Type Type::time(int precision) {
  if (precision < 0 || precision > max_time_precision) {
    throw Error("UNSUPPORTED_TIME_PRECISION",
                fmt::format("A TIME has 0 to {} digits after the second, not {}.", max_time_precision, precision));
  }
  Type type(Kind::time);
  type.first_ = precision;
  return type;
}

Type Type::array(Type element) {
  Type type = structure({{"element", std::move(element)}});
  type.kind_ = Kind::array;
  return type;
}

Type Type::map(Type key, Type value) {
  Type type = array(structure({{"key", std::move(key)}, {"value", std::move(value)}}));
  type.kind_ = Kind::map;
  return type;
}

Type Type::structure(std::vector<Field> fields) {
  // A type can double or deepen at each step of a query, and every walk of a type or a vector must stay short.
  constexpr std::int32_t max_fields = 0xFFFF;
  constexpr std::int32_t max_depth = 1024;
  std::int32_t count = 0;
  std::int32_t depth = 0;
  for (const Field& field : fields) {
    const std::int32_t extent = field.type.is_nested() ? field.type.first_ : 0;
    count += 1 + (extent & max_fields);
    depth = std::max(depth, 1 + (extent >> 16));
    if (count > max_fields) {
      throw Error("LIMIT_EXCEEDED.FIELDS",
                  fmt::format("A type has at most {} fields, nested ones included.", max_fields));
    }
  }
  if (depth > max_depth) throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("A type has at most {} levels.", max_depth));
  Type type(Kind::structure);
  type.first_ = depth << 16 | count;
  type.collation_ = std::ranges::any_of(fields, &Type::has_collation, &Field::type) ? 1 : 0;
  type.fields_ = std::make_shared<const std::vector<Field>>(std::move(fields));
  return type;
}

bool Type::is_integral() const { return is_in(kind_, KindGroup::integral); }
bool Type::is_floating() const { return is_in(kind_, KindGroup::floating); }
bool Type::is_numeric() const { return is_integral() || is_floating() || is(Kind::decimal); }
bool Type::is_datetime() const { return is_in(kind_, KindGroup::datetime); }
bool Type::is_ansi_interval() const { return is_in(kind_, KindGroup::ansi_interval); }
bool Type::is_nested() const { return is_in(kind_, KindGroup::nested); }

bool Type::is_orderable() const {
  return properties_of(kind_).orderable && std::ranges::all_of(fields(), &Type::is_orderable, &Field::type);
}

bool Type::contains(Kind kind) const {
  return kind_ == kind ||
         std::ranges::any_of(fields(), [kind](const Field& field) { return field.type.contains(kind); });
}

std::string Type::to_string() const {
  std::string name;
  append_name(name, *this, false);
  return name;
}

std::string Type::to_sql() const {
  std::string name;
  append_name(name, *this, true);
  return name;
}

bool Type::operator==(const Type& other) const {
  return kind_ == other.kind_ && first_ == other.first_ && second_ == other.second_ && collation_ == other.collation_ &&
         (fields_ == other.fields_ || std::ranges::equal(fields(), other.fields()));
}

bool Type::same_shape(const Type& other) const {
  return kind_ == other.kind_ && first_ == other.first_ && second_ == other.second_ && collation_ == other.collation_ &&
         std::ranges::equal(fields(), other.fields(), &Type::same_shape, &Field::type, &Field::type);
}

}  // namespace iskra
