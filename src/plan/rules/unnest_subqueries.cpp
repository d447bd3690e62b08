// The method is that of Neumann and Kemper, "Unnesting Arbitrary Queries". The distinct values of a subquery's
// parameters form a table, its domain. The subquery is rewritten to run once for all of them, carrying the domain's
// columns up, and is joined back on these.
#include <fmt/format.h>

#include "base/error.h"
#include "expr/program.h"
#include "functions/cast/cast.h"
#include "plan/rules/rules.h"
#include "types/transform.h"

namespace iskra::inline plan {
namespace {

/// What an aggregate gives for no rows.
NodePtr value_without_rows(const Node& call, QueryContext& context) {
  const Node& plain = *call.as<AggregateCall>()->plain;
  Arena arena;
  const auto accumulator = plain.as<AggregateCall>()->function->start(plain, context);
  const Vector value = accumulator->finish(arena, 1);
  return make_constant(call.type, {&value, 0});
}

bool has_at_most_one_row(const Plan& plan) {
  if (const auto* aggregate = plan.as<logical::Aggregate>()) return aggregate->keys.empty();
  if (const auto* limit = plan.as<logical::Limit>()) return limit->count.value_or(2) <= 1;
  return (plan.is<logical::Project>() || plan.is<logical::Filter>()) && has_at_most_one_row(*plan.input());
}

bool is_one_row(const Plan& plan) {
  const auto* range = plan.as<logical::RangeScan>();
  return range != nullptr && range->count == 1 && range->selection.columns.empty();
}

/// Rewrites a subquery to run for each row of its domain. The `output` of each result is its copy of the domain.
class DomainPushdown {
 public:
  DomainPushdown(Columns parameters, Index domain, PlanContext& context)
      : parameters_(std::move(parameters)), ids_(set_of(parameters_)), domain_(domain), context_(context) {}

  Query push(const PlanPtr& plan) {
    if (!is_correlated(*plan)) {
      const Query domain = context_.scan_common_table(domain_);
      return {make_plan(logical::Join(), {plan, domain.plan}), domain.output};
    }
    if (const auto* join = plan->as<logical::Join>()) return push_through(*join, plan->inputs[0], plan->inputs[1]);
    if (const auto* all = plan->as<logical::Union>()) return push_through(*all, plan->inputs);
    if (const auto* limit = plan->as<logical::Limit>()) return push_through(*limit, plan->input());
    if (plan->is<logical::Recursion>()) throw not_implemented("a recursive query that reads an outer column");
    return rebuild(*plan, push(plan->input()));
  }

  [[nodiscard]] Conditions same_values(const Columns& left, const Columns& right) const {
    Conditions conditions;
    // A subquery may tell apart strings that their collation takes for equal, so each spelling has its own result.
    const auto plain = [](const NodePtr& column) {
      return column->type.has_collation() ? retype(column, with_strings(column->type, Kind::string)) : column;
    };
    for (std::size_t i = 0; i < left.size(); ++i) {
      conditions.push_back(context_.call("<=>", {plain(left[i]), plain(right[i])}));
    }
    return conditions;
  }

 private:
  [[nodiscard]] bool is_correlated(const Plan& plan) const {
    return any_operand(plan, [this](const NodePtr& operand) { return reads_any(operand, ids_); });
  }

  [[nodiscard]] logical::Operator over(const Columns& domain, const logical::Operator& op) const {
    const Substitution values = substitution_of(parameters_, domain);
    return map_operands(op, [&](const NodePtr& operand) { return substitute(operand, values); });
  }

  [[gnu::noinline]] Query rebuild(const Plan& plan, const Query& input) {
    const Columns& domain = input.output;
    logical::Operator op = over(domain, plan.op);
    if (auto* window = std::get_if<logical::Window>(&op)) {
      window->partition.insert(window->partition.begin(), domain.begin(), domain.end());
    } else if (auto* aggregate = std::get_if<logical::Aggregate>(&op)) {
      if (aggregate->keys.empty()) return aggregate_all(*aggregate, input);
      aggregate->keys.append_range(domain);
    }
    return {make_plan(std::move(op), {input.plan}), domain};
  }

  /// An aggregate without keys has a row also for the values of the domain that have none in its input.
  Query aggregate_all(logical::Aggregate aggregate, const Query& input) {
    aggregate.keys = input.output;
    const NodePtr has_rows = context_.new_column({"has rows", Kind::boolean});
    std::vector<Assignment> results;
    for (Assignment& call : aggregate.calls) {
      const NodePtr fallback = value_without_rows(*call.value, context_.query());
      if (fallback->is_null()) continue;
      const NodePtr result = std::exchange(call.column, context_.new_column_like(call.column));
      results.push_back({result, context_.call("if", {has_rows, call.column, fallback})});
    }
    const PlanPtr groups = make_project(make_plan(aggregate, {input.plan}), {{has_rows, make_literal(true)}});
    const Query domain = context_.scan_common_table(domain_);
    const logical::Join join{JoinType::left, same_values(domain.output, input.output)};
    return {make_project(make_plan(join, {domain.plan, groups}), std::move(results)), domain.output};
  }

