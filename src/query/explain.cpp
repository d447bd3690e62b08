#include "query/explain.h"

#include <fmt/format.h>

#include "base/names.h"
#include "expr/program.h"
#include "io/file.h"
#include "vector/value_text.h"

namespace iskra::inline query {
namespace {

std::string name_of(const Node& column) {
  constexpr std::size_t longest = 24;
  const std::string_view name = column.name;
  return fmt::format("{}#{}", name.size() > longest ? name.substr(0, name.find('(')) : name,
                     column.as<ColumnRef>()->id);
}

std::string names_of(const Columns& columns) {
  std::string list;
  for (const NodePtr& column : columns) {
    if (column) list += (list.empty() ? "" : ", ") + name_of(*column);
  }
  return "[" + list + "]";
}

std::string names_of(const std::vector<SortKey>& keys) {
  std::vector<Ordering> named;
  for (const auto& [column, direction] : keys) named.push_back({{column, name_of(*column)}, direction});
  return "[" + display_of(named) + "]";
}

class Explainer {
 public:
  Explainer(const TimeZone& zone, QueryContext& context) : zone_(zone), context_(context) {}

  void add_plan(const Plan& plan) {
    if (const auto* range = std::get_if<Range>(&plan.source)) {
      add(fmt::format("Range {} of {} row{}", names_of(plan.input), range->count, range->count == 1 ? "" : "s"));
    } else if (const auto* table = std::get_if<TablePtr>(&plan.source)) {
      add(fmt::format("Scan {} in {}", names_of(plan.input), (*table)->file ? "a file" : "memory"));
    } else {
      add("Union " + names_of(plan.input));
      ++depth_;
      for (const Plan& branch : std::get<std::vector<Plan>>(plan.source)) add_plan(branch);
      --depth_;
    }
    for (const Step& step : plan.steps) std::visit(*this, step.form);
    add("Output " + names_of(plan.output));
  }

  void operator()(const Compute& step) {
    add("Compute " + name_of(*step.column));
    add_tree(Program(step.value).root());
  }
  void operator()(const Filter& step) {
    add("Filter");
    add_tree(Program(step.condition).root());
  }
  void operator()(const Generate& step) {
    add(fmt::format("Generate {}{} from {}", step.outer ? "outer " : "", names_of(step.fields), name_of(*step.array)));
  }
  void operator()(const Group& step) {
    add("Group by " + names_of(step.keys));
    add_calls(step.calls);
  }
  void operator()(const Window& step) {
    add(fmt::format("Window by {} in order {}", names_of(step.partition), names_of(step.order)));
    add_calls(step.calls);
  }
  void operator()(const Sort& step) {
    add("Sort by " + names_of(step.keys) + (step.wanted ? fmt::format(", keeping {}", *step.wanted) : ""));
  }
  void operator()(const Limit& step) {
    add(fmt::format("Limit {} after {}", step.count ? fmt::to_string(*step.count) : "all", step.offset));
  }

  std::vector<std::string> lines;

 private:
  void add(const std::string& line) {
    check_interrupt();
    lines.push_back(std::string(2 * depth_, ' ') + line);
    constexpr std::size_t per_row = 1024;
    context_.tracker().require(bytes_ += lines.back().size() + per_row);
  }

  void add_calls(const std::vector<Compute>& calls) {
    for (const auto& [column, call] : calls) {
      add(fmt::format("  {} of {}: {}", name_of(*column), names_of(call->arguments), call->type.to_string()));
    }
  }

  [[nodiscard]] std::string label(const Node& node) const {
    std::string text;
    if (node.is_constant()) {
      append_text(text, node.constant(), node.type, TextStyle::show, zone_);
      return node.type.is(Kind::string) || text.size() > 60 ? excerpt(text) : text;
    }
    if (!node.is<Lambda>()) return is_column(node) ? name_of(node) : node.name.empty() ? "_" : node.name;
    for (const Field& parameter : node.as<Lambda>()->parameters) text += (text.empty() ? "" : ", ") + parameter.name;
    return "lambda (" + text + ")";
  }

  void add_tree(const Node& node) {
    ++depth_;
    add(fmt::format("{}: {}", label(node), node.type.to_string()));
    for (const NodePtr& argument : node.arguments) add_tree(*argument);
    for (const NodePtr& argument : node.consumed) add_tree(*argument);
    --depth_;
  }

  const TimeZone& zone_;
  QueryContext& context_;
  std::size_t depth_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string> explain_plan(const Plan& plan, const TimeZone& zone, QueryContext& context) {
  Explainer explainer(zone, context);
  explainer.add_plan(plan);
  return std::move(explainer.lines);
}

}  // namespace iskra::inline query
