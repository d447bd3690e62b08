#include <iskra/expression.h>

#include "api/compiled.h"
#include "api/stored_rows.h"
#include "api/workspace.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra {
namespace {

/// `variables(arena)` gives the row.
template <class Variables>
Value compute_value(const CompiledExpression& compiled, const CallLimits& limits, Variables variables) {
  QueryContext context(compiled.inputs.environment.options, &limits);
  const InterruptScope interrupts(context);
  context.check();
  const Workspace arena(&context.tracker());
  EvalContext eval{context, *arena, 1, variables(*arena)};
  compiled.program.start(eval);
  const Vector result = evaluate(*compiled.program.roots().front(), eval, nullptr);
  if (eval.failures != nullptr) throw to_error(*eval.failures[0]);
  if (result.is_null(0)) return {};
  if (is_flat(result.storage) && result.storage != Storage::text)
    return ValueAccess::fixed({&result, 0}, compiled.result.type);
  return packed_value(*arena, {&result, 0}, compiled.result.local());
}

/// Without `errors`, the first one is thrown.
std::shared_ptr<const StoredRows> compute_column(const CompiledExpression& compiled, BatchStream&& batches,
                                                 const CallLimits& limits, std::vector<RowError>* errors) {
  const Options& options = compiled.inputs.environment.options;
  QueryContext context(options, &limits);
  ResultRows result({{"value", compiled.result.type}}, options.limits.memory);
  Vector values;
  const auto compute = [&](EvalContext& eval) { values = expand(eval.arena, compiled.program.run(eval)); };
  compiled.inputs.for_each_frame(batches, context, compute, [&](const EvalContext& eval) {
    for (const Index row : failed_rows(eval)) {
      const Error error = result.error_in(row, to_error(*eval.failures[row]));
      if (errors == nullptr) throw Error(error);
      errors->push_back({result.rows->size() + row, error});
    }
    result.add({{without_failed_rows(eval, values)}, eval.size});
  });
  return result.rows;
}

}  // namespace

const Type& Expression::type() const { return compiled_->result.type; }

const Schema& Expression::schema() const { return compiled_->inputs.environment.schema; }

Schema Expression::inputs() const { return compiled_->inputs.columns(); }

Value Expression::evaluate(std::span<const Value> row, const CallLimits& limits) const {
  return compute_value(*compiled_, limits, [&](Arena& arena) { return compiled_->inputs.of_row(arena, row); });
}

Value Expression::evaluate_by_name(const NamedValues& row, const CallLimits& limits) const {
  return evaluate(compiled_->inputs.arrange(row), limits);
}

Value Expression::evaluate_json(std::string_view object, const CallLimits& limits) const {
  return compute_value(*compiled_, limits, [&](Arena& arena) { return compiled_->inputs.of_json(arena, object); });
}

Column Expression::evaluate(const Table& table, const CallLimits& limits) const {
  return {compute_column(*compiled_, StoredStream(table.rows()), limits, nullptr), 0};
}

Column Expression::evaluate(ArrowArrayStream& stream, const CallLimits& limits) const {
  return {compute_column(*compiled_, std::move(*compiled_->inputs.import(stream)), limits, nullptr), 0};
}

PartialColumn Expression::try_evaluate(const Table& table, const CallLimits& limits) const {
  std::vector<RowError> errors;
  const Column values(compute_column(*compiled_, StoredStream(table.rows()), limits, &errors), 0);
  return {values, std::move(errors)};
}

}  // namespace iskra
