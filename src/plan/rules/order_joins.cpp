// Inner joins are ordered by dynamic programming up to ten inputs, and greedily beyond.
#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>

#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// Where no step has more rows than this, joins stay as they are written, and so do their rows.
constexpr double few_rows = 2048;
constexpr std::size_t most_for_search = 10;

/// What a join costs beside its inputs. Holding a row costs more than streaming one past.
double join_cost(double left, double right, double result) {
  return result + 0.3 * std::max(left, right) + 2 * std::min(left, right);
}

bool can_reorder(const Plan& plan) {
  const auto* join = plan.as<logical::Join>();
  return join != nullptr && join->type == JoinType::inner && std::ranges::none_of(join->conditions, is_volatile);
}

/// The inputs and the conditions of a tree of inner joins.
class JoinGraph {
 public:
  JoinGraph(const PlanPtr& plan, Estimator& estimator) : estimator_(estimator) {
    add_tree(plan);
    for (Predicate& predicate : predicates_) {
      for_each_column(predicate.condition,
                      [&](const NodePtr& column) { predicate.inputs.push_back(input_of_.at(id_of(column))); });
      std::ranges::sort(predicate.inputs);
      predicate.inputs.erase(std::unique(predicate.inputs.begin(), predicate.inputs.end()), predicate.inputs.end());
    }
    estimate_predicates();
  }

  PlanPtr order() {
    for (const std::vector<std::size_t>& component : components()) {
      if (component.size() > 2 && component.size() <= most_for_search) search(component);
    }
    // Equalities that can fail come late, so that they see few rows that they would not have seen.
    while (join_cheapest_pair(false) || join_cheapest_pair(true)) check_interrupt();
    std::erase_if(parts_, [](const Part& part) { return !part.plan; });
    std::ranges::stable_sort(parts_, {}, &Part::rows);
    group_of_.clear();
    PlanPtr plan = parts_.front().plan;
    for (const Part& part : std::span(parts_).subspan(1)) plan = make_plan(logical::Join(), {part.plan, plan});
    Conditions rest;
    for (const Predicate& predicate : predicates_) {
      if (!predicate.is_placed) rest.push_back(predicate.condition);
    }
    return make_filter(plan, std::move(rest));
  }

 private:
  struct Predicate {
    NodePtr condition;
    std::vector<std::size_t> inputs;
    double selectivity = 1;
    /// Whether it stays above all joins: one that can fail does, unless a join needs it.
    bool is_last = false;
    bool is_placed = false;
  };

  /// Some inputs, joined. It lies at the place of one of them, and has no plan at the others.
  struct Part {
    PlanPtr plan;
    double rows;
  };

  void add_tree(const PlanPtr& plan) {
    if (can_reorder(*plan)) {
      for (const PlanPtr& input : plan->inputs) add_tree(input);
      for (const NodePtr& condition : plan->as<logical::Join>()->conditions) predicates_.push_back({condition});
      return;
    }
    for (const NodePtr& column : columns_of(*plan)) input_of_[id_of(column)] = parts_.size();
    group_of_.push_back(parts_.size());
    const PlanPtr ordered = order_joins(plan, estimator_);
    parts_.push_back({ordered, estimator_.rows(ordered)});
  }

  void estimate_predicates() {
    // The equalities between two inputs are judged together, and the first of them carries the result.
    struct Edge {
      Predicate* first;
      std::vector<std::pair<Estimator::Key, Estimator::Key>> keys;
    };
    std::map<std::vector<std::size_t>, Edge> edges;
    for (Predicate& predicate : predicates_) {
      const std::vector<std::size_t>& inputs = predicate.inputs;
      const auto sides = inputs.size() == 2
                             ? compare_sides(predicate.condition, set_of(columns_of(*parts_[inputs[1]].plan)))
                             : std::nullopt;
      if (sides && sides->is_equality()) {
        edges.try_emplace(inputs, Edge{&predicate})
            .first->second.keys.emplace_back(estimator_.key(parts_[inputs[0]].plan, sides->left),
                                             estimator_.key(parts_[inputs[1]].plan, sides->right));
      } else {
        predicate.selectivity = Estimator::selectivity(predicate.condition);
        predicate.is_last = inputs.size() < 2;
      }
    }
    for (const auto& [inputs, edge] : edges) edge.first->selectivity = Estimator::selectivity(edge.keys);
    // One that can fail waits for the other joins, where these connect its inputs without it.
    const std::vector<std::size_t> component = component_labels();
    for (Predicate& predicate : predicates_) {
      const auto is_with_first = [&](std::size_t input) { return component[input] == component[predicate.inputs[0]]; };
      if (predicate.condition->can_fail && std::ranges::all_of(predicate.inputs, is_with_first))
        predicate.is_last = true;
    }
  }