  /// Each value of the domain has its own first rows, which a window numbers.
  [[gnu::noinline]] Query push_through(const logical::Limit& limit, const PlanPtr& input) {
    const auto* sort = input->as<logical::Sort>();
    const Query rows = push(sort != nullptr ? input->input() : input);
    const NodePtr plain = context_.call("row_number", {});
    Node call = *plain;
    call.form = WindowCall{nullptr, std::make_shared<const WindowSpec>(WindowSpec{plain})};
    const NodePtr number = context_.new_column_like(plain);
    const logical::Window window{rows.output,
                                 sort != nullptr ? sort->keys : std::vector<logical::SortKey>(),
                                 {{number, finish(std::move(call))}}};
    Conditions conditions = {context_.call(">", {number, make_literal(limit.offset)})};
    if (limit.count) conditions.push_back(context_.call("<=", {number, make_literal(limit.offset + *limit.count)}));
    return {make_filter(make_plan(over(rows.output, window), {rows.plan}), std::move(conditions)), rows.output};
  }

  [[gnu::noinline]] Query push_through(const logical::Union& all, const std::vector<PlanPtr>& inputs) {
    logical::Union result{all.columns};
    std::vector<PlanPtr> branches;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Query branch = push(inputs[i]);
      Columns& columns = result.branches.emplace_back();
      const Substitution values = substitution_of(parameters_, branch.output);
      for (const NodePtr& column : all.branches[i]) columns.push_back(substitute(column, values));
      columns.append_range(branch.output);
      branches.push_back(branch.plan);
    }
    const Columns domain = context_.new_columns_like(parameters_);
    result.columns.append_range(domain);
    return {make_plan(std::move(result), std::move(branches)), domain};
  }

  /// An input needs the domain where it reads it, and where its unmatched rows show for each of its values.
  [[gnu::noinline]] Query push_through(const logical::Join& join, const PlanPtr& left_input,
                                       const PlanPtr& right_input) {
    const bool needs_right = keeps_unmatched_right(join.type) || is_correlated(*right_input);
    const bool needs_left =
        !needs_right || (join.type != JoinType::inner && join.type != JoinType::right) || is_correlated(*left_input);
    const Query left = needs_left ? push(left_input) : Query{left_input};
    const Query right = needs_right ? push(right_input) : Query{right_input};
    Columns domain = needs_left && join.type != JoinType::right ? left.output : right.output;
    auto result = std::get<logical::Join>(over(domain, join));
    if (needs_left && needs_right) {
      const Conditions same = same_values(left.output, right.output);
      result.conditions.insert(result.conditions.begin(), same.begin(), same.end());
    }
    std::vector<Assignment> merged;
    for (std::size_t i = 0; join.type == JoinType::full && i < domain.size(); ++i) {
      domain[i] = context_.column_for(context_.call("coalesce", {left.output[i], right.output[i]}), merged);
    }
    return {make_project(make_plan(std::move(result), {left.plan, right.plan}), std::move(merged)), domain};
  }

  Columns parameters_;
  ColumnSet ids_;
  Index domain_;
  PlanContext& context_;
};

/// Removes the parameters of one join.
class Decorrelation {
 public:
  Decorrelation(const Plan& plan, PlanContext& context)
      : join_(*plan.as<logical::Join>()), left_(plan.inputs[0]), right_(plan.inputs[1]), context_(context) {
    std::vector<Assignment> computed;
    for (const auto& [parameter, value] : std::exchange(join_.parameters, {})) {
      parameters_.push_back(parameter);
      values_[id_of(parameter)] = context.column_for(value, computed);
    }
    left_ = make_project(left_, std::move(computed));
    if (join_.type == JoinType::single && has_at_most_one_row(*right_)) join_.type = JoinType::left;
  }

  /// The common table that holds the left input, if a domain reads it.
  std::optional<Index> shared_left;

  PlanPtr run() {
    if (const PlanPtr grafted = graft(right_)) return make_filter(grafted, std::move(join_.conditions));
    right_ = lift_filters(right_);
    lift_lookups();
    std::erase_if(parameters_, [this](const NodePtr& parameter) { return !reads_column(*right_, parameter); });
    if (!parameters_.empty()) join_domain();
    return make_plan(over_left(join_), {left_, right_});
  }

 private:
  [[nodiscard]] logical::Operator over_left(const logical::Operator& op) const {
    return map_operands(op, [this](const NodePtr& operand) { return substitute(operand, values_); });
  }

