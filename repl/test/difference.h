// Differences between answers, for people to read.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iskra {

struct ColumnText {
  std::string_view name;
  std::string_view type;
};

using Rows = std::vector<std::string_view>;
using SameText = std::function<bool(std::string_view, std::string_view)>;

/// Two texts, one above the other, with a caret under their first difference.
std::string side_by_side(std::string_view expected, std::string_view actual);

/// The first few rows that differ. For a changed value it gives the place, such as `r[2].price`.
std::string describe_rows(std::span<const ColumnText> columns, const Rows& expected, const Rows& actual,
                          const SameText& same);

}  // namespace iskra
