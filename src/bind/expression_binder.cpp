#include "bind/expression_binder.h"

#include <fmt/format.h>

#include "base/error.h"
#include "bind/bind_literal.h"
#include "bind/constant_folding.h"
#include "bind/query/query_binder.h"
#include "expr/let.h"
#include "functions/cast/cast.h"

namespace iskra::inline bind {
namespace {

/// SQL functions that call one another twice can stand for exponentially many parts.
constexpr int max_expanded = 500'000;

class Level {
 public:
  Level(int& depth, int limit) : depth_(depth) {
    // A level of text is up to two of the tree, as in `f(a + f(...))`.
    if (depth_ > 2 * limit + 2) {
      throw Error("LIMIT_EXCEEDED.NESTING",
                  fmt::format("The expression nests deeper than {} levels (Limits::nesting).", limit));
    }
    ++depth_;
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --depth_; }

 private:
  int& depth_;
};

/// Collects the steps into which a long chain of operators is cut, and their parts of its column name.
class Steps {
 public:
  /// Ends a step with `value`, and gives the variable with which the next goes on.
  Bound cut(Bound value, ScopeId next_scope) {
    add(value);
    scope_ = next_scope;
    parameter_ = {"", value.node->type};
    return {make_variable(scope_, 0, parameter_), std::string(1, previous_mark)};
  }

  Bound finish(Bound value) {
    if (nodes_.empty()) return value;
    add(value);
    return {make_chain(std::move(nodes_)), std::string(reversed_prefix_.rbegin(), reversed_prefix_.rend()) + rest_};
  }

 private:
  static constexpr char previous_mark = '\0';

  void add(const Bound& value) {
    const std::size_t mark = nodes_.empty() ? std::string::npos : value.display.find(previous_mark);
    if (mark != std::string::npos)
      reversed_prefix_.append(value.display.rend() - static_cast<std::ptrdiff_t>(mark), value.display.rend());
    rest_.append(value.display, mark + 1);
    nodes_.push_back(nodes_.empty() ? value.node : make_lambda(scope_, {parameter_}, value.node));
  }

