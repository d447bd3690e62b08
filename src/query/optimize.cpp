// The rewrites of a plan. They decide which errors a query reaches, so they run on every path.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "query/plan.h"

namespace iskra::inline query {
namespace {

bool is_volatile(const Node& node) { return node.volatility == Volatility::per_call; }

/// Copies of a column's expression take its place only while they stay this small.
bool is_modest(const Node& node) { return node.depth < 64 && node.weight < 2000; }

bool contains(const Columns& columns, const NodePtr& column) {
  return std::ranges::any_of(columns, [&](const NodePtr& other) { return id_of(other) == id_of(column); });
}

bool reads_only(const NodePtr& condition, const std::function<bool(const NodePtr&)>& allowed) {
  bool only = true;
  for_each_column(condition, [&](const NodePtr& column) { only = only && allowed(column); });
  return only;
}

/// The condition as it would stand before a step, or null where that would change the result.
NodePtr before(const Step& step, const NodePtr& condition) {
  bool passes = step.as<Sort>() != nullptr;
  if (const auto* compute = step.as<Compute>()) {
    if (is_volatile(*compute->value)) return nullptr;
    NodePtr moved = replace_columns(condition, [&](const NodePtr& column) {
      return id_of(column) == id_of(compute->column) ? compute->value : nullptr;
    });
    return moved == condition || is_modest(*moved) ? moved : nullptr;
  }
  if (const auto* filter = step.as<Filter>()) {
    passes = !is_volatile(*filter->condition);
  } else if (const auto* generate = step.as<Generate>()) {
    passes = reads_only(condition, [&](const NodePtr& column) { return !contains(generate->fields, column); });
  } else if (const auto* group = step.as<Group>()) {
    passes = !group->keys.empty() &&
             reads_only(condition, [&](const NodePtr& column) { return contains(group->keys, column); });
  } else if (const auto* window = step.as<Window>()) {
    passes = reads_only(condition, [&](const NodePtr& column) { return contains(window->partition, column); });
  }
  return passes ? condition : nullptr;
}

bool is_rowwise(const Step& step) { return step.as<Compute>() != nullptr || step.as<Filter>() != nullptr; }

void filter_branches(Plan& plan, const NodePtr& condition) {
  for (Plan& branch : std::get<std::vector<Plan>>(plan.source)) {
    const auto in_branch = [&](const NodePtr& column) {
      return branch.output[std::ranges::find(plan.input, id_of(column), id_of) - plan.input.begin()];
    };
    branch.steps.push_back({Filter{replace_columns(condition, in_branch)}});
  }
}

/// Puts a filter before as many steps that sort, group or multiply rows as it can pass.
void place_filter(Plan& plan, NodePtr condition, bool may_move) {
  std::size_t place = plan.steps.size();
  NodePtr moved = may_move && !is_volatile(*condition) ? condition : nullptr;
  for (std::size_t i = plan.steps.size(); moved && i-- > 0;) {
    moved = before(plan.steps[i], moved);
    if (!moved || is_rowwise(plan.steps[i])) continue;
    place = i;
    condition = moved;
  }
  if (moved && std::holds_alternative<std::vector<Plan>>(plan.source)) return filter_branches(plan, moved);
  plan.steps.insert(plan.steps.begin() + static_cast<std::ptrdiff_t>(place), {Filter{std::move(condition)}});
}

void push_filters(Plan& plan) {
  bool may_move = std::holds_alternative<std::vector<Plan>>(plan.source);
  for (Step& step : std::exchange(plan.steps, {})) {
    const auto* filter = step.as<Filter>();
    if (filter == nullptr) {
      may_move = may_move || !is_rowwise(step);
      plan.steps.push_back(std::move(step));
      continue;
    }
    for (std::vector<NodePtr> parts = {filter->condition}; !parts.empty();) {
      check_interrupt();
      const NodePtr part = std::move(parts.back());
      parts.pop_back();
      if (part->meaning() == Meaning::conjunction) {
        parts.insert(parts.end(), part->arguments.rbegin(), part->arguments.rend());
      } else {
        place_filter(plan, part, may_move);
      }
    }
  }
}

/// The columns that later steps read, as the steps are visited from the last to the first.
class Live {
 public:
  void add(const NodePtr& expression) {
    for_each_column(expression, [this](const NodePtr& column) { columns_.emplace(id_of(column), column); });
  }
  /// Whether a column that is made here is read.
  bool take(const NodePtr& column) { return column && columns_.erase(id_of(column)) != 0; }

