#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "api/pack.h"
#include "api/value_access.h"
#include "api/workspace.h"
#include "base/names.h"
#include "base/utf8.h"
#include "formats/json/to_variant.h"
#include "formats/json/writer.h"
#include "types/coercion.h"
#include "types/decimal.h"
#include "types/time_zone.h"
#include "vector/compare.h"
#include "vector/value_text.h"

namespace iskra {
namespace {

/// The type that holds both this one and the value.
std::optional<Type> widened(const Type& type, const Value& value) {
  if (value.is_null() || ValueAccess::has_type(value, type)) return type;
  const Type types[] = {type, value.type()};
  return wider_type(types, Mode::ansi, false);
}

void widen(Type& type, const Value& value) {
  std::optional<Type> wider = widened(type, value);
  if (!wider) {
    throw Error("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
                fmt::format("{} and {} values have no common type.", type.to_sql(), value.type().to_sql()));
  }
  type = *std::move(wider);
}

/// The nested value whose parts `fill(builder, type)` appends.
template <class Fill>
Value build(Type type, Fill fill) {
  const auto shared_type = std::make_shared<const Type>(std::move(type));
  const Workspace arena;
  Builder out(*arena, *shared_type);
  fill(out, *shared_type);
  out.close();
  const Vector vector = out.finish();
  return packed_value(*arena, {&vector, 0}, shared_type);
}

void check_keys(const Vector& keys) {
  const auto hash = [&](Index slot) { return hash_of({&keys, slot}); };
  const auto same = [&](Index left, Index right) { return equal({&keys, left}, {&keys, right}); };
  std::unordered_set<Index, decltype(hash), decltype(same)> seen(keys.size, hash, same);
  for (Index slot = 0; slot < keys.size; ++slot) {
    if (keys.is_null(slot)) throw Error("NULL_MAP_KEY", "A map's key cannot be NULL.");
    if (!seen.insert(slot).second)
      throw Error("DUPLICATED_MAP_KEY", fmt::format("Key {} repeats an earlier one.", slot));
  }
}

}  // namespace

Value::Value(const char* text) : Value(text == nullptr ? Value() : string(text)) {}

Value Value::string(std::string_view text) {
  auto bytes = std::make_shared_for_overwrite<char[]>(text.size() + 1);
  text.copy(bytes.get(), text.size());
  Value value({Kind::string}, std::string_view(bytes.get(), text.size()));
  value.owner_ = std::move(bytes);
  return value;
}

Value Value::binary(std::string_view bytes) {
  Value value = string(bytes);
  value.tag_.kind = Kind::binary;
  return value;
}

Value Value::variant(std::string_view json) {
  const Workspace arena;
  VariantBuilder builder(*arena);
  const std::string text = make_valid_utf8(json);
  if (const std::string_view expected = parse_variant(builder, text); !expected.empty()) {
    throw Error("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                fmt::format("The JSON {} is malformed: expected {}.", excerpt(json), expected));
  }
  Value value = string(builder.finish());
  value.tag_.kind = Kind::variant;
  return value;
}

Value Value::decimal(std::string_view text) {
  const std::optional<DecimalText> number = parse_decimal(text);
  if (!number) throw Error("CAST_INVALID_INPUT", fmt::format("{} is no decimal number.", excerpt(text)));
  const std::int64_t scale = std::max<std::int64_t>(number->scale(), 0);
  const std::int64_t precision = std::max(number->precision() - number->scale() + scale, scale);
  const Type type = Type::decimal(static_cast<int>(std::min<std::int64_t>(precision, std::numeric_limits<int>::max())),
                                  static_cast<int>(std::min<std::int64_t>(scale, max_decimal_precision)));
  const Int128 digits = number->digits(type.precision(), type.scale()).value_or(0);
  const Vector vector = flat_vector(&digits, 1);
  return ValueAccess::fixed({&vector, 0}, type);
}

Value Value::array(std::span<const Value> elements) {
  Type type;
  for (const Value& element : elements) widen(type, element);
  return array(elements, type);
}

Value Value::array(std::span<const Value> elements, const Type& element) {
  return build(Type::array(element), [&](Builder& out, const Type& /*type*/) {
    for (const Value& value : elements) append_value(out.elements(), value, element, *TimeZone::utc());
  });
}

Value Value::map(const std::vector<std::pair<Value, Value>>& entries) {
  Type key_type;
  Type value_type;
  for (const auto& [key, value] : entries) {
    widen(key_type, key);
    widen(value_type, value);
  }
  return build(Type::map(key_type, value_type), [&](Builder& out, const Type& type) {
    for (const auto& [key, value] : entries) {
      append_value(out.elements().field(0), key, type.key(), *TimeZone::utc());
      append_value(out.elements().field(1), value, type.value(), *TimeZone::utc());
      out.elements().close();
    }
    check_keys(out.elements().field(0).finish());
  });
}

Value Value::structure(const NamedValues& fields) {
  Schema schema;
  schema.reserve(fields.size());
  for (const auto& [name, value] : fields) schema.push_back({name, value.type()});
  return build(Type::structure(std::move(schema)), [&](Builder& out, const Type& type) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      append_value(out.field(i), fields[i].second, type.fields()[i].type, *TimeZone::utc());
    }
  });
}

