#include "expr/program.h"

#include <algorithm>

#include "base/simd.h"
#include "expr/sharing.h"
#include "vector/copy.h"
#include "vector/gather.h"

namespace iskra::inline expr {
namespace {

/// Puts each node in the innermost scope whose variables it reads.
class Hoister {
 public:
  explicit Hoister(bool hoists_calls) : hoists_calls_(hoists_calls) {}

  NodePtr place(const NodePtr& node) {
    if (node->is_constant()) return node;
    if (node->is<Lambda>()) return place_lambda(*node);
    if (belongs_outside(*node)) return hoist(node);
    std::vector<NodePtr> arguments;
    arguments.reserve(node->arguments.size());
    for (const NodePtr& argument : node->arguments) arguments.push_back(place(argument));
    return arguments == node->arguments ? node : with_arguments(*node, std::move(arguments));
  }

 private:
  struct Open {
    ScopeId scope;
    Index hoisted = 0;
  };

  [[nodiscard]] bool belongs_outside(const Node& node) const {
    const bool may_move =
        node.is<VariableRef>() || node.is<Shared>() || (hoists_calls_ && node.volatility != Volatility::per_call);
    return may_move && !open_.empty() && !std::ranges::binary_search(node.scopes, open_.back().scope);
  }

  [[gnu::noinline]] static NodePtr wrap(NodePtr inner, Index position) {
    Node hoisted{.form = Hoisted{position}, .type = inner->type, .name = "hoisted"};
    hoisted.arguments.push_back(std::move(inner));
    return finish(std::move(hoisted));
  }

  [[gnu::noinline]] static NodePtr rebuild(const Node& lambda, NodePtr body, Index hoisted) {
    Node copy = lambda;
    copy.arguments.front() = std::move(body);
    std::get<Lambda>(copy.form).hoisted_count = hoisted;
    return finish(std::move(copy));
  }

  NodePtr hoist(const NodePtr& node) {
    Open left = open_.back();
    open_.pop_back();
    NodePtr placed = wrap(place(node), left.hoisted++);
    open_.push_back(left);
    return placed;
  }

  NodePtr place_lambda(const Node& lambda) {
    open_.push_back({lambda.as<Lambda>()->scope});
    NodePtr body = place(lambda.arguments.front());
    const Index hoisted = open_.back().hoisted;
    open_.pop_back();
    return rebuild(lambda, std::move(body), hoisted);
  }

  bool hoists_calls_;
  std::vector<Open> open_ = {{row_scope}};
};

}  // namespace

Program::Program(std::vector<NodePtr> expressions, bool rewrites, Index members)
    : roots_(std::move(expressions)), shared_count_(members) {
  Hoister hoister(rewrites);
  for (NodePtr& root : roots_) root = hoister.place(root);
  if (rewrites) shared_count_ = share_subtrees(roots_, members);
}

Vector Program::run(QueryContext& context, Arena& arena, std::span<const Vector> columns, Index rows) const {
  if (rows == 0) return null_vector(arena, type(), 0);
  EvalContext eval{context, arena, rows, columns.data()};
  const Vector result = this->run(eval);
  if (eval.failures != nullptr) throw to_error(*eval.failures[first_failed_row(eval)]);
  return expand(arena, result);
}

Index first_failed_row(const EvalContext& eval) {
  if (eval.failures == nullptr) return eval.size;
  const auto has_failed = [](const Failure* failure) { return failure != nullptr; };
  return static_cast<Index>(std::find_if(eval.failures, eval.failures + eval.size, has_failed) - eval.failures);
}

std::span<const Index> failed_rows(const EvalContext& eval) {
  if (eval.failures == nullptr) return {};
  const auto has_failed = [failures = eval.failures](Index row) { return failures[row] != nullptr; };
  return rows_in(eval.arena, tabulate(eval.arena.allocate<std::uint8_t>(eval.size), eval.size, has_failed), eval.size);
}

Vector without_failed_rows(const EvalContext& eval, const Vector& values) {
  if (eval.failures == nullptr) return values;
  const auto is_sound = [failures = eval.failures](Index row) { return failures[row] == nullptr; };
  return with_nulls(eval.arena, values, tabulate(eval.arena.allocate<std::uint8_t>(eval.size), eval.size, is_sound));
}

Error to_error(const Failure& failure) { return {failure.condition, failure.message, failure.node->span}; }

NodePtr compute_constant(const NodePtr& expression, QueryContext& context) {
  if (expression->is_constant()) return expression;
  Arena arena(&context.tracker());
  const Program program(expression);
  const Vector value = program.run(context, arena, {}, 1);
  context.tracker().require(expanded_size(value, context.tracker().limit()));
  return make_constant(expression->type, {&value, 0});
}

}  // namespace iskra::inline expr
