// Queries, and what all statements share.
#include "session/statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/names.h"
#include "bind/assignment.h"
#include "exec/execute.h"
#include "expr/program.h"
#include "plan/optimizer.h"
#include "vector/builder.h"

namespace iskra::inline session {
namespace {

/// Replaces each bare DEFAULT in a select list, or in the rows of VALUES.
ast::Query with_defaults(ast::Query query, std::span<const ast::ExpressionPtr> defaults) {
  const auto fill = [defaults](std::vector<ast::ExpressionPtr>& row) {
    for (std::size_t i = 0; i < std::min(row.size(), defaults.size()); ++i) {
      if (!is_default_word(*row[i])) continue;
      row[i] = defaults[i]
                   ? defaults[i]
                   : std::make_shared<const ast::Expression>(ast::Expression{ast::Literal{ast::Literal::Form::null}});
    }
  };
  if (auto* inner = std::get_if<ast::QueryPtr>(&query.body))
    *inner = std::make_shared<const ast::Query>(with_defaults(**inner, defaults));
  auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return query;
  fill(select->items);
  if (select->is_implied && std::holds_alternative<ast::Values>(select->from->first.form)) {
    const auto from = std::make_shared<ast::From>(*select->from);
    std::ranges::for_each(std::get<ast::Values>(from->first.form).rows, fill);
    select->from = from;
  }
  return query;
}

}  // namespace

ast::QueryPtr select_from(ast::ExpressionPtr item, std::string_view table) {
  ast::Select select{.items = {std::move(item)}};
  if (!table.empty()) select.from = std::make_shared<const ast::From>(ast::From{{.form = split_name(table)}});
  return std::make_shared<const ast::Query>(ast::Query{.body = std::move(select)});
}

Schema schema_of(std::span<const ast::Column> columns) {
  Schema schema;
  for (const ast::Column& column : columns) schema.push_back(column.field);
  return schema;
}

bool is_default_word(const ast::Expression& expression) {
  const auto* word = expression.as<ast::Name>();
  return word != nullptr && word->parts.size() == 1 && same_name(word->parts[0], "default");
}

void refuse_duplicates(const Schema& fields, const Settings& settings, std::string_view condition) {
  std::set<std::string> seen;
  for (const Field& field : fields) {
    if (!seen.insert(settings.name_key(field.name)).second)
      throw Error(condition, fmt::format("The name `{}` occurs twice.", field.name));
  }
}

bool may_create(bool exists, ast::IfExists if_exists, std::string_view condition, const ObjectName& name) {
  if (exists && if_exists == ast::IfExists::fail)
    throw Error(condition, fmt::format("`{}` exists already.", name.text()));
  return !exists || if_exists == ast::IfExists::replace;
}

Stream Statement::run(std::string_view text, std::string_view table) {
  const auto parsed = parse(text);
  span_ = parsed->span;
  const auto dispatch = [&]<class Form>(const Form& form) {
    if constexpr (std::is_same_v<Form, ast::ExpressionPtr>) {
      return (*this)(select_from(form, table));
    } else {
      return (*this)(form);
    }
  };
  return std::visit(dispatch, parsed->form);
}

Query Statement::optimized(const Relation& rows) {
  Query query{rows.plan, rows.output()};
  pad_comparisons(query_.binder(), query, query_.plans());
  optimize(query, query_.plans(), tuning_.rewrites);
  return query;
}

Stream Statement::open(const Relation& rows) {
  // The optimizer fits the common tables to one query, and a statement may run several.
  std::vector<Query>& common = query_.plans().common_tables;
  const Scoped unchanged(common, common);
  Query query = optimized(rows);
  return execute({std::move(query), common}, rows.schema(), context_, tuning_);
}

std::vector<NodePtr> Statement::only_row(const Relation& rows) {
  const Stream stream = open(rows);
  std::vector<NodePtr> values;
  while (const std::optional<Batch> batch = stream->next()) {
    if (batch->rows > 1 || !values.empty())
      throw Error("ROW_SUBQUERY_TOO_MANY_ROWS", "The query gives more than one row.", span_);
    for (const Vector& column : batch->columns)
      values.push_back(make_constant(stream->schema()[values.size()].type, {&column, 0}));
  }
  while (values.size() < stream->schema().size()) values.push_back(make_null(stream->schema()[values.size()].type));
  return values;
}

NodePtr Statement::evaluate(const NodePtr& expression) {
  if (!expression->has_subquery) return compute_constant(expression, context_);
  Relation rows{QueryBinder::one_row(), {{.node = query_.plans().new_column_like(expression)}}};
  query_.project(rows.plan, {{rows.columns.front().node, expression}});
  return only_row(rows).front();
}

Stream Statement::listing(Schema columns, const std::vector<std::vector<NodePtr>>& rows) {
  Arena arena;
  Batch batch{.rows = static_cast<Index>(rows.size())};
  for (const Field& column : columns) {
    Builder builder(arena, column.type, batch.rows);
    for (const std::vector<NodePtr>& row : rows) builder.append_cell(row[batch.columns.size()]->constant());
    batch.columns.push_back(builder.finish());
  }
  return open(query_.table(std::make_shared<const StoredTable>(StoredTable{std::move(columns), {owned_copy(batch)}})));
}

Stream Statement::text_listing(std::initializer_list<std::string_view> names,
                               const std::vector<std::vector<std::string>>& rows) {
  Schema columns;
  for (const std::string_view name : names) columns.push_back({std::string(name), Kind::string});
  std::vector<std::vector<NodePtr>> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string_view text : rows[i]) values[i].push_back(make_literal(text));
  }
  return listing(std::move(columns), values);
}

Stream Statement::operator()(const ast::QueryPtr& query) { return open(query_.query(*query)); }

Relation Statement::query_with_defaults(const ast::Query& query, std::span<const ast::ExpressionPtr> defaults) {
  try {
    return query_.query(query);
  } catch (const Error& error) {
    // A column of that name comes first.
    if (!error.condition().starts_with("UNRESOLVED_COLUMN")) throw;
  }
  return query_.query(with_defaults(query, defaults));
}

Catalog::Entry& Statement::relation(const ast::Name& name) {
  const Catalog::Entry* entry = query_.binder().find_relation(name);
  if (entry == nullptr) throw catalog_.missing_relation(name);
  return *catalog_.relations.find(entry->first);
}

TableEntry& Statement::table(const ast::Name& name) {
  auto& [place, found] = relation(name);
  if (std::holds_alternative<View>(found)) {
    throw Error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                fmt::format("This needs a table, and `{}` is a view.", place.text()));
  }
  return std::get<TableEntry>(found);
}

}  // namespace iskra::inline session
