#include "formats/csv/reader.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include "base/names.h"
#include "formats/corrupt.h"

namespace iskra::inline formats {

CsvReader::CsvReader(const Schema& columns, std::span<const Index> positions, const FormatOptions& options,
                     CsvValues values)
    : values_(std::move(values)) {
  const auto corrupt = find_corrupt_field(columns, options);
  width_ = columns.size() - (corrupt ? 1 : 0);
  Schema wanted;
  for (const std::size_t position : positions) {
    const Field& column = wanted.emplace_back(columns[position]);
    if (column.type.is_nested() || column.type.is(Kind::null)) {
      throw Error("UNSUPPORTED_DATATYPE",
                  fmt::format("CSV cannot hold `{}` of type {}. Read it as a STRING, and apply from_json to that.",
                              column.name, column.type.to_sql()));
    }
    if (position == corrupt) corrupt_ = sources_.size();
    sources_.push_back(corrupt && position > *corrupt ? position - 1 : position);
  }
  type_ = Type::structure(std::move(wanted));
}

std::optional<CsvFault> CsvReader::read(Builder& out, std::span<const CsvField> fields, std::string_view record) const {
  std::optional<CsvFault> fault;
  if (fields.size() != width_) {
    fault = CsvFault{std::min(fields.size(), width_),
                     fmt::format("expected {} fields, but found {}", width_, fields.size())};
  }
  const std::span<const Field> columns = type_.fields();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t source = sources_[i];
    if (i == corrupt_ || (source < fields.size() && values_.append(out.field(i), fields[source], columns[i].type)))
      continue;
    out.field(i).append_null();
    if (fault) continue;
    fault = CsvFault{source, fmt::format("{} in `{}` is not of type {}", excerpt(fields[source].text), columns[i].name,
                                         columns[i].type.to_sql())};
  }
  const bool shows_record = fault && !fields.empty();
  if (corrupt_ && shows_record) out.field(*corrupt_).append(record);
  if (corrupt_ && !shows_record) out.field(*corrupt_).append_null();
  out.close();
  return fault;
}

}  // namespace iskra::inline formats
