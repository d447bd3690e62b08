// Types in the JSON form that Spark's `schema.json()` gives.
#pragma once

#include <iskra/type.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iskra::inline formats {

std::string type_to_json(const Type& type);

/// Nothing where the text is not such a form. Throws for a type that iskra lacks.
std::optional<Type> type_from_json(std::string_view text);

/// The fields of a struct in that form, each as the JSON of a struct of its own. None where the text is not one.
std::vector<std::string> split_struct_json(std::string_view text);

}  // namespace iskra::inline formats
