#include "base/names.h"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <vector>

#include "base/utf8.h"

namespace iskra::inline base {
namespace {

char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ' ') : c; }
char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ' ') : c; }

/// The edit distance, in which swapping two neighbours is one edit.
std::size_t distance(std::string_view left, std::string_view right) {
  std::vector<std::vector<std::size_t>> edits(left.size() + 1, std::vector<std::size_t>(right.size() + 1));
  for (std::size_t i = 0; i <= left.size(); ++i) {
    for (std::size_t j = 0; j <= right.size(); ++j) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      const std::size_t change = left[i - 1] == right[j - 1] ? 0 : 1;
      edits[i][j] = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

std::string ascii_upper(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), to_upper);
  return upper;
}

bool same_name(std::string_view left, std::string_view right) {
  if (std::ranges::equal(left, right, {}, to_lower, to_lower)) return true;
  if (is_ascii(left) || is_ascii(right)) return false;
  return icu::UnicodeString::fromUTF8(left).caseCompare(icu::UnicodeString::fromUTF8(right), 0) == 0;
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t compared = 64;
  const std::string wanted = ascii_lower(name.substr(0, compared));
  std::size_t least = 1 + std::max<std::size_t>(wanted.size() / 3, wanted.size() > 1 ? 1 : 0);
  const std::string* nearest = nullptr;
  for (const std::string& candidate : candidates) {
    const std::size_t edits = distance(wanted, ascii_lower(std::string_view(candidate).substr(0, compared)));
    if (edits < least) {
      least = edits;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : fmt::format(" Did you mean `{}`?", *nearest);
}

std::string excerpt(std::string_view text) {
  std::size_t shown = 80;
  if (text.size() <= shown) return fmt::format("'{}'", text);
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xC0) == 0x80) --shown;
  return fmt::format("'{}...'", text.substr(0, shown));
}

}  // namespace iskra::inline base
