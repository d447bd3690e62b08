#include "expr/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "vector/compare.h"
#include "vector/copy.h"
#include "vector/gather.h"

namespace iskra::inline expr {
namespace {

/// Shared subtrees can make a short text stand for an exponentially large tree.
constexpr std::int64_t max_weight = 4'000'000;
/// A bound tree is deeper than its text, by casts and formulas. This keeps its walks within a stack of 1 MiB.
constexpr std::int32_t max_depth = 2'100;

void add_scope(std::vector<ScopeId>& scopes, ScopeId scope) {
  const auto place = std::ranges::lower_bound(scopes, scope);
  if (place == scopes.end() || *place != scope) scopes.insert(place, scope);
}

/// Stricter than SQL's equality: the two zeros differ.
bool identical(Cell left, Cell right) {
  if (left.is_null() || right.is_null()) return left.is_null() == right.is_null();
  const Storage storage = left.vector->storage;
  if (storage == Storage::text) return left.as<std::string_view>() == right.as<std::string_view>();
  if (is_flat(storage)) {
    const std::size_t width = width_of(storage);
    const auto bytes = [width](Cell value) {
      return static_cast<const char*>(value.vector->data) + width * value.slot;
    };
    return std::memcmp(bytes(left), bytes(right), width) == 0;
  }
  const bool is_list = storage == Storage::list;
  bool same = !is_list || left.length() == right.length();
  for (Index i = 0; same && i < (is_list ? left.length() : left.vector->child_count); ++i) {
    same = is_list ? identical(left.element(i), right.element(i)) : identical(left.field(i), right.field(i));
  }
  return same;
}

/// It leaves out the scopes' ids, in which equal lambdas differ.
std::uint64_t hash_node(const Node& node) {
  if (node.is_constant()) return is_flat(node.constant().vector->storage) ? hash_of(node.constant()) : 0;
  if (const auto* column = node.as<ColumnRef>()) return mix_hash(column->id, 1);
  if (const auto* variable = node.as<VariableRef>()) return mix_hash(variable->position, 2);

  const bool commutes = node.is<FunctionCall>() && node.as<FunctionCall>()->commutative;
  std::uint64_t hash = hash_text(node.name);
  // The sum wraps.
  for (const NodePtr& part : node.arguments)
    hash = commutes ? hash + mix_hash(part->hash, 3) : mix_hash(hash, part->hash);
  for (const NodePtr& part : node.consumed) hash = mix_hash(hash, part->hash);
  return hash;
}

/// `renamed` pairs the scopes of the lambdas around the two nodes.
bool same_tree(const Node& left, const Node& right, std::vector<std::pair<ScopeId, ScopeId>>& renamed) {
  if (&left == &right && renamed.empty()) return true;
  if (left.form.index() != right.form.index() || left.hash != right.hash || left.type != right.type) return false;
  if (left.is_constant()) return identical(left.constant(), right.constant());
  if (const auto* column = left.as<ColumnRef>()) return column->id == right.as<ColumnRef>()->id;
  if (const auto* variable = left.as<VariableRef>()) {
    const auto pair = std::ranges::find(renamed, variable->scope, &std::pair<ScopeId, ScopeId>::first);
    const auto [scope, position] = *right.as<VariableRef>();
    return position == variable->position && scope == (pair == renamed.end() ? variable->scope : pair->second);
  }
  const auto* call = left.as<FunctionCall>();
  if (left.name != right.name || (call != nullptr && call->traits.volatility == Volatility::per_call)) return false;
  const auto* lambda = left.as<Lambda>();
  if (lambda != nullptr) renamed.emplace_back(lambda->scope, right.as<Lambda>()->scope);
  const auto same = [&](const NodePtr& a, const NodePtr& b) { return same_tree(*a, *b, renamed); };
  const bool result = std::ranges::equal(left.arguments, right.arguments, same) &&
                      std::ranges::equal(left.consumed, right.consumed, same);
  if (lambda != nullptr) renamed.pop_back();
  return result;
}

}  // namespace

Operand operand_of(const Node& argument) {
  using enum Operand::Form;
  if (const auto* read = argument.as<VariableRef>()) return {&argument, read->position, variable, true};
  if (const auto* read = argument.as<Shared>()) return {&argument, read->position, shared, argument.cheap};
  const Operand::Form form = argument.is<FunctionCall>() ? call
                             : argument.is_constant()    ? constant
                             : argument.is<Lambda>()     ? lambda
                                                         : other;
  return {&argument, 0, form, argument.cheap};
}

NodePtr finish(Node node) {
  auto* call = std::get_if<FunctionCall>(&node.form);
  if (call != nullptr) {
    call->operand_count = call->traits.lazy ? 0 : node.arguments.size() - (call->traits.has_helper ? 1 : 0);
    for (std::size_t i = 0; i < std::min(call->operands.size(), node.arguments.size()); ++i)
      call->operands[i] = operand_of(*node.arguments[i]);
  }
  node.first = node.arguments.empty() ? nullptr : node.arguments.front().get();
  node.scopes.clear();
  node.volatility = call != nullptr ? call->traits.volatility : Volatility::pure;
  node.cheap = call == nullptr || call->traits.cheap;
  node.can_fail = !node.cheap && !call->traits.infallible;
  node.relational = node.is<AggregateCall>() || node.is<WindowCall>() || node.is<GeneratorCall>() ||
                    node.is<GroupingCall>() || node.is<TimeWindowCall>();
  node.has_subquery = node.is<Subquery>();
  node.depth = 1;
  node.weight = 1;
  for (const NodePtr& argument : node.arguments) {
    for (const ScopeId scope : argument->scopes) add_scope(node.scopes, scope);
    node.volatility = std::max(node.volatility, argument->volatility);
    node.cheap = node.cheap && argument->cheap;
    node.can_fail = node.can_fail || argument->can_fail;
    node.relational = node.relational || argument->relational;
    node.has_subquery = node.has_subquery || argument->has_subquery;
    node.depth = std::max(node.depth, argument->depth + (node.is<Hoisted>() || node.is<Shared>() ? 0 : 1));
    node.weight += argument->weight;
  }
  if (call != nullptr && call->traits.catches) node.can_fail = false;
  if (const auto* variable = node.as<VariableRef>()) node.scopes.push_back(variable->scope);
  const bool is_member = node.is<Shared>() && node.arguments.empty();
  if (node.is<ColumnRef>() || is_member) node.scopes.push_back(row_scope);
  node.hash = hash_node(node);
  if (const auto* lambda = node.as<Lambda>()) std::erase(node.scopes, lambda->scope);
  if (node.weight > max_weight) {
    throw Error("LIMIT_EXCEEDED.EXPRESSION_SIZE",
                fmt::format("The expression expands to more than {} parts.", max_weight));
  }
  if (node.depth > max_depth) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("The expression expands to more than {} levels.", max_depth));
  }
  return std::make_shared<const Node>(std::move(node));
}

