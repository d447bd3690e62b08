// VARIANT values in the binary encoding that Spark and Parquet share.
//
// A vector holds one text for each value: its metadata, which lists the keys of its objects, and then the value itself.
// Every value in a vector has been made by `VariantBuilder` or has passed `VariantChecker`, so reading checks nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "base/interrupt.h"
#include "types/decimal.h"
#include "types/time_zone.h"

namespace iskra::inline types {

namespace variant_encoding {

/// The two low bits of a value's first byte.
enum class Basic : std::uint8_t { primitive, short_string, object, array };

/// The other six bits, for a primitive.
// clang-format off
enum class Primitive : std::uint8_t {
  null, is_true, is_false, int8, int16, int32, int64, float64, decimal4, decimal8, decimal16, date, timestamp,
  timestamp_ntz, float32, binary, string, uuid = 20,
};
// clang-format on

/// The metadata of a value without keys.
inline constexpr std::string_view no_keys{"\1\0\0", 3};
inline constexpr int deepest = 1000;

/// So few keys are best looked through one by one, since most differ in their length or their first byte.
inline constexpr std::size_t few_keys = 16;

inline bool same_key(std::string_view left, std::string_view right) {
  return left.size() == right.size() && std::ranges::mismatch(left, right).in1 == left.end();
}

/// An unsigned number of one to four bytes.
inline std::uint32_t read_unsigned(const char* at, std::size_t width) {
  std::uint32_t value = static_cast<std::uint8_t>(*at);
  for (std::size_t i = 1; i < width; ++i) value |= std::uint32_t{static_cast<std::uint8_t>(at[i])} << 8 * i;
  return value;
}

/// The header of the metadata, an array or an object: a count, an object's key numbers, offsets, and then the data.
struct Directory {
  static Directory of_keys(const char* metadata) {
    const std::size_t width = (static_cast<std::uint8_t>(*metadata) >> 6) + 1;
    return {metadata + 1, width, 0, width};
  }
  static Directory of_parts(const char* value) {
    const unsigned header = static_cast<std::uint8_t>(*value);
    const bool is_object = static_cast<Basic>(header & 3) == Basic::object;
    const bool is_large = (header & (is_object ? 64 : 16)) != 0;
    return {value + 1, is_large ? 4U : 1U, is_object ? (header >> 4 & 3) + 1 : 0, (header >> 2 & 3) + 1};
  }

  [[nodiscard]] std::size_t count() const { return read_unsigned(start, count_width); }
  [[nodiscard]] std::size_t id(std::size_t part) const {
    return read_unsigned(start + count_width + part * id_width, id_width);
  }
  [[nodiscard]] std::size_t offset(std::size_t part) const {
    return read_unsigned(start + count_width + count() * id_width + part * offset_width, offset_width);
  }
  /// The bytes from `start` to the data.
  [[nodiscard]] std::size_t extent() const { return count_width + count() * (id_width + offset_width) + offset_width; }
  [[nodiscard]] const char* data(std::size_t part) const { return start + extent() + offset(part); }
  [[nodiscard]] const char* end() const { return data(count()); }

  const char* start;
  std::size_t count_width;
  std::size_t id_width;
  std::size_t offset_width;
};

}  // namespace variant_encoding

/// A view of a value or of one of its parts.
class Variant {
 public:
  /// The value in a vector's text.
  explicit Variant(std::string_view stored)
      : metadata_(stored.data()), at_(variant_encoding::Directory::of_keys(metadata_).end()) {}
  Variant(const char* metadata, const char* value) : metadata_(metadata), at_(value) {}

  /// An object is a `structure`, and any integer an `int64`.
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool has_parts() const { return basic() >= variant_encoding::Basic::object; }
  [[nodiscard]] bool is_uuid() const;

  [[nodiscard]] std::string_view metadata() const {
    return {metadata_, variant_encoding::Directory::of_keys(metadata_).end()};
  }
  [[nodiscard]] std::string_view bytes() const;

  [[nodiscard]] bool boolean() const;
  /// An integer, or the count of a date or a timestamp.
  [[nodiscard]] std::int64_t integer() const;
  /// A FLOAT or a DOUBLE.
  [[nodiscard]] double real() const;
  /// Without zeros at the end of its fraction.
  [[nodiscard]] Decimal decimal() const;
  /// A string or bytes.
  [[nodiscard]] std::string_view text() const;

  /// An array's elements, or an object's members in the order of their keys.
  [[nodiscard]] std::size_t count() const { return parts().count(); }
  [[nodiscard]] Variant part(std::size_t position) const { return {metadata_, parts().data(position)}; }
  [[nodiscard]] std::string_view key(std::size_t position) const;
  /// These move the view to a part, or give false where there is none. Returning an optional view would stall a path.
  [[nodiscard]] bool enter_member(std::string_view key);
  [[nodiscard]] bool enter_element(std::size_t position);

 private:
  [[nodiscard]] variant_encoding::Basic basic() const { return static_cast<variant_encoding::Basic>(*at_ & 3); }
  [[nodiscard]] std::size_t detail() const { return static_cast<std::uint8_t>(*at_) >> 2; }
  [[nodiscard]] variant_encoding::Directory parts() const { return variant_encoding::Directory::of_parts(at_); }

  const char* metadata_;
  const char* at_;
};

/// Spark sorts an object's keys as Java sorts strings, by their UTF-16 units.
bool key_precedes(std::string_view left, std::string_view right);

/// Throws `MALFORMED_VARIANT` for bytes from outside that break the encoding's rules.
class VariantChecker {
 public:
  explicit VariantChecker(std::string_view metadata);

  void check(std::string_view value) { check(value, 0); }
  /// Whether a vector can hold the values so far as they are. Otherwise they must be copied through a builder.
  [[nodiscard]] bool all_are_usual() const { return all_are_usual_; }

 private:
  /// Each gives the size of the value at the start of `room`.
  std::size_t check(std::string_view room, int depth);
  std::size_t check_parts(std::string_view room, int depth);

  const char* metadata_;
  std::size_t key_count_ = 0;
  bool all_are_usual_ = true;
  InterruptPoller poller_;
};

/// Timestamps show the offset of the zone.
void append_json(std::string& out, Variant value, const TimeZone& zone);

}  // namespace iskra::inline types
