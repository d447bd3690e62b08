#include "io/partitions.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "base/names.h"
#include "formats/append.h"
#include "formats/csv/values.h"
#include "types/coercion.h"
#include "types/datetime_pattern.h"
#include "types/decimal.h"
#include "types/number_text.h"
#include "vector/value_text.h"

namespace iskra::inline io {
namespace {

constexpr std::string_view null_value = "__HIVE_DEFAULT_PARTITION__";

/// Spark writes a character that a path cannot hold as `%2F`.
std::string unescaped(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    unsigned char code = 0;
    const char* digits = name.data() + at + 1;
    const bool is_escape =
        name[at] == '%' && at + 2 < name.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(code) : name[at];
    if (is_escape) at += 2;
  }
  return text;
}

std::string escaped(std::string_view text) {
  std::string name;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool is_plain = code >= ' ' && !std::string_view("\"#%'*/:=?\\[]^{\x7F").contains(c);
    name += is_plain ? std::string(1, c) : fmt::format("%{:02X}", code);
  }
  return name;
}

/// Unlike elsewhere in Spark, a DOUBLE takes in no number whose digits it may drop.
Type common_type(const Type& left, const Type& right) {
  if (left == right || right.is(Kind::null)) return left;
  if (left.is(Kind::null)) return right;
  if (left.is_datetime() && right.is_datetime()) return Kind::timestamp;
  if (!left.is_numeric() || !right.is_numeric()) return Kind::string;
  if (!left.is(Kind::float64) && !right.is(Kind::float64))
    return comparison_type(left, right, Mode::ansi).value_or(Kind::string);
  return left.is(Kind::int32) || right.is(Kind::int32) ? Kind::float64 : Kind::string;
}

class PartitionValues {
 public:
  explicit PartitionValues(const Settings& settings)
      : zone_(*settings.zone), values_({{"nullValue", null_value}}, settings) {}

  /// Spark looks for a number or a date in the text while it is still escaped.
  [[nodiscard]] Type type_of(std::string_view value) const {
    if (value == null_value) return Kind::null;
    if (const auto integer = parse_bare_integer(value)) {
      return std::in_range<std::int32_t>(*integer) ? Kind::int32 : Kind::int64;
    }
    const auto number = parse_decimal(value);
    if (number && number->scale() <= 0 && number->precision() - number->scale() <= max_decimal_precision) {
      return Type::decimal(static_cast<int>(number->precision() - number->scale()), 0);
    }
    const bool is_java_word = value == "NaN" || value == "Infinity" || value == "-Infinity";
    if ((is_java_word || std::ranges::any_of(value, is_digit)) && parse_double(value)) return Kind::float64;
    if (date_.parse_date(value)) return Kind::date;
    return timestamp_.parse_timestamp(unescaped(value), zone_) ? Kind::timestamp : Kind::string;
  }

  [[nodiscard]] bool prints_as_written(std::string_view value, const Type& type) const {
    Arena arena;
    Builder out(arena, type);
    if (!append(out, value, type)) return false;
    const Vector read = out.finish();
    std::string text;
    append_text(text, {&read, 0}, type, TextStyle::cast, zone_);
    return text == unescaped(value);
  }

  bool append(Builder& out, std::string_view value, const Type& type) const {
    return values_.append(out, {out.arena().keep(unescaped(value))}, type);
  }

 private:
  const TimeZone& zone_;
  CsvValues values_;
  DatetimePattern date_{"yyyy-MM-dd", DatetimePattern::Use::parsing};
  DatetimePattern timestamp_{"yyyy-MM-dd HH:mm:ss[.S]", DatetimePattern::Use::parsing};
};

Type infer_type(const Listing& listing, std::size_t column, const PartitionValues& values, bool lossless) {
  Type common;
  for (const auto& keys : listing.keys) {
    const Type type = values.type_of(keys[column].value);
    if (lossless && !type.is(Kind::null) && !values.prints_as_written(keys[column].value, type)) return Kind::string;
    common = common_type(common, type);
  }
  return common;
}

void expect_same_keys(const Listing& listing) {
  for (std::size_t part = 1; part < listing.keys.size(); ++part) {
    if (std::ranges::equal(listing.keys[0], listing.keys[part], same_name, &PartitionKey::name, &PartitionKey::name)) {
      continue;
    }
    throw Error("CONFLICTING_PARTITION_COLUMN_NAMES",
                fmt::format("The folders of {} and {} name different columns.", listing.parts[0].native(),
                            listing.parts[part].native()));
  }
}

}  // namespace

std::string partition_folder(std::string_view column, std::string_view value) {
  return fmt::format("{}={}", escaped(column), value.empty() ? null_value : escaped(value));
}

Partitions read_partitions(const Listing& listing, const Schema& stated, bool lossless, const Settings& settings) {
  if (listing.keys.empty() || listing.keys.front().empty()) return {};
  expect_same_keys(listing);
  const PartitionValues values(settings);
  const auto arena = std::make_shared<Arena>();
  Partitions partitions{.values = {.rows = static_cast<Index>(listing.keys.size()), .owner = arena}};
  for (std::size_t i = 0; i < listing.keys.front().size(); ++i) {
    const std::string name = unescaped(listing.keys.front()[i].name);
    const auto known = std::ranges::find_if(stated, [&](const Field& field) { return same_name(field.name, name); });
    const Field field = known != stated.end() ? *known : Field{name, infer_type(listing, i, values, lossless)};
    Builder column(*arena, field.type);
    for (const auto& keys : listing.keys) {
      if (values.append(column, keys[i].value, field.type)) continue;
      throw Error("INVALID_PARTITION_VALUE", fmt::format("The folder for `{}` has the value {}, which is not {}.", name,
                                                         excerpt(unescaped(keys[i].value)), field.type.to_sql()));
    }
    partitions.columns.push_back(field);
    partitions.values.columns.push_back(column.finish());
  }
  return partitions;
}

}  // namespace iskra::inline io
