#include "bind/query/grouping_sets.h"

#include <fmt/format.h>

namespace iskra::inline bind {
namespace {

using GroupingForm = ast::GroupingElement::Form;
using AddKey = std::function<std::size_t(const ast::Expression&)>;
using Sets = std::vector<GroupingSet>;

/// Each set of the first with each of the second.
Sets product(const Sets& first, const Sets& second) {
  constexpr std::size_t most_sets = 1 << 16;
  if (first.size() * second.size() > most_sets) {
    throw Error("LIMIT_EXCEEDED.GROUPING_SETS",
                fmt::format("GROUP BY stands for more than {} grouping sets.", most_sets));
  }
  Sets sets;
  for (const GroupingSet& left : first) {
    for (const GroupingSet& right : second) {
      sets.push_back(left);
      sets.back().insert(sets.back().end(), right.begin(), right.end());
    }
  }
  return sets;
}

Sets sets_of(const ast::GroupingElement& element, const AddKey& add_key) {
  Sets sets(element.form == GroupingForm::sets ? 0 : 1);
  for (const ast::ExpressionPtr& key : element.keys) sets.front().push_back(add_key(*key));
  for (const ast::GroupingElement& part : element.parts) {
    const Sets own = sets_of(part, add_key);
    if (element.form == GroupingForm::sets) {
      sets.append_range(own);
    } else if (element.form == GroupingForm::cube) {
      sets = product(sets, {own.front(), {}});
    } else {
      sets.insert(sets.begin(), product({sets.front()}, own).front());
    }
  }
  return sets;
}

}  // namespace

std::vector<GroupingSet> grouping_sets(std::span<const ast::GroupingElement> elements, const AddKey& add_key) {
  Sets sets(1);
  for (const ast::GroupingElement& element : elements) sets = product(sets, sets_of(element, add_key));
  return sets;
}

}  // namespace iskra::inline bind
