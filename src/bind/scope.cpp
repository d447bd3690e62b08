#include "bind/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"

namespace iskra::inline bind {
namespace {

/// The columns of a tier that have this name in any case, in order.
std::vector<const ColumnBinding*> named_in(const Scope& scope, std::size_t level, const std::string& name) {
  constexpr std::size_t long_tier = 64;
  const ColumnBindings& tier = scope.tiers[level];
  std::vector<const ColumnBinding*> columns;
  if (tier.size() < long_tier) {
    for (const ColumnBinding& column : tier) {
      if (same_name(column.name, name)) columns.push_back(&column);
    }
    return columns;
  }
  auto& index = scope.indexes[level];
  while (index.size() < tier.size()) index.emplace(ascii_lower(tier[index.size()].name), index.size());
  for (auto [entry, end] = index.equal_range(ascii_lower(name)); entry != end; ++entry)
    columns.push_back(&tier[entry->second]);
  return columns;
}

const ColumnBinding* choose_column(std::span<const ColumnBinding* const> named, std::span<const std::string> qualifier,
                                   const std::string& name, bool is_case_sensitive) {
  const ColumnBinding* found = nullptr;
  // A hidden column counts only where no other has the name.
  for (const bool hidden : {false, true}) {
    for (const ColumnBinding* candidate : named) {
      const ColumnBinding& column = *candidate;
      if (column.is_hidden != hidden || !column.has_qualifier(qualifier)) continue;
      if (hidden && qualifier.empty() && !column.is_metadata) continue;
      if (is_case_sensitive &&
          (column.name != name || !std::ranges::equal(qualifier, std::span(column.qualifier).last(qualifier.size()))))
        continue;
      if (found != nullptr && !same_tree(*found->node, *column.node)) {
        throw Error(column.is_lateral ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE",
                    fmt::format("More than one column is named `{}`.", name));
      }
      found = candidate;
    }
    if (found != nullptr) break;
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
  for (std::size_t level = 0; level < tiers.size(); ++level) {
    for (std::size_t taken = std::min(parts.size(), most_parts); taken > 0; --taken) {
      const std::string& name = parts[taken - 1];
      if (const auto* column =
              choose_column(named_in(*this, level, name), parts.first(taken - 1), name, is_case_sensitive))
        return {.node = column->node, .parts_taken = taken, .is_lateral = column->is_lateral};
    }
  }
  return {};
}

Resolved OuterScope::resolve(std::span<const std::string> parts) try {
  Resolved resolved = resolve_(parts);
  if (!resolved.node) return resolved;
  resolved.node = capture(resolved.node);
  resolved.is_lateral = false;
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
