// The C API's contexts, and what they compile.
#include "api/c/handles.h"
#include "api/c/options.h"
#include "vector/arrow/import.h"

namespace iskra::c {
namespace {

/// It releases the stream unless the C++ API has taken that over by then.
using OwnedStream = ArrowOwner<ArrowArrayStream>;

CallLimits limits_of(const iskra_call* call) { return call == nullptr ? CallLimits() : call->held; }

NamedValues named_values(const iskra_value* record) {
  NamedValues named;
  if (record == nullptr) return named;
  const Type type = record->held.type();
  if (!type.is(Kind::structure)) throw Error("INVALID_SQL_ARG", "The parameters are a struct.");
  for (const Field& field : type.fields()) named.emplace_back(field.name, record->held[named.size()]);
  return named;
}

std::vector<std::string> texts_at(const char* const* texts, std::size_t count) {
  std::vector<std::string> copies;
  for (const char* text : items(texts, count)) copies.emplace_back(present(text));
  return copies;
}

Value rows_of(const Table& table) {
  std::vector<Value> rows;
  for (std::size_t row = 0; row < table.size(); ++row) rows.push_back(table.row(row));
  return Value::array(rows, Type::structure(table.schema()));
}

Value array_of(std::span<const MemberError> errors) {
  static const Type element = Type::structure(
      {{"name", Kind::string}, {"row", Kind::int64}, {"condition", Kind::string}, {"message", Kind::string}});
  std::vector<Value> values;
  for (const auto& [name, error, row] : errors) {
    values.push_back(Value::structure({{"name", name},
                                       {"row", static_cast<std::int64_t>(row)},
                                       {"condition", error.condition()},
                                       {"message", error.what()}}));
  }
  return Value::array(values, element);
}

/// Sets `out` to `wrap(values)` of what `strictly()` gives or, where the caller wants the errors, `leniently()`.
template <class T, class Strictly, class Leniently, class Wrap>
iskra_error* give_members(T* out, iskra_value** errors, Strictly strictly, Leniently leniently, Wrap wrap) noexcept {
  if (errors == nullptr) return give(out, [&] { return wrap(strictly()); });
  *errors = nullptr;
  return give(out, [&] {
    const auto partial = leniently();
    auto listed = std::make_unique<iskra_value>(iskra_value{array_of(partial.errors)});
    const T result = wrap(partial.values);
    *errors = listed.release();
    return result;
  });
}

iskra_value* new_value(const Value& value) { return std::make_unique<iskra_value>(iskra_value{value}).release(); }

Value call_host(iskra_function function, void* data, std::span<const Value> arguments) {
  std::vector<iskra_value> handles;
  std::vector<const iskra_value*> pointers;
  handles.reserve(arguments.size());
  for (const Value& argument : arguments) pointers.push_back(&handles.emplace_back(iskra_value{argument}));

  iskra_value* given = nullptr;
  const std::unique_ptr<iskra_error, void (*)(iskra_error*)> error(
      function(data, pointers.data(), pointers.size(), &given), iskra_error_free);
  const std::unique_ptr<iskra_value> result(given);
  if (error) throw std::runtime_error(error->message);
  return held_by(result.get());
}

}  // namespace
}  // namespace iskra::c

using namespace iskra::c;

iskra_error* iskra_call_new(double seconds, iskra_call** out) {
  return give_handle(out, [=] {
    using Clock = std::chrono::steady_clock;
    iskra::CallLimits limits{.cancel = iskra::CancelToken()};
    if (seconds != 0) limits.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(seconds_of(seconds));
    return limits;
  });
}

iskra_error* iskra_call_cancel(const iskra_call* call) {
  return guarded([=] { held_by(call).cancel->cancel(); });
}

void iskra_call_free(iskra_call* call) { free_handle(call); }

iskra_error* iskra_context_new(const char* const* options, size_t count, iskra_context** out) {
  return give_handle(out, [=] {
    iskra::Options chosen;
    for (const std::string& assignment : texts_at(options, count)) set_option(chosen, assignment);
    return iskra::Context(std::move(chosen));
  });
}

void iskra_context_free(iskra_context* context) { free_handle(context); }

iskra_error* iskra_context_sql(iskra_context* context, const char* statements, const iskra_value* parameters,
                               const iskra_call* call, iskra_value** out) {
  return give_handle(out, [=] {
    return rows_of(held_by(context).sql(present(statements), named_values(parameters), limits_of(call)));
  });
}

iskra_error* iskra_context_stream(iskra_context* context, const char* statements, const iskra_value* parameters,
                                  const iskra_call* call, ArrowArrayStream* out) {
  return give(out,
              [=] { return held_by(context).stream(present(statements), named_values(parameters), limits_of(call)); });
}

iskra_error* iskra_context_add_table(iskra_context* context, const char* name, ArrowArrayStream* rows) {
  return guarded([=] {
    OwnedStream stream(*present(rows));
    held_by(context).add_table(present(name), *stream);
  });
}

