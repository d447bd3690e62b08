// One call of a function while it is being bound: its arguments, and the means to check them and make its node.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/node.h"
#include "types/settings.h"

namespace iskra::inline expr {

struct Function;

/// How firmly a string holds to its collation. Where strings meet, the firmest gives its collation to the others.
enum class CollationStrength : std::uint8_t {
  unstated,  // `fallback` for a plain constant, and otherwise `implicit`
  fallback,  // as of a literal
  implicit,  // as of a column
  stated,    // by COLLATE
};

/// An expression as the binder gives it.
struct Bound {
  NodePtr node;
  /// Spark's name for a column that holds it, such as `(a + 1)`. It is empty where no name is wanted.
  std::string display;
  /// The name that it gives a struct's field: its alias, or the column or field that it reads. Otherwise empty.
  std::string label;
  /// Whether it is written as a literal, which Spark's coercion of decimals and strings tells from other constants.
  bool is_literal = false;
  bool is_session_variable = false;
  CollationStrength collation_strength = CollationStrength::unstated;
};

enum class CastStyle : std::uint8_t {
  by_mode,  // CAST, and implicit casts
  strict,   // ANSI's rules in every mode, as for a stored value
  attempt,  // TRY_CAST
};

class Binding {
 public:
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  virtual ~Binding() = default;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Mode mode() const { return settings_.mode; }
  /// The function's name as it was called, in lower case.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t count() const { return arguments.size(); }
  /// An argument's node. A lambda has one only after `bind_lambda`; asking earlier is the user's error.
  [[nodiscard]] const NodePtr& operator[](std::size_t argument) const;
  [[nodiscard]] const Type& type(std::size_t argument) const { return (*this)[argument]->type; }

  // Checks. Each throws Spark's error for a call that does not pass it.

  static constexpr std::size_t many = ~std::size_t{0};
  void expect_count(std::size_t least, std::size_t most) const;
  void expect_count(std::size_t exactly) const { expect_count(exactly, exactly); }
  /// Casts an argument implicitly.
  void expect(std::size_t argument, const Type& type);
  /// Leaves an argument that has one of the kinds; casts another implicitly to the first kind that takes it.
  const Type& expect_one_of(std::size_t argument, std::initializer_list<Kind> kinds);
  /// Leaves a number, and casts a string or an untyped NULL to DOUBLE.
  const Type& expect_numeric(std::size_t argument);
  /// Takes only this kind, without any cast.
  const Type& expect_kind(std::size_t argument, Kind kind) const;
  void expect_orderable(const Type& type) const;
  /// Casts these arguments, or all, to their wider type.
  Type unify(std::span<const std::size_t> positions, bool promote_strings = true);
  Type unify(bool promote_strings = true);

  [[noreturn]] void refuse(std::string_view condition, std::string_view message) const;
  /// `expected` completes "argument 1 of f must be ...".
  [[noreturn]] void refuse_type(std::size_t argument, std::string_view expected) const;

  // Constant arguments.

  /// An argument's value, or nothing where it is not a constant or is NULL.
  template <class T>
  [[nodiscard]] std::optional<T> constant(std::size_t argument) const {
    const Node& node = *(*this)[argument];
    return node.is_constant() && !node.is_null() ? std::optional(node.constant().as<T>()) : std::nullopt;
  }
  /// Computes an argument that must be foldable, and throws its error or `condition`. The cell lives with the call.
  Cell expect_constant(std::size_t argument, std::string_view condition = "DATATYPE_MISMATCH.NON_FOLDABLE_INPUT");
  /// Takes a constant argument out of the call, once the kernel has what it needs of it.
  void consume(std::size_t argument);

  // Lambdas.

  /// The number of variables of a lambda argument; 0 for any other argument.
  [[nodiscard]] virtual std::size_t lambda_arity(std::size_t argument) const = 0;
  /// Binds an argument as a lambda with variables of these types, and gives its body's type. An argument that is
  /// not written as a lambda ignores them. With `own_scope`, that variable gets an inner scope, so the node is a
  /// lambda in a lambda and whatever does not read the variable is hoisted from it.
  virtual Type bind_lambda(std::size_t argument, std::span<const Type> variables,
                           std::optional<std::size_t> own_scope = {}) = 0;

  // Making nodes.

  /// The call itself, over `arguments` and with `traits`.
  [[nodiscard]] NodePtr make(Type type, Kernel kernel) const;
  /// A node of any form over `arguments`, to be completed and passed to `finish`.
  [[nodiscard]] Node draft(decltype(Node::form) form, Type type) const;
  [[nodiscard]] std::vector<NodePtr> nodes() const;
  /// A call of another built-in function.
  virtual NodePtr call(std::string_view function, std::vector<Bound> operands) = 0;
  NodePtr call(std::string_view function, std::initializer_list<NodePtr> operands);
  /// A cast, explicit in what it allows. For a lambda, it casts the body.
  virtual NodePtr cast(const NodePtr& value, const Type& type, CastStyle style) = 0;
  NodePtr cast(const NodePtr& value, const Type& type) { return cast(value, type, CastStyle::by_mode); }
  void cast_argument(std::size_t argument, const Type& type);
  /// `body(values)`, in which each value is computed once however often the body uses it.
  virtual NodePtr let(std::vector<NodePtr> values, const std::function<NodePtr(std::span<const NodePtr>)>& body) = 0;
  /// A SQL expression over the arguments, which it calls by the function's `parameters`.
  virtual NodePtr formula(std::string_view sql) = 0;

  /// The arguments' display names, separated by commas.
  [[nodiscard]] std::string displayed_arguments(std::size_t first = 0) const;

  std::vector<Bound> arguments;
  Traits traits;
  /// The call's column name, where the declaration's `display` cannot say it.
  std::optional<std::string> display;

 protected:
  Binding(const Function& function, std::string name, const Settings& settings, Span span);
  virtual NodePtr compute(const NodePtr& foldable) = 0;

  const Function& function_;
  std::string name_;
  const Settings& settings_;
  Span span_;
  std::vector<NodePtr> consumed_;
};

}  // namespace iskra::inline expr
