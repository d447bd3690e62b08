#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {

using ast::ExpressionPtr;
using LiteralForm = ast::Literal::Form;

ExpressionPtr AstBuilder::call_of(std::string_view function, std::vector<ExpressionPtr> arguments, Span span) {
  return node(ast::Call{.function = std::string(function), .arguments = std::move(arguments)}, std::move(span));
}

ExpressionPtr AstBuilder::item(SqlParser::ItemContext* item) { return aliased(expression(item->content), item->as); }

ExpressionPtr AstBuilder::aliased(ExpressionPtr value, const SqlParser::AliasContext* alias) {
  if (alias == nullptr) return value;
  std::vector<std::string> labels = names(alias->labels);
  if (alias->label != nullptr) labels.push_back(name(alias->label));
  if (alias->bareLabel != nullptr) labels.push_back(name(alias->bareLabel));
  Span whole{source_, value->span.begin, end_of(alias->stop)};
  return node(ast::Alias{std::move(value), std::move(labels)}, std::move(whole));
}

/// Binary operators nest to the left without limit, so this walks down them in a loop.
template <class Context, class Read>
ExpressionPtr AstBuilder::chain(Context* last, Read read) {
  std::vector<Context*> steps;
  for (Context* step = last; step->left != nullptr; step = step->left) steps.push_back(step);
  ast::Chain chain{.first = (this->*read)(steps.back()->left)};
  chain.links.reserve(steps.size());
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    ExpressionPtr operand = (this->*read)((*step)->right);
    chain.links.push_back({operator_name((*step)->op, (*step)->right->start), std::move(operand)});
  }
  return node(std::move(chain), span(last));
}

std::string AstBuilder::operator_name(const Token* first, const Token* operand) const {
  if (const std::size_t count = operand->getTokenIndex() - first->getTokenIndex(); count > 1) {
    std::string shift = source_->substr(first->getStartIndex(), count);
    if (shift != std::string(count, '>')) refuse("Write >> and >>> without spaces.", span(first, first));
    return shift;
  }
  if (text(first) == "!>") return "<=";
  return text(first) == "!<" ? ">=" : lower(first);
}

ExpressionPtr AstBuilder::expression(SqlParser::ExpressionContext* expression) {
  if (expression->left != nullptr) return chain(expression, &AstBuilder::expression);
  if (expression->test != nullptr) return predicate(value(expression->subject), expression->test);
  if (expression->subject != nullptr) return value(expression->subject);
  if (!expression->variables.empty()) return lambda(expression);
  const Level level(depth_);
  descend(expression);
  return call_of("not", {this->expression(expression->right)}, span(expression));
}

std::vector<ExpressionPtr> AstBuilder::expressions(const std::vector<SqlParser::ExpressionContext*>& list) {
  std::vector<ExpressionPtr> result;
  result.reserve(list.size());
  for (auto* member : list) result.push_back(expression(member));
  return result;
}

ExpressionPtr AstBuilder::lambda(SqlParser::ExpressionContext* lambda) {
  const Level level(depth_);
  if (!lambda->right->variables.empty()) descend(lambda);  // otherwise it shares its call's level
  ast::Lambda result{.body = expression(lambda->right)};
  for (const Rule* variable : lambda->variables) result.parameters.push_back(name(variable));
  return node(std::move(result), span(lambda));
}

ExpressionPtr AstBuilder::predicate(ExpressionPtr subject, SqlParser::PredicateContext* test) {
  const Span whole{source_, subject->span.begin, end_of(test->stop)};
  if (test->rows != nullptr) {
    ExpressionPtr in = subquery(ast::Subquery::Form::in, test->rows, subject, whole);
    return test->negation != nullptr ? call_of("not", {std::move(in)}, whole) : in;
  }
  const Level level(depth_);
  if (test->list != nullptr) descend(test);
  std::vector<ExpressionPtr> arguments;
  if (test->list != nullptr) arguments = expressions(test->list->members);
  arguments.insert(arguments.begin(), std::move(subject));
  if (test->operand != nullptr) arguments.push_back(value(test->operand));
  if (test->upper != nullptr) arguments.push_back(value(test->upper));
  if (test->escape != nullptr) {
    arguments.push_back(
        node(ast::Literal{LiteralForm::string, unescape(text(test->escape))}, span(test->escape, test->escape)));
  }

  std::string function = lower(test->kind);
  bool negated = test->negation != nullptr;
  if (function == "null" || function == "unknown") {
    function = (std::exchange(negated, false) ? "isnot" : "is") + function;
  } else if (function == "true" || function == "false") {
    arguments.push_back(node(ast::Literal{LiteralForm::boolean, std::exchange(function, "<=>")}, whole));
  } else if (function == "distinct") {
    function = "<=>";
    negated = !negated;
  } else if (function == "regexp") {
    function = "rlike";
  } else if (test->quantifier != nullptr) {
    if (function == "ilike") {
      for (ExpressionPtr& argument : arguments) argument = call_of("lower", {argument}, argument->span);
    }
    function = std::exchange(negated, false) ? "notlike" : "like";
    function += test->quantifier->getType() == SqlLexer::ALL ? "all" : "any";
  }
  ExpressionPtr result = call_of(function, std::move(arguments), whole);
  return negated ? call_of("not", {std::move(result)}, whole) : result;
}

