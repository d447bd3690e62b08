// What an Arrow schema says about the memory of its arrays.
#pragma once

#include <iskra/arrow_abi.h>
#include <iskra/error.h>
#include <iskra/type.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace iskra::inline vector {

struct Vector;

inline constexpr std::string_view variant_extension = "arrow.parquet.variant";

struct ArrowLayout {
  enum class Form : std::uint8_t {
    null,
    bits,
    plain,  // values as a vector holds them
    unsigned_integer,
    half_float,
    decimal,
    scaled,    // 64-bit times in another unit
    interval,  // days and milliseconds, or months, days and nanoseconds
    text,
    text_view,
    fixed_text,
    list,
    list_view,
    fixed_list,
    record,
    variant,     // a record that stores a VARIANT
    dictionary,  // the children are the indices and the values
    run_ends,    // the children are the ends and the values
  };

  Field field;
  Form form = Form::null;
  /// The bytes of a value or an offset, or the elements of a fixed-size list.
  std::int32_t width = 0;
  /// A scaled value is multiplied by a positive factor, or divided by a negative one's magnitude.
  std::int64_t factor = 1;
  std::vector<ArrowLayout> children;
  /// The struct that stores a VARIANT.
  Type storage;
  /// Whether a dictionary of texts may stay one, which only a whole column can.
  bool keeps_dictionary = false;
  /// A dictionary's values, where they have been imported already.
  const Vector* entries = nullptr;
  /// Where this is set, an error in the array is stored in it instead of being thrown, and the values are NULL.
  std::optional<Error>* fault = nullptr;
};

/// For each column of a record batch, why it cannot be read.
using ColumnFaults = std::vector<std::optional<Error>>;

/// With `faults`, a column of a type that SQL lacks is a BINARY of NULLs, and its error is stored there.
ArrowLayout layout_of(const ArrowSchema& schema, ColumnFaults* faults = nullptr);

/// Throws `MALFORMED_ARROW_DATA`. `fault` completes "The Arrow array `name` ...".
[[noreturn]] void refuse_arrow(std::string_view name, std::string_view fault);

}  // namespace iskra::inline vector
