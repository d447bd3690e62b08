// Java's regular expressions in PCRE2's syntax. The two look alike, but differ in flags, anchors and classes.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace iskra::inline functions {

struct TranslatedPattern {
  /// A callout in it stands for `\G`, the end of the last match. PCRE2's own `\G` is wherever a search starts.
  std::string pattern;
  std::size_t groups = 0;
  /// Whether no part of it can match a character beyond ASCII, so that it may run over the bytes of any text.
  bool is_only_ascii = true;
  std::map<std::string, std::size_t, std::less<>> group_names;
};

/// With `ascii`, the result serves texts that are all ASCII, without PCRE2's UTF mode. Throws an Error where Java
/// would refuse the pattern, or iskra does not support it.
TranslatedPattern translate_pattern(std::string_view pattern, bool ascii);

}  // namespace iskra::inline functions