iskra_error* iskra_context_define(iskra_context* context, const char* name, const char* parameters, const char* result,
                                  int is_pure, iskra_function function, void* data, void (*release)(void* data)) {
  return guarded([=] {
    const std::shared_ptr<void> kept(data, [release](void* own) {
      if (release != nullptr) release(own);
    });
    iskra::HostFunction host{
        .result = iskra::type_from_sql(present(result)),
        .body = [kept, body = present(function)](auto arguments) { return call_host(body, kept.get(), arguments); },
        .purity = is_pure != 0 ? iskra::Purity::pure : iskra::Purity::impure};
    for (const iskra::Field& parameter : iskra::schema_from_sql(present(parameters)))
      host.parameters.push_back({parameter.type, true});
    held_by(context).define(present(name), std::move(host));
  });
}

iskra_error* iskra_expression_compile(const iskra_context* context, const char* text, const char* schema,
                                      const iskra_value* parameters, iskra_expression** out) {
  return give_handle(
      out, [=] { return held_by(context).compile(present(text), present(schema), named_values(parameters)); });
}

void iskra_expression_free(iskra_expression* expression) { free_handle(expression); }

iskra_error* iskra_expression_type(const iskra_expression* expression, char** out) {
  return give(out, [=] { return new_text(held_by(expression).type().to_sql()); });
}

iskra_error* iskra_expression_evaluate(const iskra_expression* expression, const iskra_value* const* row, size_t count,
                                       const iskra_call* call, iskra_value** out) {
  return give_handle(out, [=] { return held_by(expression).evaluate(values_at(row, count), limits_of(call)); });
}

iskra_error* iskra_expression_evaluate_json(const iskra_expression* expression, const char* object, size_t size,
                                            const iskra_call* call, iskra_value** out) {
  return give_handle(out, [=] { return held_by(expression).evaluate_json(bytes_at(object, size), limits_of(call)); });
}

iskra_error* iskra_expression_evaluate_stream(const iskra_expression* expression, ArrowArrayStream* rows,
                                              const iskra_call* call, ArrowArrayStream* out) {
  ArrowArrayStream none{};
  OwnedStream stream(rows != nullptr ? *rows : none);
  return give(out, [&] {
    present(rows);
    return held_by(expression).evaluate(*stream, limits_of(call)).to_arrow();
  });
}

iskra_error* iskra_set_compile(const iskra_context* context, const char* const* names, const char* const* texts,
                               size_t count, const char* schema, const iskra_value* parameters, iskra_set** out) {
  return give_handle(out, [=] {
    std::vector<iskra::NamedExpression> members;
    for (const std::string& text : texts_at(texts, count))
      members.push_back({present(present(names)[members.size()]), text});
    return held_by(context).compile_set(members, present(schema), named_values(parameters));
  });
}

iskra_error* iskra_set_compile_list(const iskra_context* context, const char* list, const char* schema,
                                    const iskra_value* parameters, iskra_set** out) {
  return give_handle(out, [=] {
    return held_by(context).compile_set(iskra::select_list(present(list)), present(schema), named_values(parameters));
  });
}

iskra_error* iskra_set_select(const iskra_set* set, const char* const* names, size_t count, iskra_set** out) {
  return give_handle(out, [=] { return held_by(set).select(texts_at(names, count)); });
}

void iskra_set_free(iskra_set* set) { free_handle(set); }

iskra_error* iskra_set_type(const iskra_set* set, char** out) {
  return give(out, [=] { return new_text(held_by(set).type().to_sql()); });
}

iskra_error* iskra_set_evaluate(const iskra_set* set, const iskra_value* const* row, size_t count,
                                const iskra_call* call, iskra_value** out, iskra_value** errors) {
  return give_members(
      out, errors, [=] { return held_by(set).evaluate(values_at(row, count), limits_of(call)); },
      [=] { return held_by(set).try_evaluate(values_at(row, count), limits_of(call)); }, new_value);
}

iskra_error* iskra_set_evaluate_json(const iskra_set* set, const char* object, size_t size, const iskra_call* call,
                                     iskra_value** out, iskra_value** errors) {
  return give_members(
      out, errors, [=] { return held_by(set).evaluate_json(bytes_at(object, size), limits_of(call)); },
      [=] { return held_by(set).try_evaluate_json(bytes_at(object, size), limits_of(call)); }, new_value);
}

iskra_error* iskra_set_evaluate_stream(const iskra_set* set, ArrowArrayStream* rows, const iskra_call* call,
                                       ArrowArrayStream* out, iskra_value** errors) {
  ArrowArrayStream none{};
  OwnedStream stream(rows != nullptr ? *rows : none);
  const auto input = [&]() -> ArrowArrayStream& {
    present(rows);
    return *stream;
  };
  return give_members(
      out, errors, [&] { return held_by(set).evaluate(input(), limits_of(call)); },
      [&] { return held_by(set).try_evaluate(input(), limits_of(call)); },
      [](const iskra::Table& table) { return table.to_arrow(); });
}
