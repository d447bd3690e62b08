// UNION, INTERSECT and EXCEPT. The last two count each distinct row on either side.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bind/query/query_binder.h"
#include "types/coercion.h"

namespace iskra::inline bind {
namespace {

using SetOperator = ast::SetOperation::Operator;

class SetBinder {
 public:
  SetBinder(QueryBinder& query, Relation first, const Span& span)
      : query_(query), plans_(query.plans()), rows_(std::move(first)), span_(span) {
    rows_.drop_hidden();
  }

  void add(const ast::SetOperation::Link& link, const Relation& right) {
    const std::vector<Type> types = common_types(right);
    const bool is_union = link.op == SetOperator::union_;
    // A chain of unions is one, whose duplicates need to go only once.
    const bool continues = !branches_.empty() && is_union && (!owes_distinct_ || !link.all) &&
                           std::ranges::equal(types, union_.columns, {}, {}, &Node::type);
    if (!continues) start_union(types, !is_union);
    add_branch(right, types, is_union ? nullptr : make_literal(false));
    owes_distinct_ = is_union && !link.all;
    if (!is_union) compare_sides(link);
  }

  Relation finish() {
    close_union();
    return std::move(rows_);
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
      const auto type = sides[0].same_shape(sides[1]) ? sides[0] : wider_type(sides, query_.binder().settings.mode);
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

  /// `is_left`, if given, is a last column.
  void add_branch(const Relation& side, std::span<const Type> types, const NodePtr& is_left) {
    std::vector<Assignment> casts;
    Columns& columns = union_.branches.emplace_back();
    for (std::size_t i = 0; i < types.size(); ++i) {
      columns.push_back(
          plans_.column_for(query_.binder().cast(side.columns[i].node, types[i], CastStyle::by_mode, span_), casts));
    }
    if (is_left) columns.push_back(plans_.column_for(is_left, casts));
    branches_.push_back(make_project(side.plan, std::move(casts)));
  }

  void start_union(std::span<const Type> types, bool marks_sides) {
    close_union();
    add_branch(rows_, types, marks_sides ? make_literal(true) : nullptr);
    union_.columns = plans_.new_columns_like(union_.branches.front());
    for (std::size_t i = 0; i < types.size(); ++i) rows_.columns[i].node = union_.columns[i];
  }

  void close_union() {
    if (branches_.empty()) return;
    rows_.plan = make_plan(std::exchange(union_, {}), std::exchange(branches_, {}));
    if (std::exchange(owes_distinct_, false)) query_.make_distinct(rows_, span_);
  }

  Assignment count_if(const NodePtr& condition) {
    return {plans_.new_column({"count", Kind::int64}), complete_aggregate(plans_.call("count_if", {condition}))};
  }

  void compare_sides(const ast::SetOperation::Link& link) {
    const NodePtr is_left = union_.columns.back();
    close_union();
    std::vector<Assignment> negation;
    const std::vector counts = {count_if(is_left),
                                count_if(plans_.column_for(plans_.call("not", {is_left}), negation))};
    rows_.plan = make_project(rows_.plan, std::move(negation));
    query_.make_distinct(rows_, span_);
    logical::Aggregate groups = *rows_.plan->as<logical::Aggregate>();
    groups.calls.append_range(counts);
    rows_.plan = make_plan(std::move(groups), rows_.plan->inputs);

    const NodePtr& left = counts[0].column;
    const NodePtr& right = counts[1].column;
    const NodePtr zero = make_literal(std::int64_t{0});
    const bool intersects = link.op == SetOperator::intersect;
    const NodePtr copies = plans_.call(intersects ? "least" : "-", {left, right});
    if (link.all) {
      const NodePtr count = query_.binder().cast(copies, Kind::int32, CastStyle::strict, span_);
      query_.generate(rows_.plan, plans_.call("explode", {plans_.call("array_repeat", {make_null(), count})}), {},
                      false);
    } else {
      rows_.plan =
          make_filter(rows_.plan, {intersects ? plans_.call(">", {copies, zero}) : plans_.call("=", {right, zero})});
    }
  }

  QueryBinder& query_;
  PlanContext& plans_;
  Relation rows_;
  const Span& span_;
  /// The union that is still growing, if there are branches.
  logical::Union union_;
  std::vector<PlanPtr> branches_;
  bool owes_distinct_ = false;
};

}  // namespace

Relation QueryBinder::set_operation(Relation first, std::span<const ast::SetOperation::Link> links, const Span& span) {
  const auto chain = std::make_unique<SetBinder>(*this, std::move(first), span);
  for (const ast::SetOperation::Link& link : links) chain->add(link, query(*link.operand));
  return chain->finish();
}

}  // namespace iskra::inline bind
