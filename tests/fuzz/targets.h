// What the fuzzers run. A target may end in an iskra::Error, and must not crash, hang or leak.
#pragma once

#include <string_view>

namespace iskra::testing {

/// Runs the target `sql`, `casts`, `date_patterns`, `number_formats`, `json`, `csv`, `regex`, `variant`,
/// `variant_bytes`, `xml`, `xpath` or `collations` on one input.
/// Throws std::out_of_range for another name.
void fuzz(std::string_view target, std::string_view input);

}  // namespace iskra::testing