  /// A label for each input, which is the same for those that conditions that cannot fail connect.
  [[nodiscard]] std::vector<std::size_t> component_labels() const {
    std::vector<std::size_t> labels = group_of_;
    for (const Predicate& predicate : predicates_) {
      if (predicate.condition->can_fail || predicate.inputs.size() != 2) continue;
      std::ranges::replace(labels, std::size_t{labels[predicate.inputs[1]]}, std::size_t{labels[predicate.inputs[0]]});
    }
    return labels;
  }

  [[nodiscard]] std::vector<std::vector<std::size_t>> components() const {
    std::vector<std::vector<std::size_t>> members(parts_.size());
    const std::vector<std::size_t> labels = component_labels();
    for (std::size_t input = 0; input < labels.size(); ++input) members[labels[input]].push_back(input);
    return members;
  }

  /// Finds the cheapest way to join each connected subset of the inputs, from those of its subsets.
  void search(const std::vector<std::size_t>& inputs) {
    struct Best {
      double rows = 1;
      double cost = std::numeric_limits<double>::infinity();
      unsigned neighbours = 0;
      unsigned left = 0;
    };
    std::vector<Best> best(std::size_t{1} << inputs.size());
    std::vector<std::pair<unsigned, double>> filters;
    for (const Predicate& predicate : predicates_) {
      unsigned set = 0;
      for (std::size_t i = 0; i < inputs.size(); ++i)
        set |= std::ranges::binary_search(predicate.inputs, inputs[i]) ? 1U << i : 0;
      if (predicate.is_last || std::popcount(set) != std::ssize(predicate.inputs)) continue;
      filters.emplace_back(set, predicate.selectivity);
      for (std::size_t i = 0; std::popcount(set) == 2 && i < inputs.size(); ++i) {
        if ((set >> i & 1) != 0) best[1U << i].neighbours |= set;
      }
    }
    for (unsigned set = 1; set < best.size(); ++set) {
      const int first = std::countr_zero(set);
      const unsigned rest = set & ~(1U << first);
      Best& own = best[set];
      own.neighbours = best[1U << first].neighbours | best[rest].neighbours;
      own.rows = parts_[inputs[first]].rows * best[rest].rows;
      for (const auto& [read, selectivity] : filters) {
        if ((read & ~set) == 0 && (read >> first & 1) != 0) own.rows *= selectivity;
      }
      if (rest == 0) own.cost = 0;
      // `(right - 1) & rest` is the next smaller subset of `rest`.
      for (unsigned right = rest; right != 0; right = (right - 1) & rest) {
        const Best& left = best[set & ~right];
        if ((left.neighbours & right) == 0) continue;
        const double cost = left.cost + best[right].cost + join_cost(left.rows, best[right].rows, own.rows);
        if (cost < own.cost) own = {own.rows, cost, own.neighbours, set & ~right};
      }
    }
    const std::function<std::size_t(unsigned)> build = [&](unsigned set) {
      if (std::has_single_bit(set)) return inputs[std::countr_zero(set)];
      const std::size_t left = build(best[set].left);
      return join(left, build(set & ~best[set].left));
    };
    if (best.back().left != 0) build(static_cast<unsigned>(best.size() - 1));
  }

