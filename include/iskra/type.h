#pragma once

#include <iskra/export.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iskra {

/// The families of SQL types. A kind keeps its number in every release, and the order of the numbers means nothing.
enum class Kind : std::uint8_t {
  null = 0,
  boolean = 1,
  int8 = 2,
  int16 = 3,
  int32 = 4,
  int64 = 5,
  float32 = 6,
  float64 = 7,
  decimal = 8,
  string = 9,
  binary = 10,
  date = 11,
  timestamp = 12,
  timestamp_ntz = 13,
  year_month = 14,
  day_time = 15,
  interval = 16,
  array = 17,
  map = 18,
  structure = 19,
  variant = 20,
  time = 21,
};

/// The units that bound a year-month or day-time interval type.
enum class IntervalUnit : std::uint8_t { year, month, day, hour, minute, second };

struct Field;

/// A SQL type: an immutable value that is cheap to copy.
class ISKRA_API Type {
 public:
  /// A type without parameters, or Spark's default for its kind: DECIMAL(10,0), TIME(6), YEAR TO MONTH,
  /// DAY TO SECOND.
  Type(Kind kind = Kind::null);

  static Type decimal(int precision, int scale);
  static Type interval(IntervalUnit first, IntervalUnit last);
  /// CHAR(length) if `padded`, otherwise VARCHAR(length). The kind is `string`; only table columns keep the length.
  static Type bounded_string(int length, bool padded);
  /// STRING COLLATE `collation`, such as "UTF8_LCASE" or "de_CI".
  static Type collated_string(std::string_view collation);
  /// TIME with 0 to 6 digits after the second.
  static Type time(int precision);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<Field> fields);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  [[nodiscard]] bool is_integral() const;
  [[nodiscard]] bool is_floating() const;
  [[nodiscard]] bool is_numeric() const;
  [[nodiscard]] bool is_datetime() const;
  [[nodiscard]] bool is_ansi_interval() const;
  [[nodiscard]] bool is_nested() const;
  /// Whether `kind` occurs in this type at any depth.
  [[nodiscard]] bool contains(Kind kind) const;
  [[nodiscard]] bool is_orderable() const;

  [[nodiscard]] int precision() const { return first_; }
  [[nodiscard]] int scale() const { return second_; }
  [[nodiscard]] IntervalUnit first_unit() const { return static_cast<IntervalUnit>(first_); }
  [[nodiscard]] IntervalUnit last_unit() const { return static_cast<IntervalUnit>(second_); }
  /// The length of a CHAR or VARCHAR, or -1 for STRING.
  [[nodiscard]] int length() const { return first_ - 1; }
  [[nodiscard]] bool is_padded() const { return second_ != 0; }
  /// The name of a string's collation.
  [[nodiscard]] std::string collation() const;
  /// Whether a string at any depth has a collation other than UTF8_BINARY.
  [[nodiscard]] bool has_collation() const { return collation_ != 0; }

  /// An array's element type, or a map's entry type `struct<key, value>`.
  [[nodiscard]] const Type& element() const;
  [[nodiscard]] const Type& key() const;
  [[nodiscard]] const Type& value() const;
  /// A struct's fields. An array or a map has one, its element; other types have none.
  [[nodiscard]] std::span<const Field> fields() const;

  /// Spark's spelling in schemas: `array<struct<idx:int>>`.
  [[nodiscard]] std::string to_string() const;
  /// Spark's spelling in SQL text: `ARRAY<STRUCT<idx: INT>>`.
  [[nodiscard]] std::string to_sql() const;

  /// Equal in everything, field names included.
  [[nodiscard]] bool operator==(const Type& other) const;
  /// Equal but for field names.
  [[nodiscard]] bool same_shape(const Type& other) const;

 private:
  Kind kind_;
  std::uint8_t second_ = 0;
  std::uint16_t collation_ = 0;  // for a nested type, whether a part has one
  std::int32_t first_ = 0;       // for a nested type, its fields at all depths
  std::shared_ptr<const std::vector<Field>> fields_;
};

/// A struct's field or a table's column.
struct Field {
  std::string name;
  Type type;

  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

inline std::span<const Field> Type::fields() const { return fields_ ? *fields_ : std::span<const Field>(); }
inline const Type& Type::element() const { return fields_->front().type; }
inline const Type& Type::key() const { return element().fields()[0].type; }
inline const Type& Type::value() const { return element().fields()[1].type; }

}  // namespace iskra
