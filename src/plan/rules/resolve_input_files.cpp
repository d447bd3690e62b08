#include <iskra/error.h>

#include "base/error.h"
#include "plan/rules/rules.h"

namespace iskra::inline plan {
namespace {

bool names_file(const NodePtr& operand) {
  bool names = false;
  if (operand->volatility == Volatility::pure) return false;
  for_each_node(*operand, [&](const Node& node) { names = names || node.meaning() == Meaning::input_file_name; });
  return names;
}

/// Adds the `_metadata` of each scan of files, or null for one whose rows pass an operator that forgets their file.
void add_sources(const Plan& plan, bool is_forgotten, const PlanContext& context, Columns& sources) {
  if (const auto* scan = plan.as<logical::Scan>(); scan != nullptr && scan->table->file)
    sources.push_back(is_forgotten ? nullptr : scan->selection.columns.back());
  if (const auto* scan = plan.as<logical::CommonScan>(); scan != nullptr && context.common_tables[scan->table].plan)
    add_sources(*context.common_tables[scan->table].plan, true, context, sources);
  const auto* join = plan.as<logical::Join>();
  const bool streams = plan.is<logical::Project>() || plan.is<logical::Filter>() || plan.is<logical::Generate>();
  for (const PlanPtr& input : plan.inputs) {
    const bool keeps_file = streams || (join != nullptr && (input == plan.input() || join->type == JoinType::inner));
    add_sources(*input, is_forgotten || !keeps_file, context, sources);
  }
}

}  // namespace

PlanPtr resolve_input_files(const PlanPtr& plan, PlanContext& context) {
  return transform_up(plan, [&](const PlanPtr& part) {
    bool is_named = false;
    for_each_operand(part->op, [&](const NodePtr& operand) { is_named = is_named || names_file(operand); });
    Columns sources;
    if (is_named) add_sources(*part, false, context, sources);
    if (sources.empty()) return part;
    const bool has_all = !std::ranges::contains(sources, nullptr);
    if (sources.size() > 1 && has_all)
      throw Error("MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION", "`input_file_name` needs rows of one table in files.");
    if (!has_all) {
      throw not_implemented("`input_file_name` after a union, an aggregate, a sort or a limit", {},
                            "Select it in a subquery that reads the files.");
    }

    // This URI has three slashes where that of `_metadata` has one.
    const auto text = [](std::string_view value) { return make_literal(value); };
    const NodePtr path = context.call(".", {sources.front(), text("file_path")});
    const NodePtr uri = context.call("concat", {text("file://"), context.call("substr", {path, make_literal(6)})});
    const auto replace = [&](const NodePtr& node) {
      return node->meaning() == Meaning::input_file_name ? uri : nullptr;
    };
    return make_plan(map_operands(part->op, [&](const NodePtr& operand) { return rewrite(operand, replace); }),
                     part->inputs);
  });
}

}  // namespace iskra::inline plan
