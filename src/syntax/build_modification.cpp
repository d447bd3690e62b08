// INSERT, UPDATE, DELETE and MERGE.
#include <fmt/format.h>

#include <algorithm>

#include "base/names.h"
#include "syntax/ast_builder.h"

namespace iskra::inline syntax {
namespace {

void check_reachable(const std::vector<ast::Merge::Clause>& clauses, const Span& span) {
  constexpr std::string_view kinds[] = {"MATCHED", "NOT_MATCHED_BY_TARGET", "NOT_MATCHED_BY_SOURCE"};
  for (std::size_t i = 1; i < clauses.size(); ++i) {
    const ast::Merge::Clause& before = clauses[i - 1];
    if (clauses[i].rows < before.rows) {
      throw Error("PARSE_SYNTAX_ERROR", "The clauses stand in the order MATCHED, NOT MATCHED, NOT MATCHED BY SOURCE.",
                  span);
    }
    if (clauses[i].rows != before.rows || before.condition) continue;
    throw Error(fmt::format("NON_LAST_{}_CLAUSE_OMIT_CONDITION", kinds[static_cast<int>(before.rows)]),
                "Only the last clause of its kind may lack a condition.", span);
  }
}

}  // namespace

ast::Assignments AstBuilder::assignments(SqlParser::AssignmentsContext* list) {
  ast::Assignments result;
  for (std::size_t i = 0; list != nullptr && i < list->targets.size(); ++i)
    result.push_back({qualified(list->targets[i]), expression(list->contents[i])});
  return result;
}

ast::Insert AstBuilder::insert(SqlParser::InsertContext* insert) {
  ast::Insert result{.overwrite = lower(insert->how) != "into",
                     .partition = partition(insert->part),
                     .if_not_exists = insert->keep != nullptr,
                     .column_names = names(insert->columnNames),
                     .by_name = insert->byName != nullptr,
                     .options = properties(insert->settings),
                     .query = query(insert->rows)};
  if (insert->local != nullptr) expect_words({insert->local}, {"local"});
  if (insert->byName != nullptr) expect_words({insert->byName}, {"name"});
  if (!result.overwrite && result.if_not_exists) refuse("Only INSERT OVERWRITE takes IF NOT EXISTS.", span(insert));
  if (insert->condition != nullptr) {
    if (result.overwrite || insert->part != nullptr) refuse("Write INSERT INTO table REPLACE WHERE.", span(insert));
    result.replace_where = expression(insert->condition);
  }
  if (insert->target != nullptr) result.table = qualified(insert->target);
  if (insert->format != nullptr) result.format = ascii_lower(qualified(insert->format).parts.back());
  if (insert->path != nullptr) result.options.emplace_back("path", unescape(text(insert->path)));
  return result;
}

ast::Merge::Clause AstBuilder::merge_clause(SqlParser::MergeClauseContext* clause) {
  using enum ast::Merge::Clause::Rows;
  const std::string side = lower(clause->side);
  if (!side.empty() && (clause->negation == nullptr || (side != "source" && side != "target"))) {
    refuse("Write NOT MATCHED BY SOURCE or NOT MATCHED BY TARGET.", span(clause));
  }
  ast::Merge::Clause result{clause->negation == nullptr ? matched
                            : side == "source"          ? only_in_target
                                                        : only_in_source,
                            clause->condition != nullptr ? expression(clause->condition) : nullptr,
                            lower(clause->action) == "delete", assignments(clause->changes)};
  if ((lower(clause->action) == "insert") != (result.rows == only_in_source) ||
      (result.rows == only_in_target && !result.deletes && result.assignments.empty())) {
    refuse("These rows cannot take this action.", span(clause));
  }
  if (clause->contents == nullptr) return result;
  if (clause->contents->members.size() != clause->targets.size())
    refuse("INSERT needs a value for each column that it names.", span(clause));
  for (const auto* target : clause->targets)
    result.assignments.push_back({qualified(target), expression(clause->contents->members[result.assignments.size()])});
  return result;
}

AstBuilder::Form AstBuilder::modification(SqlParser::QueryContext* written,
                                          const std::vector<SqlParser::InsertContext*>& inserts) {
  const auto with = std::make_shared<ast::Query>();
  with->is_recursive = written->recursive != nullptr;
  for (auto* named : written->named) with->with.push_back(named_query(named, with->is_recursive));

  if (!inserts.empty()) {
    const auto* head = written->body != nullptr ? written->body->primaryQuery : nullptr;
    if (head == nullptr || head->source == nullptr || head->selection != nullptr || head->stop != written->stop) {
      refuse("Unexpected INSERT. Is a `;` missing before it?", span(inserts[0]->start, inserts[0]->start));
    }
    const ast::FromPtr source = from(head->source);
    ast::Inserts result{with};
    for (auto* each : inserts) {
      ast::Insert& own = result.inserts.emplace_back(insert(each));
      ast::Query rows = *own.query;
      auto* select = std::get_if<ast::Select>(&rows.body);
      if (select == nullptr || select->from) refuse("Expected a SELECT without FROM.", rows.span);
      select->from = source;
      own.query = std::make_shared<const ast::Query>(std::move(rows));
    }
    return result;
  }

  auto* change = written->change;
  if (change->insertion != nullptr) return ast::Inserts{with, {insert(change->insertion)}};
  ast::Merge merge{with, {.form = qualified(change->target), .span = span(change->target)}};
  set_alias(merge.target, change->as);
  if (!merge.target.column_names.empty())
    throw Error("COLUMN_ALIASES_NOT_ALLOWED", "The target's columns keep their names.", span(change->as));
  const ast::ExpressionPtr condition = change->condition != nullptr ? expression(change->condition) : nullptr;
  if (change->source == nullptr) {
    merge.clauses.push_back(
        {.condition = condition, .deletes = change->changes == nullptr, .assignments = assignments(change->changes)});
    return merge;
  }
  set_relation(merge.source.emplace(), change->source);
  merge.condition = condition;
  for (auto* clause : change->branches) merge.clauses.push_back(merge_clause(clause));
  check_reachable(merge.clauses, span(change));
  return merge;
}

}  // namespace iskra::inline syntax
