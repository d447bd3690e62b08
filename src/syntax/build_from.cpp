// What stands after FROM.
#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {
namespace {

ast::Join::Type join_type(const Token* side, const Token* filter) {
  using enum ast::Join::Type;
  switch (const Token* word = filter != nullptr ? filter : side;
          word == nullptr ? std::size_t{SqlLexer::INNER} : word->getType()) {
    case SqlLexer::CROSS:
      return cross;
    case SqlLexer::LEFT:
      return left;
    case SqlLexer::RIGHT:
      return right;
    case SqlLexer::FULL:
      return full;
    case SqlLexer::SEMI:
      return semi;
    case SqlLexer::ANTI:
      return anti;
    default:
      return inner;
  }
}

bool is_kept_for_joins(std::string_view word) {
  constexpr std::array words = {"anti", "cross", "except",  "full", "inner", "intersect", "join",  "lateral",
                                "left", "minus", "natural", "on",   "right", "semi",      "union", "using"};
  return std::ranges::any_of(words, [word](std::string_view kept) { return same_name(word, kept); });
}

void check_join(const ast::Join& join) {
  using enum ast::Join::Type;
  const auto refuse = [&](std::string_view condition, std::string_view message) {
    throw Error(condition, message, join.span);
  };
  if (join.is_lateral) {
    if (std::holds_alternative<ast::Name>(join.right.form) || std::holds_alternative<ast::FromPtr>(join.right.form)) {
      refuse("INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
             "LATERAL takes a subquery or a table function.");
    }
    if (join.is_natural) refuse("INCOMPATIBLE_JOIN_TYPES", "A LATERAL join cannot be NATURAL.");
    if (!join.using_names.empty()) refuse("UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "A LATERAL join takes no USING.");
    if (join.type != inner && join.type != cross && join.type != left)
      refuse("INVALID_LATERAL_JOIN_TYPE", "A LATERAL join is INNER, CROSS or LEFT.");
  }
  if (join.is_natural && (join.type == cross || join.type == semi || join.type == anti)) {
    refuse("INCOMPATIBLE_JOIN_TYPES", "A NATURAL join is INNER, LEFT, RIGHT or FULL.");
  }
}

}  // namespace

ast::FromPtr AstBuilder::from(SqlParser::FromContext* from) {
  const auto result = std::make_shared<ast::From>();
  set_relation(result->first, from->first);
  for (auto* step : from->steps) add_step(*result, step);
  return result;
}

[[gnu::noinline]] void AstBuilder::add_step(ast::From& from, SqlParser::FromStepContext* step) {
  const bool follows_view = !from.steps.empty() && std::holds_alternative<ast::LateralView>(from.steps.back());
  if (step->view != nullptr) {
    from.steps.emplace_back(lateral_view(step->view));
  } else if (step->link != nullptr) {
    std::visit([&](auto form) { from.steps.emplace_back(std::move(form)); }, link(step->link));
  } else {
    ast::Join join{.is_lateral = step->lateral != nullptr, .span = span(step)};
    set_relation(join.right, step->right);
    check_join(join);
    from.steps.emplace_back(std::move(join));
  }
  if (!follows_view || step->view != nullptr) return;
  if (std::holds_alternative<ast::Join>(from.steps.back()))
    refuse("A lateral view stands after all joins. Put it in a subquery.", span(step));
  throw Error("NOT_ALLOWED_IN_FROM.LATERAL_WITH_PIVOT", "PIVOT and UNPIVOT cannot follow a lateral view.", span(step));
}

std::variant<ast::Join, ast::Pivot, ast::Unpivot> AstBuilder::link(SqlParser::ExtensionContext* link) {
  if (link->turn != nullptr) return pivot(link->turn);
  if (link->unturn != nullptr) return unpivot(link->unturn);
  const std::size_t side = link->side == nullptr ? Token::EOF : link->side->getType();
  if (link->outer != nullptr && side != SqlLexer::LEFT && side != SqlLexer::RIGHT && side != SqlLexer::FULL)
    refuse("An OUTER join is LEFT, RIGHT or FULL.", span(link));
  if (link->filter != nullptr && link->side != nullptr && side != SqlLexer::LEFT)
    refuse("A SEMI or ANTI join is always LEFT.", span(link));
  ast::Join join{join_type(link->side, link->filter), link->natural != nullptr, link->lateral != nullptr};
  join.span = span(link);
  set_relation(join.right, link->right);
  if (link->condition != nullptr) join.condition = expression(link->condition);
  join.using_names = names(link->keys);
  if (join.is_natural && (join.condition || link->keys != nullptr))
    refuse("A NATURAL join takes no ON or USING.", join.span);
  check_join(join);
  return join;
}

void AstBuilder::set_relation(ast::Relation& result, SqlParser::RelationContext* relation) {
  result.span = span(relation);
  if (relation->inner != nullptr) {
    result.form = nested_query(relation->inner);
  } else if (relation->joined != nullptr) {
    const Level level(depth_);
    descend(relation);
    result.form = from(relation->joined);
  } else {
    set_leaf(result, relation);
  }
  set_alias(result, relation->as);
  if (relation->sampling != nullptr) result.sample = sample(relation->sampling);
}

[[gnu::noinline]] void AstBuilder::set_leaf(ast::Relation& result, SqlParser::RelationContext* relation) {
  if (relation->table != nullptr) result.form = qualified(relation->table);
  if (relation->rows != nullptr) result.form = values(relation->rows);
  if (relation->function != nullptr) result.form = table_function(relation->function);
}

[[gnu::noinline]] void AstBuilder::set_alias(ast::Relation& relation, const SqlParser::TableAliasContext* alias) const {
  if (alias == nullptr) return;
  // In `AS (a, b)`, Spark takes AS itself for the name.
  relation.alias = alias->label != nullptr ? name(alias->label) : name(alias);
  relation.column_names = names(alias->columnNames);
  const antlr4::ParserRuleContext* label = alias->label;
  if (label == nullptr) label = alias->bareLabel;
  if (label != nullptr && is_kept_for_joins(text(label->start)))
    refuse("This keyword can be a table's alias only in backticks.", span(label));
}

ast::Sample AstBuilder::sample(SqlParser::SampleContext* sample) {
  ast::Sample result;
  if (sample->seed != nullptr) result.seed = whole_number(sample->seed) * (sample->sign != nullptr ? -1 : 1);
  if (sample->rows != nullptr) {
    result.rows = expression(sample->rows);
    return result;
  }
  const auto number = [this](const Token* token) {
    double value = -1;
    std::from_chars(text(token).data(), text(token).data() + text(token).size(), value);
    return value;
  };
  if (sample->whole != nullptr) {
    expect_words(sample->words, {"bucket", "out", "of"});
    result.share = number(sample->part) / number(sample->whole);
  } else {
    expect_words(sample->words, {"percent"});
    result.share = number(sample->part) / 100;
  }
  if (!(result.share >= 0 && result.share <= 1)) refuse("A sample is a share from 0 to 100 percent.", span(sample));
  return result;
}

ast::Pivot AstBuilder::pivot(SqlParser::PivotContext* pivot) {
  std::vector<ast::ExpressionPtr> keys;
  for (const Rule* key : pivot->keys != nullptr ? pivot->keys->names : std::vector{pivot->key})
    keys.push_back(node(ast::Name{{name(key)}}, span(key)));
  return {items(pivot->aggregates), keys.size() == 1 ? keys.front() : call_of("struct", keys, span(pivot->keys)),
          items(pivot->members)};
}

ast::Unpivot AstBuilder::unpivot(SqlParser::UnpivotContext* unpivot) {
  ast::Unpivot result{
      lower(unpivot->nulls) == "include", names(unpivot->contents), name(unpivot->label), {}, span(unpivot)};
  if (unpivot->content != nullptr) result.value_names = {name(unpivot->content)};
  if (const auto* alias = unpivot->as) result.alias = alias->label != nullptr ? name(alias->label) : name(alias);
  for (const auto* set : unpivot->sets) {
    ast::Unpivot::Set& own = result.sets.emplace_back();
    for (const auto* column : set->columns) own.columns.push_back(node(qualified(column), span(column)));
    if (set->label != nullptr) own.alias = name(set->label);
  }
  return result;
}

ast::Values AstBuilder::values(SqlParser::InlineRowsContext* rows) {
  ast::Values result;
  result.rows.reserve(rows->rows->members.size());
  for (auto* member : rows->rows->members) {
    ast::ExpressionPtr row = expression(member);
    const auto* call = row->as<ast::Call>();
    result.rows.push_back(call != nullptr && call->function == "struct" ? call->arguments : std::vector{row});
    for (ast::ExpressionPtr& cell : result.rows.back()) {
      if (const auto* alias = cell->as<ast::Alias>()) cell = ast::ExpressionPtr(alias->value);
    }
  }
  return result;
}

ast::ExpressionPtr AstBuilder::table_function(SqlParser::TableFunctionContext* function) {
  ast::Call call{.function = ascii_lower(name(function->function))};
  for (const Rule* word : function->qualifiers) call.qualifier.push_back(name(word));
  add_arguments(call, function->arguments);
  return node(std::move(call), span(function));
}

ast::LateralView AstBuilder::lateral_view(SqlParser::LateralViewContext* view) {
  ast::LateralView result{.generator = table_function(view->function), .outer = view->outer != nullptr};
  if (view->label != nullptr) result.alias = name(view->label);
  if (view->first != nullptr) result.column_names.push_back(name(view->first));
  if (view->bareFirst != nullptr) result.column_names.push_back(name(view->bareFirst));
  for (const Rule* word : view->rest) result.column_names.push_back(name(word));
  return result;
}

}  // namespace iskra::inline syntax
