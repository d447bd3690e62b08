#include <fmt/format.h>
#include <iskra/expression_set.h>

#include <algorithm>

#include "api/compiled.h"
#include "api/stored_rows.h"
#include "syntax/parse.h"
#include "vector/gather.h"

namespace iskra {
namespace {

std::vector<NodePtr> values_at(std::span<const SetMember> members, std::span<const Index> positions) {
  std::vector<NodePtr> values;
  for (const Index position : positions) values.push_back(members[position].value);
  return values;
}

Type struct_of(std::span<const SetMember> members, std::span<const Index> positions) {
  Schema fields;
  for (const Index position : positions) fields.push_back({members[position].name, members[position].value->type});
  return Type::structure(std::move(fields));
}

/// The members' values in the rows of one frame. They lie among its shared values.
class MemberValues {
 public:
  MemberValues(const CompiledSet& set, EvalContext& eval) : set_(set), eval_(eval) {
    set.program.start(eval);
    const std::span roots = set.program.roots();
    for (std::size_t step = 0; step < roots.size(); ++step) {
      SharedValue& known = eval.shared[set.steps[step]];
      prefetch(*roots[std::min(step + 1, roots.size() - 1)]);
      new (&known.value) Vector(evaluate(*roots[step], eval, nullptr));
      known.is_known = true;
      if (eval.failures == nullptr) [[likely]]
        continue;
      known.value = without_failed_rows(eval, expand(eval.arena, known.value));
      known.failures = std::exchange(eval.failures, nullptr);
      has_failures_ = true;
    }
    auto* fields = eval.arena.allocate<Vector>(set.outputs.size());
    std::ranges::transform(set.outputs, fields,
                           [&](Index member) { return expand(eval.arena, eval.shared[member].value); });
    record = record_vector(fields, set.outputs.size(), eval.size);
  }

  /// Calls `take(row, name, error)` for each output that has failed, row by row.
  template <class Take>
  void for_each_error(Take take) const {
    for (Index row = 0; has_failures_ && row < eval_.size; ++row) {
      for (const Index member : set_.outputs) {
        if (failure_of(member, row) != nullptr) take(row, (*set_.members)[member].name, error_of(member, row));
      }
    }
  }

  Vector record;

 private:
  [[nodiscard]] const Failure* failure_of(Index member, Index row) const {
    const Failure** failures = eval_.shared[member].failures;
    return failures == nullptr ? nullptr : failures[row];
  }

  /// It names the member in which the failure arose.
  [[nodiscard]] Error error_of(Index member, Index row) const {
    const Failure& failure = *failure_of(member, row);
    const auto has_it = [&](Index other) {
      return failure_of(other, row) != nullptr && failure_of(other, row)->node == failure.node;
    };
    const SetMember* origin = &(*set_.members)[member];
    for (auto read = origin->reads.end(); (read = std::ranges::find_if(origin->reads, has_it)) != origin->reads.end();)
      origin = &(*set_.members)[*read];
    return {failure.condition, fmt::format("In `{}`: {}", origin->name, failure.message), failure.node->span};
  }

  const CompiledSet& set_;
  const EvalContext& eval_;
  bool has_failures_ = false;
};

/// One row, and all that is computed of it.
struct RowMemory {
  explicit RowMemory(std::shared_ptr<const CompiledSet> compiled)
      : set(std::move(compiled)), arena(set->arenas.take()) {}
  RowMemory(const RowMemory&) = delete;
  RowMemory& operator=(const RowMemory&) = delete;
  ~RowMemory() { set->arenas.give(std::move(arena)); }

  const Vector* read(std::span<const Value> given) {
    row.assign(given.begin(), given.end());
    return set->inputs.of_row(*arena, row);
  }
  [[nodiscard]] const Vector* read(std::string_view object) const {
    return set->inputs.of_json(*arena, arena->keep(object));
  }