NodePtr make_constant(const Type& type, Cell value) {
  Arena scratch;
  const Vector one = slice(scratch, *value.vector, value.slot, 1);
  const auto arena = std::make_shared<Arena>();
  arena->reserve(expanded_size(one, ~std::size_t{0}));
  return finish({.form = Constant{deep_copy(*arena, one), arena}, .type = type});
}

NodePtr make_null(const Type& type) {
  Arena arena;
  const Vector null = null_vector(arena, type, 1);
  return make_constant(type, {&null, 0});
}

NodePtr make_variable(ScopeId scope, Index position, Field field) {
  return finish({.form = VariableRef{scope, position}, .type = std::move(field.type), .name = std::move(field.name)});
}

NodePtr make_column(ColumnId id, Field field) {
  return finish({.form = ColumnRef{id}, .type = std::move(field.type), .name = std::move(field.name)});
}

NodePtr make_member(Index position, const Node& value, std::string name) {
  Node member = *finish({.form = Shared{position, 0}, .type = value.type, .name = std::move(name)});
  member.can_fail = value.can_fail;
  member.cheap = !value.can_fail;
  return std::make_shared<const Node>(std::move(member));
}

NodePtr make_call(std::string name, Type type, std::vector<NodePtr> arguments, Kernel kernel, Traits traits,
                  Span span) {
  return finish({.form = FunctionCall{std::move(kernel), traits},
                 .arguments = std::move(arguments),
                 .type = std::move(type),
                 .name = std::move(name),
                 .span = std::move(span)});
}

NodePtr with_arguments(const Node& node, std::vector<NodePtr> arguments) {
  Node copy = node;
  copy.arguments = std::move(arguments);
  return finish(std::move(copy));
}

NodePtr rewrite(const NodePtr& node, const std::function<NodePtr(const NodePtr&)>& replace) {
  if (NodePtr replacement = replace(node)) return replacement;
  std::vector<NodePtr> arguments;
  arguments.reserve(node->arguments.size());
  for (const NodePtr& argument : node->arguments) arguments.push_back(rewrite(argument, replace));
  return arguments == node->arguments ? node : with_arguments(*node, std::move(arguments));
}

void for_each_node(const Node& node, const std::function<void(const Node&)>& look) {
  look(node);
  for (const NodePtr& argument : node.arguments) for_each_node(*argument, look);
}

bool same_tree(const Node& left, const Node& right) {
  std::vector<std::pair<ScopeId, ScopeId>> renamed;
  return same_tree(left, right, renamed);
}

}  // namespace iskra::inline expr
