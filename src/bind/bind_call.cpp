// Calls of built-in, host and SQL functions, and their lambdas.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "bind/assignment.h"
#include "bind/expression_binder.h"
#include "bind/query/query_binder.h"
#include "expr/collation.h"
#include "expr/let.h"
#include "expr/program.h"
#include "functions/builtins.h"
#include "syntax/parse.h"
#include "syntax/statement.h"

namespace iskra::inline bind {
namespace {

std::string fill_in(std::string_view pattern, const std::vector<Bound>& arguments) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '{' || i + 2 >= pattern.size() || pattern[i + 2] != '}') {
      name += pattern[i];
      continue;
    }
    const char key = pattern[i + 1];
    i += 2;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      if (key == '*' && at > 0) name += ", ";
      if (key == '*' || static_cast<std::size_t>(key - '0') == at) name += arguments[at].display;
    }
  }
  return name;
}

void check_count(const std::vector<Parameter>& parameters, const Binding& binding) {
  const auto optional = static_cast<std::size_t>(std::ranges::count_if(parameters, &Parameter::optional));
  binding.expect_count(parameters.size() - optional,
                       std::ranges::any_of(parameters, &Parameter::repeats) ? Binding::many : parameters.size());
}

bool has_clauses(const ast::Call& call) {
  return call.distinct || call.ignore_nulls.has_value() || !call.within_group.empty() || call.filter || call.over;
}

[[noreturn]] void refuse_qualified(const ast::Call& call) {
  const std::string& owner = call.qualifier.front();
  const bool is_python = same_name(owner, "f") || owner == "df" || owner == "spark" || owner == "functions";
  throw Error(
      call.qualifier.size() > 2 ? "IDENTIFIER_TOO_MANY_NAME_PARTS" : "UNRESOLVED_ROUTINE",
      fmt::format("There is no function `{}.{}`.{}", fmt::join(call.qualifier, "."), call.function,
                  is_python ? " This looks like PySpark; write only the SQL, such as the text inside `expr`." : ""));
}

[[noreturn]] void refuse_names(const ast::Call& call) {
  throw Error("NAMED_PARAMETERS_NOT_SUPPORTED", fmt::format("`{}` takes its arguments by position.", call.function));
}

/// What to write for a function that other engines have.
std::string advice_for(const std::string& name) {
  if (name == "argmax") return " Write `array_position(a, array_max(a))`, or `max_by` over rows.";
  if (name == "argmin") return " Write `array_position(a, array_min(a))`, or `min_by` over rows.";
  if (name == "array_sum") return " Write `aggregate(a, 0D, (sum, x) -> sum + x)`.";
  return suggestion(name, builtins().names());
}

}  // namespace

class ExpressionBinder::CallBinding final : public Binding {
 public:
  CallBinding(ExpressionBinder& walk, const Function& function, std::string_view name, const Span& span)
      : Binding(function, std::string(name), walk.binder_.settings, span),
        parameters(read_parameters(function.parameter_list.value_or(""))),
        walk_(walk) {}

  Bound finish() {
    if (function_.parameter_list) check_count(parameters, *this);
    for (const Bound& argument : arguments) {
      if (!argument.node || !argument.node->is<GeneratorCall>()) continue;
      refuse("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
             fmt::format("`{}` gives several rows, so it cannot be an argument.", argument.node->name));
    }
    const bool has_subquery = std::ranges::any_of(
        arguments, [](const Bound& argument) { return argument.node && argument.node->has_subquery; });
    if (has_subquery && !lambdas.empty()) refuse_subquery();
    const auto is_collated = [](const Bound& argument) { return argument.node && argument.node->type.has_collation(); };
    if (function_.collated.unify && std::ranges::any_of(arguments, is_collated)) function_.collated.unify(*this);
    const bool collates = function_.collated.bind && std::ranges::any_of(arguments, is_collated);
    CollationStrength strength = function_.collation_strength;
    if (strength == CollationStrength::unstated) strength = collation_strength_of(arguments);
    // The function may change its arguments, and only lambdas get their names that late.
    std::string name = walk_.wants_names_ && lambdas.empty() ? default_display() : "";
    NodePtr node = collates           ? function_.collated.bind(*this)
                   : function_.binder ? function_.binder(*this)
                                      : apply_best(*this, function_.overloads);
    if (walk_.wants_names_ && display) name = std::move(*display);
    if (walk_.wants_names_ && !display && !lambdas.empty()) name = default_display();
    return {.node = walk_.simplify(std::move(node)), .display = std::move(name), .collation_strength = strength};
  }