  /// Drops what the step makes in vain, and says whether the step is still needed.
  bool operator()(Compute& step) { return take(step.column); }
  bool operator()(Generate& step) {
    for (NodePtr& field : step.fields) field = take(field) ? field : nullptr;
    return true;
  }
  bool operator()(Group& step) {
    std::erase_if(step.calls, [this](const Compute& call) { return !take(call.column); });
    return true;
  }
  bool operator()(Window& step) {
    std::erase_if(step.calls, [this](const Compute& call) { return !take(call.column); });
    return !step.calls.empty();
  }
  bool operator()(const auto& /*step*/) { return true; }

  [[nodiscard]] Columns list() const {
    Columns columns;
    for (const auto& entry : columns_) columns.push_back(entry.second);
    return columns;
  }

 private:
  std::map<Index, NodePtr> columns_;
};

void prune(Plan& plan) {
  Live live;
  for (const NodePtr& column : plan.output) live.add(column);
  std::vector<Step> kept;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    check_interrupt();
    if (!std::visit(live, step->form)) continue;
    const bool is_followed = step->as<Filter>() != nullptr && !kept.empty() && kept.back().as<Filter>() != nullptr;
    step->carried = step->as<Compute>() != nullptr || is_followed ? Columns() : live.list();
    for (const NodePtr& operand : operands_of(*step)) live.add(operand);
    kept.push_back(std::move(*step));
  }
  plan.steps.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (NodePtr& column : plan.input) column = live.take(column) ? column : nullptr;
}

/// Holds each Compute back until a step needs its column, and puts its expression into the one place that reads it.
class Delay {
 public:
  explicit Delay(Plan& plan) : steps_(plan.steps) {
    for (const Step& step : plan.steps) {
      for (const NodePtr& operand : operands_of(step)) {
        for_each_column(operand, [&](const NodePtr& column) { uses_[id_of(column)] += is_rowwise(step) ? 1 : 2; });
      }
    }
    for (const NodePtr& column : plan.output) uses_[id_of(column)] += 2;
  }

  void run() {
    for (Step& step : std::exchange(steps_, {})) {
      if (auto* compute = std::get_if<Compute>(&step.form)) {
        compute->value = with_inlined(compute->value);
        if (!is_volatile(*compute->value)) {
          places_.emplace(id_of(compute->column), held_.size());
          held_.push_back(std::move(*compute));
          continue;
        }
        release_for(compute->value);
      } else if (auto* filter = std::get_if<Filter>(&step.form)) {
        filter->condition = with_inlined(filter->condition);
        release_certain(filter->condition);
        filter->condition = with_unreleased(filter->condition);
        release_for(filter->condition);
      } else if (step.as<Limit>() == nullptr) {
        release_all();
      }
      steps_.push_back(std::move(step));
    }
    release_all();
  }

 private:
  [[nodiscard]] const Compute* find(const NodePtr& column) const {
    const auto place = places_.find(id_of(column));
    return place == places_.end() ? nullptr : &held_[place->second];
  }

  NodePtr with_inlined(const NodePtr& expression) {
    return replace_columns(expression, [this](const NodePtr& column) -> NodePtr {
      const Compute* held = find(column);
      if (held == nullptr) return nullptr;
      const NodePtr& value = held->value;
      if (is_column(*value)) uses_[id_of(value)] += uses_[id_of(column)] - 1;
      return value->is_constant() || is_column(*value) || (uses_[id_of(column)] == 1 && is_modest(*value)) ? value
                                                                                                           : nullptr;
    });
  }

