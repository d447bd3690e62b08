#pragma once

#include <unicode/unistr.h>
#include <unicode/usearch.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/collation.h"

namespace iskra::inline functions {

/// Finds the stretches of a text that equal a pattern in a collation. An empty pattern is found nowhere.
class CollatedSearch {
 public:
  /// In bytes. A match need not be as long as the pattern.
  struct Match {
    std::size_t start;
    std::size_t end;
  };

  CollatedSearch(const Collation& collation, std::string_view text, std::string_view pattern);

  /// The first match that starts at `from` or later.
  std::optional<Match> find(std::size_t from);
  /// From left to right. With `overlapping`, the search goes on right after each match's start.
  std::vector<Match> find_all(bool overlapping);

 private:
  /// The start of a character, in the text and in the form that is searched.
  struct Boundary {
    std::size_t original;
    std::size_t searched;
  };

  std::optional<Match> find_searched(std::size_t from);
  [[nodiscard]] std::optional<std::size_t> to_original(std::size_t searched) const;

  std::vector<Boundary> boundaries_;
  std::string text_;
  std::string pattern_;
  icu::UnicodeString text_units_;
  icu::UnicodeString pattern_units_;
  icu::LocalUStringSearchPointer search_;
};

}  // namespace iskra::inline functions
