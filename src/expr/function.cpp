#include "expr/function.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "types/coercion.h"

namespace iskra::inline expr {
namespace {

enum class Fit : std::uint8_t { exact, cast, none };

Fit fit(const Type& argument, Kind parameter, Mode mode) {
  if (parameter == Kind::null || argument.is(parameter) || argument.is(Kind::null)) return Fit::exact;
  return can_cast_implicitly(argument, parameter, mode) ? Fit::cast : Fit::none;
}

Fit fit(const Binding& binding, const Overload& overload) {
  Fit worst = Fit::exact;
  for (std::size_t i = 0; i < overload.parameters.size(); ++i) {
    worst = std::max(worst, fit(binding.type(i), overload.parameters[i], binding.mode()));
  }
  return worst;
}

}  // namespace

Overload with_shortcut(Overload overload, std::function<std::optional<Vector>(Call&)> shortcut) {
  overload.kernel = [general = std::move(overload.kernel), shortcut = std::move(shortcut)](Call& call) {
    constexpr Index many_rows = 16;
    const std::optional<Vector> result = call.size() < many_rows ? std::nullopt : shortcut(call);
    return result ? *result : general(call);
  };
  return overload;
}

NodePtr apply(Binding& binding, Overload overload, const std::optional<Type>& result) {
  binding.expect_count(overload.parameters.size(), Binding::many);
  for (std::size_t i = 0; i < overload.parameters.size(); ++i) {
    if (overload.parameters[i] != Kind::null) binding.expect_one_of(i, {overload.parameters[i]});
  }
  binding.traits.accepts_null |= overload.accepts_null;
  binding.traits.cheap = binding.traits.cheap || overload.cheap;
  binding.traits.infallible = binding.traits.infallible || overload.infallible;
  binding.traits.takes_constants = true;
  return binding.make(result.value_or(overload.result), std::move(overload.kernel));
}

NodePtr apply_best(Binding& binding, std::span<const Overload> overloads) {
  const Overload* best = nullptr;
  Fit best_fit = Fit::none;
  std::size_t least = Binding::many;
  std::size_t most = 0;
  for (const Overload& overload : overloads) {
    least = std::min(least, overload.parameters.size());
    most = std::max(most, overload.parameters.size());
    if (overload.parameters.size() != binding.count()) continue;
    const Fit own_fit = fit(binding, overload);
    if (best == nullptr || own_fit < best_fit) {
      best = &overload;
      best_fit = own_fit;
    }
  }
  if (best == nullptr) {
    binding.expect_count(least, most);
    binding.refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                   fmt::format("`{}` has no form with {} arguments.", binding.name(), binding.count()));
  }
  return apply(binding, *best);
}

Function& Function::alias(std::string_view other) {
  aliases.push_back(other);
  return *this;
}

Function& Function::example(std::string_view expression, std::string_view result) {
  examples.push_back({expression, result});
  return *this;
}

Function& Function::parameters(std::string_view list) {
  parameter_list = list;
  return *this;
}

Function& Function::display(std::string_view pattern) {
  display_pattern = pattern;
  return *this;
}

Function& Function::overload(Overload overload) {
  overloads.push_back(std::move(overload));
  return *this;
}

Function& Function::bind(Bind bind) {
  binder = std::move(bind);
  return *this;
}

Function& Function::formula(std::string_view sql) {
  return bind([sql](Binding& binding) { return binding.formula(sql); });
}

Function& Function::accepts_null(std::uint32_t argument_bits) {
  traits.accepts_null = argument_bits;
  return *this;
}

Function& Function::lenient() {
  traits.lenient = true;
  return *this;
}

Function& Function::lenient_in_legacy() {
  is_lenient_in_legacy = true;
  return *this;
}

Function& Function::volatility(Volatility volatility) {
  traits.volatility = volatility;
  return *this;
}

Function& Function::means(Meaning meaning) {
  this->meaning = meaning;
  return *this;
}

Function& Function::commutative() {
  is_commutative = true;
  return *this;
}

Function& Function::takes_names() {
  has_named_parameters = true;
  return *this;
}

Function& FunctionRegistry::define(std::string_view name, std::string_view description) {
  return functions_.emplace_back(Function{.name = std::string(name), .description = description, .family = family_});
}

Function& FunctionRegistry::defined(std::string_view name) {
  const auto found = std::ranges::find_if(functions_, [name](const Function& function) {
    return function.name == name || std::ranges::contains(function.aliases, name);
  });
  if (found == functions_.end()) throw std::logic_error(fmt::format("`{}` is not defined.", name));
  return *found;
}

void FunctionRegistry::seal() {
  for (const Function& function : functions_) {
    by_name_[function.name] = &function;
    for (const std::string_view alias : function.aliases) by_name_[alias] = &function;
  }
}

const Function* FunctionRegistry::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  names.reserve(by_name_.size());
  for (const auto& entry : by_name_) names.emplace_back(entry.first);
  return names;
}

}  // namespace iskra::inline expr
