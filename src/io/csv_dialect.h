#pragma once

#include <filesystem>

#include "eval/run.h"
#include "functions/formats/options.h"

namespace iskra {

/// Completes the options for a CSV file as people and spreadsheets write one: RFC 4180, with a header that tells the
/// separator. Throws where a title seems to stand above the header.
FormatOptions with_friendly_dialect(FormatOptions options, const std::filesystem::path& file, Run& run);

}  // namespace iskra
