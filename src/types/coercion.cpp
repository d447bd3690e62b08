#include "types/coercion.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "base/names.h"
#include "types/decimal.h"
#include "types/kinds.h"

namespace iskra::inline types {
namespace {

enum class CastRule : std::uint8_t {
  never,
  legacy_only,  // explicit, and in the legacy mode only
  explicitly,
  implicitly_under_ansi,  // explicit in the legacy mode
  implicitly,
};

struct Casts {
  KindSet from;
  KindSet to;
  CastRule rule;
};

constexpr KindSet integers(KindGroup::integral);
constexpr KindSet exact_numbers = integers | KindSet{Kind::decimal};
constexpr KindSet numbers = exact_numbers | KindSet(KindGroup::floating);
constexpr KindSet datetimes(KindGroup::datetime);
constexpr KindSet ansi_intervals(KindGroup::ansi_interval);

/// The casts between two kinds that are not nested. Besides, NULL casts to any kind, and any kind to itself and to
/// STRING.
constexpr auto casts = std::to_array<Casts>({
    {numbers, numbers, CastRule::implicitly},
    {datetimes, datetimes, CastRule::implicitly},
    {{Kind::string}, numbers | datetimes | KindSet{Kind::binary}, CastRule::implicitly},
    {{Kind::string}, ansi_intervals | KindSet{Kind::boolean}, CastRule::implicitly_under_ansi},
    {{Kind::interval}, {Kind::string}, CastRule::implicitly_under_ansi},
    {{Kind::string}, {Kind::interval}, CastRule::explicitly},
    {numbers, {Kind::boolean, Kind::timestamp}, CastRule::explicitly},
    {{Kind::boolean, Kind::timestamp}, numbers, CastRule::explicitly},
    {exact_numbers, ansi_intervals, CastRule::explicitly},
    {ansi_intervals, exact_numbers, CastRule::explicitly},
    {{Kind::string}, {Kind::time}, CastRule::implicitly},
    {{Kind::time}, exact_numbers, CastRule::explicitly},
    {integers, {Kind::binary}, CastRule::legacy_only},
    {{Kind::boolean}, {Kind::timestamp}, CastRule::legacy_only},
    {{Kind::date, Kind::timestamp}, {Kind::boolean}, CastRule::legacy_only},
    {{Kind::date}, numbers, CastRule::legacy_only},
});

CastRule flat_cast(const Type& from, const Type& to) {
  for (const Casts& row : casts) {
    if (row.from.contains(from.kind()) && row.to.contains(to.kind())) return row.rule;
  }
  return from.is(to.kind()) || to.is(Kind::string) ? CastRule::implicitly : CastRule::never;
}

bool is_atomic(const Type& type) { return properties_of(type.kind()).atomic; }

int whole_digits(const Type& decimal) { return decimal.precision() - decimal.scale(); }

bool holds(const Type& decimal, const Type& other) {
  if (!other.is_integral() && !other.is(Kind::decimal) && !other.is(Kind::boolean)) return false;
  const Type needed = decimal_type_for(other);
  return whole_digits(decimal) >= whole_digits(needed) && decimal.scale() >= needed.scale();
}

/// Where there are too many digits, those after the point go.
Type wider_decimal(const Type& left, const Type& right) {
  const int whole = std::max(whole_digits(left), whole_digits(right));
  const int scale = std::min(std::max(left.scale(), right.scale()), max_decimal_precision - whole);
  return Type::decimal(whole + scale, scale);
}

template <class Rule>
bool fields_agree(const Type& from, const Type& to, Rule rule) {
  return from.is_nested() && from.is(to.kind()) &&
         std::ranges::equal(from.fields(), to.fields(), rule, &Field::type, &Field::type);
}

/// The nested type whose parts are what `common` makes of the parts of both.
template <class Common>
std::optional<Type> common_nested(const Type& left, const Type& right, Common common) {
  if (!left.is_nested() || !left.is(right.kind()) || left.fields().size() != right.fields().size()) return std::nullopt;
  std::vector<Field> fields;
  for (std::size_t i = 0; i < left.fields().size(); ++i) {
    const Field& field = left.fields()[i];
    const auto type = common(field.type, right.fields()[i].type);
    if (!type || !same_name(field.name, right.fields()[i].name)) return std::nullopt;
    fields.push_back({field.name, *type});
  }
  if (left.is(Kind::structure)) return Type::structure(std::move(fields));
  const Type& element = fields.front().type;
  if (left.is(Kind::array)) return Type::array(element);
  const Type& key = element.fields()[0].type;
  if (cast_may_give_null(left.key(), key) || cast_may_give_null(right.key(), key)) return std::nullopt;
  return Type::map(key, element.fields()[1].type);
}

std::optional<Type> common_number(const Type& left, const Type& right, Mode mode) {
  if (auto type = tightest_common_type(left, right, mode)) return type;
  if (!left.is_numeric() || !right.is_numeric()) return std::nullopt;
  if (left.is_floating() || right.is_floating()) return Kind::float64;
  return wider_decimal(decimal_type_for(left), decimal_type_for(right));
}

/// The type that a string shares with a value that is not one.
std::optional<Type> common_with_string(const Type& other, Mode mode) {
  if (!is_atomic(other)) return std::nullopt;
  if (mode == Mode::legacy) {
    return other.is(Kind::binary) || other.is(Kind::boolean) ? std::nullopt : std::optional<Type>(Kind::string);
  }
  if (other.is_numeric()) return other.is_integral() ? Kind::int64 : Kind::float64;
  return other.is_ansi_interval() ? std::nullopt : std::optional(other);
}

std::optional<Type> wider_of_two(const Type& left, const Type& right, Mode mode, bool promote_strings) {
  if (left.is_nested() && right.is_nested()) {
    if (left == right) return left;
    return common_nested(left, right, [=](const Type& one, const Type& other) {
      return wider_of_two(one, other, mode, promote_strings);
    });
  }
  if (auto type = common_number(left, right, mode)) return type;
  if (!promote_strings || left.is(Kind::string) == right.is(Kind::string)) return std::nullopt;
  return common_with_string(left.is(Kind::string) ? right : left, mode);
}

bool has_objects(const Type& type) { return type.contains(Kind::structure) || type.contains(Kind::map); }

bool has_strings(const Type& type) {
  return type.is(Kind::array) ? has_strings(type.element()) : type.is(Kind::string);
}

}  // namespace

bool cast_may_give_null(const Type& from, const Type& to) {
  if (from.is(Kind::variant)) return true;
  if (from.is(Kind::null) || from == to || to.is(Kind::string)) return false;
  if (from.is(Kind::string)) return !to.is(Kind::binary);
  if (from.is(Kind::date)) return !to.is(Kind::timestamp);
  if (to.is(Kind::date)) return !from.is(Kind::timestamp);
  if (to.is(Kind::decimal))
    return !holds(to, from) && !(from.is(Kind::decimal) && whole_digits(to) > whole_digits(from));
  if (to.is(Kind::timestamp)) return from.is_floating();
  return to.is_integral() &&
         (from.is_floating() || from.is(Kind::decimal) || (from.is(Kind::timestamp) && !to.is(Kind::int64)));
}

bool variant_holds(const Type& type) {
  if (type.is(Kind::map) && !type.key().is(Kind::string)) return false;
  if (type.is_nested()) return std::ranges::all_of(type.fields(), variant_holds, &Field::type);
  return is_atomic(type) && !type.is_ansi_interval() && !type.is(Kind::time);
}

bool can_cast(const Type& from, const Type& to, Mode mode) {
  if (from.is(Kind::null) || to.is(Kind::string)) return true;
  if (from.is(Kind::variant)) return variant_holds(to) || to.is(Kind::time);
  // An object has no order, so a cast does not make one. `to_variant_object` does.
  if (to.is(Kind::variant)) return variant_holds(from) && !has_objects(from);
  if (!from.is_nested() && !to.is_nested()) {
    const CastRule rule = flat_cast(from, to);
    return rule == CastRule::legacy_only ? mode == Mode::legacy : rule != CastRule::never;
  }
  if (mode == Mode::legacy && from.is(Kind::map) && to.is(Kind::map) && cast_may_give_null(from.key(), to.key())) {
    return false;
  }
  return fields_agree(from, to, [mode](const Type& one, const Type& other) { return can_cast(one, other, mode); });
}

bool can_cast_implicitly(const Type& from, const Type& to, Mode mode) {
  if (from.is(Kind::null)) return true;
  if (!from.is_nested() && !to.is_nested()) {
    const CastRule rule = flat_cast(from, to);
    return rule == CastRule::implicitly_under_ansi ? mode != Mode::legacy : rule == CastRule::implicitly;
  }
  return fields_agree(from, to,
                      [mode](const Type& one, const Type& other) { return can_cast_implicitly(one, other, mode); });
}

bool can_up_cast(const Type& from, const Type& to) {
  if (from == to || from.is(Kind::null)) return true;
  if (from.is_nested() || to.is_nested()) {
    return from.is(to.kind()) &&
           std::ranges::equal(from.fields(), to.fields(), can_up_cast, &Field::type, &Field::type);
  }
  if (to.is(Kind::string) || (from.is_ansi_interval() && from.is(to.kind()))) return true;
  if (from.is_datetime() && to.is_datetime()) return !to.is(Kind::date);
  if (!from.is_numeric() || !to.is_numeric()) return false;
  if (from.is(Kind::decimal) || to.is(Kind::decimal)) {
    return !from.is_floating() && !to.is_floating() && holds(decimal_type_for(to), from);
  }
  return properties_of(from.kind()).rank < properties_of(to.kind()).rank;
}

std::optional<Type> tightest_common_type(const Type& left, const Type& right, Mode mode) {
  if (left == right || right.is(Kind::null)) return left;
  if (left.is(Kind::null)) return right;
  const bool right_is_wider = properties_of(left.kind()).rank < properties_of(right.kind()).rank;
  const Type& lower = right_is_wider ? left : right;
  const Type& upper = right_is_wider ? right : left;
  if (upper.is(Kind::decimal)) return lower.is_integral() && holds(upper, lower) ? std::optional(upper) : std::nullopt;
  if (lower.is_numeric() && upper.is_numeric()) {
    return upper.is(Kind::float32) && mode != Mode::legacy ? Kind::float64 : upper;
  }
  if (lower.is_datetime() && upper.is_datetime()) return upper;
  if (!left.is(right.kind())) return std::nullopt;
  if (left.is(Kind::string)) {
    return left.has_collation() || right.has_collation() ? std::nullopt : std::optional<Type>(Kind::string);
  }
  if (left.is_ansi_interval()) {
    return Type::interval(std::min(left.first_unit(), right.first_unit()),
                          std::max(left.last_unit(), right.last_unit()));
  }
  return common_nested(left, right,
                       [mode](const Type& one, const Type& other) { return tightest_common_type(one, other, mode); });
}

std::optional<Type> wider_type(std::span<const Type> types, Mode mode, bool promote_strings) {
  // In the legacy mode strings come first, so that two types with nothing else in common meet in STRING.
  std::optional<Type> common = Kind::null;
  for (const bool strings : {true, false}) {
    for (const Type& type : types) {
      if (!common) return common;
      if (strings == (mode == Mode::legacy && has_strings(type)))
        common = wider_of_two(*common, type, mode, promote_strings);
    }
  }
  return common;
}

std::optional<Type> comparison_type(const Type& left, const Type& right, Mode mode) {
  if (auto type = common_number(left, right, mode)) return type;
  if (left.same_shape(right)) return left;
  if (left.is(Kind::string) == right.is(Kind::string)) return std::nullopt;
  const Type& other = left.is(Kind::string) ? right : left;
  if (mode != Mode::legacy) return common_with_string(other, mode);
  if (other.is(Kind::decimal)) return Kind::float64;
  return is_atomic(other) && !other.is_ansi_interval() ? std::optional(other) : std::nullopt;
}

std::optional<Type> common_inferred_type(const Type& left, const Type& right) {
  if (auto common = tightest_common_type(left, right, Mode::legacy)) return common;
  if (!left.is_numeric() || !right.is_numeric()) return std::nullopt;
  if (left.is_floating() || right.is_floating()) return Kind::float64;
  const Type one = decimal_type_for(left);
  const Type other = decimal_type_for(right);
  const int scale = std::max(one.scale(), other.scale());
  const int precision = std::max(one.precision() - one.scale(), other.precision() - other.scale()) + scale;
  return precision > max_decimal_precision ? Kind::float64 : Type::decimal(precision, scale);
}

Type decimal_type_for(const Type& numeric) {
  const KindProperties& properties = properties_of(numeric.kind());
  return numeric.is(Kind::decimal) ? numeric : Type::decimal(properties.precision, properties.scale);
}

}  // namespace iskra::inline types