  /// A subquery that reads no table, such as `explode(a)`, works on each left row as it is. Null for any other.
  [[nodiscard]] PlanPtr graft(const PlanPtr& plan) const {
    const bool is_inner = join_.type == JoinType::inner;
    const bool is_plain_outer =
        (join_.type == JoinType::left || join_.type == JoinType::single) && join_.conditions.empty();
    if (!is_inner && !is_plain_outer) return nullptr;
    if (is_one_row(*plan)) return left_;
    const auto* generate = plan->as<logical::Generate>();
    // In an outer join, only a last generator can stand for the missing row.
    const bool is_outer_generator = generate != nullptr && join_.type == JoinType::left && plan == right_;
    if (!plan->is<logical::Project>() && !is_outer_generator &&
        !(is_inner && (generate != nullptr || plan->is<logical::Filter>()))) {
      return nullptr;
    }
    const PlanPtr input = graft(plan->input());
    if (!input) return nullptr;
    logical::Operator op = over_left(plan->op);
    if (is_outer_generator) std::get<logical::Generate>(op).outer = true;
    return make_plan(std::move(op), {input});
  }

  /// The subquery's last filters become conditions of the join, which often leaves nothing that needs a domain.
  PlanPtr lift_filters(const PlanPtr& plan) {
    bool is_fixed = !plan->is<logical::Project>() && !plan->is<logical::Filter>();
    for_each_operand(plan->op, [&](const NodePtr& operand) {
      is_fixed = is_fixed || is_volatile(operand) || (plan->is<logical::Project>() && operand->can_fail);
    });
    if (is_fixed) return plan;
    const auto* filter = plan->as<logical::Filter>();
    if (filter == nullptr) return map_inputs(plan, [this](const PlanPtr& input) { return lift_filters(input); });
    join_.conditions.insert(join_.conditions.begin(), filter->conditions.begin(), filter->conditions.end());
    return lift_filters(plan->input());
  }

  /// A map cannot be part of a domain, so what the subquery looks up in one becomes a parameter in its place.
  void lift_lookups() {
    ColumnSet maps;
    for (const NodePtr& parameter : parameters_) {
      if (!parameter->type.is_orderable()) maps.insert(id_of(parameter));
    }
    if (maps.empty()) return;
    const ColumnSet all = set_of(parameters_);
    const auto lift = [&](const NodePtr& node) -> NodePtr {
      if (!reads_any(node, maps)) return node;
      if (!reads_only(node, all) || node->scopes.size() > 1 || !node->type.is_orderable() || !node->is<FunctionCall>())
        return nullptr;
      std::vector<Assignment> computed;
      parameters_.push_back(context_.new_column_like(node));
      values_[id_of(parameters_.back())] = context_.column_for(substitute(node, values_), computed);
      left_ = make_project(left_, std::move(computed));
      return parameters_.back();
    };
    right_ = transform_up(right_, [&](const PlanPtr& plan) {
      return make_plan(map_operands(plan->op, [&](const NodePtr& operand) { return rewrite(operand, lift); }),
                       plan->inputs);
    });
  }

  void join_domain() {
    shared_left = context_.share(left_);
    const Query rows = context_.scan_common_table(*shared_left);
    const Substitution renamed = substitution_of(context_.common_tables[*shared_left].output, rows.output);
    Columns values;
    Columns keys;
    for (const NodePtr& parameter : parameters_) {
      if (!parameter->type.is_orderable()) {
        throw Error("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
                    fmt::format("This subquery cannot read the outer column `{}`, since {} values cannot be compared.",
                                parameter->name, parameter->type.to_sql()));
      }
      values.push_back(values_.at(id_of(parameter)));
      keys.push_back(substitute(values.back(), renamed));
    }
    const Index domain = context_.add_common_table({make_plan(logical::Aggregate{keys}, {rows.plan}), keys});
    DomainPushdown pushdown(parameters_, domain, context_);
    const Query right = pushdown.push(right_);
    right_ = right.plan;
    const Conditions same = pushdown.same_values(values, right.output);
    join_.conditions.insert(join_.conditions.begin(), same.begin(), same.end());
  }

  logical::Join join_;
  PlanPtr left_;
  PlanPtr right_;
  PlanContext& context_;
  Columns parameters_;
  Substitution values_;
};

[[gnu::noinline]] PlanPtr decorrelate(const Plan& plan, PlanContext& context, std::optional<Index>& shared_left) {
  Decorrelation decorrelation(plan, context);
  PlanPtr result = decorrelation.run();
  shared_left = decorrelation.shared_left;
  return result;
}

}  // namespace

// It works from the top down, so that the left input of a join reads no parameter by the time that it is shared.
PlanPtr unnest_subqueries(const PlanPtr& plan, PlanContext& context) {
  const auto* join = plan->as<logical::Join>();
  if (join == nullptr || join->parameters.empty()) {
    return map_inputs(plan, [&](const PlanPtr& input) { return unnest_subqueries(input, context); });
  }
  std::optional<Index> shared_left;
  const PlanPtr result = decorrelate(*plan, context, shared_left);
  if (shared_left) {
    const PlanPtr left = unnest_subqueries(PlanPtr(context.common_tables[*shared_left].plan), context);
    context.common_tables[*shared_left].plan = left;
  }
  return unnest_subqueries(result, context);
}

}  // namespace iskra::inline plan
