#include <fmt/format.h>
#include <iskra/context.h>

#include <algorithm>

#include "api/compiled.h"
#include "api/host_function.h"
#include "api/stored_rows.h"
#include "api/value_access.h"
#include "api/workspace.h"
#include "base/names.h"
#include "bind/binder.h"
#include "session/session.h"
#include "syntax/parse.h"
#include "syntax/script.h"
#include "types/time_zone.h"
#include "vector/arrow/export.h"
#include "vector/arrow/import.h"

namespace iskra {
namespace {

Parameters constants_of(const NamedValues& parameters) {
  Parameters constants;
  for (const auto& [name, value] : parameters) {
    const Workspace arena;
    const Type type = value.type();
    const Vector vector = to_vector(*arena, value, type, *TimeZone::utc());
    if (!constants.emplace(ascii_lower(name), make_constant(type, {&vector, 0})).second) {
      throw Error("AMBIGUOUS_REFERENCE", fmt::format("Two parameters are named `{}`; their names ignore case.", name));
    }
  }
  return constants;
}

/// Runs all but the last statement to their ends.
std::unique_ptr<Result> last_result(Session& session, std::string_view script, const NamedValues& parameters,
                                    const CallLimits& limits) {
  const Parameters constants = constants_of(parameters);
  std::unique_ptr<Result> result;
  for (const std::string_view statement : split_script(script)) {
    while (result && result->next()) continue;
    result = session.execute(statement, constants, {}, limits);
  }
  if (!result) throw Error("PARSE_EMPTY_STATEMENT", "There is no statement to run.");
  return result;
}

}  // namespace

Context::Context(Options options) : session_(std::make_unique<Session>(std::move(options))) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Session& Context::session() const {
  if (!session_) throw Error("INVALID_HANDLE", "This Context was moved from.");
  return *session_;
}

Expression Context::compile(std::string_view expression, std::string_view schema, const NamedValues& parameters) const {
  return compile(expression, schema_from_sql(schema), parameters);
}

Expression Context::compile(std::string_view expression, Schema schema, const NamedValues& parameters) const {
  const Options& options = session().options();
  QueryContext context(options);
  const InterruptScope interrupts(context);
  const Parameters constants = constants_of(parameters);
  Binder binder(session_->catalog(), context, &constants);
  const NodePtr root = bind_standalone(binder, *parse_expression(expression, options.limits), scope_of(schema));
  return Expression(
      std::make_shared<const CompiledExpression>(root, Environment{std::move(schema), options, session_->settings()}));
}

ExpressionSet Context::compile_set(const std::vector<NamedExpression>& members, std::string_view schema,
                                   const NamedValues& parameters) const {
  return compile_set(members, schema_from_sql(schema), parameters);
}

ExpressionSet Context::compile_set(const std::vector<NamedExpression>& members, Schema schema,
                                   const NamedValues& parameters) const {
  const Options& options = session().options();
  QueryContext context(options);
  const InterruptScope interrupts(context);
  const Parameters constants = constants_of(parameters);
  Binder binder(session_->catalog(), context, &constants);

  std::vector<std::pair<std::string_view, std::string_view>> texts;
  std::vector<Index> all;
  for (const auto& [name, text] : members) {
    all.push_back(static_cast<Index>(texts.size()));
    texts.emplace_back(name, text);
  }
  auto bound = std::make_shared<const std::vector<SetMember>>(bind_set(binder, texts, schema));
  return ExpressionSet(std::make_shared<const CompiledSet>(
      std::move(bound), std::move(all), Environment{std::move(schema), options, session_->settings()}));
}

Table Context::sql(std::string_view statements, const NamedValues& parameters, const CallLimits& limits) {
  const std::unique_ptr<Result> result = last_result(session(), statements, parameters, limits);
  ResultRows collected(result->schema(), session_->options().limits.memory);
  while (const std::optional<Batch> batch = result->next()) collected.add(*batch);
  return Table(std::move(collected.rows));
}

ArrowArrayStream Context::stream(std::string_view statements, const NamedValues& parameters, const CallLimits& limits) {
  return export_stream(last_result(session(), statements, parameters, limits));
}

void Context::add_table(std::string_view name, const Table& table) {
  session().add_table(name, table.schema(), table.rows()->batches);
}

void Context::add_table(std::string_view name, ArrowArrayStream& stream) {
  ImportedTable table = import_table(stream);
  session().add_table(name, std::move(table.schema), std::move(table.batches), std::move(table.faults));
}

void Context::define(std::string_view name, HostFunction function) {
  session().add_function(declare_host_function(name, std::move(function)));
}

HostFunction Context::with_types(HostFunction function, const Signature& signature) {
  const Schema parameters = schema_from_sql(signature.parameters);
  if (parameters.size() != function.parameters.size()) {
    throw Error("WRONG_NUM_ARGS", fmt::format("The signature has {} parameters, and the body has {}.",
                                              parameters.size(), function.parameters.size()));
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) function.parameters[i].type = parameters[i].type;
  function.result = type_from_sql(signature.result);
  return function;
}

std::vector<std::string_view> sql_tokens(std::string_view text) { return token_texts(text); }

Value evaluate(std::string_view expression, const NamedValues& row, Options options) {
  Schema schema;
  std::vector<Value> values;
  for (const auto& [name, value] : row) {
    schema.push_back({name, value.type()});
    values.push_back(value);
  }
  return Context(std::move(options)).compile(expression, std::move(schema)).evaluate(values);
}

}  // namespace iskra
