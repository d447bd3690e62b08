// What may not stand in a clause.
#pragma once

#include <span>
#include <string_view>

#include "bind/scope.h"
#include "expr/aggregate.h"
#include "syntax/expression.h"

namespace iskra::inline bind {

/// The first node of this form in a tree, or null.
template <class Form>
const Node* find_form(const Node& node) {
  if (node.is<Form>()) return &node;
  for (const NodePtr& argument : node.arguments) {
    if (const Node* found = argument->relational || argument->has_subquery ? find_form<Form>(*argument) : nullptr)
      return found;
  }
  return nullptr;
}

void refuse_nested_generator(const Node& node);
/// Throws where an expression in this clause holds a generator or a window, or an aggregate if that has a condition.
void refuse_relational(const Node& node, std::string_view clause,
                       std::string_view aggregate_condition = "UNSUPPORTED_EXPR_FOR_OPERATOR");
void expect_condition(const Node& condition, const Span& span);
/// Throws where the key's type has no order.
Ordering ordering_of(const ast::SortKey& key, Bound value);
/// Gives the columns these names, unless there are none. Throws `condition` where their numbers differ.
void rename(ColumnBindings& columns, std::span<const std::string> names, std::string_view condition);
/// `reason` ends the condition UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.
Error unsupported_subquery(std::string_view reason, std::string_view message, const Span& span);

}  // namespace iskra::inline bind