  std::shared_ptr<const CompiledSet> set;
  std::unique_ptr<Arena> arena;
  std::vector<Value> row;
  Vector record;
};

/// Without `errors`, the first one is thrown.
template <class Row>
Value compute_members(const std::shared_ptr<const CompiledSet>& set, Row row, const CallLimits& limits,
                      std::vector<MemberError>* errors) {
  QueryContext context(set->inputs.environment.options, &limits);
  const InterruptScope interrupts(context);
  context.check();
  const auto memory = std::make_shared<RowMemory>(set);
  Arena& arena = *memory->arena;
  arena.reset(&context.tracker());
  EvalContext eval{context, arena, 1, memory->read(row)};
  const MemberValues values(*set, eval);
  values.for_each_error([errors](Index /*row*/, const std::string& name, const Error& error) {
    if (errors == nullptr) throw Error(error);
    errors->push_back({name, error});
  });

  // Copying many arrays takes as long as computing them. So the result keeps the arena, where that wastes little.
  constexpr std::size_t least_members = 32;
  constexpr std::size_t most_bytes_per_member = 4096;
  if (set->outputs.size() < least_members || arena.used() > most_bytes_per_member * set->outputs.size())
    return packed_value(arena, {&values.record, 0}, set->result.local());
  arena.leave_budget();
  memory->record = values.record;
  return ValueAccess::shared({&memory->record, 0}, set->result.type, memory);
}

std::shared_ptr<StoredRows> compute_table(const CompiledSet& set, BatchStream&& batches, const CallLimits& limits,
                                          std::vector<MemberError>* errors) {
  const Options& options = set.inputs.environment.options;
  const std::span<const Field> fields = set.result.type.fields();
  QueryContext context(options, &limits);
  ResultRows result({fields.begin(), fields.end()}, options.limits.memory);
  std::optional<MemberValues> values;
  const auto compute = [&](EvalContext& eval) { values.emplace(set, eval); };
  set.inputs.for_each_frame(batches, context, compute, [&](const EvalContext& eval) {
    values->for_each_error([&](Index row, const std::string& name, const Error& error) {
      if (errors == nullptr) throw result.error_in(row, error);
      errors->push_back({name, result.error_in(row, error), result.rows->size() + row});
    });
    result.add({{values->record.children, values->record.children + fields.size()}, eval.size});
  });
  return result.rows;
}

}  // namespace

std::vector<NamedExpression> select_list(std::string_view text) {
  const auto statement = parse_statement(fmt::format("SELECT {}", text));
  const ast::Query& query = *std::get<ast::QueryPtr>(statement->form);
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr || select->distinct || select->from || select->where || select->group_by || select->having ||
      select->qualify || !select->windows.empty() || !query.clauses.is_empty()) {
    throw Error("PARSE_SYNTAX_ERROR", "Give only the list between SELECT and FROM.");
  }
  std::vector<NamedExpression> members;
  for (const ast::ExpressionPtr& item : select->items) {
    const auto* alias = item->as<ast::Alias>();
    const auto* column = item->as<ast::Name>();
    if (alias == nullptr && column == nullptr)
      throw Error("MISSING_ALIAS", "A member needs a name: add AS.", item->span);
    members.push_back({alias != nullptr ? alias->names.front() : column->parts.back(),
                       item->span.source->substr(item->span.begin, item->span.end - item->span.begin)});
  }
  return members;
}

CompiledSet::CompiledSet(std::shared_ptr<const std::vector<SetMember>> all, std::vector<Index> wanted,
                         Environment environment)
    : members(std::move(all)),
      outputs(std::move(wanted)),
      steps(evaluation_order(*members, outputs)),
      program(values_at(*members, steps), true, static_cast<Index>(members->size())),
      inputs(values_at(*members, steps), std::move(environment)),
      result(struct_of(*members, outputs)) {}

const Type& ExpressionSet::type() const { return compiled_->result.type; }

const Schema& ExpressionSet::schema() const { return compiled_->inputs.environment.schema; }

Schema ExpressionSet::inputs() const { return compiled_->inputs.columns(); }

ExpressionSet ExpressionSet::select(const std::vector<std::string>& names) const {
  std::vector<Index> wanted;
  for (const std::string& name : names)
    wanted.push_back(compiled_->outputs[position_of(name, type().fields(), "UNRESOLVED_COLUMN")]);
  return ExpressionSet(
      std::make_shared<const CompiledSet>(compiled_->members, std::move(wanted), compiled_->inputs.environment));
}

Value ExpressionSet::evaluate(std::span<const Value> row, const CallLimits& limits) const {
  return compute_members(compiled_, row, limits, nullptr);
}

PartialRow ExpressionSet::try_evaluate(std::span<const Value> row, const CallLimits& limits) const {
  PartialRow result;
  result.values = compute_members(compiled_, row, limits, &result.errors);
  return result;
}

Value ExpressionSet::evaluate_json(std::string_view object, const CallLimits& limits) const {
  return compute_members(compiled_, object, limits, nullptr);
}

PartialRow ExpressionSet::try_evaluate_json(std::string_view object, const CallLimits& limits) const {
  PartialRow result;
  result.values = compute_members(compiled_, object, limits, &result.errors);
  return result;
}

Table ExpressionSet::evaluate(const Table& table, const CallLimits& limits) const {
  return Table(compute_table(*compiled_, StoredStream(table.rows()), limits, nullptr));
}

PartialTable ExpressionSet::try_evaluate(const Table& table, const CallLimits& limits) const {
  std::vector<MemberError> errors;
  const Table values(compute_table(*compiled_, StoredStream(table.rows()), limits, &errors));
  return {values, std::move(errors)};
}

Table ExpressionSet::evaluate(ArrowArrayStream& stream, const CallLimits& limits) const {
  return Table(compute_table(*compiled_, std::move(*compiled_->inputs.import(stream)), limits, nullptr));
}

PartialTable ExpressionSet::try_evaluate(ArrowArrayStream& stream, const CallLimits& limits) const {
  std::vector<MemberError> errors;
  const Table values(compute_table(*compiled_, std::move(*compiled_->inputs.import(stream)), limits, &errors));
  return {values, std::move(errors)};
}

}  // namespace iskra
