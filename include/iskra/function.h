// Functions of the host program. Context::define takes them.
#pragma once

#include <iskra/convert.h>
#include <iskra/type.h>
#include <iskra/value.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace iskra {

/// Only a pure function, whose result depends on its arguments alone, may be folded, hoisted or called less often.
enum class Purity : std::uint8_t { impure, pure };

/// A function's types in SQL: `{"values ARRAY<INT>", "STRUCT<val: INT, idx: INT>"}`.
struct Signature {
  std::string parameters;
  std::string result;
};

/// A function with its C++ types erased.
struct HostFunction {
  struct Parameter {
    Type type;
    /// Otherwise a NULL makes the result NULL, without a call.
    bool accepts_null = false;
  };

  std::vector<Parameter> parameters;
  Type result;
  /// An exception fails the row as `FAILED_EXECUTE_UDF`.
  std::function<Value(std::span<const Value>)> body;
  Purity purity = Purity::impure;
};

namespace detail {

template <class T>
inline constexpr bool holds_null = std::is_same_v<T, Value>;
template <class T>
inline constexpr bool holds_null<std::optional<T>> = true;

/// Without `with_types`, the caller fills them in.
template <bool with_types, class Result, class... Parameters>
HostFunction erase_types(std::function<Result(Parameters...)> body, Purity purity) {
  HostFunction function{{{Type(), holds_null<std::decay_t<Parameters>>}...}, Type(), nullptr, purity};
  if constexpr (with_types) {
    [[maybe_unused]] std::size_t position = 0;
    ((function.parameters[position++].type = Convert<std::decay_t<Parameters>>::type()), ...);
    function.result = Convert<std::decay_t<Result>>::type();
  }
  function.body = [body = std::move(body)](std::span<const Value> arguments) {
    return [&]<std::size_t... position>(std::index_sequence<position...>) {
      return Value(body(arguments[position].template as<std::decay_t<Parameters>>()...));
    }(std::index_sequence_for<Parameters...>());
  };
  return function;
}

}  // namespace detail
}  // namespace iskra
