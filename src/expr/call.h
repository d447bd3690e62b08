// What a kernel sees: its arguments, its active rows, and a way to fail a row.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <type_traits>
#include "base/query_context.h"
#include "expr/node.h"
#include "vector/digits.h"
#include "vector/mask.h"

namespace iskra::inline expr {

/// Why a row has no value. It lies in an arena until the row is reported or the failure is dropped.
struct Failure {
  std::string_view condition;
  std::string_view message;
  const Node* node;
};

class LambdaCapture;

/// What has been computed of a Shared node.
struct SharedValue {
  Vector value;
  Mask rows;
  const Failure** failures;
  bool is_known;
};

/// The rows of one scope: a batch of the table, or the elements that a lambda runs over.
struct EvalContext {
  QueryContext& context;
  Arena& arena;
  Index size;
  const Vector* variables;
  /// In a lambda, how these rows map to those of the scope around it.
  LambdaCapture* capture = nullptr;
  /// Each row's first failure. It is allocated when a row first fails.
  const Failure** failures = nullptr;

  /// It is allocated when one is first reached. Whoever changes the rows must clear it.
  SharedValue* shared = nullptr;

  void record(Index row, const Failure* failure);
};

/// Computes a node for the frame's rows. Only those in `active` are meaningful, and only they can fail.
/// A variable may be a dictionary, but neither the result nor a kernel's argument is one.
Vector evaluate(const Node& node, EvalContext& eval, Mask active);

/// Asks for the cache lines that the evaluator reads of a node.
inline void prefetch(const Node& node) {
  __builtin_prefetch(&node);
  __builtin_prefetch(&node.first);
}

class Call {
 public:
  Call(const Node& node, EvalContext& eval, Mask active) : node_(node), eval_(eval), active_(active) {}

  [[nodiscard]] Index size() const { return eval_.size; }
  [[nodiscard]] Arena& arena() const { return eval_.arena; }
  [[nodiscard]] QueryContext& context() const { return eval_.context; }
  [[nodiscard]] EvalContext& eval_context() const { return eval_; }
  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] bool is_lenient() const { return node_.as<FunctionCall>()->traits.lenient; }
  [[nodiscard]] const Type& type() const { return node_.type; }
  [[nodiscard]] const Node& argument(std::size_t position) const {
    const auto& operands = std::get_if<FunctionCall>(&node_.form)->operands;
    return position < operands.size() ? *operands[position].node : *node_.arguments[position];
  }
  [[nodiscard]] const Node& last_argument() const { return argument(count() - 1); }
  [[nodiscard]] const Type& type(std::size_t position) const { return argument(position).type; }
  [[nodiscard]] std::size_t count() const { return node_.arguments.size(); }

  /// The arguments' values, unless the call is lazy.
  const Vector& operator[](std::size_t argument) const { return arguments_[argument]; }
  [[nodiscard]] std::span<const Vector> arguments() const { return {arguments_, count()}; }
  /// An argument in the current row.
  [[nodiscard]] Cell at(std::size_t argument) const { return cell(arguments_[argument], row); }

  /// For a lazy kernel: computes an argument for some of the active rows. The result may be constant.
  [[nodiscard]] Vector evaluate(std::size_t position, Mask rows) const {
    return iskra::evaluate(argument(position), eval_, rows);
  }

  /// The rows whose result counts: active, and not NULL already because an argument is.
  Mask live() { return active_ = both(arena(), active_, std::exchange(unmerged_, nullptr), size()); }

  /// Makes the current row an error, or NULL where the call is lenient. A scalar body returns the result.
  template <class... Values>
  std::nullopt_t fail(std::string_view condition, fmt::format_string<Values...> message, Values&&... values) {
    return is_lenient() ? give_null() : report(condition, fmt::format(message, std::forward<Values>(values)...));
  }
  /// The same for an error that neither the legacy mode nor a `try_` function turns into NULL.
  template <class... Values>
  std::nullopt_t fail_always(std::string_view condition, fmt::format_string<Values...> message, Values&&... values) {
    return report(condition, fmt::format(message, std::forward<Values>(values)...));
  }
  /// Makes the current row NULL.
  std::nullopt_t give_null();

  /// The current row. The scalar loops set it; other kernels set it before they fail a row.
  Index row = 0;

 private:
  friend Vector run_kernel(const Node& node, EvalContext& eval, Mask active, const Vector* arguments, Mask present);

  std::nullopt_t report(std::string_view condition, std::string_view message);

  const Node& node_;
  EvalContext& eval_;
  Mask active_;
  Mask unmerged_ = nullptr;  // NULL arguments that `active_` does not reflect yet
  const Vector* arguments_ = nullptr;
  std::uint8_t* kept_ = nullptr;  // 0 for the rows that were made NULL
};

/// The vector of a value for each row of a call. A DECIMAL's digits get the width of the call's type.
template <class T>
Vector result_vector(const Call& call, const T* values) {
  if constexpr (std::is_same_v<T, Int128>) {
    return with_digits_in(call.arena(), flat_vector(values, call.size()), storage_of(call.type()));
  } else {
    return flat_vector(values, call.size());
  }
}

}  // namespace iskra::inline expr
