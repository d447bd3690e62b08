#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "api/compiled_expression.h"
#include "api/pack.h"
#include "api/stored_rows.h"
#include "api/value_access.h"
#include "api/workspace.h"
#include "base/names.h"
#include "vector/arrow/import.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra {
namespace {

/// The result type, under a reference count of this thread's own: threads would queue for a shared one.
const std::shared_ptr<const Type>& local_type(const CompiledExpression& compiled) {
  struct Entry {
    std::uint64_t serial = 0;
    std::shared_ptr<const Type> type;
  };
  thread_local std::array<Entry, 64> entries;
  Entry& entry = entries[compiled.serial % entries.size()];
  if (entry.serial != compiled.serial) entry = {compiled.serial, std::make_shared<const Type>(compiled.program.type())};
  return entry.type;
}

[[gnu::noinline]] Vector converted(Arena& arena, const Value& value, const Field& column, const TimeZone& zone) {
  try {
    return to_vector(arena, value, column.type, zone);
  } catch (const Error& error) {
    throw in_column(error, column);
  }
}

/// Evaluates a table's rows batch by batch.
class TableEvaluator {
 public:
  /// Without `errors`, the first one is thrown.
  TableEvaluator(const CompiledExpression& compiled, const Schema& columns, std::vector<RowError>* errors)
      : compiled_(compiled), columns_(columns), errors_(errors) {
    for (const auto& input : compiled.inputs) {
      sources_.push_back(position_of(compiled.schema[input.position].name, columns, "UNRESOLVED_COLUMN"));
    }
  }

  void add(const Batch& batch) {
    for (Index first = 0; first < batch.rows;) first += add_some(batch, first);
  }

  std::shared_ptr<const StoredRows> read(const StoredRows& rows) {
    for (const Batch& batch : rows.batches) add(batch);
    return result();
  }

  [[nodiscard]] std::shared_ptr<const StoredRows> result() const { return result_.rows; }

 private:
  /// Gives the number of rows that it added.
  Index add_some(const Batch& batch, Index first) {
    check_interrupt();
    const Workspace arena(&context_.tracker());
    EvalContext eval{context_, *arena, 0, nullptr};
    Vector values;
    const Index size = fit_in_memory(step_, batch.rows - first, [&](Index count) {
      arena->reset();
      eval.size = count;
      eval.failures = nullptr;
      eval.variables = inputs(*arena, batch, first, count);
      values = expand(*arena, compiled_.program.run(eval));
    });
    if (eval.failures != nullptr) values = with_nulls(*arena, values, note_failures(eval));
    result_.add({{values}, size});
    return size;
  }

  const Vector* inputs(Arena& arena, const Batch& batch, Index first, Index size) const {
    auto* vectors = arena.allocate<Vector>(compiled_.schema.size());
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const std::size_t position = compiled_.inputs[i].position;
      const Vector given = slice(arena, batch.columns[sources_[i]], first, size);
      const Type& type = columns_[sources_[i]].type;
      const Field& wanted = compiled_.schema[position];
      vectors[position] = type == wanted.type ? given : convert(arena, expand(arena, given), type, wanted);
    }
    return vectors;
  }

  Vector convert(Arena& arena, const Vector& given, const Type& type, const Field& wanted) const {
    Builder out(arena, wanted.type, given.size);
    try {
      for (Index row = 0; row < given.size; ++row) {
        append_value(out, ValueAccess::shared({&given, row}, type, nullptr), wanted.type, *compiled_.zone);
      }
    } catch (const Error& error) {
      throw in_column(error, wanted);
    }
    return out.finish();
  }

  /// Gives the rows that did not fail.
  Mask note_failures(const EvalContext& eval) {
    std::uint8_t* sound = filled_mask(eval.arena, eval.size, true);
    for (Index row = 0; row < eval.size; ++row) {
      const Failure* failure = eval.failures[row];
      if (failure == nullptr) continue;
      const std::size_t number = result_.rows->size() + row;
      Error error(failure->condition, fmt::format("{} (row {})", failure->message, number), failure->node->span);
      if (errors_ == nullptr) throw Error(error);
      result_.tracker.charge(sizeof(RowError) + 2 * std::string_view(error.what()).size());
      errors_->push_back({number, std::move(error)});
      sound[row] = 0;
    }
    return sound;
  }

