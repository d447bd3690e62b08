// DESCRIBE, SHOW and EXPLAIN.
#include <fmt/format.h>
#include <fmt/ranges.h>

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

bool is_shown(const ast::Show& show, std::string_view name) {
  return matches(ascii_lower(name), ascii_lower(show.pattern.value_or("*")));
}

std::string_view source_of(const Span& span) {
  return std::string_view(*span.source).substr(span.begin, span.end - span.begin);
}

std::vector<NodePtr> description(std::string_view name, std::string_view type,
                                 std::optional<std::string_view> comment) {
  return {make_literal(name), make_literal(type), comment ? make_literal(*comment) : make_null(Kind::string)};
}

std::vector<NodePtr> description(const ast::Column& column) {
  return description(column.field.name, column.field.type.to_string(), column.comment);
}

Schema description_columns() {
  return {{"col_name", Kind::string}, {"data_type", Kind::string}, {"comment", Kind::string}};
}

/// A name or a value as it stands in a partition's folder.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool is_special = static_cast<unsigned char>(c) < ' ' || std::string_view("\"#%'*/:=?\\\x7F{[]^").contains(c);
    out += is_special ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  return out;
}

}  // namespace

std::vector<ast::Column> Statement::columns_of(const ast::Name& name) {
  const auto& found = relation(name).second;
  if (const auto* entry = std::get_if<TableEntry>(&found)) return entry->columns;
  std::vector<ast::Column> columns = std::get<View>(found).listed;
  const Schema schema = query_.from({{.form = name}}).schema();
  columns.resize(schema.size());
  for (std::size_t i = 0; i < schema.size(); ++i) columns[i].field = schema[i];
  return columns;
}

Stream Statement::operator()(const ast::DescribeQuery& describe) {
  std::vector<std::vector<NodePtr>> rows;
  for (const Field& field : query_.query(*describe.query).schema()) rows.push_back(description({field}));
  return listing(description_columns(), rows);
}

Stream Statement::operator()(const ast::DescribeTable& describe) {
  TableEntry entry{.columns = columns_of(describe.name)};
  if (!describe.column.empty()) {
    const ast::Column& column = entry.columns[position_of(entry, describe.column)];
    return text_listing({"info_name", "info_value"}, {{"col_name", column.field.name},
                                                      {"data_type", column.field.type.to_string()},
                                                      {"comment", column.comment.value_or("NULL")}});
  }
  if (const auto* own = std::get_if<TableEntry>(&relation(describe.name).second))
    entry.partition_columns = own->partition_columns;
  std::vector<std::vector<NodePtr>> rows;
  for (const ast::Column& column : entry.columns) rows.push_back(description(column));
  if (!entry.partition_columns.empty())
    rows.insert(rows.end(),
                {description("# Partition Information", "", ""), description("# col_name", "data_type", "comment")});
  for (const std::string& name : entry.partition_columns)
    rows.push_back(description(entry.columns[position_of(entry, name)]));
  std::erase_if(entry.columns, [](const ast::Column& column) { return !column.fallback; });
  if (!entry.columns.empty())
    rows.insert(rows.end(), {description("", "", ""), description("# Column Default Values", "", "")});
  for (const ast::Column& column : entry.columns)
    rows.push_back(description(column.field.name, column.field.type.to_string(), source_of(column.fallback->span)));
  return listing(description_columns(), rows);
}

Stream Statement::operator()(const ast::DescribeFunction& describe) {
  const std::vector<std::string>& parts = describe.name.parts;
  const std::string name = ascii_lower(parts.back());
  const Function* function = catalog_.functions.contains(name) ? catalog_.find_function(name) : builtins().find(name);
  std::string usage;
  if (const SqlFunction* defined = query_.binder().find_sql_function({name, {parts.begin(), parts.end() - 1}})) {
    for (const auto& [field, fallback] : defined->parameters)
      usage += fmt::format("{}{} {}", usage.empty() ? "" : ", ", field.name, field.type.to_sql());
    usage =
        fmt::format("{}({}) - {}", name, usage, source_of(defined->table ? defined->table->span : defined->body->span));
  } else if (function != nullptr && parts.size() == 1) {
    usage = fmt::format("{}({}) - {}", name, function->parameter_list.value_or("..."), function->description);
  } else {
    throw Error("UNRESOLVED_ROUTINE",
                fmt::format("There is no function `{}`.{}", name, suggestion(name, builtins().names())));
  }
  return text_listing({"function_desc"}, {{"Function: " + name}, {"Usage: " + usage}});
}

