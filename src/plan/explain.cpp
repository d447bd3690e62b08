#include "plan/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/names.h"
#include "expr/program.h"
#include "vector/value_text.h"

namespace iskra::inline plan {
namespace {

std::string name_of(const NodePtr& column) {
  constexpr std::size_t longest = 24;
  const std::string_view name = column->name;
  return fmt::format("{}#{}", name.size() > longest ? name.substr(0, std::min(longest, name.find('('))) : name,
                     id_of(column));
}

template <class Items, class Name>
std::string list_of(const Items& items, Name name) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(name(item));
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string names_of(const Columns& columns) { return list_of(columns, name_of); }

std::string names_of(const std::vector<logical::SortKey>& keys) {
  return list_of(keys, [](const logical::SortKey& key) {
    return display_of({{Ordering{{key.column, name_of(key.column)}, key.direction}}});
  });
}

class Explainer {
 public:
  Explainer(const TimeZone& zone, QueryContext& context, bool shows_trees,
            const std::function<std::string(const PlanPtr&)>& annotate)
      : zone_(zone), context_(context), shows_trees_(shows_trees), annotate_(annotate) {}

  void add_query(std::string_view title, const Query& query) {
    add(fmt::format("{} {}", title, list_of(query.output, [](const NodePtr& column) {
                      return is_column(*column) ? name_of(column) : "_";
                    })));
    add_plan(query.plan);
  }

  std::vector<std::string> lines;

 private:
  void add_plan(const PlanPtr& plan) {
    ++depth_;
    add_operator(plan);
    for (const PlanPtr& input : plan->inputs) add_plan(input);
    --depth_;
  }

  [[gnu::noinline]] void add_operator(const PlanPtr& plan) {
    add(std::visit([this](const auto& op) { return describe(op); }, plan->op) + (annotate_ ? annotate_(plan) : ""));
    for_each_operand(plan->op, [this](const NodePtr& operand) {
      if (shows_trees_ && !operand->relational && !is_column(*operand))
        add_tree(Program(operand).roots().front(), "| ");
    });
  }

  void add(const std::string& line) {
    check_interrupt();
    lines.push_back(std::string(2 * depth_, ' ') + line);
    constexpr std::size_t per_row = 1024;
    context_.tracker().require(bytes_ += lines.back().size() + per_row);
  }

  static std::string describe(const logical::Scan& scan) {
    return fmt::format("Scan {} {}", scan.name, names_of(scan.selection.columns));
  }
  static std::string describe(const logical::RangeScan& range) {
    return fmt::format("Range of {} {}", range.count, names_of(range.selection.columns));
  }
  static std::string describe(const logical::CommonScan& scan) {
    return fmt::format("Scan table {} {}", scan.table, names_of(scan.selection.columns));
  }
  [[nodiscard]] std::string describe(const logical::Project& project) const {
    return "Project " + texts_of(project.assignments);
  }
  [[nodiscard]] std::string describe(const logical::Filter& filter) const {
    return "Filter " + texts_of(filter.conditions);
  }
  static std::string describe(const logical::Generate& generate) {
    return fmt::format("Generate {}{} from {}", generate.outer ? "outer " : "", names_of(generate.fields.columns),
                       name_of(generate.array));
  }
  [[nodiscard]] std::string describe(const logical::Aggregate& aggregate) const {
    return fmt::format("Aggregate by {} {}", names_of(aggregate.keys), texts_of(aggregate.calls));
  }
  [[nodiscard]] std::string describe(const logical::Window& window) const {
    return fmt::format("Window by {} in order {} {}", names_of(window.partition), names_of(window.order),
                       texts_of(window.calls));
  }
  static std::string describe(const logical::Sort& sort) {
    return "Sort by " + names_of(sort.keys) + (sort.wanted ? fmt::format(" keeping {}", *sort.wanted) : "");
  }
  static std::string describe(const logical::Limit& limit) {
    return fmt::format("Limit {}", limit.count ? fmt::to_string(*limit.count) : "all") +
           (limit.offset > 0 ? fmt::format(" after {}", limit.offset) : "");
  }
  [[nodiscard]] std::string describe(const logical::Join& join) const {
    constexpr std::array types = {"inner", "left", "right", "full",       "single",
                                  "semi",  "anti", "mark",  "right semi", "right anti"};
    return fmt::format("Join {} {}", types[static_cast<std::size_t>(join.type)], texts_of(join.conditions)) +
           (join.mark ? " as " + name_of(join.mark) : "");
  }
  static std::string describe(const logical::Union& all) { return "Union " + names_of(all.columns); }
  static std::string describe(const logical::Recursion& recursion) {
    return fmt::format("Recursion through table {} {}", recursion.table, names_of(recursion.rounds.columns));
  }

