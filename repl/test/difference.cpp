#include "test/difference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "io/screen_text.h"
#include "test/golden.h"

namespace iskra {
namespace {

constexpr std::size_t shown_width = 100;

std::size_t common_length(std::string_view left, std::string_view right) {
  return static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

std::string shown(std::string_view text) {
  std::string printable;
  append_printable(printable, fmt::format("{}", fmt::join(split_text(text, '\t'), " | ")));
  return printable;
}

/// The way into a nested value, such as `[2].price`, to the end of a first part of its text.
std::string path_to_end(std::string_view text) {
  struct Level {
    bool is_array;
    std::size_t start;
    std::size_t position = 0;
    std::optional<std::string_view> key;
  };
  std::vector<Level> levels;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    is_quoted ^= c == '"';
    if (is_quoted) continue;
    if (c == '[' || c == '{') levels.push_back({c == '[', at + 1});
    if (levels.empty()) continue;
    Level& level = levels.back();
    if (c == ',') level = {level.is_array, at + 1, level.position + 1};
    if (c == ':' && !level.key) level.key = text.substr(level.start, at - level.start);
    if (c == ']' || c == '}') levels.pop_back();
  }
  std::string path;
  for (const Level& level : levels) {
    if (level.is_array) {
      path += fmt::format("[{}]", level.position);
    } else if (level.key && level.key->size() >= 2 && level.key->starts_with('"')) {
      path += fmt::format(".{}", level.key->substr(1, level.key->size() - 2));
    } else if (level.key) {
      path += fmt::format("[{}]", *level.key);
    }
  }
  return path;
}

std::string place_of_change(std::span<const ColumnText> columns, std::string_view expected, std::string_view actual,
                            const SameText& same) {
  const Rows left = split_text(expected, '\t');
  const Rows right = split_text(actual, '\t');
  const auto column = static_cast<std::size_t>(std::ranges::mismatch(left, right, same).in1 - left.begin());
  if (column >= std::min({columns.size(), left.size(), right.size()})) return "";
  const bool is_nested = columns[column].type.ends_with('>');
  const std::string_view before = left[column].substr(0, common_length(left[column], right[column]));
  return fmt::format(" at {}{}", columns[column].name, is_nested ? path_to_end(before) : "");
}

}  // namespace

std::string side_by_side(std::string_view expected, std::string_view actual) {
  const std::string left = shown(expected);
  const std::string right = shown(actual);
  const auto boundary = [&left](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(left[at]) & 0xC0) == 0x80) --at;
    return at;
  };
  const std::size_t change = boundary(common_length(left, right));
  const std::size_t first = boundary(change - std::min(change, shown_width / 2));
  const std::string_view cut = first > 0 ? "…" : "";
  return fmt::format("  expected: {0}{1}\n  actual:   {0}{2}\n            {3}^", cut,
                     cut_to_width(left.substr(first), shown_width), cut_to_width(right.substr(first), shown_width),
                     std::string(screen_width(cut) + screen_width(left.substr(first, change - first)), ' '));
}

std::string describe_rows(std::span<const ColumnText> columns, const Rows& expected, const Rows& actual,
                          const SameText& same) {
  constexpr std::size_t most_notes = 5;
  std::vector<std::string> notes;
  if (expected.size() != actual.size()) {
    notes.push_back(fmt::format("expected {} rows, but got {}", expected.size(), actual.size()));
  }
  auto left = expected.begin();
  auto right = actual.begin();
  while (left != expected.end() || right != actual.end()) {
    const bool has_both = left != expected.end() && right != actual.end();
    if (has_both && same(*left, *right)) {
      ++left, ++right;
      continue;
    }
    if (notes.size() == most_notes) {
      notes.emplace_back("more rows differ");
      break;
    }
    // A row that comes later on the other side has only moved, so the one across from it is missing or extra.
    const bool left_moved = has_both && std::find(right, actual.end(), *left) != actual.end();
    const bool right_moved = has_both && std::find(left, expected.end(), *right) != expected.end();
    if (has_both && left_moved == right_moved) {
      notes.push_back(fmt::format("row {} differs{}\n{}", left - expected.begin() + 1,
                                  place_of_change(columns, *left, *right, same), side_by_side(*left, *right)));
      ++left, ++right;
    } else if (right_moved || right == actual.end()) {
      notes.push_back("missing row: " + cut_to_width(shown(*left++), shown_width));
    } else {
      notes.push_back("extra row:   " + cut_to_width(shown(*right++), shown_width));
    }
  }
  return fmt::format("{}", fmt::join(notes, "\n"));
}

}  // namespace iskra
