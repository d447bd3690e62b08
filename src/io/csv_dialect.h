#pragma once

#include <filesystem>

#include "base/query_context.h"
#include "formats/options.h"

namespace iskra::inline io {

/// Completes the options for a CSV file as people and spreadsheets write one: RFC 4180, with a header that tells the
/// separator. Throws where a title seems to stand above the header.
FormatOptions with_friendly_dialect(FormatOptions options, const std::filesystem::path& file, QueryContext& context);

}  // namespace iskra::inline io
