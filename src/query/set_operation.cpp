// UNION, INTERSECT and EXCEPT. The last two count each distinct row on either side.
#include <fmt/format.h>

#include <array>

#include "query/planner.h"
#include "types/coercion.h"

namespace iskra::inline query {
namespace {

class SetPlanner {
 public:
  SetPlanner(Planner& planner, Relation& rows, const Span& span) : planner_(planner), rows_(rows), span_(span) {}

  void add(const ast::SetOperation::Link& link, Relation right) {
    const std::vector<Type> types = common_types(right);
    const bool is_union = link.op == ast::SetOperation::Operator::union_;
    // A chain of unions is one, whose duplicates need to go only once.
    const bool continues = is_open_union_ && is_union && (!owes_distinct_ || !link.all) &&
                           std::ranges::equal(types, rows_.plan.input, {}, {}, &Node::type);
    if (!continues) start_union(types, !is_union);
    std::get<std::vector<Plan>>(rows_.plan.source).push_back(branch(std::move(right), types, !is_union, false));
    is_open_union_ = is_union;
    owes_distinct_ = is_union && !link.all;
    if (!is_union) compare_sides(link);
  }

  void finish() {
    if (std::exchange(owes_distinct_, false)) planner_.make_distinct(rows_, span_);
  }

 private:
  [[nodiscard]] std::vector<Type> common_types(const Relation& right) const {
    if (right.columns.size() != rows_.columns.size()) {
      throw Error("NUM_COLUMNS_MISMATCH",
                  fmt::format("The sides of a set operator have {} and {} columns.", rows_.columns.size(),
                              right.columns.size()),
                  span_);
    }
    std::vector<Type> types;
    for (std::size_t i = 0; i < right.columns.size(); ++i) {
      const std::array sides{rows_.columns[i].node->type, right.columns[i].node->type};
      const auto type = sides[0].same_shape(sides[1]) ? sides[0] : wider_type(sides, planner_.binder().settings().mode);
      if (!type) {
        throw Error("INCOMPATIBLE_COLUMN_TYPE",
                    fmt::format("Column {} is {} on one side and {} on the other.", i + 1, sides[0].to_sql(),
                                sides[1].to_sql()),
                    span_);
      }
      types.push_back(*type);
    }
    return types;
  }

  /// With `marked`, a last column says whether the side is the left one.
  Plan branch(Relation side, std::span<const Type> types, bool marked, bool is_left) {
    Plan& plan = side.plan;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const NodePtr value = planner_.binder().cast(side.columns[i].node, types[i], CastStyle::by_mode, span_);
      plan.output.push_back(planner_.column_for(value, plan.steps));
    }
    if (marked) plan.output.push_back(planner_.column_for(make_literal(is_left), plan.steps));
    return std::move(plan);
  }

  void start_union(std::span<const Type> types, bool marked) {
    if (const int limit = planner_.context().options().limits.nesting; ++levels_ > limit) {
      throw Error("LIMIT_EXCEEDED.NESTING",
                  fmt::format("The set operators nest deeper than {} levels (Limits::nesting).", limit));
    }
    finish();
    std::vector<Plan> branches;
    branches.push_back(branch({std::move(rows_.plan), rows_.columns}, types, marked, true));
    Columns input;
    for (const NodePtr& column : branches.front().output)
      input.push_back(planner_.new_column({column->name, column->type}));
    for (std::size_t i = 0; i < types.size(); ++i) rows_.columns[i].node = input[i];
    rows_.plan = {.source = std::move(branches), .input = std::move(input)};
  }

  NodePtr call(std::string_view function, std::initializer_list<NodePtr> arguments) {
    std::vector<Bound> operands;
    for (const NodePtr& argument : arguments) operands.push_back({argument});
    return planner_.binder().call(function, std::move(operands), span_);
  }

  Compute count_if(const NodePtr& condition) {
    const NodePtr plain = call("count_if", {condition});
    Node node = *plain;
    std::get<AggregateCall>(node.form).plain = plain;
    return {planner_.new_column({"count", Kind::int64}), iskra::finish(std::move(node))};
  }

  void compare_sides(const ast::SetOperation::Link& link) {
    std::vector<Step>& steps = rows_.plan.steps;
    const NodePtr is_left = rows_.plan.input.back();
    const std::vector counts = {count_if(is_left), count_if(planner_.column_for(call("not", {is_left}), steps))};
    planner_.make_distinct(rows_, span_);
    std::get<Group>(steps.back().form).calls = counts;
    const NodePtr& left = counts[0].column;
    const NodePtr& right = counts[1].column;
    const NodePtr zero = make_literal(std::int64_t{0});
    const NodePtr copies =
        link.op == ast::SetOperation::Operator::intersect ? call("least", {left, right}) : call("-", {left, right});
    if (link.all) {
      const NodePtr count = planner_.binder().cast(copies, Kind::int32, CastStyle::strict, span_);
      planner_.generate(call("explode", {call("array_repeat", {make_null(), count})}), {}, false, steps);
    } else {
      const bool intersects = link.op == ast::SetOperation::Operator::intersect;
      steps.push_back({Filter{intersects ? call(">", {copies, zero}) : call("=", {right, zero})}});
    }
  }

  Planner& planner_;
  Relation& rows_;
  const Span& span_;
  bool is_open_union_ = false;
  bool owes_distinct_ = false;
  int levels_ = 0;
};

}  // namespace

Relation Planner::set_operation(const ast::SetOperation& operation, const Span& span) {
  Relation rows = query(*operation.first);
  SetPlanner chain(*this, rows, span);
  for (const ast::SetOperation::Link& link : operation.links) chain.add(link, query(*link.operand));
  chain.finish();
  return rows;
}

}  // namespace iskra::inline query
