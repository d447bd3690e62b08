// SQL names: they ignore case, and a misspelt one gets a suggestion.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace iskra::inline base {

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);

/// Whether two names are equal but for case.
bool same_name(std::string_view left, std::string_view right);

/// " Did you mean `x`?" with the candidate nearest to `name`, or nothing where none is near.
std::string suggestion(std::string_view name, std::span<const std::string> candidates);

/// The text in single quotes for a message, cut short where it is long.
std::string excerpt(std::string_view text);

}  // namespace iskra::inline base
