// CREATE, ALTER and DROP.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {
namespace {

ast::IfExists if_exists(const Token* replace, const Token* keep, const Span& span) {
  if (replace != nullptr && keep != nullptr) {
    throw Error("INVALID_SQL_SYNTAX", "Write either OR REPLACE or IF NOT EXISTS.", span);
  }
  if (replace != nullptr) return ast::IfExists::replace;
  return keep != nullptr ? ast::IfExists::keep : ast::IfExists::fail;
}

ast::Lifetime lifetime_of(const SqlParser::CreateTableContext* create) {
  if (create->temporary == nullptr) return ast::Lifetime::lasting;
  return create->global != nullptr ? ast::Lifetime::global : ast::Lifetime::session;
}

/// The expression of `SELECT expression`, or null for any other query.
ast::ExpressionPtr lone_item(const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr || !query.with.empty() || !query.clauses.is_empty() || select->items.size() != 1 ||
      select->from || select->where || select->group_by || select->having)
    return nullptr;
  const auto* alias = select->items[0]->as<ast::Alias>();
  return alias != nullptr ? alias->value : select->items[0];
}

}  // namespace

std::vector<ast::Column> AstBuilder::columns(SqlParser::ColumnListContext* list, bool needs_types) {
  std::vector<ast::Column> result;
  if (list == nullptr) return result;
  for (auto* column : list->members) {
    if (needs_types && column->declared == nullptr) refuse("This needs a type.", span(column));
    result.push_back({{name(column->label), column->declared != nullptr ? type(column->declared) : Type()},
                      column->fallback != nullptr ? expression(column->fallback) : nullptr,
                      column->required != nullptr});
    if (column->remark != nullptr) result.back().comment = unescape(text(column->remark));
  }
  return result;
}

ast::Properties AstBuilder::properties(const SqlParser::PropertiesContext* list) const {
  ast::Properties result;
  if (list == nullptr) return result;
  for (const auto* property : list->members) {
    const bool quoted = property->content != nullptr && property->content->getType() == SqlLexer::STRING;
    result.emplace_back(property->key != nullptr ? fmt::format("{}", fmt::join(qualified(property->key).parts, "."))
                                                 : unescape(text(property->quotedKey)),
                        quoted ? unescape(text(property->content)) : lower(property->content));
  }
  return result;
}

ast::Partition AstBuilder::partition(SqlParser::PartitionSpecContext* partition) {
  ast::Partition result;
  if (partition == nullptr) return result;
  for (auto* member : partition->members) {
    const ast::ExpressionPtr value = member->content != nullptr ? expression(member->content) : nullptr;
    if (value && value->as<ast::Literal>() == nullptr && value->as<ast::Parameter>() == nullptr)
      refuse("A partition's value is a literal.", value->span);
    result.push_back({name(member->label), value});
  }
  return result;
}

AstBuilder::Form AstBuilder::create_view(SqlParser::CreateTableContext* create, ast::IfExists if_exists) {
  if (create->rows == nullptr || create->settings != nullptr || create->location != nullptr ||
      create->partitions != nullptr) {
    refuse("A view has either AS and a query, or USING and a format.", span(create));
  }
  ast::CreateView view{qualified(create->target), if_exists, lifetime_of(create), columns(create->definitions, false),
                       query(create->rows)};
  for (const ast::Column& column : view.columns) {
    if (!column.field.type.is(Kind::null))
      refuse("A view's columns take their types from its query.", span(create->definitions));
  }
  return view;
}

AstBuilder::Form AstBuilder::create_table(SqlParser::CreateTableContext* create) {
  const ast::IfExists when_taken = if_exists(create->replace, create->keep, span(create));
  const bool is_view = create->kind->getType() == SqlLexer::VIEW;
  if (create->temporary == nullptr && (create->global != nullptr || (is_view && create->format != nullptr)))
    refuse("Expected TEMPORARY.", span(create));
  if (is_view && create->format == nullptr) return create_view(create, when_taken);
  ast::CreateTable table{.name = qualified(create->target),
                         .if_exists = when_taken,
                         .lifetime = lifetime_of(create),
                         .must_exist = create->start == create->replace,
                         .columns = columns(create->definitions, true),
                         .layout_columns = names(create->clusters),
                         .options = properties(create->settings),
                         .properties = properties(create->tags)};
  if (create->partitions != nullptr) {
    for (const auto* column : create->partitions->members) {
      if (column->declared != nullptr && create->rows != nullptr)
        refuse("This column takes its type from the query.", span(column));
    }
  }
  for (const ast::Column& column : columns(create->partitions, false)) {
    table.partition_columns.push_back(column.field.name);
    if (!column.field.type.is(Kind::null)) table.columns.push_back(column);
  }
  if (create->model != nullptr) table.like = qualified(create->model);
  if (create->rows != nullptr) table.query = query(create->rows);
  if (create->format != nullptr) table.format = ascii_lower(qualified(create->format).parts.back());
  if (create->location != nullptr) table.options.emplace_back("path", unescape(text(create->location)));
  return table;
}

