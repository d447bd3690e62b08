#include "bind/query/clause_checks.h"

#include <fmt/format.h>

namespace iskra::inline bind {

void refuse_nested_generator(const Node& node) {
  if (const Node* found = find_form<GeneratorCall>(node)) {
    throw Error("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "A generator cannot stand inside an expression.",
                found->span);
  }
}

void refuse_relational(const Node& node, std::string_view clause, std::string_view aggregate_condition) {
  if (!node.relational) return;
  const auto refuse = [&](const Node* found, std::string_view what, std::string_view condition) {
    if (found != nullptr) throw Error(condition, fmt::format("{} cannot stand in {}.", what, clause), found->span);
  };
  refuse(find_form<GeneratorCall>(node), "A generator", "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT");
  refuse(find_form<WindowCall>(node), "A window", "UNSUPPORTED_EXPR_FOR_OPERATOR");
  if (aggregate_condition.empty()) return;
  refuse(find_form<AggregateCall>(node), "An aggregate", aggregate_condition);
  refuse(find_form<GroupingCall>(node), "`grouping`", "UNSUPPORTED_GROUPING_EXPRESSION");
}

void expect_condition(const Node& condition, const Span& span) {
  if (condition.type.is(Kind::boolean)) return;
  throw Error("DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
              fmt::format("A condition must be a BOOLEAN, not {}.", condition.type.to_sql()), span);
}

Ordering ordering_of(const ast::SortKey& key, Bound value) {
  if (const Type& type = value.node->type; !type.is_orderable()) {
    throw Error("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", fmt::format("{} values have no order.", type.to_sql()),
                key.value->span);
  }
  return {std::move(value), {key.descending, key.nulls_first.value_or(!key.descending)}};
}

void rename(ColumnBindings& columns, std::span<const std::string> names, std::string_view condition) {
  if (!names.empty() && names.size() != columns.size()) {
    throw Error(condition, fmt::format("The number of names, {}, is not the number of columns, {}.", names.size(),
                                       columns.size()));
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns[i].name = names[i];
    columns[i].node = make_column(id_of(columns[i].node), {names[i], columns[i].node->type});
  }
}

Error unsupported_subquery(std::string_view reason, std::string_view message, const Span& span) {
  return {fmt::format("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.{}", reason), message, span};
}

}  // namespace iskra::inline bind