  [[nodiscard]] std::size_t lambda_arity(std::size_t argument) const override {
    const ast::Lambda* lambda = written_lambda(argument);
    return lambda == nullptr ? 0 : lambda->parameters.size();
  }

  Type bind_lambda(std::size_t argument, std::span<const Type> variables,
                   std::optional<std::size_t> own_scope) override {
    const ast::Lambda* lambda = written_lambda(argument);
    if (lambda != nullptr) check_variables(*lambda, variables.size());
    const ScopeId scopes[] = {walk_.new_scope(), walk_.new_scope()};
    std::vector<Field> fields[2];
    const std::size_t outer_locals = walk_.locals_.size();
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const int level = own_scope == i ? 1 : 0;
      const Field& field =
          fields[level].emplace_back(Field{lambda != nullptr ? lambda->parameters[i] : "", variables[i]});
      if (lambda == nullptr) continue;
      walk_.locals_.push_back(
          {{}, field.name, make_variable(scopes[level], static_cast<Index>(fields[level].size() - 1), field)});
    }
    Bound& bound = arguments[argument];
    if (lambda != nullptr) bound = walk_.bind(*lambda->body);
    walk_.locals_.resize(outer_locals);
    if (bound.node->has_subquery) refuse_subquery();
    if (own_scope) bound.node = make_lambda(scopes[1], std::move(fields[1]), std::move(bound.node));
    bound.node = make_lambda(scopes[0], std::move(fields[0]), std::move(bound.node));
    if (walk_.wants_names_) {
      bound.display.insert(0, "lambdafunction(");
      for (std::size_t i = 0; i < variables.size(); ++i) bound.display += ", namedlambdavariable()";
      bound.display += ')';
    }
    return bound.node->type;
  }

  NodePtr call(std::string_view function, std::vector<Bound> operands) override {
    return ExpressionBinder(walk_.binder_, walk_.scope_, false).call(function, std::move(operands), span_).node;
  }

  NodePtr cast(const NodePtr& value, const Type& type, CastStyle style) override {
    return walk_.cast(value, type, style, span_);
  }

  NodePtr let(std::vector<NodePtr> values, const Body& body) override { return walk_.let(std::move(values), body); }

  NodePtr formula(std::string_view sql) override {
    return walk_.expand(*parse_expression(sql), parameters, nodes(), &span_);
  }

  std::vector<Parameter> parameters;
  /// By position, the arguments that are written as lambdas. It is empty if none is.
  std::vector<ast::ExpressionPtr> lambdas;

 private:
  NodePtr compute(const NodePtr& foldable) override { return compute_constant(foldable, walk_.binder_.context_); }

  [[nodiscard]] const ast::Lambda* written_lambda(std::size_t argument) const {
    return argument < lambdas.size() && lambdas[argument] ? lambdas[argument]->as<ast::Lambda>() : nullptr;
  }

  void check_variables(const ast::Lambda& lambda, std::size_t expected) const {
    const std::vector<std::string>& names = lambda.parameters;
    if (names.size() != expected) {
      refuse("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
             fmt::format("This lambda of `{}` takes {} variable{}, not {}.", name_, expected, expected == 1 ? "" : "s",
                         names.size()));
    }
    for (auto name = names.begin(); name != names.end(); ++name) {
      if (std::none_of(names.begin(), name, [&](const std::string& other) { return same_name(*name, other); }))
        continue;
      refuse("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES",
             fmt::format("The lambda has two variables named `{}`.", *name));
    }
  }

  [[noreturn]] void refuse_subquery() const {
    throw unsupported_subquery("HIGHER_ORDER_FUNCTION", fmt::format("`{}` takes a lambda, and so no subquery.", name_),
                               span_);
  }

  [[nodiscard]] std::string default_display() const {
    if (function_.display_pattern.empty()) return fmt::format("{}({})", name_, displayed_arguments());
    return fill_in(function_.display_pattern, arguments);
  }

  ExpressionBinder& walk_;
};

