// Sorts a join's conditions by how each is best tested, builds its index, and hands its keys down as filters.
#include "exec/operators/hash_join.h"
#include "exec/physical_planner.h"

namespace iskra::inline exec {

class PhysicalPlanner::JoinPlanner {
 public:
  JoinPlanner(PhysicalPlanner& planner, const Plan& plan, RuntimeFilters& filters)
      : planner_(planner),
        plan_(plan),
        join_(*plan.as<logical::Join>()),
        right_ids_(set_of(columns_of(*plan.inputs[1]))) {
    sort_conditions();
    share_filters(filters);
  }

  RuntimeFilters left_filters;
  RuntimeFilters right_filters;

  /// Reads the right input. False if that leaves the join without rows.
  bool build(Fragment& right) {
    Layout stored;
    Columns keys;
    for (const Comparison& key : keys_) keys.push_back(planner_.compute(right, key.right));
    for (const NodePtr& key : keys) stored.place(key);
    const NodePtr point = upper_ ? planner_.compute(right, upper_->right) : nullptr;
    const NodePtr reach = lower_ ? planner_.compute(right, lower_->right) : nullptr;
    for (const NodePtr& column : {point, reach}) {
      if (column) stored.place(column);
    }
    for (const NodePtr& column : planner_.live(right.layout().columns())) stored.place(column);
    right_ = planner_.collect(right, stored.columns(), planner_.profile_of(plan_));
    right_layout_ = stored;
    if (right_.rows == 0 && !keeps_unmatched_left(join_.type)) return false;

    const Stopwatch stopwatch(planner_.profile_of(plan_));
    std::vector<Vector> values;
    std::vector<bool> matches_null;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      values.push_back(*column(keys[i]));
      matches_null.push_back(keys_[i].meaning == Meaning::null_safe_equal);
      add_filter(keys_[i], values.back());
    }
    index_ =
        std::make_unique<JoinIndex>(schema_of(keys), values, std::move(matches_null), right_.rows, planner_.execution_);
    // Searching pays where a group has many rows. In a small one the matches keep the order of the right input.
    constexpr std::int64_t many_rows = 64;
    if ((point || reach) && right_.rows > many_rows * index_->group_count() && !index_->is_unique()) {
      index_->sort_groups(point ? std::optional(*column(point)) : std::nullopt,
                          reach ? std::optional(*column(reach)) : std::nullopt, planner_.execution_.context);
    } else {
      lower_ = upper_ = std::nullopt;
    }
    return true;
  }

  /// Adds the join to its left input.
  void probe(Fragment& left) {
    if (left.has_rejected_rows()) left.compact(planner_.live(left.layout().columns()));
    JoinProbe probe{join_.type};
    Layout input;
    const auto place = [&](const NodePtr& value) { return input.place(planner_.compute(left, value)); };
    for (const Comparison& key : keys_) probe.keys.push_back(place(key.left));
    if (lower_) probe.lower = place(lower_->left);
    if (upper_) probe.upper = place(upper_->left);
    for (const NodePtr& guard : guards_) probe.guards.push_back(place(guard));
    add_conditions(probe, input);

    planner_.release(plan_);
    const Columns left_output = gives_left_columns(join_.type) ? planner_.live(left.layout().columns()) : Columns();
    const Columns right_output = gives_right_columns(join_.type) ? planner_.live(right_layout_.columns()) : Columns();
    for (const NodePtr& column : left_output) probe.left_output.push_back(input.place(column));
    probe.right_output = right_layout_.positions(right_output);
    Columns output = left_output;
    output.append_range(right_output);
    if (join_.mark) output.push_back(join_.mark);

    const auto join = std::make_shared<HashJoin>(std::move(right_), std::move(index_), std::move(probe),
                                                 planner_.execution_.context.tracker());
    left.add_stage(input.columns(), HashJoin::probe(join), output);
    if (!HashJoin::has_remaining_rows(join_.type)) return;
    left.append({{[join, nulls = schema_of(left_output)] { return HashJoin::remaining_rows(join, nulls); }}});
  }

