#include "formats/corrupt.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

namespace iskra::inline formats {

std::string corrupt_field_name(const FormatOptions& options) {
  return options.text("columnNameOfCorruptRecord", "_corrupt_record");
}

std::optional<std::size_t> find_corrupt_field(std::span<const Field> fields, const FormatOptions& options) {
  const auto found = std::ranges::find(fields, corrupt_field_name(options), &Field::name);
  if (found == fields.end()) return std::nullopt;
  if (found->type.is(Kind::string)) return found - fields.begin();
  throw Error("INVALID_CORRUPT_RECORD_TYPE",
              fmt::format("`{}` takes malformed records, so it must be a STRING.", found->name));
}

}  // namespace iskra::inline formats