  /// The two parts that a predicate connects, if it reads just two.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> connected_parts(const Predicate& predicate) const {
    if (predicate.is_placed || predicate.is_last) return std::nullopt;
    const auto [least, most] =
        std::ranges::minmax(predicate.inputs, {}, [this](std::size_t input) { return group_of_[input]; });
    const std::pair parts(group_of_[least], group_of_[most]);
    const auto is_in_either = [&](std::size_t input) {
      return group_of_[input] == parts.first || group_of_[input] == parts.second;
    };
    return parts.first != parts.second && std::ranges::all_of(predicate.inputs, is_in_either) ? std::optional(parts)
                                                                                              : std::nullopt;
  }

  bool join_cheapest_pair(bool may_fail) {
    std::map<std::pair<std::size_t, std::size_t>, double> rows;
    for (const Predicate& predicate : predicates_) {
      const auto parts = may_fail || !predicate.condition->can_fail ? connected_parts(predicate) : std::nullopt;
      if (!parts) continue;
      rows.try_emplace(*parts, parts_[parts->first].rows * parts_[parts->second].rows).first->second *=
          predicate.selectivity;
    }
    if (rows.empty()) return false;
    // The join that shrinks its larger input most comes first.
    const auto growth = [this](const auto& entry) {
      return entry.second / std::max(parts_[entry.first.first].rows, parts_[entry.first.second].rows);
    };
    const auto [left, right] = std::ranges::min_element(rows, {}, growth)->first;
    join(left, right);
    return true;
  }

  /// Gives the place of the new part.
  std::size_t join(std::size_t left, std::size_t right) {
    if (parts_[left].rows < parts_[right].rows) std::swap(left, right);
    logical::Join join;
    double rows = parts_[left].rows * parts_[right].rows;
    for (Predicate& predicate : predicates_) {
      if (connected_parts(predicate) != std::pair(std::min(left, right), std::max(left, right))) continue;
      predicate.is_placed = true;
      join.conditions.push_back(predicate.condition);
      rows *= predicate.selectivity;
    }
    std::ranges::replace(group_of_, right, left);
    parts_[left] = {make_plan(std::move(join), {parts_[left].plan, std::exchange(parts_[right].plan, nullptr)}),
                    std::max(rows, 1.0)};
    return left;
  }

  Estimator& estimator_;
  std::vector<Part> parts_;
  std::vector<std::size_t> group_of_;  // for each input, the place of its part
  std::vector<Predicate> predicates_;
  std::unordered_map<ColumnId, std::size_t> input_of_;
};

/// A bound on the rows of each step of a tree of joins, which needs no statistics.
double most_rows(const Plan& plan) {
  if (const auto* scan = plan.as<logical::Scan>()) return scan->table->estimated_rows();
  if (plan.is<logical::Join>()) return most_rows(*plan.inputs[0]) * most_rows(*plan.inputs[1]);
  return plan.is<logical::Filter>() || plan.is<logical::Project>() ? most_rows(*plan.input()) : few_rows + 1;
}

bool stays_small(const PlanPtr& plan, Estimator& estimator) {
  if (most_rows(*plan) <= few_rows) return true;
  const auto is_small = [&](const PlanPtr& input) { return stays_small(input, estimator); };
  return estimator.rows(plan) <= few_rows && (!can_reorder(*plan) || std::ranges::all_of(plan->inputs, is_small));
}

std::optional<JoinType> mirror_of(JoinType type) {
  using enum JoinType;
  constexpr std::pair<JoinType, JoinType> mirrors[] = {{inner, inner}, {left, right},      {right, left},
                                                       {full, full},   {semi, right_semi}, {anti, right_anti}};
  const auto* found = std::ranges::find(mirrors, type, &std::pair<JoinType, JoinType>::first);
  return found == std::end(mirrors) ? std::nullopt : std::optional(found->second);
}

[[gnu::noinline]] PlanPtr choose_build_side(const PlanPtr& plan, Estimator& estimator) {
  const auto* join = plan->as<logical::Join>();
  const auto mirror = join != nullptr ? mirror_of(join->type) : std::nullopt;
  if (!mirror || most_rows(*plan->inputs[1]) <= few_rows) return plan;
  // A semi or an anti join holds only the keys of its right input, but whole rows of its left one.
  const double weight = gives_right_columns(join->type) ? 1 : 2;
  if (estimator.rows(plan->inputs[1]) <= std::max(few_rows, weight * estimator.rows(plan->inputs[0]))) return plan;
  return make_plan(logical::Join{*mirror, join->conditions}, {plan->inputs[1], plan->inputs[0]});
}

PlanPtr keep_order(const PlanPtr& plan, Estimator& estimator) {
  return map_inputs(plan, [&](const PlanPtr& input) {
    return can_reorder(*plan) && can_reorder(*input) ? keep_order(input, estimator) : order_joins(input, estimator);
  });
}

}  // namespace

PlanPtr order_joins(const PlanPtr& plan, Estimator& estimator) {
  if (can_reorder(*plan) && !stays_small(plan, estimator)) return std::make_unique<JoinGraph>(plan, estimator)->order();
  return choose_build_side(keep_order(plan, estimator), estimator);
}

}  // namespace iskra::inline plan
