// The sets of characters that Java's patterns can name.
#pragma once

#include <unicode/uniset.h>

#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline functions {

using CharacterSet = icu::UnicodeSet;

/// The set of `\d`, `\s`, `\w`, `\h` or `\v`, or of their opposites in upper case. `unicode` is the flag U.
std::optional<CharacterSet> shorthand_set(char letter, bool unicode);

/// The set of `\p{name}`.
std::optional<CharacterSet> property_set(std::string_view name, bool unicode);

/// Adds the other cases of the set's letters: without `unicode`, only of those in ASCII.
void add_other_cases(CharacterSet& set, bool unicode);

/// A pattern of PCRE2's that matches one character of the set; with `ascii`, in a text that is all ASCII.
std::string to_pcre(CharacterSet set, bool ascii);

}  // namespace iskra::inline functions
