// How a function is declared: once, beside its body. The binder, the REPL's help and the reference all read it.
//
//     library.define("factorial", "The product 1 * 2 * ... * n; NULL outside 0..20.")
//         .example("factorial(5)", "120")
//         .overload(scalar([](std::int32_t n) -> std::optional<std::int64_t> { ... }));
//
// A function whose types depend on its arguments, or that prepares something from a constant, uses `bind` instead.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "expr/binding.h"

namespace iskra::inline expr {

/// A kernel with a fixed signature. `scalar` in scalar.h and `dense` in dense.h derive one from a C++ body.
struct Overload {
  /// Kind::null takes any type. A kind with parameters takes every type of that kind.
  std::vector<Kind> parameters;
  Type result;
  Kernel kernel;
  std::uint32_t accepts_null = 0;
  bool cheap = false;
  bool infallible = false;
};

/// The overload with a quicker way for batches of many rows. `shortcut` gives nothing where it does not suit one.
Overload with_shortcut(Overload overload, std::function<std::optional<Vector>(Call&)> shortcut);

/// Casts the arguments to the overload's parameters, and makes the call. `result` replaces the derived type.
NodePtr apply(Binding& binding, Overload overload, const std::optional<Type>& result = {});

/// Applies the first overload that takes the arguments as they are, or else the first that takes them cast.
NodePtr apply_best(Binding& binding, std::span<const Overload> overloads);

struct Function {
  using Bind = std::function<NodePtr(Binding&)>;

  struct Example {
    std::string_view expression;
    std::string_view result;  // as `show` prints it
  };

  /// Another name for the same function.
  Function& alias(std::string_view other);
  /// Runs as a test. `expression` may also be a whole query, whose rows `result` separates by "; ".
  Function& example(std::string_view expression, std::string_view result);
  /// Names the parameters, for help, named arguments and formulas: "str, len, pad = ' '". An omitted argument takes
  /// its default, and shows in the column name. "x?" may be omitted and has none; "x..." stands for any number. The
  /// number of arguments is checked against this list.
  Function& parameters(std::string_view list);
  /// The column name: "{0}" is the first argument, "{*}" all of them. The default is "name({*})".
  Function& display(std::string_view pattern);

  Function& overload(Overload overload);
  Function& bind(Bind bind);
  /// Defines the function in SQL over its `parameters`. Each argument is computed once.
  Function& formula(std::string_view sql);

  /// The body decides what a NULL argument means.
  Function& accepts_null(std::uint32_t argument_bits = Traits::every_argument);
  /// `Call::fail` gives NULL: always, as in a `try_` function, or in the legacy mode.
  Function& lenient();
  Function& lenient_in_legacy();
  Function& volatility(Volatility volatility);
  /// What rewrites may assume of its calls.
  Function& means(Meaning meaning);
  Function& commutative();
  /// Its arguments may be written as `name => value`, which Spark allows for few functions.
  Function& takes_names();

  std::string name;
  std::string_view description;
  std::string_view family;
  std::vector<std::string_view> aliases;
  std::vector<Example> examples;
  std::optional<std::string_view> parameter_list;
  std::string_view display_pattern;
  Traits traits;
  bool is_lenient_in_legacy = false;
  Meaning meaning = Meaning::other;
  bool is_commutative = false;
  bool has_named_parameters = false;
  std::vector<Overload> overloads;
  Bind binder;

  /// What the function does where an argument has a collation. functions/collation/rules.cpp sets it.
  struct Collated {
    /// Gives the arguments their common collation, before the call is named.
    std::function<void(Binding&)> unify;
    /// Takes the place of the usual binding.
    Bind bind;
  };
  Collated collated;
  /// The strength of its result's collation, where the arguments do not decide that.
  CollationStrength collation_strength = CollationStrength::unstated;
};

/// Functions by name.
class FunctionRegistry {
 public:
  /// The family, such as "array", of the functions defined next.
  void begin_family(std::string_view family) { family_ = family; }
  /// The texts of a declaration must outlive the library.
  Function& define(std::string_view name, std::string_view description);
  /// The function that has been defined with this name or alias.
  Function& defined(std::string_view name);
  /// Makes the functions defined so far findable.
  void seal();

  /// `name` is in lower case.
  [[nodiscard]] const Function* find(std::string_view name) const;
  [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }
  /// Every name and alias, in order.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::string_view family_;
  std::deque<Function> functions_;
  std::map<std::string_view, const Function*> by_name_;
};

}  // namespace iskra::inline expr
