#include "expr/aggregate.h"

#include <fmt/format.h>

namespace iskra::inline expr {

std::string display_of(std::span<const Ordering> keys) {
  std::string list;
  for (const auto& [key, direction] : keys) {
    list += fmt::format("{}{} {} NULLS {}", list.empty() ? "" : ", ", key.display,
                        direction.descending ? "DESC" : "ASC", direction.nulls_first ? "FIRST" : "LAST");
  }
  return list;
}

std::shared_ptr<Aggregate> aggregate_of(Aggregate::Start start) {
  auto aggregate = std::make_shared<Aggregate>();
  aggregate->start = std::move(start);
  return aggregate;
}

NodePtr make_aggregate(const Binding& binding, Type type, std::shared_ptr<const Aggregate> aggregate,
                       std::string_view variant) {
  Node node = binding.draft(AggregateCall{std::move(aggregate)}, std::move(type));
  node.name += variant;
  return finish(std::move(node));
}

}  // namespace iskra::inline expr
