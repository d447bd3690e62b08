#include "api/value_access.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <cmath>

#include "base/names.h"
#include "types/decimal.h"
#include "types/time_zone.h"
#include "vector/gather.h"

namespace iskra {
namespace {

[[noreturn]] void refuse(const Value& value, const Type& type) {
  throw Error("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
              fmt::format("A value of the type {} is no {}.", value.type().to_sql(), type.to_sql()));
}

Int128 decimal_digits(const Value& value, const Type& type) {
  const Type own = value.type();
  std::optional<Int128> digits;
  if (own.is(Kind::decimal)) digits = rescale({ValueAccess::bits<Int128>(value), own.scale()}, type);
  if (own.is_integral()) digits = rescale({value.as<std::int64_t>(), 0}, type);
  if (own.is_floating() && std::isfinite(value.as<double>())) digits = rescale(to_decimal(value.as<double>()), type);
  if (digits) return *digits;
  throw Error("NUMERIC_VALUE_OUT_OF_RANGE", fmt::format("{} does not fit a {}.", value.to_string(), type.to_sql()));
}

void append_number(Builder& out, const Value& value, const Type& type) {
  const Type own = value.type();
  if (!own.is_numeric() || (type.is_integral() && !own.is_integral())) refuse(value, type);
  if (type.is(Kind::decimal)) return out.append(decimal_digits(value, type));
  with_flat_type(storage_of(type), [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::int64_t)) out.append(value.as<T>());
  });
}

void append_fields(Builder& out, const Value& value, const Type& type, const TimeZone& zone) {
  const std::span<const Field> given = ValueAccess::nested_type(value).fields();
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto is_meant = [&](const Field& field) { return same_name(field.name, given[i].name); };
    const bool in_place = i < type.fields().size() && is_meant(type.fields()[i]);
    const auto position = in_place ? i : std::ranges::find_if(type.fields(), is_meant) - type.fields().begin();
    if (position == type.fields().size() || out.field(position).size() > out.size()) refuse(value, type);
    append_value(out.field(position), value[i], type.fields()[position].type, zone);
  }
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    if (out.field(i).size() == out.size()) out.field(i).append_null();
  }
  out.close();
}

void append_flat(Builder& out, const Value& value, const Type& type) {
  if (storage_of(type) == Storage::text) return out.append(ValueAccess::bits<std::string_view>(value));
  with_flat_type(storage_of(type), [&]<class T>(T) { out.append(ValueAccess::bits<T>(value)); });
}

}  // namespace

Vector ValueAccess::nested_view(Arena& arena, const Value& value) {
  const Cell cell = nested_cell(value);
  return cell.vector->size == 1 ? *cell.vector : slice(arena, *cell.vector, cell.slot, 1);
}

void append_value(Builder& out, const Value& value, const Type& type, const TimeZone& zone) {
  if (value.is_null()) return out.append_null();
  if (ValueAccess::has_type(value, type)) {
    return type.is_nested() ? out.append_cell(ValueAccess::nested_cell(value)) : append_flat(out, value, type);
  }
  if (type.is_numeric()) return append_number(out, value, type);
  if (value.kind() == Kind::string && type.is(Kind::binary)) return append_flat(out, value, type);
  if (value.kind() == Kind::timestamp_ntz && type.is(Kind::timestamp)) {
    const auto instant = zone.to_instant(to_wall_clock(ValueAccess::bits<std::int64_t>(value)));
    return instant ? out.append(*instant) : refuse(value, type);
  }
  if (value.kind() != type.kind()) refuse(value, type);
  if (type.is(Kind::time) && ValueAccess::bits<std::int64_t>(value) % powers_of_ten[6 - type.precision()] != 0) {
    refuse(value, type);
  }
  if (!type.is_nested()) return append_flat(out, value, type);
  if (type.is(Kind::structure)) return append_fields(out, value, type, zone);
  for (std::size_t i = 0; i < value.size(); ++i) append_value(out.elements(), value[i], type.element(), zone);
  out.close();
}

Vector to_vector(Arena& arena, const Value& value, const Type& type, const TimeZone& zone) {
  if (value.is_null()) return null_vector(arena, type, 1);
  Builder out(arena, type, 1);
  append_value(out, value, type, zone);
  return out.finish();
}

Error in_column(const Error& error, const Field& column) {
  return {error.condition(), fmt::format("Column `{}`: {}", column.name, error.message())};
}

std::size_t position_of(std::string_view name, std::span<const Field> fields, std::string_view condition) {
  const bool is_spelt_so = std::ranges::contains(fields, name, &Field::name);
  const auto is_meant = [&](const Field& field) {
    return is_spelt_so ? field.name == name : same_name(field.name, name);
  };
  if (const auto found = std::ranges::find_if(fields, is_meant); found != fields.end()) {
    if (std::none_of(found + 1, fields.end(), is_meant)) return found - fields.begin();
    throw Error("AMBIGUOUS_REFERENCE", fmt::format("There is more than one `{}`.", name));
  }
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  throw Error(condition, fmt::format("There is no `{}`.{}", name, suggestion(name, names)));
}

void check_width(std::size_t values, const Schema& columns) {
  if (values == columns.size()) return;
  throw Error("NUM_COLUMNS_MISMATCH", fmt::format("The row has {} values for {} columns.", values, columns.size()));
}

}  // namespace iskra
