// The operators after `|>`.
#include <algorithm>

#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {

[[gnu::noinline]] void AstBuilder::set_pipe(ast::Pipe& pipe, SqlParser::QueryBodyContext* body) {
  for (; body->step != nullptr; body = body->left) pipe.steps.push_back(pipe_step(body->step));
  std::ranges::reverse(pipe.steps);
  pipe.first = operand(body);
}

ast::Pipe::Step AstBuilder::pipe_step(SqlParser::PipeStepContext* step) {
  if (step->selection != nullptr) {
    ast::Select select;
    set_select(select, step->selection);
    if (select.from || select.where || select.group_by || select.having)
      refuse("After |>, SELECT takes only its list and WINDOW.", span(step));
    return select;
  }
  if (step->link != nullptr)
    return std::visit([](auto form) { return ast::Pipe::Step(std::move(form)); }, link(step->link));
  if (step->sampling != nullptr) return sample(step->sampling);
  if (step->right != nullptr) return set_link(step->op, step->quantifier, operand(step->right));
  if (step->clauses != nullptr) return pipe_clauses(step->clauses);
  switch (step->start->getType()) {
    case SqlLexer::EXTEND: {
      const ast::Pipe::Extend extend{items(step->items)};
      for (const ast::ExpressionPtr& added : extend.items) {
        if (added->as<ast::Star>() != nullptr)
          throw Error("INVALID_USAGE_OF_STAR_OR_REGEX", "EXTEND takes no star.", added->span);
      }
      return extend;
    }
    case SqlLexer::AS:
      return ast::Pipe::As{name(step->label)};
    case SqlLexer::WHERE:
      return ast::Pipe::Where{expression(step->condition)};
    case SqlLexer::DROP: {
      ast::Pipe::Drop drop;
      for (const auto* target : step->targets) drop.names.push_back(qualified(target));
      return drop;
    }
    case SqlLexer::SET: {
      ast::Pipe::Set set;
      for (std::size_t i = 0; i < step->targets.size(); ++i) {
        if (!step->targets[i]->rest.empty()) refuse("SET takes a whole column.", span(step->targets[i]));
        set.assignments.push_back({name(step->targets[i]->first), expression(step->contents[i])});
      }
      return set;
    }
    default:
      return pipe_aggregate(step);
  }
}

ast::Organization AstBuilder::pipe_clauses(SqlParser::OrganizationContext* written) {
  if (written->stop->getTokenIndex() < written->start->getTokenIndex())
    refuse("Expected an operator after |>.", span(written->start, written->start));
  ast::Organization clauses;
  set_clauses(clauses, written);
  if (!clauses.windows.empty())
    throw Error("NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE", "After |>, WINDOW belongs to a SELECT.",
                span(written));
  if (clauses.sorts() && (written->limit != nullptr || clauses.offset)) {
    throw Error("MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS", "Put |> between the order and LIMIT or OFFSET.",
                span(written));
  }
  return clauses;
}

ast::Pipe::Aggregate AstBuilder::pipe_aggregate(SqlParser::PipeStepContext* step) {
  ast::Pipe::Aggregate aggregate{items(step->items), items(step->keys)};
  if (aggregate.items.empty() && aggregate.keys.empty())
    refuse("AGGREGATE needs an aggregate or GROUP BY.", span(step));
  const auto is_analytic = [&](const ast::ExpressionPtr& key) {
    const auto* call = key->as<ast::Call>();
    const auto* word = key->as<ast::Name>();
    return (call != nullptr && (call->function == "rollup" || call->function == "cube")) ||
           (word != nullptr && word->parts.size() == 1 && same_name(word->parts[0], "all"));
  };
  if (step->sets != nullptr || step->with != nullptr || std::ranges::any_of(aggregate.keys, is_analytic)) {
    throw Error("UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
                "AGGREGATE takes no ALL, ROLLUP, CUBE or GROUPING SETS.", span(step));
  }
  return aggregate;
}

}  // namespace iskra::inline syntax
