// CREATE VIEW and CREATE FUNCTION, whose definitions are bound again at each use.
#include <fmt/format.h>

#include "base/names.h"
#include "bind/assignment.h"
#include "functions/builtins.h"
#include "session/statement.h"

namespace iskra::inline session {
namespace {

/// Binds a new function's body over columns of its parameters' types.
void check_function(QueryBinder& query, SqlFunction& function) {
  Binder& binder = query.binder();
  Schema parameters;
  ColumnBindings columns;
  bool has_defaults = false;
  for (const auto& [field, fallback] : function.parameters) {
    parameters.push_back({field.name, without_lengths(field.type)});
    columns.push_back({{function.name}, field.name, query.plans().new_column(parameters.back())});
    const Scoped hidden(binder.parameters, nullptr);
    if (fallback) binder.cast(query.bind_alone(*fallback), parameters.back().type, CastStyle::by_mode, fallback->span);
    if (std::exchange(has_defaults, fallback != nullptr) && !fallback) {
      throw Error("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION",
                  fmt::format("`{}` needs a default, since a parameter before it has one.", field.name));
    }
  }
  refuse_duplicates(parameters, Settings(), "DUPLICATE_ROUTINE_PARAMETER_NAMES");
  if (function.table) {
    refuse_duplicates(function.columns, Settings(), "DUPLICATE_ROUTINE_RETURNS_COLUMNS");
    query.table_function(function, Relation{nullptr, columns}.output());
    return;
  }
  const Binder::OpenFunction open(binder, function);
  const NodePtr body = binder.bind(*function.body, {{columns}});
  if (body->relational) {
    throw Error("USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS",
                "A SQL function cannot hold an aggregate, a window or a generator.");
  }
  function.has_subquery = body->has_subquery;
  if (function.result) binder.cast(body, *function.result, CastStyle::by_mode, function.body->span);
}

/// What a definition was bound with. A lasting one cannot depend on anything temporary.
Origin origin_of(const ObjectName& place, const Binder& binder) {
  if (!place.is_temporary() && !binder.temporaries.empty()) {
    const auto& [kind, name] = *binder.temporaries.begin();
    throw Error(
        "INVALID_TEMP_OBJ_REFERENCE",
        fmt::format("`{}` uses the temporary {} `{}`, so it must be TEMPORARY too.", place.text(), kind, name.text()));
  }
  return {binder.settings, binder.temporaries, *binder.parameters};
}

/// A lasting view's column cannot take its name from the text of an expression.
void expect_aliases(const ast::Query& query) {
  if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) expect_aliases(**inner);
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body)) expect_aliases(*operation->first);
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return;
  for (const ast::ExpressionPtr& item : select->items) {
    const auto* call = item->as<ast::Call>();
    const bool generates =
        call != nullptr && (call->function.contains("explode") || call->function.starts_with("inline") ||
                            call->function == "stack" || call->function == "json_tuple");
    if (item->as<ast::Chain>() == nullptr && (call == nullptr || generates)) continue;
    throw Error("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS", "In a view that is not TEMPORARY, this needs an alias.",
                item->span);
  }
}

}  // namespace

View Statement::make_view(const ObjectName& place, const ast::QueryPtr& query, const std::vector<ast::Column>& listed) {
  View view{.definition = {place.name, {}, query}, .listed = listed};
  std::vector<std::string>& names = view.definition.column_names;
  for (const ast::Column& column : listed) names.push_back(column.field.name);
  QueryBinder binder(catalog_, *query_.binder().parameters, context_, tuning_.rewrites);
  Relation rows = binder.view(place, view, true);
  view.origin = origin_of(place, binder.binder());
  if (!place.is_temporary()) expect_aliases(*query);
  view.columns = rows.schema();
  rename(rows.columns, names,
         names.size() > rows.columns.size() ? "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS"
                                            : "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS");
  refuse_duplicates(rows.schema(), catalog_.settings);
  return view;
}

Stream Statement::operator()(const ast::CreateView& create) {
  const ObjectName place = place_for(create.name, create.lifetime);
  View view = make_view(place, create.query, create.columns);
  const auto found = catalog_.relations.find(place);
  const bool exists = found != catalog_.relations.end();
  if (!may_create(exists, create.if_exists,
                  place.is_temporary() ? "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS" : "TABLE_OR_VIEW_ALREADY_EXISTS", place))
    return nullptr;
  if (exists && !place.is_temporary() && std::holds_alternative<TableEntry>(found->second)) {
    throw Error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                fmt::format("`{}` is a table, which no view replaces.", place.text()));
  }
  catalog_.relations.insert_or_assign(place, std::move(view));
  return nullptr;
}

Stream Statement::operator()(const ast::CreateFunction& create) {
  SqlFunction function{
      create, place_for(create.full_name, create.is_temporary ? ast::Lifetime::session : ast::Lifetime::lasting)};
  function.place.name = ascii_lower(function.place.name);
  const ObjectName place = function.place;
  const bool exists =
      catalog_.sql_functions.contains(place) ||
      (create.is_temporary && (catalog_.functions.contains(place.name) || builtins().find(place.name) != nullptr));
  if (!may_create(exists, create.if_exists, "ROUTINE_ALREADY_EXISTS", place)) return nullptr;
  query_.binder().temporaries.clear();
  check_function(query_, function);
  function.origin = origin_of(place, query_.binder());
  catalog_.sql_functions.insert_or_assign(place, std::move(function));
  return nullptr;
}

}  // namespace iskra::inline session