  [[nodiscard]] std::string texts_of(const Conditions& conditions) const {
    return list_of(conditions, [this](const NodePtr& condition) { return text_of(condition); });
  }

  [[nodiscard]] std::string texts_of(const std::vector<Assignment>& assignments) const {
    return list_of(assignments,
                   [this](const Assignment& own) { return name_of(own.column) + " = " + text_of(own.value); });
  }

  /// The expression on one line, cut short where it is deep or long.
  [[nodiscard]] std::string text_of(const NodePtr& node, int levels = 6) const {
    constexpr std::size_t most_arguments = 8;
    std::vector<std::string> arguments;
    for (const auto* list : {&node->arguments, &node->consumed}) {
      for (const NodePtr& argument : *list) {
        if (arguments.size() <= most_arguments)
          arguments.push_back(levels == 0 || arguments.size() == most_arguments ? "..."
                                                                                : text_of(argument, levels - 1));
      }
    }
    if (arguments.empty()) return label(node);
    const bool is_operator =
        arguments.size() == 2 && (std::isalpha(static_cast<unsigned char>(node->name.front())) == 0 ||
                                  node->meaning() == Meaning::conjunction || node->meaning() == Meaning::disjunction);
    return is_operator ? fmt::format("({} {} {})", arguments[0], node->name, arguments[1])
                       : fmt::format("{}({})", label(node), fmt::join(arguments, ", "));
  }

  [[nodiscard]] std::string label(const NodePtr& node) const {
    if (is_column(*node)) return name_of(node);
    if (const auto* subquery = node->as<Subquery>()) return fmt::format("value of table {}", subquery->table);
    if (const auto* call = node->as<WindowCall>()) return call->spec->plain->name;
    if (const auto* lambda = node->as<Lambda>())
      return "lambda " + list_of(lambda->parameters, [](const Field& parameter) { return parameter.name; });
    if (!node->is_constant()) return node->name.empty() ? "_" : node->name;
    std::string text;
    append_text(text, node->constant(), node->type, TextStyle::show, zone_);
    return node->type.is(Kind::string) || text.size() > 60 ? excerpt(text) : text;
  }

  void add_tree(const NodePtr& node, const std::string& margin) {
    add(fmt::format("{}{}: {}", margin, label(node), node->type.to_string()));
    for (const NodePtr& argument : node->arguments) add_tree(argument, margin + "  ");
    for (const NodePtr& argument : node->consumed) add_tree(argument, margin + "  ");
  }

  const TimeZone& zone_;
  QueryContext& context_;
  bool shows_trees_;
  const std::function<std::string(const PlanPtr&)>& annotate_;
  std::size_t depth_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string> explain(const Query& query, const PlanContext& context, const TimeZone& zone, bool shows_trees,
                                 const std::function<std::string(const PlanPtr&)>& annotate) {
  Explainer explainer(zone, context.query(), shows_trees, annotate);
  explainer.add_query("Output", query);
  for (const Index table : common_tables_of(*query.plan, context.common_tables)) {
    explainer.add_query(fmt::format("Table {}", table), context.common_tables[table]);
  }
  return std::move(explainer.lines);
}

}  // namespace iskra::inline plan