const Function& ExpressionBinder::find_function(const std::string& name) const {
  if (const Function* function = builtins().find(name)) return *function;
  if (is_unsupported_function(name)) {
    throw not_implemented(fmt::format("Spark's function `{}`", name));
  }
  throw Error("UNRESOLVED_ROUTINE", fmt::format("There is no function `{}`.{}", name, advice_for(name)));
}

Bound ExpressionBinder::call(std::string_view function, std::vector<Bound> operands, const Span& span) {
  CallBinding binding(*this, find_function(std::string(function)), function, span);
  binding.arguments = std::move(operands);
  for (const auto& fallback : remaining_arguments(function, binding.parameters, binding.count(), {})) {
    binding.arguments.push_back(bind(*fallback));
  }
  return binding.finish();
}

void ExpressionBinder::bind_arguments(const ast::Call& call, const std::vector<Parameter>& parameters,
                                      std::vector<Bound>& arguments, std::vector<ast::ExpressionPtr>& lambdas) {
  const auto add = [&](const ast::ExpressionPtr& argument) {
    if (argument->as<ast::Lambda>() != nullptr) {
      lambdas.resize(arguments.size());
      lambdas.push_back(argument);
      arguments.emplace_back();
    } else if (const auto* star = argument->as<ast::Star>()) {
      std::ranges::move(expand_star(*star, argument->span), std::back_inserter(arguments));
    } else {
      arguments.push_back(bind(*argument));
    }
  };
  arguments.reserve(call.arguments.size());
  std::ranges::for_each(call.arguments, add);
  std::ranges::for_each(remaining_arguments(call.function, parameters, arguments.size(), call.named_arguments), add);
}

Bound ExpressionBinder::bind_form(const ast::Call& call, const Span& span) {
  // A built-in formula means the same whatever the user has defined.
  const Function* function = nullptr;
  if (formula_span_ == nullptr) {
    if (const auto* defined = binder_.find_sql_function(call)) {
      ++binder_.sql_function_calls;
      return complete(call, call_sql_function(*defined, call, span));
    }
    if (!call.qualifier.empty()) refuse_qualified(call);
    function = binder_.catalog_.find_function(call.function);
  }
  if (function == nullptr) function = &find_function(call.function);
  if (!call.named_arguments.empty() && !function->has_named_parameters) refuse_names(call);
  // On the heap, since calls nest deeply.
  const auto binding = std::make_unique<CallBinding>(*this, *function, call.function, span);
  const int calls_before = binder_.sql_function_calls;
  bind_arguments(call, binding->parameters, binding->arguments, binding->lambdas);
  Bound plain = binding->finish();
  if (plain.node->is<GeneratorCall>()) binder_.refuse_sql_functions(calls_before, "a generator");
  return complete(call, std::move(plain));
}

