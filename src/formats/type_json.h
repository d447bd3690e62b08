// Types in the JSON form that Spark's `schema.json()` gives.
#pragma once

#include <iskra/type.h>

#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline formats {

std::string type_to_json(const Type& type);

/// Nothing where the text is not such a form.
std::optional<Type> type_from_json(std::string_view text);

}  // namespace iskra::inline formats