ExpressionPtr AstBuilder::value(SqlParser::ValueContext* value) {
  if (value->left != nullptr) return chain(value, &AstBuilder::value);
  if (value->base == nullptr) return signed_value(value);
  return value->suffixes.empty() ? primary(value->base) : with_suffixes(primary(value->base), value);
}

ExpressionPtr AstBuilder::signed_value(SqlParser::ValueContext* value) {
  const std::size_t sign = value->op->getType();
  const Token* first = value->right->start;
  // The sign belongs to a number: -2147483648 is an INT.
  if (sign == SqlLexer::DASH && first->getType() == SqlLexer::NUMBER) {
    ast::Literal number{LiteralForm::number, std::string("-").append(text(first))};
    return with_suffixes(node(std::move(number), span(value->op, first)), value->right);
  }
  const Level level(depth_);
  descend(value);
  const std::string_view function = sign == SqlLexer::DASH ? "-" : sign == SqlLexer::PLUS ? "positive" : "~";
  return call_of(function, {this->value(value->right)}, span(value));
}

ExpressionPtr AstBuilder::with_suffixes(ExpressionPtr base, SqlParser::ValueContext* value) {
  const Level level(depth_);
  for (std::span rest(value->suffixes); !rest.empty();) {
    SqlParser::SuffixContext* suffix = rest.front();
    descend(suffix);
    if (suffix->colon != nullptr) {
      base = variant_path(std::move(base), rest);
      continue;
    }
    rest = rest.subspan(1);
    Span whole{source_, base->span.begin, end_of(suffix->stop)};
    const auto* path = base->as<ast::Name>();
    if (suffix->index != nullptr) {
      base = node(ast::Subscript{base, expression(suffix->index)}, std::move(whole));
    } else if (suffix->target != nullptr) {
      base = node(ast::Cast{base, type(suffix->target)}, std::move(whole));
    } else if (suffix->collation != nullptr) {
      base = call_of("collate",
                     {base, node(ast::Literal{LiteralForm::string, collation_name(suffix->collation)}, whole)}, whole);
    } else if (suffix->all != nullptr) {
      if (path == nullptr) refuse("Only a name can stand before .*", whole);
      base = node(star(suffix->all, path->parts), std::move(whole));
    } else if (path != nullptr) {
      ast::Name longer = *path;
      longer.parts.push_back(name(suffix->member));
      base = node(std::move(longer), std::move(whole));
    } else {
      base = node(ast::Member{base, name(suffix->member)}, std::move(whole));
    }
  }
  return base;
}

ExpressionPtr AstBuilder::variant_path(ExpressionPtr base, std::span<SqlParser::SuffixContext*>& suffixes) {
  Span whole = base->span;
  std::string path = "$";
  std::string last_key;
  for (; !suffixes.empty(); suffixes = suffixes.subspan(1)) {
    SqlParser::SuffixContext* step = suffixes.front();
    if ((step->colon != nullptr && path != "$") || (step->member == nullptr && step->index == nullptr)) break;
    const ExpressionPtr index = step->index == nullptr ? nullptr : expression(step->index);
    const auto* literal = index ? index->as<ast::Literal>() : nullptr;
    const bool is_position = literal != nullptr && literal->form == LiteralForm::number &&
                             literal->text.find_first_not_of("0123456789") == std::string::npos;
    if (is_position) {
      path += '[' + literal->text + ']';
    } else if (!index || (literal != nullptr && literal->form == LiteralForm::string)) {
      if (index && text(step->index->start).starts_with('"'))
        refuse("Spark takes a key only in single quotes.", span(step));
      last_key = index ? literal->text : name(step->member);
      const char quote = last_key.contains('\'') ? '"' : '\'';
      const bool is_plain = !index && last_key.find_first_of(".[") == std::string::npos;
      path += is_plain ? '.' + last_key : fmt::format("[{0}{1}{0}]", quote, last_key);
    } else {
      break;
    }
    whole.end = end_of(step->stop);
  }
  if (path == "$") refuse("A path starts with a name, a key in quotes or a position.", span(suffixes.front()));
  ExpressionPtr part = call_of(":", {std::move(base), node(ast::Literal{LiteralForm::string, path}, whole)}, whole);
  return last_key.empty() ? part : node(ast::Alias{std::move(part), {last_key}}, whole);
}

