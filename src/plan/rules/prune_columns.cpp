#include <map>
#include <ranges>

#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

/// The columns of each common table that its scans read.
using Wanted = std::map<Index, std::vector<bool>>;

/// Visits a tree from the top down, so each column's readers come before its definition.
class ColumnPruner {
 public:
  ColumnPruner(Wanted& wanted, const PlanContext& context) : wanted_(wanted), context_(context) {}

  PlanPtr prune(const Query& query) {
    for (const NodePtr& column : query.output) require(column);
    return prune(query.plan);
  }

 private:
  PlanPtr prune(const PlanPtr& plan) {
    const PlanPtr pruned = prune_operator(*plan);
    return pruned ? map_inputs(pruned, [this](const PlanPtr& input) { return prune(input); }) : prune(plan->input());
  }

  /// Null where the operator has nothing left to do.
  [[gnu::noinline]] PlanPtr prune_operator(const Plan& plan) {
    logical::Operator op = plan.op;
    if (!std::visit([this](auto& form) { return drop_unread(form); }, op)) return nullptr;
    if (!plan.is<logical::Project>()) for_each_operand(op, [this](const NodePtr& operand) { require(operand); });
    return make_plan(std::move(op), plan.inputs);
  }

  void require(const NodePtr& expression) {
    for_each_column(expression, [this](const NodePtr& column) { read_.insert(id_of(column)); });
    if (!expression->has_subquery) return;
    for_each_node(*expression, [this](const Node& node) {
      if (const auto* subquery = node.as<Subquery>()) want(subquery->table, 0);
    });
  }

  void want(Index table, Index position) {
    wanted_[table].resize(context_.common_tables[table].output.size());
    wanted_[table][position] = true;
  }

  [[nodiscard]] bool is_read(const NodePtr& column) const { return read_.contains(id_of(column)); }

  void narrow(logical::Selection& selection) const {
    logical::Selection kept;
    for (std::size_t i = 0; i < selection.columns.size(); ++i) {
      if (!is_read(selection.columns[i])) continue;
      kept.columns.push_back(selection.columns[i]);
      kept.positions.push_back(selection.positions[i]);
    }
    selection = std::move(kept);
  }

  void narrow(std::vector<Assignment>& calls) const {
    std::erase_if(calls, [this](const Assignment& call) { return !is_read(call.column); });
  }

  bool drop_unread(logical::Project& project) {
    for (const auto& [column, value] : std::views::reverse(project.assignments)) {
      if (is_read(column)) require(value);
    }
    narrow(project.assignments);
    return !project.assignments.empty();
  }

  bool drop_unread(logical::Window& window) {
    narrow(window.calls);
    return !window.calls.empty();
  }

  bool drop_unread(logical::Union& all) {
    logical::Selection selection = select_all(all.columns);
    narrow(selection);
    all.columns = selection.columns;
    for (Columns& branch : all.branches) {
      Columns kept;
      for (const Index position : selection.positions) kept.push_back(branch[position]);
      branch = std::move(kept);
    }
    return true;
  }

  template <class Operator>
  bool drop_unread(Operator& op) {
    if constexpr (requires { op.selection; }) narrow(op.selection);
    if constexpr (std::is_same_v<Operator, logical::Generate>) narrow(op.fields);
    if constexpr (std::is_same_v<Operator, logical::Aggregate>) narrow(op.calls);
    if constexpr (std::is_same_v<Operator, logical::CommonScan>) {
      for (const Index position : op.selection.positions) want(op.table, position);
    }
    return true;
  }

  Wanted& wanted_;
  const PlanContext& context_;
  ColumnSet read_;
};

}  // namespace

void prune_columns(Query& query, PlanContext& context) {
  Wanted wanted;
  query.plan = ColumnPruner(wanted, context).prune(query);
  const std::vector<Index> tables = common_tables_of(*query.plan, context.common_tables);
  for (const Index table : std::views::reverse(tables)) {
    // Scans name a column by its position, so one that none reads leaves a constant behind.
    Query& common = context.common_tables[table];
    std::vector<bool>& is_wanted = wanted[table];
    is_wanted.resize(common.output.size());
    for (std::size_t i = 0; i < is_wanted.size(); ++i) {
      if (!is_wanted[i] && is_column(*common.output[i])) common.output[i] = make_null(common.output[i]->type);
    }
    common.plan = ColumnPruner(wanted, context).prune(common);
  }
}

}  // namespace iskra::inline plan
