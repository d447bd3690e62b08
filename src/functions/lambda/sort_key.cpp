// A comparator that sees its variables only through comparisons of one key has just three cases. Trying each of them
// shows whether it sorts by that key.
#include <algorithm>
#include <array>

#include "expr/let.h"
#include "expr/program.h"
#include "functions/lambda/comparator.h"

namespace iskra::inline functions {
namespace {

struct Comparison {
  Meaning meaning;
  /// The result when the left side is less, equal and greater.
  std::array<bool, 3> results;
};

constexpr std::array<Comparison, 7> comparisons = {{{Meaning::less, {true, false, false}},
                                                    {Meaning::less_or_equal, {true, true, false}},
                                                    {Meaning::equal, {false, true, false}},
                                                    {Meaning::null_safe_equal, {false, true, false}},
                                                    {Meaning::not_equal, {true, false, true}},
                                                    {Meaning::greater_or_equal, {false, true, true}},
                                                    {Meaning::greater, {false, false, true}}}};

class KeyFinder {
 public:
  explicit KeyFinder(const Node& comparator) : comparator_(comparator), lambda_(*comparator.as<Lambda>()) {}

  std::optional<ComparatorKey> find() {
    const NodePtr& body = comparator_.arguments.front();
    if (body->volatility != Volatility::pure) return std::nullopt;
    if (body->meaning() == Meaning::subtraction) {
      const int side = sides_of(*body);
      return side == 0 ? std::nullopt : std::optional(ComparatorKey{key_lambda(), side < 0, true});
    }
    std::array<bool, 3> moves_first = {};
    for (int order = -1; order <= 1; ++order) {
      const std::optional<std::int32_t> result = try_case(body, order);
      if (!result || !key_) return std::nullopt;
      moves_first[order + 1] = *result < 0;
    }
    if (moves_first[1] || moves_first[0] == moves_first[2]) return std::nullopt;
    return ComparatorKey{key_lambda(), moves_first[2]};
  }

 private:
  [[nodiscard]] bool is_variable(const Node& node) const {
    return node.is<VariableRef>() && node.as<VariableRef>()->scope == lambda_.scope;
  }

  /// Which of the two variables a tree reads.
  struct Reads {
    bool first = false;
    bool second = false;

    [[nodiscard]] bool only_one() const { return first != second; }
  };

  [[nodiscard]] Reads variables_in(const Node& tree) const {
    Reads read;
    for_each_node(tree, [&](const Node& node) {
      if (is_variable(node)) (node.as<VariableRef>()->position == 0 ? read.first : read.second) = true;
    });
    return read;
  }

  [[nodiscard]] NodePtr over_first_variable(const NodePtr& tree) const {
    return rewrite(tree, [&](const NodePtr& node) {
      return is_variable(*node) ? make_variable(lambda_.scope, 0, lambda_.parameters.front()) : nullptr;
    });
  }

  /// 1 for a call on (key(a), key(b)), -1 for one on (key(b), key(a)), and 0 for any other.
  int sides_of(const Node& call) {
    if (call.arguments.size() != 2) return 0;
    const Reads left = variables_in(*call.arguments[0]);
    const Reads right = variables_in(*call.arguments[1]);
    if (!left.only_one() || !right.only_one() || left.first == right.first) return 0;
    const NodePtr key = key_ ? key_ : over_first_variable(call.arguments[0]);
    const auto is_key = [&](const NodePtr& side) { return same_tree(*key, *over_first_variable(side)); };
    const auto is_outside = [&](ScopeId scope) {
      return scope == lambda_.scope || std::ranges::binary_search(comparator_.scopes, scope);
    };
    if (!std::ranges::all_of(call.arguments, is_key) || !std::ranges::all_of(key->scopes, is_outside)) return 0;
    key_ = key;
    return left.first ? 1 : -1;
  }

  NodePtr settle_comparison(const Node& node, int order) {
    const auto* comparison = std::ranges::find(comparisons, node.meaning(), &Comparison::meaning);
    const int side = comparison != comparisons.end() ? sides_of(node) : 0;
    return side == 0 ? nullptr : make_literal(comparison->results[side * order + 1]);
  }

  [[nodiscard]] NodePtr settle_null_test(const Node& node) const {
    if (node.meaning() != Meaning::is_null && node.meaning() != Meaning::is_not_null) return nullptr;
    const NodePtr& tested = node.arguments.front();
    const bool is_present = is_variable(*tested) || (key_ && variables_in(*tested).only_one() &&
                                                     same_tree(*key_, *over_first_variable(tested)));
    return is_present ? make_literal(node.meaning() == Meaning::is_not_null) : nullptr;
  }

  /// The comparator's result where the first key is less (-1), equal or greater, if that settles it.
  std::optional<std::int32_t> try_case(const NodePtr& body, int order) {
    NodePtr settled = rewrite(body, [&](const NodePtr& node) { return settle_comparison(*node, order); });
    settled = rewrite(settled, [&](const NodePtr& node) { return settle_null_test(*node); });
    if (!settled->is_foldable() || !settled->cheap) return std::nullopt;
    const Options options;
    QueryContext context(options);
    settled = compute_constant(settled, context);
    return settled->is_null() ? std::nullopt : std::optional(settled->constant().as<std::int32_t>());
  }

  [[nodiscard]] NodePtr key_lambda() const { return make_lambda(lambda_.scope, {lambda_.parameters.front()}, key_); }

  const Node& comparator_;
  const Lambda& lambda_;
  NodePtr key_;
};

}  // namespace

std::optional<ComparatorKey> find_sort_key(const Node& comparator) { return KeyFinder(comparator).find(); }

}  // namespace iskra::inline functions