ExpressionPtr AstBuilder::primary(SqlParser::PrimaryContext* primary) {
  poller_.step(steps_per_token);
  if (primary->column != nullptr) return node(ast::Name{{name(primary->column)}}, span(primary));
  if (primary->constant != nullptr) return literal(primary->constant);
  if (primary->all != nullptr) return node(star(primary->all, {}), span(primary));
  if (primary->marker != nullptr) return node(ast::Parameter{name(primary->marker)}, span(primary));
  if (primary->rows != nullptr) {
    using enum ast::Subquery::Form;
    return subquery(primary->exists != nullptr ? exists : scalar, primary->rows, nullptr, span(primary));
  }
  const Level level(depth_);
  descend(primary);
  if (primary->function != nullptr) return call(primary->function);
  if (primary->choice != nullptr) return case_when(primary->choice);
  if (primary->target == nullptr) return row(primary);
  ExpressionPtr operand = expression(primary->operand);
  --depth_;  // a type's nesting counts from the cast's
  const bool is_try = primary->start->getType() == SqlLexer::TRY_CAST;
  return node(ast::Cast{std::move(operand), type(primary->target), is_try}, span(primary));
}

ExpressionPtr AstBuilder::row(SqlParser::PrimaryContext* primary) {
  if (primary->items.size() == 1) {
    if (const Rule* alias = primary->items.front()->as) refuse("Expected ')' or an operator here.", span(alias));
    return expression(primary->items.front()->content);
  }
  std::vector<ExpressionPtr> members;
  members.reserve(primary->items.size());
  for (auto* member : primary->items) members.push_back(item(member));
  return call_of("struct", std::move(members), span(primary));
}

ExpressionPtr AstBuilder::case_when(SqlParser::CaseWhenContext* choice) {
  std::vector<ExpressionPtr> arguments = expressions(choice->branches);
  if (choice->subject != nullptr) arguments.insert(arguments.begin(), expression(choice->subject));
  return call_of(choice->subject != nullptr ? "case" : "when", std::move(arguments), span(choice));
}

ExpressionPtr AstBuilder::literal(const SqlParser::LiteralContext* literal) const {
  if (!literal->parts.empty()) {
    ast::IntervalLiteral interval;
    for (const auto* part : literal->parts) {
      const bool quoted = part->amount->getType() == SqlLexer::STRING;
      interval.parts.push_back({.value = quoted ? unescape(text(part->amount)) : std::string(text(part->amount)),
                                .negated = part->start->getType() == SqlLexer::DASH,
                                .quoted = quoted,
                                .unit = lower(part->unit),
                                .to_unit = lower(part->lastUnit)});
    }
    return node(std::move(interval), span(literal));
  }
  ast::Literal result{LiteralForm::string};
  for (const Token* piece : literal->pieces) result.text += unescape(text(piece));
  const std::size_t first = literal->start->getType();
  if (literal->prefix != nullptr) {
    result.form = LiteralForm::typed;
    result.prefix = ascii_lower(name(literal->prefix));
  } else if (first == SqlLexer::NUMBER) {
    result = {LiteralForm::number, std::string(text(literal->start))};
  } else if (first == SqlLexer::NULL_) {
    result.form = LiteralForm::null;
  } else if (first != SqlLexer::STRING) {
    result = {LiteralForm::boolean, lower(literal->start)};
  }
  return node(std::move(result), span(literal));
}

ast::Star AstBuilder::star(const SqlParser::StarContext* star, std::vector<std::string> qualifier) const {
  ast::Star result{.qualifier = std::move(qualifier)};
  for (const auto* excluded : star->excluded) result.except.push_back(qualified(excluded));
  return result;
}

}  // namespace iskra::inline syntax
