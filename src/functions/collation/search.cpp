#include "functions/collation/search.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/query_context.h"
#include "base/utf8.h"

namespace iskra::inline functions {

CollatedSearch::CollatedSearch(const Collation& collation, std::string_view text, std::string_view pattern) {
  if (text.empty() || pattern.empty()) return;
  if (QueryContext* context = InterruptScope::current()) context->tracker().require(2 * sizeof(Boundary) * text.size());
  const bool by_icu = collation.family() == Collation::Family::icu;
  const auto append = [&](std::string& bytes, icu::UnicodeString& units, char32_t code) {
    if (by_icu) {
      units.append(static_cast<UChar32>(code));
    } else if (collation.family() == Collation::Family::lower_case) {
      append_lower_case(bytes, code);
    } else {
      bytes += encode_code_point(code);
    }
  };
  while (!pattern.empty()) append(pattern_, pattern_units_, take_code_point(pattern));
  boundaries_.reserve(text.size() + 1);
  for (std::string_view rest = text;; append(text_, text_units_, take_code_point(rest))) {
    boundaries_.push_back({text.size() - rest.size(), by_icu ? text_units_.length() : text_.size()});
    if (rest.empty()) break;
  }
  if (!by_icu) return;
  UErrorCode status = U_ZERO_ERROR;
  search_.adoptInstead(usearch_openFromCollator(pattern_units_.getBuffer(), pattern_units_.length(),
                                                text_units_.getBuffer(), text_units_.length(), collation.collator(),
                                                nullptr, &status));
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
}

std::optional<CollatedSearch::Match> CollatedSearch::find_searched(std::size_t from) {
  if (search_.isNull()) {
    const std::size_t start = find_text(text_, pattern_, from);
    return start == std::string_view::npos ? std::nullopt : std::optional(Match{start, start + pattern_.size()});
  }
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t found = usearch_following(search_.getAlias(), static_cast<std::int32_t>(from), &status);
  if (found == USEARCH_DONE || U_FAILURE(status) != 0) return std::nullopt;
  const auto start = static_cast<std::size_t>(found);
  return Match{start, start + usearch_getMatchedLength(search_.getAlias())};
}

std::optional<std::size_t> CollatedSearch::to_original(std::size_t searched) const {
  const auto found = std::ranges::lower_bound(boundaries_, searched, {}, &Boundary::searched);
  return found != boundaries_.end() && found->searched == searched ? std::optional(found->original) : std::nullopt;
}

std::optional<CollatedSearch::Match> CollatedSearch::find(std::size_t from) {
  auto next = std::ranges::lower_bound(boundaries_, from, {}, &Boundary::original);
  while (boundaries_.end() - next > 1) {
    check_interrupt();
    const std::optional<Match> found = find_searched(next->searched);
    if (!found) break;
    // One character may stand for two in lower case, and a match must take both.
    const auto start = to_original(found->start);
    const auto end = to_original(found->end);
    if (start && end && end > start) return Match{*start, *end};
    next = std::ranges::upper_bound(next + 1, boundaries_.end(), found->start, {}, &Boundary::searched);
  }
  return std::nullopt;
}

std::vector<CollatedSearch::Match> CollatedSearch::find_all(bool overlapping) {
  std::vector<Match> matches;
  for (auto match = find(0); match; match = find(overlapping ? match->start + 1 : match->end))
    matches.push_back(*match);
  return matches;
}

}  // namespace iskra::inline functions