  /// A condition computes for itself what it reads only in some rows, since the others may fail.
  [[nodiscard]] NodePtr with_unreleased(NodePtr condition) const {
    while (is_modest(*condition)) {
      NodePtr expanded = replace_columns(condition, [this](const NodePtr& column) {
        const Compute* held = find(column);
        return held != nullptr && is_modest(*held->value) ? held->value : nullptr;
      });
      if (expanded == condition) break;
      condition = std::move(expanded);
    }
    return condition;
  }

  /// Releases the columns that a condition reads in every row.
  void release_certain(const NodePtr& node) {
    if (is_column(*node)) release_for(node);
    for (const NodePtr& argument : node->arguments) {
      release_certain(argument);
      if (node->is<FunctionCall>() && node->as<FunctionCall>()->traits.lazy) break;
    }
  }

  void release_for(const NodePtr& expression) {
    std::set<std::size_t> needed;
    for (std::vector<NodePtr> unread = {expression}; !unread.empty();) {
      const NodePtr reader = std::move(unread.back());
      unread.pop_back();
      for_each_column(reader, [&](const NodePtr& column) {
        if (const auto entry = places_.extract(id_of(column))) {
          needed.insert(entry.mapped());
          unread.push_back(held_[entry.mapped()].value);
        }
      });
    }
    for (const std::size_t place : needed) steps_.push_back({held_[place]});
  }

  void release_all() {
    for (Compute& compute : std::exchange(held_, {})) {
      if (places_.erase(id_of(compute.column)) != 0) steps_.push_back({std::move(compute)});
    }
  }

  std::vector<Step>& steps_;
  std::unordered_map<Index, std::int64_t> uses_;
  std::vector<Compute> held_;
  std::unordered_map<Index, std::size_t> places_;  // of those in `held_` that are not released
};

/// Drops each sort whose order is lost on the aggregates after it.
void drop_sorts(Plan& plan) {
  const auto ignores_order = [](const Compute& call) {
    const auto& use = *call.value->as<AggregateCall>();
    return use.plain->as<AggregateCall>()->function->ignores_order;
  };
  bool order_counts = true;
  for (std::size_t i = plan.steps.size(); i-- > 0;) {
    const Step& step = plan.steps[i];
    if (const auto* group = step.as<Group>()) {
      order_counts = !std::ranges::all_of(group->calls, ignores_order);
    } else if (step.as<Sort>() != nullptr && !order_counts) {
      plan.steps.erase(plan.steps.begin() + static_cast<std::ptrdiff_t>(i));
    } else if (!is_rowwise(step) || is_volatile(*operands_of(step).front())) {
      order_counts = true;
    }
  }
}

void limit_sorts(Plan& plan) {
  for (std::size_t i = 1; i < plan.steps.size(); ++i) {
    auto* sort = std::get_if<Sort>(&plan.steps[i - 1].form);
    const auto* limit = plan.steps[i].as<Limit>();
    if (sort != nullptr && limit != nullptr && limit->count) sort->wanted = limit->offset + *limit->count;
  }
}

}  // namespace

void optimize(Plan& plan) {
  push_filters(plan);
  drop_sorts(plan);
  prune(plan);
  Delay(plan).run();
  prune(plan);
  limit_sorts(plan);
  auto* branches = std::get_if<std::vector<Plan>>(&plan.source);
  if (branches == nullptr) return;
  for (Plan& branch : *branches) {
    for (std::size_t i = 0; i < plan.input.size(); ++i) branch.output[i] = plan.input[i] ? branch.output[i] : nullptr;
    std::erase(branch.output, nullptr);
    optimize(branch);
  }
}

}  // namespace iskra::inline query
