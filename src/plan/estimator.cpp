#include "plan/estimator.h"

#include <algorithm>
#include <cmath>

#include "expr/program.h"

namespace iskra::inline plan {
namespace {

/// The position of a column in a selection, or nothing.
std::optional<Index> position_in(const logical::Selection& selection, ColumnId id) {
  const auto found = std::ranges::find(selection.columns, id, id_of);
  return found == selection.columns.end() ? std::nullopt
                                          : std::optional(selection.positions[found - selection.columns.begin()]);
}

bool calls_host(const NodePtr& expression) {
  bool calls = false;
  for_each_node(*expression, [&](const Node& node) { calls = calls || node.meaning() == Meaning::host_function; });
  return calls;
}

/// A file's own faults are left to the scan, which may never reach them.
bool ends_planning(const Error& error) { return stops_the_query(error) && !is_out_of_memory(error); }

/// The share of a table's rows that pass the conditions, by trying them on its sample.
std::optional<double> sampled_share(const logical::Scan& scan, const Conditions& conditions, QueryContext& context) {
  std::vector<Vector> columns;
  const auto in_sample = [&](const NodePtr& column) {
    columns.push_back(
        scan.table->statistics->sample(*scan.table, *position_in(scan.selection, id_of(column)), context));
    return make_variable(row_scope, static_cast<Index>(columns.size() - 1), {column->name, column->type});
  };
  Arena arena(&context.tracker());
  Mask passing = nullptr;
  double share = 1;
  for (const NodePtr& condition : conditions) {
    if (condition->has_subquery || is_volatile(condition) || !reads_columns(*condition) || calls_host(condition)) {
      share *= Estimator::selectivity(condition);
      continue;
    }
    const Program program(replace_columns(condition, in_sample));
    if (std::ranges::any_of(
            columns, [&](const Vector& column) { return column.size == 0 || column.size != columns.front().size; }))
      return std::nullopt;
    EvalContext eval{context, arena, columns.front().size, columns.data()};
    passing = both(arena, passing, true_rows(arena, program.run(eval, passing)), eval.size);
  }
  if (columns.empty()) return share;
  // A sample with no such row says only that they are rare, and the start of a sorted file not even that.
  if (scan.table->file && !any(passing, columns.front().size)) return std::nullopt;
  return share * std::max<double>(count(passing, columns.front().size), 0.5) / columns.front().size;
}

}  // namespace

double Estimator::rows(const PlanPtr& plan) {
  if (const auto found = rows_.find(plan); found != rows_.end()) return found->second;
  for (const PlanPtr& input : plan->inputs) rows(input);
  // The bound keeps the product of many tables finite.
  return rows_[plan] = std::clamp(count(plan), 1.0, 1e100);
}

[[gnu::noinline]] double Estimator::count(const PlanPtr& plan) {
  constexpr double usual_fan_out = 4;
  if (const auto* scan = plan->as<logical::Scan>()) return scan->table->estimated_rows();
  if (const auto* range = plan->as<logical::RangeScan>()) return static_cast<double>(range->count);
  if (const auto* scan = plan->as<logical::CommonScan>()) {
    return common_tables_[scan->table].plan ? rows(common_tables_[scan->table].plan) : 1;
  }
  if (plan->is<logical::Filter>()) return count_filtered(plan);
  if (plan->is<logical::Join>()) return count_joined(*plan);
  double total = 0;
  for (const PlanPtr& input : plan->inputs) total += rows(input);
  if (const auto* aggregate = plan->as<logical::Aggregate>()) {
    double groups = 1;
    for (const NodePtr& column : aggregate->keys)
      groups = std::min(total, groups * key(plan->input(), column).distinct);
    return groups;
  }
  if (const auto* limit = plan->as<logical::Limit>())
    return limit->count ? std::min<double>(total, *limit->count) : total;
  return plan->is<logical::Generate>() || plan->is<logical::Recursion>() ? total * usual_fan_out : total;
}

double Estimator::count_filtered(const PlanPtr& plan) {
  const Conditions& conditions = plan->as<logical::Filter>()->conditions;
  const double input = rows(plan->input());
  const auto* scan = plan->input()->as<logical::Scan>();
  if (scan != nullptr && input > TableStatistics::few_rows) {
    try {
      if (const auto share = sampled_share(*scan, conditions, context_)) return input * *share;
    } catch (const Error& error) {
      if (ends_planning(error)) throw;
    }
  }
  double share = 1;
  for (const NodePtr& condition : conditions) share *= selectivity(condition);
  return input * share;
}

double Estimator::count_joined(const Plan& plan) {
  const logical::Join& join = *plan.as<logical::Join>();
  const double left = rows(plan.inputs[0]);
  const double right = rows(plan.inputs[1]);
  const ColumnSet right_columns = set_of(columns_of(*plan.inputs[1]));
  std::vector<std::pair<Key, Key>> equalities;
  double matches = left * right;
  for (const NodePtr& condition : join.conditions) {
    if (const auto sides = compare_sides(condition, right_columns); sides && sides->is_equality()) {
      equalities.emplace_back(key(plan.inputs[0], sides->left), key(plan.inputs[1], sides->right));
    } else {
      matches *= selectivity(condition);
    }
  }
  matches *= selectivity(equalities);
  if (!gives_left_columns(join.type)) return join.type == JoinType::right_semi ? std::min(right, matches) : right / 2;
  if (join.type == JoinType::semi) return std::min(left, matches);
  if (join.type == JoinType::anti) return left / 2;
  if (join.type == JoinType::mark || join.type == JoinType::single) return left;
  return std::max({matches, keeps_unmatched_left(join.type) ? left : 0, keeps_unmatched_right(join.type) ? right : 0});
}

Estimator::Key Estimator::key(const PlanPtr& plan, const NodePtr& value) {
  const double most = rows(plan);
  Key key{1, 1, 1};
  for_each_column(value, [&](const NodePtr& read) {
    const Key part = column(plan, id_of(read));
    if (part.domain >= key.domain) key = part;
  });
  key.distinct = std::min(key.distinct, most);
  return key;
}

Estimator::Key Estimator::column(const PlanPtr& top, ColumnId id) {
  // The walk goes down to the operator that defines the column.
  double fewest = rows(top);
  const auto narrowed = [&](Key key) { return Key{std::min(key.distinct, fewest), key.domain, key.table_rows}; };
  for (PlanPtr plan = top;;) {
    const double count = rows(plan);
    fewest = std::min(fewest, count);
    if (const auto* scan = plan->as<logical::Scan>()) {
      double distinct = count;
      try {
        distinct = scan->table->statistics->distinct(*scan->table, *position_in(scan->selection, id), context_);
      } catch (const Error& error) {
        if (ends_planning(error)) throw;
      }
      return narrowed({distinct, distinct, count});
    }
    if (const auto* scan = plan->as<logical::CommonScan>(); scan != nullptr && common_tables_[scan->table].plan) {
      const Query& common = common_tables_[scan->table];
      return narrowed(key(common.plan, common.output[*position_in(scan->selection, id)]));
    }
    if (const auto* all = plan->as<logical::Union>()) {
      const auto position = std::ranges::find(all->columns, id, id_of) - all->columns.begin();
      return narrowed(key(plan->input(), all->branches.front()[position]));
    }
    bool is_defined = plan->inputs.empty();
    for_each_definition(plan->op, [&](const NodePtr& column) { is_defined = is_defined || id_of(column) == id; });
    if (is_defined) {
      // An expression of one column, such as a cast, is taken to keep its values apart.
      Columns read;
      if (const auto* project = plan->as<logical::Project>()) {
        const auto assignment =
            std::ranges::find_if(project->assignments, [&](const Assignment& own) { return id_of(own.column) == id; });
        for_each_column(assignment->value, [&](const NodePtr& column) { read.push_back(column); });
      }
      if (read.size() != 1) return narrowed({count, count, count});
      id = id_of(read.front());
    } else {
      const bool is_right = plan->is<logical::Join>() && set_of(columns_of(*plan->inputs[1])).contains(id);
      plan = plan->inputs[is_right ? 1 : 0];
    }
  }
}

double Estimator::selectivity(std::span<const std::pair<Key, Key>> equalities) {
  double combinations = 1;
  double most = 1;
  for (auto [narrow, wide] : equalities) {
    // The narrower domain is taken to lie in the wider one, of which a filter has left the part that counts.
    if (narrow.domain > wide.domain) std::swap(narrow, wide);
    const double values = std::max(narrow.domain, wide.distinct);
    combinations *= values;
    // Several keys together tell no more rows apart than the smaller table has.
    most = std::max({most, values, std::min(narrow.table_rows, wide.table_rows)});
  }
  return 1 / std::min(combinations, most);
}

double Estimator::selectivity(const NodePtr& condition) {
  const auto of = [&](std::size_t argument) { return selectivity(condition->arguments[argument]); };
  switch (condition->meaning()) {
    case Meaning::conjunction:
      return of(0) * of(1);
    case Meaning::disjunction:
      return std::min(1.0, of(0) + of(1));
    case Meaning::equal:
    case Meaning::null_safe_equal:
    case Meaning::is_null:
      return 0.1;
    case Meaning::not_equal:
    case Meaning::is_not_null:
    case Meaning::negation:
      return 0.9;
    default:
      return 0.4;
  }
}

}  // namespace iskra::inline plan
