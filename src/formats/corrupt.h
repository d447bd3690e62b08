#pragma once

#include <iskra/type.h>

#include <cstddef>
#include <optional>
#include <span>

#include "formats/options.h"

namespace iskra::inline formats {

/// The field that takes the text of a malformed record: `_corrupt_record`, or the option columnNameOfCorruptRecord.
std::optional<std::size_t> find_corrupt_field(std::span<const Field> fields, const FormatOptions& options);
std::string corrupt_field_name(const FormatOptions& options);

}  // namespace iskra::inline formats
