#include "bound_query.h"

#include <array>

#include "exec/execute.h"
#include "syntax/parse.h"
#include "syntax/script.h"
#include "vector/value_text.h"

namespace iskra::testing {

BoundQuery::BoundQuery(const Session& session, std::string_view text, int threads)
    : options{.threads = threads}, binder_(session.catalog(), parameters_, context, true) {
  const Relation rows = binder_.query(*std::get<ast::QueryPtr>(parse_statement(text)->form));
  query = {rows.plan, rows.output()};
}

std::string BoundQuery::shape_of(const PlanPtr& plan) {
  constexpr std::array operators = {"Scan",   "Range", "Common", "Project", "Filter", "Generate", "Aggregate",
                                    "Window", "Sort",  "Limit",  "Join",    "Union",  "Recursion"};
  constexpr std::array joins = {"inner", "left", "right", "full",       "single",
                                "semi",  "anti", "mark",  "right_semi", "right_anti"};
  if (const auto* scan = plan->as<logical::Scan>()) return scan->name;
  const auto* join = plan->as<logical::Join>();
  std::string text = join != nullptr ? joins[static_cast<std::size_t>(join->type)] : operators[plan->op.index()];
  for (const PlanPtr& input : plan->inputs)
    text.append(&input == plan->inputs.data() ? "(" : ", ").append(shape_of(input));
  return plan->inputs.empty() ? text : text + ")";
}

std::vector<std::string> BoundQuery::rows(const Tuning& tuning) {
  const auto stream = execute({query, plans().common_tables}, schema_of(query.output), context, tuning);
  std::vector<std::string> texts;
  while (const std::optional<Batch> batch = stream->next()) {
    for (Index row = 0; row < batch->rows; ++row) {
      std::string& text = texts.emplace_back();
      for (std::size_t i = 0; i < batch->columns.size(); ++i) {
        append_text(text.append(i == 0 ? "" : " "), {&batch->columns[i], row}, query.output[i]->type, TextStyle::golden,
                    *TimeZone::utc());
      }
    }
  }
  return texts;
}

void run_script(Session& session, std::string_view script) {
  for (const std::string_view statement : split_script(script)) session.execute(statement);
}

}  // namespace iskra::testing