Type Value::type() const {
  if (is_in(kind(), KindGroup::nested)) return ValueAccess::nested_type(*this);
  if (kind() == Kind::decimal) return Type::decimal(tag_.first, tag_.second);
  if (kind() == Kind::time) return Type::time(tag_.first);
  if (!is_in(kind(), KindGroup::ansi_interval)) return kind();
  return Type::interval(static_cast<IntervalUnit>(tag_.first), static_cast<IntervalUnit>(tag_.second));
}

std::size_t Value::size() const {
  if (!is_in(kind(), KindGroup::nested)) refuse("ARRAY, MAP or STRUCT");
  const Cell cell = ValueAccess::nested_cell(*this);
  return kind() == Kind::structure ? cell.vector->child_count : cell.length();
}

Value Value::part(std::size_t position) const {
  if (position >= size()) {
    throw Error("INVALID_ARRAY_INDEX", fmt::format("There is no part {} in a value of {}.", position, size()));
  }
  const Cell cell = ValueAccess::nested_cell(*this);
  const Type& type = ValueAccess::nested_type(*this);
  if (kind() == Kind::structure) return ValueAccess::shared(cell.field(position), type.fields()[position].type, owner_);
  return ValueAccess::shared(cell.element(static_cast<Index>(position)), type.element(), owner_);
}

Value Value::operator[](std::string_view name) const {
  if (kind() == Kind::structure)
    return part(position_of(name, ValueAccess::nested_type(*this).fields(), "FIELD_NOT_FOUND"));
  if (kind() != Kind::map) refuse("STRUCT or MAP");
  for (std::size_t i = 0; i < size(); ++i) {
    if (const Value entry = part(i); entry.part(0).to_text() == name) return entry.part(1);
  }
  return {};
}

std::string Value::to_string(std::string_view time_zone) const {
  const Workspace arena;
  const Type own = type();
  const Vector vector = is_null() ? null_vector(*arena, own, 1) : ValueAccess::view(*arena, *this, storage_of(own));
  std::string text;
  append_text(text, {&vector, 0}, own, TextStyle::show, *TimeZone::named(time_zone));
  return text;
}

std::string Value::to_json(std::string_view time_zone) const {
  if (is_null()) return "null";
  const Workspace arena;
  const Type own = type();
  const Vector vector = ValueAccess::view(*arena, *this, storage_of(own));
  std::string text;
  JsonWriter({{"ignoreNullFields", "false"}}, {.zone = TimeZone::named(time_zone)}, true)
      .append(text, {&vector, 0}, own);
  return text;
}

bool Value::operator==(const Value& other) const {
  if (is_null() || other.is_null()) return is_null() && other.is_null();
  const std::optional<Type> common = widened(type(), other);
  if (!common) return false;
  const Workspace arena;
  const Vector left = to_vector(*arena, *this, *common, *TimeZone::utc());
  const Vector right = to_vector(*arena, other, *common, *TimeZone::utc());
  return equal({&left, 0}, {&right, 0});
}

std::int64_t Value::to_integer(std::int64_t least, std::int64_t most) const {
  const std::int64_t number = kind() == Kind::int8    ? bits<std::int8_t>()
                              : kind() == Kind::int16 ? bits<std::int16_t>()
                              : kind() == Kind::int32 ? bits<std::int32_t>()
                                                      : bits<std::int64_t>();
  if (!is_in(kind(), KindGroup::integral)) refuse("an integer");
  if (number >= least && number <= most) return number;
  throw Error("CAST_OVERFLOW", fmt::format("{} is not within {} and {}.", number, least, most));
}

double Value::to_double() const {
  if (kind() == Kind::float64) return bits<double>();
  if (kind() == Kind::float32) return bits<float>();
  if (kind() == Kind::decimal) return iskra::to_double(Decimal{bits<Int128>(), tag_.second});
  if (!is_in(kind(), KindGroup::integral)) refuse("a number");
  return static_cast<double>(as<std::int64_t>());
}

std::string_view Value::to_text() const {
  return bits<std::string_view>(kind() == Kind::binary ? Kind::binary : Kind::string);
}

void Value::refuse(std::string_view wanted) const {
  if (is_null()) throw Error("NOT_NULL_ASSERT_VIOLATION", fmt::format("The value is NULL, not {}.", wanted));
  throw Error("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
              fmt::format("The value is {}, not {}.", type().to_sql(), wanted));
}

}  // namespace iskra
