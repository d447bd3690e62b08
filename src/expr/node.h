// The bound tree: an expression with its names and types resolved. It is immutable, so threads share it.
#pragma once

#include <iskra/error.h>
#include <iskra/type.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "vector/vector.h"

namespace iskra::inline expr {

class Call;
struct Aggregate;
struct Node;
struct WindowFunction;
struct WindowSpec;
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
  /// The last argument only helps, and the kernel evaluates it where that pays.
  bool has_helper = false;
  /// The last argument is evaluated first, as a divisor is.
  bool reversed = false;
  /// Arguments after a NULL are evaluated all the same, so their errors show.
  bool evaluates_all = false;
  /// The kernel takes constant vectors as they are; otherwise they are expanded for it.
  bool takes_constants = false;
  /// The kernel cannot fail, and costs so little that it is not worth narrowing its rows.
  bool cheap = false;
  /// The kernel cannot fail, though it may be costly.
  bool infallible = false;
  /// The kernel keeps its arguments' failures from the row.
  bool catches = false;
  /// `Call::fail` gives NULL instead of an error.
  bool lenient = false;
  Volatility volatility = Volatility::pure;

  [[nodiscard]] bool takes_null(std::size_t argument) const {
    return (accepts_null >> (argument < 31 ? argument : 31) & 1) != 0;
  }
};

/// What a rewrite may take a call to mean. A function's declaration states it, so that no rule looks at a name.
enum class Meaning : std::uint8_t {
  other,
  conjunction,
  disjunction,
  negation,
  is_null,
  is_not_null,
  // The comparisons, from `equal` to `membership`.
  equal,
  null_safe_equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  membership,  // the first argument equals one of the others
  addition,
  subtraction,
  concatenation,
  struct_constructor,
  field,  // of a struct or an array of them; its position is the consumed argument
  input_file_name,
  time_window,
  window_time,
  host_function,  // even where it is not pure, it is not taken to be random
};

// The forms of a node.

struct Constant {
  /// One slot.
  Vector value;
  std::shared_ptr<const void> owner;
};

/// A variable of a lambda or, in the row's scope, an input of the evaluator.
struct VariableRef {
  ScopeId scope;
  Index position;
};

/// What the evaluator needs of an argument. It lies in the call, since a large set's nodes do not fit the cache.
struct Operand {
  enum class Form : std::uint8_t { call, variable, constant, shared, lambda, other };

  const Node* node;
  /// Of a variable or a shared value.
  Index position;
  Form form;
  bool cheap;
};

Operand operand_of(const Node& argument);

struct FunctionCall {
  Kernel kernel;
  Traits traits;
  Meaning meaning = Meaning::other;
  bool commutative = false;
  // `finish` sets these: how many arguments are evaluated before the kernel runs, and the first of them.
  std::uint32_t operand_count = 0;
  std::array<Operand, 3> operands = {};
};

/// Opens a scope for its body, the one argument.
struct Lambda {
  ScopeId scope;
  std::vector<Field> parameters;
  /// How many values `Program` has hoisted out of it.
  Index hoisted_count = 0;
};

/// Its argument is evaluated in the enclosing scope, and spread over this one.
struct Hoisted {
  /// Among the values that are hoisted from the same lambda.
  Index position;
};

/// Its argument stands in several places of one scope, and is computed where it is first reached. Without an argument
/// it is a member of a set, which has been computed before.
struct Shared {
  /// Among the scope's `count` shared values.
  Index position;
  Index count;
};

// A query replaces the forms below before the tree is evaluated.

/// Tells a column from all others in a statement's plan.
using ColumnId = std::int32_t;

struct ColumnRef {
  ColumnId id;
};

struct AggregateCall {
  std::shared_ptr<const Aggregate> function;
  /// The call as its function made it, once DISTINCT and FILTER are bound.
  NodePtr plain;
  bool distinct = false;
  /// The last argument chooses the rows.
  bool filtered = false;
};

/// A window function has `function` until OVER is bound, and any call with OVER has `spec`.
struct WindowCall {
  std::shared_ptr<const WindowFunction> function;
  std::shared_ptr<const WindowSpec> spec;
};

/// Its one argument has the node's own type: an array of structs, each of which is an output row.
struct GeneratorCall {
  /// Whether an empty or NULL array gives one row of NULLs.
  bool outer = false;
};