AstBuilder::Form AstBuilder::create_function(SqlParser::CreateFunctionContext* create) {
  ast::CreateFunction function{.full_name = qualified(create->target),
                               .if_exists = if_exists(create->replace, create->keep, span(create)),
                               .is_temporary = create->temporary != nullptr};
  function.name = function.full_name.parts.back();
  if (create->words.size() == 1) expect_words(create->words, {"contains"});
  if (create->words.size() > 1) expect_words(create->words, {"reads", "data", "return"});
  if (create->givesRows != nullptr) {
    if (create->rows == nullptr) {
      throw Error("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY",
                  "A function that RETURNS TABLE needs a query.", span(create->body));
    }
    function.columns = fields(create->columns);
    function.table = query(create->rows);
  } else if (create->rows != nullptr) {
    function.body = subquery(ast::Subquery::Form::scalar, create->rows, nullptr, span(create->rows));
    if (ast::ExpressionPtr item = lone_item(*function.body->as<ast::Subquery>()->query))
      function.body = std::move(item);
  } else {
    function.body = expression(create->body);
  }
  for (const ast::Column& parameter : columns(create->parameters, true)) {
    if (parameter.is_required) refuse("A parameter cannot be NOT NULL.", span(create->parameters));
    function.parameters.push_back({parameter.field, parameter.fallback});
  }
  if (create->result != nullptr) function.result = type(create->result);
  return function;
}

ast::AlterTable::Action AstBuilder::alter_action(SqlParser::AlterContext* alter) {
  using Alter = ast::AlterTable;
  const std::string action = lower(alter->action);
  if (alter->added != nullptr) return Alter::AddColumns{columns(alter->added, true)};
  if (alter->newName != nullptr) return qualified(alter->newName);
  if (alter->rows != nullptr) return query(alter->rows);
  if (alter->tags != nullptr) return Alter::ChangeProperties{properties(alter->tags), action == "unset"};
  if (alter->newLabel != nullptr) return Alter::ChangeColumn{name(alter->lone), name(alter->newLabel)};
  if (!alter->parts.empty()) {
    using enum Alter::ChangePartitions::Form;
    Alter::ChangePartitions change{action == "add"    ? add
                                   : action == "drop" ? drop
                                                      : rename,
                                   {},
                                   alter->lenient != nullptr};
    for (auto* part : alter->parts) change.partitions.push_back(partition(part));
    return change;
  }
  if (alter->changed == nullptr) {
    return Alter::DropColumns{alter->lone != nullptr ? std::vector{name(alter->lone)} : names(alter->dropped),
                              alter->lenient != nullptr};
  }
  Alter::ChangeColumn change{name(alter->changed)};
  if (alter->declared != nullptr) {
    expect_words({alter->typeWord}, {"type"});
    change.type = type(alter->declared);
  } else if (alter->remark != nullptr) {
    change.comment = unescape(text(alter->remark));
  } else if (alter->required != nullptr) {
    change.is_required = action == "set";
  } else {
    if ((action == "set") != (alter->fallback != nullptr))
      refuse("Write SET DEFAULT value, or DROP DEFAULT.", span(alter));
    change.fallback = alter->fallback != nullptr ? expression(alter->fallback) : nullptr;
  }
  return change;
}

AstBuilder::Form AstBuilder::alter(SqlParser::AlterContext* alter) {
  if (alter->space != nullptr) return ast::AlterSchema{qualified(alter->space)};
  return ast::AlterTable{qualified(alter->target), alter->kind->getType() == SqlLexer::VIEW, alter_action(alter)};
}

AstBuilder::Form AstBuilder::drop(const SqlParser::DropContext* drop) const {
  using enum ast::Drop::Object;
  const std::string kind = lower(drop->kind);
  const auto object = kind == "table"           ? table
                      : kind == "view"          ? view
                      : kind == "function"      ? function
                      : kind.starts_with("var") ? variable
                                                : schema;
  return ast::Drop{object, qualified(drop->target), drop->lenient != nullptr, drop->temporary != nullptr,
                   drop->cascade != nullptr};
}

}  // namespace iskra::inline syntax
