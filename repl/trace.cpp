#include "trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "bind/binder.h"
#include "expr/program.h"
#include "io/screen_text.h"
#include "syntax/parse.h"
#include "vector/builder.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/value_text.h"

namespace iskra {
namespace {

constexpr std::size_t most_steps = 20;

/// One part of the expression, and what was seen of it.
struct Part {
  struct Step {
    std::string variables;
    std::string value;
  };

  std::string text;
  std::vector<Step> steps;
  std::size_t count = 0;
};

std::string shown(const Call& call, std::size_t argument, const TimeZone& zone) {
  constexpr std::size_t most_bytes = 1 << 20;
  constexpr std::size_t widest = 200;
  if (expanded_size(repeat(call.arena(), call.at(argument), 1), most_bytes) > most_bytes) return "(too large to show)";
  std::string text;
  append_text(text, call.at(argument), call.type(argument), TextStyle::show, zone);
  return cut_to_width(text, widest);
}

/// Puts a node around each part that passes its value on and notes it, so the real evaluator does the work.
class Tracer {
 public:
  Tracer(std::string_view source, const TimeZone& zone) : source_(source), zone_(zone) {}

  NodePtr watch(const NodePtr& node, bool is_body = false) {
    if (node->is<Lambda>()) return watch_lambda(*node);
    Part* part = open_part(*node, is_body);
    if (part != nullptr) open_.push_back(&node->span);
    std::vector<NodePtr> arguments;
    for (const NodePtr& argument : node->arguments) arguments.push_back(watch(argument));
    NodePtr watched = arguments.empty() ? node : with_arguments(*node, std::move(arguments));
    if (part == nullptr) return watched;
    open_.pop_back();
    return noting(std::move(watched), *part);
  }

  std::deque<Part> parts;

 private:
  NodePtr watch_lambda(const Node& lambda) {
    const std::vector<NodePtr> outer = variables_;
    const Lambda& form = *lambda.as<Lambda>();
    for (Index position = 0; position < std::ssize(form.parameters); ++position) {
      const Field& parameter = form.parameters[position];
      if (parameter.name.empty()) continue;
      std::erase_if(variables_, [&](const NodePtr& shadowed) { return shadowed->name == parameter.name; });
      variables_.push_back(make_variable(form.scope, position, parameter));
    }
    NodePtr body = watch(lambda.arguments.front(), variables_ != outer);
    variables_ = outer;
    return with_arguments(lambda, {std::move(body)});
  }

  /// Nodes that the binder has added, such as casts, have no text of their own.
  Part* open_part(const Node& node, bool is_body) {
    const Span& span = node.span;
    const bool is_column = node.is<VariableRef>() && node.as<VariableRef>()->scope == row_scope && variables_.empty();
    const bool is_inner = open_.empty() || (span.begin >= open_.back()->begin && span.end <= open_.back()->end &&
                                            span.end - span.begin < open_.back()->end - open_.back()->begin);
    std::string text;
    if (node.is<VariableRef>() && (is_column || is_body)) {
      text = node.name;
    } else if (node.is<FunctionCall>() && span.source && *span.source == source_ && is_inner) {
      text = source_.substr(span.begin, span.end - span.begin);
    } else if (parts.empty()) {
      text = source_;
    }
    return text.empty() ? nullptr : &parts.emplace_back(Part{std::string(2 * open_.size(), ' ') + text});
  }

  NodePtr noting(NodePtr value, Part& part) const {
    std::vector<NodePtr> arguments = variables_;
    arguments.push_back(value);
    const auto kernel = [&part, this](Call& call) {
      for (call.row = 0; call.row < call.size(); ++call.row) {
        if (is_set(call.live(), call.row) && ++part.count <= most_steps) part.steps.push_back(step_of(call));
      }
      return call.arguments().back();
    };
    return make_call("trace", value->type, std::move(arguments), kernel,
                     {.accepts_null = Traits::every_argument, .volatility = Volatility::per_call});
  }

  [[nodiscard]] Part::Step step_of(const Call& call) const {
    Part::Step step;
    for (std::size_t i = 0; i < variables_of(call).size(); ++i) {
      step.variables +=
          fmt::format("{}{} = {}", i == 0 ? "" : ", ", name_of(*variables_of(call)[i]), shown(call, i, zone_));
    }
    const Failure* failure = call.eval_context().failures == nullptr ? nullptr : call.eval_context().failures[call.row];
    step.value = failure != nullptr ? fmt::format("[{}]", failure->condition) : shown(call, call.count() - 1, zone_);
    return step;
  }

  static std::span<const NodePtr> variables_of(const Call& call) {
    return std::span(call.node().arguments).first(call.count() - 1);
  }

  static const std::string& name_of(const Node& variable) {
    return variable.is<Hoisted>() ? name_of(*variable.arguments.front()) : variable.name;
  }

  std::string_view source_;
  const TimeZone& zone_;
  std::vector<NodePtr> variables_;
  std::vector<const Span*> open_;
};

class TraceRows final : public BatchStream {
 public:
  explicit TraceRows(const std::deque<Part>& parts) : rows_(arena_, Type::structure(schema_)) {
    for (const Part& part : parts) {
      if (part.steps.empty()) add(part.text, "", "(not reached)");
      for (const Part::Step& step : part.steps)
        add(&step == part.steps.data() ? part.text : "", step.variables, step.value);
      if (part.count > part.steps.size()) add("", fmt::format("({} more)", part.count - part.steps.size()), "");
    }
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override {
    if (std::exchange(is_read_, true)) return std::nullopt;
    return Batch{{rows_.field(0).finish(), rows_.field(1).finish(), rows_.field(2).finish()}, rows_.size()};
  }

 private:
  void add(std::string_view expression, std::string_view variables, std::string_view value) {
    rows_.field(0).append_text_copy(expression);
    rows_.field(1).append_text_copy(variables);
    rows_.field(2).append_text_copy(value);
    rows_.close();
  }

  Schema schema_ = {{"expression", Kind::string}, {"variables", Kind::string}, {"value", Kind::string}};
  Arena arena_;
  Builder rows_;
  bool is_read_ = false;
};

}  // namespace

std::unique_ptr<BatchStream> trace(Session& session, std::string_view expression, const std::string& table) {
  const auto first_row = session.execute(table.empty() ? "SELECT 1" : fmt::format("SELECT * FROM `{}` LIMIT 1", table));
  std::optional<Batch> row = first_row->next();
  while (row && row->rows == 0) row = first_row->next();
  if (!row) throw Error("INVALID_COMMAND", fmt::format("`{}` has no row to trace.", table));

  QueryContext context(session.options());
  const InterruptScope interrupts(context);
  Binder binder(session.catalog(), context);
  binder.folds = false;
  const NodePtr bound = binder.bind(*parse_expression(expression, session.options().limits),
                                    scope_of(table.empty() ? Schema() : first_row->schema(), table));
  Tracer tracer(expression, *session.settings().zone);
  const Program program(tracer.watch(bound), /*rewrites=*/false);
  Arena arena(&context.tracker());
  EvalContext eval{context, arena, 1, row->columns.data()};
  program.run(eval);
  return std::make_unique<TraceRows>(tracer.parts);
}

}  // namespace iskra
