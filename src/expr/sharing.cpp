#include "expr/sharing.h"

#include <deque>
#include <unordered_map>

#include "base/interrupt.h"

namespace iskra::inline expr {
namespace {

/// Walks the trees twice in the same order: to count the subtrees, and to wrap those that repeat. It does not enter a
/// repetition, so a part that stands only within one repeated tree counts once.
class Sharing {
 public:
  explicit Sharing(Index reserved) : scopes_{{nullptr, reserved}} {}

  Index run(std::span<NodePtr> trees) {
    for (const NodePtr& tree : trees) count(*tree, scopes_.front());
    if (has_repeats_) {
      for (NodePtr& tree : trees) tree = wrap(tree);
    }
    return scopes_.front().count;
  }

 private:
  struct Scope {
    Scope* outer;
    Index count = 0;
  };

  struct Subtree {
    const Node* first;
    Scope* scope;
    std::optional<Index> position = {};
    NodePtr wrapped = nullptr;
  };

  /// A small tree of cheap calls costs less than looking it up.
  static bool is_worth_sharing(const Node& node) {
    return (node.is<FunctionCall>() || node.is<Hoisted>()) && node.volatility != Volatility::per_call &&
           !node.relational && (node.is<Hoisted>() || !node.cheap || node.weight > 3);
  }

  void count(const Node& node, Scope& scope) {
    poller_.step();
    if (is_worth_sharing(node)) {
      for (auto [entry, end] = subtrees_.equal_range(node.hash); entry != end; ++entry) {
        Subtree& known = entry->second;
        if (known.scope != &scope || !same_tree(*known.first, node)) continue;
        if (!known.position) known.position = scope.count++;
        has_repeats_ = true;
        return visits_.push_back(&known);
      }
      visits_.push_back(&subtrees_.emplace(node.hash, Subtree{&node, &scope})->second);
    }
    // What is hoisted out of the row's scope is computed in a scope of its own.
    const bool leaves = node.is<Hoisted>() && scope.outer != nullptr;
    Scope& inner = leaves                                    ? *scope.outer
                   : node.is<Lambda>() || node.is<Hoisted>() ? scopes_.emplace_back(Scope{&scope})
                                                             : scope;
    for (const NodePtr& argument : node.arguments) count(*argument, inner);
  }

  NodePtr wrap(const NodePtr& node) {
    Subtree* subtree = is_worth_sharing(*node) ? visits_[next_visit_++] : nullptr;
    if (subtree != nullptr && subtree->wrapped) return subtree->wrapped;
    std::vector<NodePtr> arguments;
    for (const NodePtr& argument : node->arguments) arguments.push_back(wrap(argument));
    NodePtr own = arguments == node->arguments ? node : with_arguments(*node, std::move(arguments));
    return subtree != nullptr && subtree->position ? shared(*subtree, std::move(own)) : own;
  }

  [[gnu::noinline]] static NodePtr shared(Subtree& subtree, NodePtr value) {
    Node node{.form = Shared{*subtree.position, subtree.scope->count}, .type = value->type, .name = "shared"};
    node.arguments.push_back(std::move(value));
    return subtree.wrapped = finish(std::move(node));
  }

  std::deque<Scope> scopes_;
  std::unordered_multimap<std::uint64_t, Subtree> subtrees_;
  std::vector<Subtree*> visits_;
  std::size_t next_visit_ = 0;
  bool has_repeats_ = false;
  InterruptPoller poller_;
};

}  // namespace

Index share_subtrees(std::span<NodePtr> trees, Index reserved) {
  // The smallest tree with a repetition is `f(g(x), g(x))`.
  constexpr std::int64_t least_weight = 5;
  if (trees.size() == 1 && (trees.front()->weight < least_weight || trees.front()->depth < 3)) return reserved;
  return Sharing(reserved).run(trees);
}

}  // namespace iskra::inline expr
