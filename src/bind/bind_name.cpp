// Columns, variables and stars.
#include "base/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "bind/expression_binder.h"

namespace iskra::inline bind {
namespace {

/// The functions that SQL lets one call without parentheses.
constexpr std::array<std::string_view, 6> bare_functions = {"current_date", "current_time", "current_timestamp",
                                                            "current_user", "session_user", "user"};

/// Hive's name for `grouping_id()`.
constexpr std::string_view hive_grouping_id = "grouping__id";

[[noreturn]] void refuse_column(std::string_view name, const std::vector<std::string>& candidates,
                                std::string_view last_part) {
  constexpr std::size_t listed = 10;
  std::string hint = suggestion(last_part, candidates);
  if (name != last_part && std::ranges::contains(candidates, name))
    hint = " A name with a dot in it needs `backticks`.";
  if (hint.empty() && !candidates.empty()) {
    hint = fmt::format(" In reach: `{}`{}.",
                       fmt::join(std::span(candidates).first(std::min(listed, candidates.size())), "`, `"),
                       candidates.size() > listed ? " and more" : "");
  }
  throw Error(candidates.empty() ? "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION" : "UNRESOLVED_COLUMN.WITH_SUGGESTION",
              fmt::format("There is no column or variable `{}`.{}", name, hint));
}

}  // namespace

Resolved ExpressionBinder::resolve_here(std::span<const std::string> parts) const {
  for (auto local = locals_.rbegin(); local != locals_.rend(); ++local) {
    if (binder_.settings.names_match(local->name, parts[0])) return {local->node, 1};
  }
  const Resolved own = scope_.find(parts);
  // A function's parameters are in reach at any depth.
  return own.node || scope_.parent == nullptr || scope_.parent->captures() ? own : scope_.parent->resolve(parts);
}

Resolved ExpressionBinder::resolve(std::span<const std::string> parts) const {
  if (Resolved own = resolve_here(parts); own.node) return own;
  if (Resolved outer = scope_.parent != nullptr ? scope_.parent->resolve(parts) : Resolved(); outer.node) return outer;
  std::size_t taken = 0;
  if (parts.size() > 2 && same_name(parts[0], "system")) ++taken;
  if (parts.size() > taken + 1 && same_name(parts[taken], "session")) ++taken;
  const NodePtr value = binder_.find_variable(parts[taken]);
  return {value, value ? taken + 1 : 0, true};
}

void ExpressionBinder::refuse_name(const ast::Name& name) const {
  std::vector<std::string> candidates;
  bool is_qualified = false;
  for (const ColumnBinding& local : locals_) candidates.push_back(local.name);
  for (const std::vector<ColumnBinding>& tier : scope_.tiers) {
    for (const ColumnBinding& column : tier) {
      if (!column.is_metadata) candidates.push_back(column.name);
      is_qualified = is_qualified || (name.parts.size() > 1 && column.has_qualifier(std::span(name.parts).first(1)));
    }
  }
  refuse_column(fmt::format("{}", fmt::join(name.parts, ".")), candidates, name.parts[is_qualified ? 1 : 0]);
}

Bound ExpressionBinder::bind_form(const ast::Name& name, const Span& span) {
  auto [node, taken, is_session_variable, is_lateral] = resolve(name.parts);
  if (!node) {
    const std::string lower = ascii_lower(name.parts.front());
    if (name.parts.size() == 1 && lower == hive_grouping_id) return {call("grouping_id", {}, span).node, lower, lower};
    if (name.parts.size() > 1 || !std::ranges::contains(bare_functions, lower)) refuse_name(name);
    return call(lower, {}, span);
  }
  if (const auto fault = binder_.unreadable.find(node); fault != binder_.unreadable.end()) throw Error(fault->second);
  const bool is_lambda_variable = node->is<VariableRef>() && node->as<VariableRef>()->scope != row_scope;
  Bound value{.node = std::move(node), .label = name.parts[taken - 1], .is_session_variable = is_session_variable};
  if (wants_names_) value.display = is_lambda_variable ? "namedlambdavariable()" : value.label;
  if (wants_names_ && is_lateral) value.display = fmt::format("lateralAliasReference({})", value.label);
  for (; taken < name.parts.size(); ++taken) value = member(std::move(value), name.parts[taken], span);
  return value;
}

Bound ExpressionBinder::bind_form(const ast::Parameter& parameter, const Span& span) {
  const Parameters* given = binder_.parameters;
  if (given == nullptr) throw not_implemented("a parameter in a DEFAULT", span);
  if (const auto found = given->find(ascii_lower(parameter.name)); found != given->end())
    return {found->second, ":" + parameter.name};
  throw Error("UNBOUND_SQL_PARAMETER", fmt::format("The parameter `:{}` was given no value.", parameter.name), span);
}

std::vector<Bound> ExpressionBinder::columns_of(std::span<const std::string> qualifier) const {
  std::vector<Bound> columns;
  const auto add = [&](const ColumnBindings& tier) {
    // A table's own star shows the keys that USING has merged, before its other columns.
    for (const bool hidden : {true, false}) {
      for (const ColumnBinding& column : tier) {
        if (column.is_hidden != hidden || (hidden && qualifier.empty()) || !column.has_qualifier(qualifier)) continue;
        if (!column.is_metadata) columns.push_back({column.node, column.name, column.name});
      }
    }
  };
  if (!scope_.tiers.empty()) add(scope_.tiers.front());
  if (!columns.empty() || qualifier.empty() || scope_.parent == nullptr || scope_.parent->columns == nullptr)
    return columns;
  add(*scope_.parent->columns);
  for (Bound& column : columns) column.node = scope_.parent->capture(column.node);
  return columns;
}

std::vector<Bound> ExpressionBinder::expand_star(const ast::Star& star, const Span& span) try {
  std::vector<Bound> columns = columns_of(star.qualifier);
  if (columns.empty() && !star.qualifier.empty()) {
    const std::string target = fmt::format("{}", fmt::join(star.qualifier, "."));
    const Bound base = resolve(star.qualifier).node ? bind_form(ast::Name{star.qualifier}, span) : Bound();
    if (!base.node || !base.node->type.is(Kind::structure)) {
      throw Error("CANNOT_RESOLVE_STAR_EXPAND", fmt::format("`{}` is neither a table nor a struct.", target));
    }
    for (const Field& field : base.node->type.fields()) columns.push_back(member(base, field.name, span));
  }
  std::vector<std::span<const std::string>> paths;
  for (const ast::Name& name : star.except) {
    const std::size_t qualifiers = std::max<std::size_t>(scope_.find(name.parts).parts_taken, 1) - 1;
    paths.push_back(std::span(name.parts).subspan(qualifiers));
  }
  exclude(columns, paths, span);
  return columns;
} catch (const Error& error) {
  throw error.at(span);
}

void ExpressionBinder::exclude(std::vector<Bound>& columns, const std::vector<std::span<const std::string>>& paths,
                               const Span& span) {
  if (paths.empty()) return;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Bound::label);
  for (const auto& path : paths) {
    const auto matches = std::ranges::count_if(
        names, [&](const std::string& name) { return binder_.settings.names_match(name, path[0]); });
    if (matches == 0) refuse_column(path[0], names, path[0]);
    if (matches > 1) throw Error("AMBIGUOUS_REFERENCE", fmt::format("More than one column is named `{}`.", path[0]));
  }
  std::vector<Bound> kept;
  for (Bound& column : columns) {
    std::vector<std::span<const std::string>> inner;
    for (const auto& path : paths) {
      if (binder_.settings.names_match(path[0], column.label)) inner.push_back(path.subspan(1));
    }
    if (std::ranges::any_of(inner, &std::span<const std::string>::empty)) {
      if (inner.size() == 1) continue;
      throw Error("EXCEPT_OVERLAPPING_COLUMNS", fmt::format("EXCEPT names `{}` more than once.", column.label));
    }
    if (!inner.empty()) {
      // Reading the field first reports a missing one, or a column that is no struct, as any other use would.
      for (const auto& path : inner) member(column, path[0], span);
      if (!column.node->type.is(Kind::structure)) {
        throw Error("EXCEPT_NESTED_COLUMN_INVALID_TYPE",
                    fmt::format("EXCEPT reaches into `{}`, which is no struct.", column.label));
      }
      std::vector<Bound> fields;
      for (const Field& field : column.node->type.fields()) fields.push_back(member(column, field.name, span));
      exclude(fields, inner, span);
      column.node = call("struct", std::move(fields), span).node;
    }
    kept.push_back(std::move(column));
  }
  columns = std::move(kept);
}

}  // namespace iskra::inline bind