/// `grouping` and `grouping_id`: a bit for each argument, which is set where the row's grouping set leaves it out.
struct GroupingCall {
  bool is_id = false;
};

/// `window` and `session_window`, which stand for a column that a query adds to its rows.
struct TimeWindowCall {
  bool is_session = false;
};

/// Its arguments are the operands of IN, if any, and then the values that it reads from the query around it.
struct Subquery {
  /// Its query, among the statement's common tables.
  Index table;
};

struct Node {
  std::variant<FunctionCall, Constant, VariableRef, Lambda, Hoisted, Shared, ColumnRef, AggregateCall, WindowCall,
               GeneratorCall, GroupingCall, TimeWindowCall, Subquery>
      form;
  /// The first argument, such as a lambda's body. `finish` sets it, and it saves the evaluator a cache miss.
  const Node* first = nullptr;
  std::vector<NodePtr> arguments;
  Type type;
  /// Tells calls apart: two with the same name, type, `arguments` and `consumed` compute the same.
  std::string name;
  /// Constant arguments that were used up in making the kernel.
  std::vector<NodePtr> consumed;
  Span span;

  // `finish` derives these from the whole subtree.
  std::vector<ScopeId> scopes;  // those whose variables it reads, ascending; columns count as the row's
  Volatility volatility = Volatility::pure;
  bool cheap = true;
  bool can_fail = false;
  bool relational = false;  // holds an aggregate, a window, a generator or a grouping
  bool has_subquery = false;
  std::int32_t depth = 1;
  std::int64_t weight = 1;  // the number of nodes, counting a shared one each time
  std::uint64_t hash = 0;   // the same for trees that compute the same, also where commutative operands are swapped

  /// Null for another form.
  template <class Form>
  [[nodiscard]] const Form* as() const {
    return std::get_if<Form>(&form);
  }
  template <class Form>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Form>(form);
  }
  [[nodiscard]] Meaning meaning() const { return is<FunctionCall>() ? as<FunctionCall>()->meaning : Meaning::other; }

  [[nodiscard]] bool is_constant() const { return is<Constant>(); }
  [[nodiscard]] bool is_null() const { return is_constant() && constant().is_null(); }
  /// Whether Spark would fold it. It is still not a constant if it fails, or reads the clock.
  [[nodiscard]] bool is_foldable() const {
    return scopes.empty() && volatility != Volatility::per_call && !relational && !has_subquery;
  }
  [[nodiscard]] Cell constant() const { return {&std::get<Constant>(form).value, 0}; }
};

NodePtr finish(Node node);

/// A constant with its own copy of the value.
NodePtr make_constant(const Type& type, Cell value);
NodePtr make_null(const Type& type = {});

/// A constant from a value of a type in scalars.h. A DECIMAL needs its type.
template <class T>
NodePtr make_literal(T value, const Type& type = kind_of<T>) {
  if constexpr (std::is_same_v<T, Int128>) {
    if (storage_of(type) == Storage::int64) return make_literal(static_cast<std::int64_t>(value), type);
  }
  const Stored<T> stored = to_slot(value);
  const Vector vector = flat_vector(&stored, 1);
  return make_constant(type, {&vector, 0});
}

NodePtr make_variable(ScopeId scope, Index position, Field field);
NodePtr make_column(ColumnId id, Field field);
/// Reads a member of a set, and fails where that has failed.
NodePtr make_member(Index position, const Node& value, std::string name);
/// A call that no declaration stands behind.
NodePtr make_call(std::string name, Type type, std::vector<NodePtr> arguments, Kernel kernel, Traits traits = {},
                  Span span = {});

/// A copy of the node with other arguments.
NodePtr with_arguments(const Node& node, std::vector<NodePtr> arguments);

/// Replaces, from the top down, each node for which `replace` gives another. It does not look into replacements.
NodePtr rewrite(const NodePtr& node, const std::function<NodePtr(const NodePtr&)>& replace);

/// Calls `look` on each node, from the top down.
void for_each_node(const Node& node, const std::function<void(const Node&)>& look);

/// Whether two trees compute the same.
bool same_tree(const Node& left, const Node& right);

}  // namespace iskra::inline expr
