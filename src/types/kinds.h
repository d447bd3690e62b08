// What each kind of SQL type is like. A new type starts as a row here; its casts are rows in coercion.cpp.
#pragma once

#include <iskra/type.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace iskra::inline types {

/// How values lie in memory. BOOLEAN (0 or 1) and the NULL type are `int8`; a map is a list of records (key, value).
/// No type has the storage `dictionary`, which only a scan gives to a column.
enum class Storage : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  int128,
  float32,
  float64,
  text,
  interval,
  list,
  record,
  dictionary
};

/// The groups of kinds that Spark's rules treat alike.
enum class KindGroup : std::uint8_t { other, integral, floating, decimal, datetime, ansi_interval, nested };

struct KindProperties {
  Kind kind;
  /// Spark's name in schemas, without parameters.
  std::string_view name;
  Storage storage;
  /// The format in which values are exported to Arrow, without parameters.
  std::string_view arrow_format;
  KindGroup group = KindGroup::other;
  /// Of two numbers, or of two dates and times, the one of the higher rank is the wider.
  int rank = 0;
  /// Whether Spark counts it as an atomic type, which can meet a string in a common type.
  bool atomic = true;
  bool orderable = true;
  /// The DECIMAL that Spark takes for such a value.
  int precision = 38;
  int scale = 18;
  /// The name in Spark's JSON form of a schema, where it is not the usual one.
  std::string_view json_name = {};
};

// clang-format off
inline constexpr auto kind_table = std::to_array<KindProperties>({
    {.kind = Kind::null, .name = "void", .storage = Storage::int8, .arrow_format = "n", .atomic = false},
    {.kind = Kind::boolean, .name = "boolean", .storage = Storage::int8, .arrow_format = "b",
     .precision = 1, .scale = 0},
    {.kind = Kind::int8, .name = "tinyint", .storage = Storage::int8, .arrow_format = "c",
     .group = KindGroup::integral, .rank = 1, .precision = 3, .scale = 0, .json_name = "byte"},
    {.kind = Kind::int16, .name = "smallint", .storage = Storage::int16, .arrow_format = "s",
     .group = KindGroup::integral, .rank = 2, .precision = 5, .scale = 0, .json_name = "short"},
    {.kind = Kind::int32, .name = "int", .storage = Storage::int32, .arrow_format = "i",
     .group = KindGroup::integral, .rank = 3, .precision = 10, .scale = 0, .json_name = "integer"},
    {.kind = Kind::int64, .name = "bigint", .storage = Storage::int64, .arrow_format = "l",
     .group = KindGroup::integral, .rank = 4, .precision = 20, .scale = 0, .json_name = "long"},
    {.kind = Kind::float32, .name = "float", .storage = Storage::float32, .arrow_format = "f",
     .group = KindGroup::floating, .rank = 5, .precision = 14, .scale = 7},
    {.kind = Kind::float64, .name = "double", .storage = Storage::float64, .arrow_format = "g",
     .group = KindGroup::floating, .rank = 6, .precision = 30, .scale = 15},
    {.kind = Kind::decimal, .name = "decimal", .storage = Storage::int128, .arrow_format = "d:",
     .group = KindGroup::decimal, .rank = 7},
    {.kind = Kind::string, .name = "string", .storage = Storage::text, .arrow_format = "u"},
    {.kind = Kind::binary, .name = "binary", .storage = Storage::text, .arrow_format = "z"},
    {.kind = Kind::date, .name = "date", .storage = Storage::int32, .arrow_format = "tdD",
     .group = KindGroup::datetime, .rank = 1},
    {.kind = Kind::timestamp, .name = "timestamp", .storage = Storage::int64, .arrow_format = "tsu:UTC",
     .group = KindGroup::datetime, .rank = 3},
    {.kind = Kind::timestamp_ntz, .name = "timestamp_ntz", .storage = Storage::int64, .arrow_format = "tsu:",
     .group = KindGroup::datetime, .rank = 2},
    {.kind = Kind::year_month, .name = "interval", .storage = Storage::int32, .arrow_format = "tiM",
     .group = KindGroup::ansi_interval},
    {.kind = Kind::day_time, .name = "interval", .storage = Storage::int64, .arrow_format = "tDu",
     .group = KindGroup::ansi_interval},
    {.kind = Kind::interval, .name = "interval", .storage = Storage::interval, .arrow_format = "tin",
     .atomic = false, .orderable = false},
    {.kind = Kind::array, .name = "array", .storage = Storage::list, .arrow_format = "+l",
     .group = KindGroup::nested, .atomic = false},
    {.kind = Kind::map, .name = "map", .storage = Storage::list, .arrow_format = "+m",
     .group = KindGroup::nested, .atomic = false, .orderable = false},
    {.kind = Kind::structure, .name = "struct", .storage = Storage::record, .arrow_format = "+s",
     .group = KindGroup::nested, .atomic = false},
    {.kind = Kind::variant, .name = "variant", .storage = Storage::text, .arrow_format = "+s", .orderable = false},
    {.kind = Kind::time, .name = "time", .storage = Storage::int64, .arrow_format = "ttu"},
});
// clang-format on

constexpr const KindProperties& properties_of(Kind kind) { return kind_table[static_cast<std::size_t>(kind)]; }

static_assert(std::ranges::all_of(kind_table,
                                  [](const KindProperties& row) { return &properties_of(row.kind) == &row; }),
              "Each kind's row stands at the kind's number.");

constexpr bool is_in(Kind kind, KindGroup group) { return properties_of(kind).group == group; }

/// A DECIMAL of at most this precision lies in `int64` slots.
inline constexpr int max_short_precision = 18;

inline Storage storage_of(const Type& type) {
  if (type.is(Kind::decimal) && type.precision() <= max_short_precision) return Storage::int64;
  return properties_of(type.kind()).storage;
}

class KindSet {
 public:
  constexpr KindSet(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) bits_ |= bit(kind);
  }
  constexpr explicit KindSet(KindGroup group) {
    for (const KindProperties& row : kind_table) bits_ |= row.group == group ? bit(row.kind) : 0;
  }

  [[nodiscard]] constexpr bool contains(Kind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr KindSet operator|(KindSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  static constexpr std::uint64_t bit(Kind kind) { return std::uint64_t{1} << static_cast<int>(kind); }

  std::uint64_t bits_ = 0;
};

}  // namespace iskra::inline types
