// CSV fields as a record of a given schema, for `from_csv` and for files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/values.h"

namespace iskra::inline formats {

/// The first thing that is wrong with a record.
struct CsvFault {
  /// The position of the field at fault.
  std::size_t field;
  std::string message;
};

/// It is immutable, so threads share it.
class CsvReader {
 public:
  /// Reads the columns at these positions. Throws for a type that CSV cannot hold.
  CsvReader(const Schema& columns, std::span<const Index> positions, const FormatOptions& options, CsvValues values);

  /// The struct of those columns.
  [[nodiscard]] const Type& type() const { return type_; }
  /// The number of fields in a record.
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Appends a struct, in which a field that is missing or does not fit is NULL. `record` is for the corrupt-record
  /// field.
  std::optional<CsvFault> read(Builder& out, std::span<const CsvField> fields, std::string_view record) const;

 private:
  CsvValues values_;
  Type type_;
  /// The field that each column reads. The corrupt-record column reads none.
  std::vector<std::size_t> sources_;
  std::optional<std::size_t> corrupt_;
  std::size_t width_;
};

}  // namespace iskra::inline formats
