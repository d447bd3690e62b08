#include "bind/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"

namespace iskra::inline bind {
namespace {

NodePtr find_in(const ColumnBindings& tier, std::span<const std::string> qualifier, const std::string& name,
                bool is_case_sensitive) {
  NodePtr found;
  // A hidden column counts only where no other has the name.
  for (const bool hidden : {false, true}) {
    for (const ColumnBinding& column : tier) {
      if (column.is_hidden != hidden || !same_name(column.name, name) || !column.has_qualifier(qualifier)) continue;
      if (hidden && qualifier.empty() && !column.is_metadata) continue;
      if (is_case_sensitive &&
          (column.name != name || !std::ranges::equal(qualifier, std::span(column.qualifier).last(qualifier.size()))))
        continue;
      if (found && !same_tree(*found, *column.node)) {
        throw Error(column.is_lateral ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE",
                    fmt::format("More than one column is named `{}`.", name));
      }
      found = column.node;
    }
    if (found) break;
  }
  return found;
}

}  // namespace

bool ColumnBinding::has_qualifier(std::span<const std::string> written) const {
  return written.size() <= qualifier.size() &&
         std::ranges::equal(written, std::span(qualifier).last(written.size()), same_name);
}

Resolved Scope::find(std::span<const std::string> parts) const {
  constexpr std::size_t most_parts = 4;
  for (const ColumnBindings& tier : tiers) {
    for (std::size_t taken = std::min(parts.size(), most_parts); taken > 0; --taken) {
      if (NodePtr node = find_in(tier, parts.first(taken - 1), parts[taken - 1], is_case_sensitive))
        return {std::move(node), taken};
    }
  }
  return {};
}

Resolved OuterScope::resolve(std::span<const std::string> parts) try {
  Resolved resolved = resolve_(parts);
  if (!resolved.node) return resolved;
  resolved.node = capture(resolved.node);
  references.push_back(parts[resolved.parts_taken - 1]);
  return resolved;
} catch (const Error& error) {
  if (error.condition() != "AMBIGUOUS_REFERENCE") throw;
  throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", error.message());
}

NodePtr OuterScope::capture(const NodePtr& value) {
  if (!captures_ || value->is_foldable()) return value;
  for (const auto& [column, known] : parameters_) {
    if (same_tree(*known, *value)) return column;
  }
  parameters_.push_back({context_.new_column_like(value), value});
  ids_.insert(id_of(parameters_.back().column));
  return parameters_.back().column;
}

bool OuterScope::is_read_by(const NodePtr& expression) const { return !ids_.empty() && reads_any(expression, ids_); }

bool OuterScope::is_alone_read_by(const NodePtr& expression) const { return reads_only(expression, ids_); }

NodePtr OuterScope::outside(const NodePtr& expression) const {
  Substitution values;
  for (const auto& [column, value] : parameters_) values[id_of(column)] = value;
  return substitute(expression, values);
}

std::vector<Assignment> OuterScope::parameters_of(const Plan& plan) const {
  std::vector<Assignment> read = parameters_;
  std::erase_if(read, [&](const Assignment& parameter) { return !reads_column(plan, parameter.column); });
  return read;
}

Scope scope_of(const Schema& columns, std::string_view qualifier) {
  ColumnBindings tier;
  for (const Field& column : columns) {
    tier.push_back(
        {{std::string(qualifier)}, column.name, make_variable(row_scope, static_cast<Index>(tier.size()), column)});
  }
  return {{std::move(tier)}};
}

}  // namespace iskra::inline bind
