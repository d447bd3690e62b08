// DESCRIBE and SHOW.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/names.h"
#include "exec/execute.h"
#include "functions/builtins.h"
#include "plan/estimator.h"
#include "plan/explain.h"
#include "session/statement.h"

namespace iskra::inline session {
namespace {

/// `*` stands for any text.
bool matches_wildcards(std::string_view name, std::string_view pattern) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  for (std::size_t next = 0; (next = pattern.find('*')) != std::string_view::npos; pattern.remove_prefix(next + 1)) {
    const std::size_t found = name.find(pattern.substr(0, next));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + next);
  }
  return name.ends_with(pattern);
}

/// `|` separates alternatives.
bool matches(std::string_view name, std::string_view pattern) {
  for (std::size_t bar = 0; (bar = pattern.find('|')) != std::string_view::npos; pattern.remove_prefix(bar + 1)) {
    if (matches_wildcards(name, pattern.substr(0, bar))) return true;
  }
  return matches_wildcards(name, pattern);
}

}  // namespace

Stream Statement::operator()(const ast::Describe& describe) {
  const Relation relation = query_.query(*describe.query);
  // A table's own columns show their lengths.
  const auto* scan = relation.plan->as<logical::Scan>();
  const Columns stored = scan != nullptr ? scan->selection.columns : Columns();
  std::vector<std::vector<NodePtr>> rows;
  for (const ColumnBinding& column : relation.columns) {
    const auto input = std::ranges::find(stored, id_of(column.node), id_of);
    const Type& type = input != stored.end() ? scan->table->schema[input - stored.begin()].type : column.node->type;
    rows.push_back({make_literal<std::string_view>(column.name), make_literal<std::string_view>(type.to_string()),
                    make_null(Kind::string)});
  }
  return listing({{"col_name", Kind::string}, {"data_type", Kind::string}, {"comment", Kind::string}}, rows);
}

Stream Statement::operator()(const ast::DescribeFunction& describe) {
  const std::string name = ascii_lower(describe.name);
  const Function* function = catalog_.functions.contains(name) ? catalog_.find_function(name) : builtins().find(name);
  std::string usage;
  if (const ast::CreateFunction* defined = catalog_.find_sql_function(name)) {
    for (const auto& [field, fallback] : defined->parameters) {
      usage += fmt::format("{}{} {}", usage.empty() ? "" : ", ", field.name, field.type.to_sql());
    }
    const Span& body = defined->table ? defined->table->span : defined->body->span;
    usage = fmt::format("{}({}) - {}", name, usage, body.source->substr(body.begin, body.end - body.begin));
  } else if (function != nullptr) {
    usage = fmt::format("{}({}) - {}", name, function->parameter_list.value_or("..."), function->description);
  } else {
    throw Error("UNRESOLVED_ROUTINE",
                fmt::format("There is no function `{}`.{}", name, suggestion(name, builtins().names())));
  }
  return text_listing({"function_desc"}, {{"Function: " + name}, {"Usage: " + usage}});
}

Stream Statement::operator()(const ast::Show& show) {
  const std::string pattern = ascii_lower(show.pattern.value_or("*"));
  std::vector<std::vector<NodePtr>> rows;
  if (show.objects == ast::Show::Objects::tables) {
    for (const std::string& name : catalog_.relation_names()) {
      if (!matches(name, pattern)) continue;
      const bool is_view = catalog_.views.contains(name);
      rows.push_back({make_literal<std::string_view>(is_view ? "" : "default"), make_literal<std::string_view>(name),
                      make_literal(is_view)});
    }
    return listing({{"namespace", Kind::string}, {"tableName", Kind::string}, {"isTemporary", Kind::boolean}}, rows);
  }
  std::set<std::string> names;
  for (std::string& name : builtins().names()) names.insert(std::move(name));
  for (const std::string& name : catalog_.function_names()) names.insert(name);
  for (const std::string_view name : names) {
    if (matches(name, pattern)) rows.push_back({make_literal(name)});
  }
  return listing({{"function", Kind::string}}, rows);
}

Stream Statement::operator()(const ast::Explain& explain) {
  const Query query = optimized(query_.query(*explain.query));
  const PlanContext& plans = query_.plans();

  Profile profile;
  if (explain.runs) {
    const Stream stream = execute({query, plans.common_tables}, {}, context_, tuning_, &profile);
    while (stream->next()) check_interrupt();
  }
  Estimator estimator(plans.common_tables, context_);
  const auto annotate = [&](const PlanPtr& plan) {
    const std::string estimate = fmt::format("about {:.0f} rows", estimator.rows(plan));
    if (!explain.runs) return fmt::format(" ({})", estimate);
    const auto measured = profile.find(plan.get());
    if (measured == profile.end()) return fmt::format(" ({}; not run)", estimate);
    return fmt::format(" ({}; {} rows in {:.3f} ms)", estimate, measured->second.rows.load(),
                       static_cast<double>(measured->second.nanoseconds) / 1e6);
  };
  std::vector<std::vector<std::string>> rows;
  for (std::string& line : iskra::explain(query, plans, *catalog_.settings.zone, !explain.runs, annotate))
    rows.push_back({std::move(line)});
  return text_listing({"plan"}, rows);
}

}  // namespace iskra::inline session
