// Function calls, their special syntax, and windows.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {
namespace {

using ast::ExpressionPtr;

/// A call with words between its arguments, which are `_` in the shape, and the function that it means.
struct SpecialSyntax {
  std::string_view written;
  std::string_view shape;
  std::string_view function;
};

constexpr auto special_syntax = std::to_array<SpecialSyntax>({
    {"substring", "_ from _", "substring"},
    {"substring", "_ from _ for _", "substring"},
    {"substring", "_ from _ , _", "substring"},
    {"substring", "_ , _ for _", "substring"},
    {"substr", "_ from _", "substring"},
    {"substr", "_ from _ for _", "substring"},
    {"overlay", "_ placing _ from _", "overlay"},
    {"overlay", "_ placing _ from _ for _", "overlay"},
    {"position", "_ in _", "locate"},
    {"extract", "_ from _", "extract"},
    {"trim", "from _", "trim"},
    {"trim", "_ from _", "trim"},
    {"trim", "both from _", "trim"},
    {"trim", "both _ from _", "trim"},
    {"trim", "leading from _", "ltrim"},
    {"trim", "leading _ from _", "ltrim"},
    {"trim", "trailing from _", "rtrim"},
    {"trim", "trailing _ from _", "rtrim"},
});

/// These take a bare unit before two more arguments.
constexpr auto unit_functions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"timestampadd", "timestampadd"},
    {"dateadd", "timestampadd"},
    {"date_add", "timestampadd"},
    {"timestampdiff", "timestampdiff"},
    {"datediff", "timestampdiff"},
    {"date_diff", "timestampdiff"},
    {"timediff", "timestampdiff"},
});

constexpr auto units = std::to_array<std::string_view>(
    {"year", "quarter", "month", "week", "day", "dayofyear", "hour", "minute", "second", "millisecond", "microsecond"});

const std::string* bare_word(const ast::Expression& expression) {
  const auto* name = expression.as<ast::Name>();
  return name != nullptr && name->parts.size() == 1 ? &name->parts.front() : nullptr;
}

ExpressionPtr word_as_string(const ast::Expression& word) {
  return std::make_shared<const ast::Expression>(
      ast::Expression{ast::Literal{ast::Literal::Form::string, *bare_word(word)}, word.span});
}

void resolve_unit(ast::Call& call) {
  const auto* entry = std::ranges::find(unit_functions, call.function, [](const auto& pair) { return pair.first; });
  if (entry == unit_functions.end() || call.arguments.size() != 3) return;
  const ast::Expression& unit = *call.arguments.front();
  const std::string* word = bare_word(unit);
  if (word != nullptr && std::ranges::contains(units, ascii_lower(*word))) {
    call.function = entry->second;
    call.arguments.front() = word_as_string(unit);
  } else if (unit.as<ast::Literal>() != nullptr || call.function == entry->second) {
    throw Error(word == nullptr ? "INVALID_PARAMETER_VALUE.DATETIME_UNIT" : "UNRESOLVED_ROUTINE",
                "The unit is one of YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFYEAR, HOUR, MINUTE, SECOND, MILLISECOND and "
                "MICROSECOND, without quotes.",
                unit.span);
  }
}

/// count(*) counts rows, and is named count(1).
void resolve_count(ast::Call& call) {
  if (call.function != "count" || call.distinct || call.arguments.size() != 1) return;
  const auto* star = call.arguments.front()->as<ast::Star>();
  if (star != nullptr && star->qualifier.size() == 1) {
    throw Error("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT", "Write count(*), or list the columns.",
                call.arguments.front()->span);
  }
  if (star == nullptr || !star->qualifier.empty() || !star->except.empty()) return;
  call.arguments.front() = std::make_shared<const ast::Expression>(
      ast::Expression{ast::Literal{ast::Literal::Form::number, "1"}, call.arguments.front()->span});
}

}  // namespace

ExpressionPtr AstBuilder::call(SqlParser::CallContext* call) {
  // The node is made first, to keep the frames of nested calls small.
  auto result = std::make_shared<ast::Expression>();
  auto& form = result->form.emplace<ast::Call>();
  form.function = ascii_lower(name(call->function));
  for (const Rule* word : call->qualifiers) form.qualifier.push_back(name(word));
  add_arguments(form, call->arguments);
  add_clauses(form, call);
  resolve_special_syntax(form, call);
  result->span = span(call);
  return result;
}

