// The bound tree: an expression with its names and types resolved. It is immutable, so threads share it.
#pragma once

#include <iskra/error.h>
#include <iskra/type.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline expr {

class Call;
struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// Computes a call for a batch of rows.
using Kernel = std::function<Vector(Call&)>;

/// Names the row, or the variables of one lambda.
using ScopeId = std::int32_t;
inline constexpr ScopeId row_scope = 0;

enum class Volatility : std::uint8_t {
  pure,      // may be folded
  per_run,   // may be hoisted, but not folded: current_timestamp()
  per_call,  // stays where it is written: rand()
};

/// How the evaluator treats a call.
struct Traits {
  static constexpr std::uint32_t every_argument = ~std::uint32_t{0};

  /// Bit i: argument i may be NULL (the last bit stands for the rest). A NULL in another makes the result NULL.
  std::uint32_t accepts_null = 0;
  /// The kernel evaluates the arguments itself, and decides about NULLs.
  bool lazy = false;
  /// The last argument is evaluated first, as a divisor is.
  bool reversed = false;
  /// Arguments after a NULL are evaluated all the same, so their errors show.
  bool evaluates_all = false;
  /// The kernel takes constant vectors as they are; otherwise they are expanded for it.
  bool takes_constants = false;
  /// The kernel cannot fail, and costs so little that it is not worth narrowing its rows.
  bool cheap = false;
  /// `Call::fail` gives NULL instead of an error.
  bool lenient = false;
  Volatility volatility = Volatility::pure;

  [[nodiscard]] bool takes_null(std::size_t argument) const {
    return (accepts_null >> (argument < 31 ? argument : 31) & 1) != 0;
  }
};

/// What a query's operator needs to run an aggregate, a window function or a generator.
struct Operation {
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;
};

struct Node {
  enum class Role : std::uint8_t {
    constant,
    variable,  // variable `slot` of `scope`; in the row's scope, a column
    call,
    lambda,   // opens `scope` for its body, the one argument
    hoisted,  // its argument is evaluated in the enclosing scope, and spread over this one
    // A query takes these out of the tree before it is evaluated.
    aggregate,
    window,
    generator,
  };

  Role role = Role::call;
  Traits traits;
  ScopeId scope = row_scope;
  Index slot = 0;
  std::vector<NodePtr> arguments;
  Kernel kernel;
  /// A constant's one slot, and the owner of its memory.
  Vector value;
  std::shared_ptr<const void> owner;
  std::shared_ptr<const Operation> operation;

  Type type;
  /// Tells calls apart: two with the same name, type, `arguments` and `consumed` compute the same.
  std::string name;
  /// Constant arguments that were used up in making the kernel.
  std::vector<NodePtr> consumed;
  /// A lambda's variables.
  std::vector<Field> parameters;
  Span span;

  // `finish` derives these from the whole subtree.
  std::vector<ScopeId> scopes;  // those whose variables it reads, ascending
  Volatility volatility = Volatility::pure;
  bool cheap = true;
  bool relational = false;  // holds an aggregate, a window or a generator
  std::int32_t depth = 1;
  std::int64_t weight = 1;  // the number of nodes, counting a shared one each time

  [[nodiscard]] bool is_constant() const { return role == Role::constant; }
  [[nodiscard]] bool is_null() const { return is_constant() && value.is_null(0); }
  /// Whether Spark would fold it. It is still not a constant if it fails, or reads the clock.
  [[nodiscard]] bool is_foldable() const { return scopes.empty() && volatility != Volatility::per_call && !relational; }
  [[nodiscard]] Cell constant() const { return {&value, 0}; }
};

NodePtr finish(Node node);

/// A constant with its own copy of the value.
NodePtr make_constant(const Type& type, Cell value);
NodePtr make_null(const Type& type = {});

/// A constant from a value of a type in scalars.h. A DECIMAL needs its type.
template <class T>
NodePtr make_literal(T value, const Type& type = kind_of<T>) {
  const Stored<T> stored = value;
  const Vector vector = flat_vector(&stored, 1);
  return make_constant(type, {&vector, 0});
}

NodePtr make_variable(ScopeId scope, Index slot, Field field);
inline NodePtr make_column(Index slot, Field field) { return make_variable(row_scope, slot, std::move(field)); }

/// A copy of the node with other arguments.
NodePtr with_arguments(const Node& node, std::vector<NodePtr> arguments);

/// Replaces, from the top down, each node for which `replace` gives another. It does not look into replacements.
NodePtr rewrite(const NodePtr& node, const std::function<NodePtr(const NodePtr&)>& replace);

/// Calls `look` on each node, from the top down.
void for_each_node(const Node& node, const std::function<void(const Node&)>& look);

/// Whether two trees compute the same.
bool same_tree(const Node& left, const Node& right);

}  // namespace iskra::inline expr