  std::vector<NodePtr> nodes_;
  ScopeId scope_ = row_scope;
  Field parameter_;
  std::string reversed_prefix_;
  std::string rest_;
};

std::vector<Bound> operands(Bound left, Bound right) {
  std::vector<Bound> both;
  both.reserve(2);
  both.push_back(std::move(left));
  both.push_back(std::move(right));
  return both;
}

}  // namespace

Bound ExpressionBinder::bind(const ast::Expression& expression) {
  const Span& span = formula_span_ != nullptr ? *formula_span_ : expression.span;
  try {
    const Level level(binder_.depth_, binder_.context_.options().limits.nesting);
    check_interrupt();
    if (in_sql_function_ && ++binder_.expanded_ > max_expanded) {
      throw Error("LIMIT_EXCEEDED.EXPRESSION_SIZE",
                  fmt::format("The SQL functions expand to more than {} parts.", max_expanded));
    }
    return std::visit([&](const auto& form) { return bind_form(form, span); }, expression.form);
  } catch (const Error& error) {
    if (error.span().source || !span.source) throw;
    throw error.at(span);
  }
}

NodePtr ExpressionBinder::simplify(NodePtr node) {
  node = propagate_null(std::move(node));
  return binder_.folds ? fold_constants(std::move(node), binder_.context_) : node;
}

NodePtr ExpressionBinder::cast(const NodePtr& value, const Type& type, CastStyle style, const Span& span) {
  if (value->type == type) return value;
  if (const auto* lambda = value->as<Lambda>()) {
    return make_lambda(lambda->scope, lambda->parameters, cast(value->arguments.front(), type, style, span));
  }
  return simplify(make_cast(value, type, style, binder_.settings, span));
}

NodePtr ExpressionBinder::let(std::vector<NodePtr> values, const Body& body) {
  const ScopeId scope = new_scope();
  std::vector<NodePtr> named;
  for (NodePtr& value : values) {
    if (value->is_foldable() || value->is<VariableRef>() || value->is<ColumnRef>() || value->is<Shared>()) continue;
    named.push_back(value);
    value = make_variable(scope, static_cast<Index>(named.size() - 1), {"", value->type});
  }
  return named.empty() ? body(values) : make_let(scope, named, body(values));
}

Bound ExpressionBinder::bind_form(const ast::Literal& literal, const Span& /*span*/) {
  Bound bound = bind_literal(literal, binder_.settings, binder_.context_);
  bound.is_literal = true;
  return bound;
}

Bound ExpressionBinder::bind_form(const ast::IntervalLiteral& literal, const Span& /*span*/) {
  return bind_literal(literal);
}

Bound ExpressionBinder::bind_form(const ast::Member& member, const Span& span) {
  return this->member(bind(*member.base), member.field, span);
}

Bound ExpressionBinder::member(Bound base, const std::string& field, const Span& span) {
  const bool is_key = base.node->type.is(Kind::map);
  Bound value =
      call(is_key ? "[]" : ".", operands(std::move(base), {make_literal<std::string_view>(field), field}), span);
  value.label = field;
  return value;
}

Bound ExpressionBinder::bind_form(const ast::Subscript& subscript, const Span& span) {
  Bound base = bind(*subscript.base);
  Bound index = bind(*subscript.index);
  if (index.is_literal && index.node->type.is(Kind::string)) {
    const Type& type = base.node->type;
    if (!type.is(Kind::array) || type.element().is(Kind::structure)) {
      return member(std::move(base), std::string(index.node->constant().as<std::string_view>()), span);
    }
  }
  return call("[]", operands(std::move(base), std::move(index)), span);
}

Bound ExpressionBinder::bind_form(const ast::Alias& alias, const Span& /*span*/) {
  Bound bound = bind(*alias.value);
  bound.label = alias.names.front();
  if (wants_names_) bound.display += " AS " + bound.label;
  return bound;
}

Bound ExpressionBinder::bind_form(const ast::Cast& cast, const Span& span) {
  Bound value = bind(*cast.value);
  Bound result{this->cast(value.node, cast.type, cast.is_try ? CastStyle::attempt : CastStyle::by_mode, span)};
  const bool is_of_strings = value.node->type.contains(Kind::string);
  result.collation_strength = is_of_strings ? CollationStrength::implicit : CollationStrength::fallback;
  if (!wants_names_) return result;
  result.display = cast.type.is_nested() ? std::move(value.display)
                                         : fmt::format("{}CAST({} AS {})", cast.is_try ? "TRY_" : "", value.display,
                                                       result.node->type.to_sql());
  return result;
}

Bound ExpressionBinder::bind_form(const ast::Chain& chain, const Span& span) {
  constexpr std::size_t links_per_step = 32;
  Steps steps;
  Bound value = bind(*chain.first);
  for (std::size_t i = 0; i < chain.links.size(); ++i) {
    const ast::Chain::Link& link = chain.links[i];
    if (i > 0 && i % links_per_step == 0 && !value.node->is_constant())
      value = steps.cut(std::move(value), new_scope());
    Bound operand = bind(*link.operand);
    const bool is_last = formula_span_ != nullptr || i + 1 == chain.links.size();
    value = call(link.function, operands(std::move(value), std::move(operand)),
                 is_last ? span : Span{span.source, span.begin, link.operand->span.end});
  }
  return steps.finish(std::move(value));
}

Bound ExpressionBinder::bind_form(const ast::Subquery& subquery, const Span& span) {
  if (binder_.query == nullptr) throw not_implemented("a subquery outside a statement", span);
  std::vector<Bound> operands;
  for (const ast::ExpressionPtr& operand : subquery.operands) operands.push_back(bind(*operand));
  OuterScope around([this](std::span<const std::string> parts) { return resolve_here(parts); }, binder_.query->plans(),
                    true);
  if (!scope_.tiers.empty()) around.columns = &scope_.tiers.front();
  return binder_.query->bind_subquery(subquery, std::move(operands), around, span);
}

Bound ExpressionBinder::bind_form(const ast::Star& /*star*/, const Span& span) {
  throw Error("INVALID_USAGE_OF_STAR_OR_REGEX", "A star stands only in a select list or among a function's arguments.",
              span);
}

Bound ExpressionBinder::bind_form(const ast::Lambda& /*lambda*/, const Span& span) {
  throw Error("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
              "A lambda stands only as an argument of a function such as `transform`.", span);
}

}  // namespace iskra::inline bind