void AstBuilder::add_arguments(ast::Call& call, const std::vector<SqlParser::ArgumentContext*>& arguments) {
  call.arguments.reserve(arguments.size());
  for (auto* argument : arguments) {
    if (argument->as != nullptr && call.function != "struct") {
      refuse("Expected ',' or ')' here; only the arguments of struct have aliases.", span(argument->as));
    }
    ExpressionPtr content = aliased(expression(argument->content), argument->as);
    if (argument->key != nullptr) {
      call.named_arguments.push_back({name(argument->key), std::move(content)});
    } else if (call.named_arguments.empty()) {
      call.arguments.push_back(std::move(content));
    } else {
      throw Error("UNEXPECTED_POSITIONAL_ARGUMENT", "Every argument after a named one needs a name.", span(argument));
    }
  }
}

void AstBuilder::add_clauses(ast::Call& call, SqlParser::CallContext* written) {
  call.distinct = written->quantifier != nullptr && written->quantifier->getType() == SqlLexer::DISTINCT;
  if (written->nulls != nullptr) call.ignore_nulls = written->nulls->getType() == SqlLexer::IGNORE;
  call.within_group = sort_keys(written->order);
  if (written->filter != nullptr) call.filter = expression(written->filter);
  if (written->over != nullptr) call.over = std::make_shared<const ast::Window>(window(written->over));
}

void AstBuilder::resolve_special_syntax(ast::Call& call, const SqlParser::CallContext* written) const {
  if (call.function == "identifier") throw not_implemented("the IDENTIFIER clause outside a statement", span(written));
  const auto is_comma = [](const Token* token) { return token->getType() == SqlLexer::COMMA; };
  if (written->side == nullptr && std::ranges::all_of(written->separators, is_comma)) {
    resolve_unit(call);
    resolve_count(call);
    // position(a IN (b)) was read as a test.
    const auto* test = call.arguments.size() == 1 ? call.arguments.front()->as<ast::Call>() : nullptr;
    if (call.function == "position" && test != nullptr && test->function == "in" && test->arguments.size() == 2) {
      call = ast::Call{.function = "locate", .arguments = test->arguments};
    }
    return;
  }

  std::string shape = written->side == nullptr ? "" : lower(written->side) + ' ';
  if (written->separators.size() < written->arguments.size()) shape += "_ ";
  for (const Token* separator : written->separators) shape += lower(separator) + " _ ";
  shape.pop_back();
  const auto* syntax = std::ranges::find_if(special_syntax, [&](const SpecialSyntax& entry) {
    return entry.written == call.function && entry.shape == shape;
  });
  if (syntax == special_syntax.end() || call.arguments.empty()) {
    const auto word = std::ranges::find_if_not(written->separators, is_comma);
    const Token* culprit = word == written->separators.end() ? written->side : *word;
    refuse(fmt::format("Unexpected {} among the arguments of {}.", excerpt(text(culprit)), call.function),
           span(culprit, culprit));
  }
  call.function = syntax->function;
  if (call.function == "extract") {
    if (bare_word(*call.arguments.front()) == nullptr)
      refuse("Expected a field such as YEAR.", call.arguments[0]->span);
    call.arguments.front() = word_as_string(*call.arguments.front());
  }
}

ast::Window AstBuilder::window(SqlParser::WindowContext* window) {
  if (window->reference != nullptr) return {.name = name(window->reference)};
  ast::Window result{.order_by = sort_keys(window->order)};
  if (window->partition != nullptr) result.partition_by = expressions(window->partition->members);
  if (window->unit != nullptr) {
    const bool by_range = window->unit->getType() == SqlLexer::RANGE;
    result.frame = ast::Window::Frame{by_range, frame_bound(window->lower), frame_bound(window->upper)};
  }
  return result;
}

ast::FrameBound AstBuilder::frame_bound(SqlParser::FrameBoundContext* bound) {
  using enum ast::FrameBound::Form;
  if (bound == nullptr || bound->offset == nullptr) return {current_row, nullptr};
  const bool precedes = bound->direction->getType() == SqlLexer::PRECEDING;
  if (lower(bound->start) == "unbounded" && bound->start == bound->offset->stop) {
    return {precedes ? unbounded_preceding : unbounded_following, nullptr};
  }
  return {precedes ? preceding : following, value(bound->offset)};
}

std::vector<ast::SortKey> AstBuilder::sort_keys(SqlParser::SortKeysContext* keys) {
  std::vector<ast::SortKey> result;
  if (keys == nullptr) return result;
  for (auto* key : keys->keys) {
    result.push_back({.value = expression(key->content), .descending = lower(key->direction) == "desc"});
    if (key->nulls != nullptr) result.back().nulls_first = key->nulls->getType() == SqlLexer::FIRST;
  }
  return result;
}

}  // namespace iskra::inline syntax