 private:
  void sort_conditions() {
    for (const NodePtr& condition : join_.conditions) {
      const std::optional<Comparison> sides = compare_sides(condition, right_ids_);
      if (sides && sides->is_equality()) {
        keys_.push_back(*sides);
      } else if (!reads_any(condition, right_ids_) && !condition->can_fail && !is_volatile(condition)) {
        guards_.push_back(condition);
      } else {
        residual_.push_back(condition);
      }
    }
    // A bound is computed for all rows. With keys or guards, its condition would see only some.
    const bool sees_all_rows = keys_.empty() && guards_.empty();
    for (const NodePtr& condition : residual_) {
      const std::optional<Comparison> sides = compare_sides(condition, right_ids_);
      if (sides && sides->meaning != Meaning::not_equal && (sees_all_rows || !condition->can_fail)) {
        const bool is_lower = sides->meaning == Meaning::less || sides->meaning == Meaning::less_or_equal;
        if (auto& bound = is_lower ? lower_ : upper_; !bound) bound = sides;
      } else if (sees_all_rows && std::ranges::any_of(residual_, &Node::can_fail)) {
        break;
      }
    }
  }

  /// A filter from above goes to the input that has its column, and across an equality to the other one too.
  void share_filters(RuntimeFilters& filters) {
    if (std::ranges::any_of(join_.conditions, is_volatile)) return;
    const auto is_right = [this](const NodePtr& column) { return right_ids_.contains(id_of(column)); };
    if (!keeps_unmatched_left(join_.type)) right_filters = take_filters(filters, is_right);
    if (!keeps_unmatched_right(join_.type)) {
      left_filters = take_filters(filters, [&](const NodePtr& column) {
        return !is_right(column) && !(join_.mark && id_of(column) == id_of(join_.mark));
      });
    }
    const auto across = [this](const RuntimeFilters& own, NodePtr Comparison::* from, NodePtr Comparison::* to) {
      RuntimeFilters others;
      for (const Comparison& key : keys_) {
        if (!is_column(*key.left) || !is_column(*key.right)) continue;
        for (const auto& [column, filter] : own) {
          if (id_of(column) == id_of(key.*from)) others.push_back({key.*to, filter});
        }
      }
      return others;
    };
    const RuntimeFilters to_left = across(right_filters, &Comparison::right, &Comparison::left);
    std::ranges::copy(across(left_filters, &Comparison::left, &Comparison::right), std::back_inserter(right_filters));
    std::ranges::copy(to_left, std::back_inserter(left_filters));
  }

  void add_filter(const Comparison& key, const Vector& values) {
    constexpr Index most_keys = 1 << 22;
    // A join on one key does no worse than a filter that stands right before it.
    const bool pays = !plan_.input()->inputs.empty() || keys_.size() > 1;
    if (!planner_.execution_.tuning.rewrites || keeps_unmatched_left(join_.type) || !is_column(*key.left) || !pays ||
        values.size > most_keys)
      return;
    left_filters.push_back({key.left, std::make_shared<const KeyFilter>(values, key.meaning == Meaning::null_safe_equal,
                                                                        planner_.execution_.context.tracker())});
  }

  void add_conditions(JoinProbe& probe, Layout& input) {
    Layout left;
    Layout right;
    for (const NodePtr& condition : residual_) {
      for_each_column(
          condition, [&](const NodePtr& column) { (right_ids_.contains(id_of(column)) ? right : left).place(column); });
    }
    for (const NodePtr& column : left.columns()) probe.left_operands.push_back(input.place(column));
    probe.right_operands = right_layout_.positions(right.columns());
    for (const NodePtr& column : right.columns()) left.append(column);
    for (const NodePtr& condition : residual_) probe.conditions.push_back(planner_.compile(condition, left));
  }

  [[nodiscard]] const Vector* column(const NodePtr& stored) const {
    return &right_.columns[right_layout_.position(stored)];
  }

  PhysicalPlanner& planner_;
  const Plan& plan_;
  const logical::Join& join_;
  ColumnSet right_ids_;
  std::vector<Comparison> keys_;
  /// Those that read only the left row.
  Conditions guards_;
  Conditions residual_;
  /// Two of the residual ones: `left <= right` and `left >= right`.
  std::optional<Comparison> lower_;
  std::optional<Comparison> upper_;
  Batch right_;
  Layout right_layout_;
  std::unique_ptr<JoinIndex> index_;
};

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Join& /*join*/,
                                                  RuntimeFilters& filters) {
  const auto join = std::make_unique<JoinPlanner>(*this, plan, filters);
  if (!join->build(*this->plan(*plan.inputs[1], join->right_filters))) return no_rows(plan);
  FragmentPtr fragment = this->plan(*plan.inputs[0], join->left_filters);
  join->probe(*fragment);
  return fragment;
}

}  // namespace iskra::inline exec