Stream Statement::show_relations(const ast::Show& show) {
  const bool only_views = show.objects == ast::Show::Objects::views;
  ObjectName schema = schema_name(show.place, catalog_.settings);
  if (schema.schema == global_schema) {
    schema.catalog.clear();
  } else {
    catalog_.expect_schema(schema);
  }
  std::vector<std::vector<NodePtr>> rows;
  for (const ObjectName& parent : {schema, ObjectName()}) {
    for (const auto& [place, found] : catalog_.relations) {
      if (place.parent() != parent || !is_shown(show, place.name) ||
          (only_views && !place.is_temporary() && !std::holds_alternative<View>(found)))
        continue;
      rows.push_back({make_literal<std::string_view>(place.schema), make_literal<std::string_view>(place.name),
                      make_literal(place.is_temporary())});
    }
  }
  return listing({{"namespace", Kind::string},
                  {only_views ? "viewName" : "tableName", Kind::string},
                  {"isTemporary", Kind::boolean}},
                 rows);
}

Stream Statement::show_partitions(const ast::Show& show) {
  const TableEntry& entry = table(show.place);
  expect_partitioned(entry, "INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY");
  std::vector<std::vector<std::string>> rows;
  for (const PartitionValues& values : partitions_with(entry, partition_values(entry, show.partition))) {
    std::vector<std::string> folders;
    for (const std::optional<std::string>& value : values)
      folders.push_back(escaped(entry.partition_columns[folders.size()]) + '=' +
                        escaped(value.value_or("__HIVE_DEFAULT_PARTITION__")));
    rows.push_back({fmt::format("{}", fmt::join(folders, "/"))});
  }
  std::ranges::sort(rows);
  return text_listing({"partition"}, rows);
}

Stream Statement::show_properties(const ast::Show& show) {
  const auto& properties = table(show.place).properties;
  std::vector<std::vector<std::string>> rows;
  for (const auto& [key, value] : properties) {
    if (show.pattern.value_or(key) == key) rows.push_back({key, value});
  }
  if (show.pattern && rows.empty()) {
    rows.push_back({*show.pattern, fmt::format("Table {} does not have property: {}",
                                               fmt::join(relation(show.place).first.parts(), "."), *show.pattern)});
  }
  return text_listing({"key", "value"}, rows);
}

Stream Statement::operator()(const ast::Show& show) {
  using Objects = ast::Show::Objects;
  const Settings& settings = catalog_.settings;
  if (show.objects == Objects::tables || show.objects == Objects::views) return show_relations(show);
  if (show.objects == Objects::partitions) return show_partitions(show);
  if (show.objects == Objects::properties) return show_properties(show);
  if (show.objects == Objects::current)
    return text_listing({"catalog", "namespace"}, {{settings.current_catalog, settings.current_schema}});
  std::vector<std::vector<std::string>> rows;
  if (show.objects == Objects::columns) {
    for (const ast::Column& column : columns_of(show.place)) rows.push_back({column.field.name});
    return text_listing({"col_name"}, rows);
  }
  std::set<std::string> names;
  if (show.objects == Objects::schemas) {
    names.emplace("default");
    for (const ObjectName& schema : catalog_.schemas) {
      if (schema.catalog == (show.place.parts.empty() ? settings.current_catalog : ascii_lower(show.place.parts[0])))
        names.insert(schema.schema);
    }
  } else {
    for (std::string& name : builtins().names()) names.insert(std::move(name));
    for (const std::string& name : catalog_.function_names()) names.insert(name);
  }
  for (const std::string& name : names) {
    if (is_shown(show, name)) rows.push_back({name});
  }
  return text_listing({show.objects == Objects::schemas ? "namespace" : "function"}, rows);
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
