// Errors that the user raises.
#include "expr/scalar.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

NodePtr bind_raise(Binding& binding) {
  const auto raise = [](Call& call, std::optional<string_view> message) -> std::optional<bool> {
    return call.fail_always("USER_RAISED_EXCEPTION", "{}", message.value_or("null"));
  };
  return apply(binding, scalar(raise), Kind::null);
}

NodePtr bind_assert(Binding& binding) {
  if (binding.count() == 1) {
    const std::string& shown = binding.arguments[0].display;
    binding.display = fmt::format("assert_true({0}, '{0}' is not true!)", shown);
    const std::string message = shown.empty() ? "The condition is not true." : shown + " is not true.";
    binding.arguments.push_back({make_literal<string_view>(message)});
  }
  return binding.call("if", {binding[0], make_null(), binding.call("raise_error", {binding[1]})});
}

}  // namespace

void define_raise(FunctionRegistry& registry) {
  registry.define("raise_error", "Fails the row as USER_RAISED_EXCEPTION, with a message.")
      .parameters("message")
      .example("if(2 > 1, 'fine', raise_error('broken'))", "fine")
      .bind(bind_raise);

  registry.define("assert_true", "NULL where a condition is true; otherwise the error USER_RAISED_EXCEPTION.")
      .parameters("condition, message?")
      .example("assert_true(2 > 1, 'broken')", "NULL")
      .bind(bind_assert);
}

}  // namespace iskra::inline functions