  const CompiledExpression& compiled_;
  const Schema& columns_;
  std::vector<RowError>* errors_;
  std::vector<std::size_t> sources_;
  QueryContext context_{compiled_.options};

  Index step_ = 4096;
  ResultRows result_{{{"value", compiled_.program.type()}}, compiled_.options.limits.memory};
};

}  // namespace

CompiledExpression::CompiledExpression(const NodePtr& root, Schema columns, Options run_options,
                                       std::shared_ptr<const TimeZone> zone)
    : program(root), schema(std::move(columns)), options(std::move(run_options)), zone(std::move(zone)) {
  static std::atomic<std::uint64_t> last_serial = 0;
  serial = ++last_serial;
  std::vector<bool> is_read(schema.size());
  for_each_node(*root, [&is_read](const Node& node) {
    const auto* variable = node.as<VariableRef>();
    if (variable != nullptr && variable->scope == row_scope) is_read[variable->position] = true;
  });
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (is_read[i]) inputs.push_back({i, {.size = 1, .storage = storage_of(schema[i].type)}});
  }
}

const Type& Expression::type() const { return compiled_->program.type(); }

const Schema& Expression::schema() const { return compiled_->schema; }

Schema Expression::inputs() const {
  Schema columns;
  for (const auto& input : compiled_->inputs) columns.push_back(compiled_->schema[input.position]);
  return columns;
}

Value Expression::evaluate(std::span<const Value> row) const {
  const CompiledExpression& compiled = *compiled_;
  if (row.size() != compiled.schema.size()) check_width(row.size(), compiled.schema);
  QueryContext context(compiled.options);
  const InterruptScope interrupts(context);
  check_interrupt();
  const Workspace arena(&context.tracker());
  auto* columns = arena->allocate<Vector>(row.size());
  for (const auto& [position, blank] : compiled.inputs) {
    const Field& column = compiled.schema[position];
    const Value& value = row[position];
    if (!ValueAccess::has_type(value, column.type)) {
      new (columns + position) Vector(converted(*arena, value, column, *compiled.zone));
    } else if (is_flat(blank.storage)) {
      ValueAccess::place_view(*arena, value, blank, columns + position);
    } else {
      new (columns + position) Vector(ValueAccess::view(*arena, value, blank.storage));
    }
  }
  EvalContext eval{context, *arena, 1, columns};
  const Vector result = compiled.program.run(eval);
  if (eval.failures != nullptr) throw to_error(*eval.failures[0]);
  if (result.is_null(0)) return {};
  const Type& type = compiled.program.type();
  if (is_flat(result.storage) && result.storage != Storage::text) return ValueAccess::fixed({&result, 0}, type);
  return packed_value(*arena, {&result, 0}, local_type(compiled));
}

Value Expression::evaluate_by_name(const NamedValues& row) const {
  std::vector<Value> values(compiled_->schema.size());
  for (const auto& input : compiled_->inputs) {
    const std::string& name = compiled_->schema[input.position].name;
    const auto found = std::ranges::find_if(row, [&](const NamedValue& given) { return same_name(given.first, name); });
    if (found == row.end()) throw Error("UNRESOLVED_COLUMN", fmt::format("The row has no `{}`.", name));
    values[input.position] = found->second;
  }
  return evaluate(values);
}

Column Expression::evaluate(const Table& table) const {
  return {TableEvaluator(*compiled_, table.schema(), nullptr).read(*table.rows()), 0};
}

Column Expression::evaluate(ArrowArrayStream& stream) const {
  const auto is_wanted = [wanted = inputs()](const Field& column) {
    return std::ranges::any_of(wanted, [&](const Field& input) { return same_name(input.name, column.name); });
  };
  const std::unique_ptr<BatchStream> batches = import_stream(stream, is_wanted, Dictionaries::keep);
  TableEvaluator evaluator(*compiled_, batches->schema(), nullptr);
  while (const std::optional<Batch> batch = batches->next()) evaluator.add(*batch);
  return {evaluator.result(), 0};
}

PartialColumn Expression::try_evaluate(const Table& table) const {
  std::vector<RowError> errors;
  const Column values(TableEvaluator(*compiled_, table.schema(), &errors).read(*table.rows()), 0);
  return {values, std::move(errors)};
}

}  // namespace iskra