Bound ExpressionBinder::complete(const ast::Call& call, Bound plain) {
  const bool is_relational = plain.node->is<AggregateCall>() || plain.node->is<WindowCall>();
  if (!is_relational && !has_clauses(call)) return plain;
  if (binder_.query != nullptr) {
    return binder_.query->complete_call(call, std::move(plain),
                                        [this](const ast::Expression& part) { return bind(part); });
  }
  if (is_relational) {
    throw Error("UNSUPPORTED_EXPR_FOR_OPERATOR",
                fmt::format("`{}` works over the rows of a query, so it cannot stand here.", call.function));
  }
  throw Error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
              fmt::format("`{}` takes no DISTINCT, IGNORE NULLS, WITHIN GROUP, FILTER or OVER.", call.function));
}

std::vector<Bound> ExpressionBinder::bind_arguments(const SqlFunction& function, const ast::Call& call,
                                                    const Span& span) {
  const Function declaration{.name = function.name};
  const auto binding = std::make_unique<CallBinding>(*this, declaration, call.function, span);
  for (const auto& [field, fallback] : function.parameters) {
    binding->parameters.push_back({.name = field.name, .fallback = fallback, .optional = fallback != nullptr});
  }
  bind_arguments(call, binding->parameters, binding->arguments, binding->lambdas);
  check_count(binding->parameters, *binding);
  for (std::size_t i = 0; i < binding->count(); ++i)
    binding->cast_argument(i, without_lengths(function.parameters[i].field.type));
  return std::move(binding->arguments);
}

Bound ExpressionBinder::call_sql_function(const SqlFunction& function, const ast::Call& call, const Span& span) {
  if (function.table)
    throw Error("NOT_A_SCALAR_FUNCTION", fmt::format("`{}` gives rows, so it stands after FROM.", call.function));
  std::vector<NodePtr> values;
  std::string display;
  for (const Bound& argument : bind_arguments(function, call, span)) {
    if (values.size() < call.arguments.size() + call.named_arguments.size())
      display.append(values.empty() ? "" : ", ").append(argument.display);
    const auto is_read = [&](const ColumnBinding& variable) {
      return std::ranges::find_first_of(argument.node->scopes, variable.node->scopes) != argument.node->scopes.end();
    };
    if (binder_.settings.mode != Mode::standard && std::ranges::any_of(locals_, is_read)) {
      throw Error("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
                  "Spark cannot give a lambda's variable to a SQL function. Write its body in the lambda.");
    }
    values.push_back(argument.node);
  }
  const Binder::OpenFunction open(binder_, function);
  const Binder::Within within(binder_, function.origin);
  const auto bind_body = [&](std::span<const NodePtr> named) {
    Scope scope{{{}}};
    for (std::size_t i = 0; i < named.size(); ++i)
      scope.tiers[0].push_back({{function.name}, function.parameters[i].field.name, named[i]});
    ExpressionBinder inner(binder_, scope, false);
    inner.in_sql_function_ = true;
    if (binder_.query == nullptr) return inner.bind(*function.body).node;
    const auto hidden = binder_.query->hide_common_queries();
    return inner.bind(*function.body).node;
  };
  // A subquery becomes a join, which can read columns but no local variables.
  NodePtr body = function.has_subquery ? bind_body(values) : let(std::move(values), bind_body);
  if (function.result) body = cast(body, *function.result, CastStyle::by_mode, span);
  return {body, wants_names_ ? fmt::format("{}({})", fmt::join(function.place.parts(), "."), display) : ""};
}

NodePtr ExpressionBinder::expand(const ast::Expression& body, const std::vector<Parameter>& parameters,
                                 std::vector<NodePtr> values, const Span* formula_span) {
  return let(std::move(values), [&](std::span<const NodePtr> named) {
    const Scope nothing;
    ExpressionBinder inner(binder_, nothing, false);
    inner.formula_span_ = formula_span;
    inner.in_sql_function_ = in_sql_function_;
    for (std::size_t i = 0; i < std::min(named.size(), parameters.size()); ++i) {
      inner.locals_.push_back({{}, std::string(parameters[i].name), named[i]});
    }
    return inner.bind(body).node;
  });
}

}  // namespace iskra::inline bind
