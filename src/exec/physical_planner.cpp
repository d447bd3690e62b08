#include "exec/physical_planner.h"

#include <fmt/format.h>

#include <ranges>

#include "exec/operators/collect.h"
#include "exec/operators/generate.h"
#include "exec/operators/hash_join.h"
#include "exec/operators/limit.h"
#include "exec/operators/scan.h"
#include "exec/operators/sort.h"
#include "exec/operators/window.h"
#include "exec/stream.h"

namespace iskra::inline exec {
namespace {

std::vector<PlacedKey> place(Layout& layout, std::span<const logical::SortKey> keys) {
  std::vector<PlacedKey> placed;
  for (const auto& [column, direction] : keys) placed.push_back({layout.place(column), direction});
  return placed;
}

std::vector<PlacedCall> place(Layout& layout, std::span<const Assignment> calls) {
  std::vector<PlacedCall> placed;
  for (const Assignment& call : calls) {
    placed.push_back({call.value});
    for (const NodePtr& argument : call.value->arguments) placed.back().arguments.push_back(layout.place(argument));
  }
  return placed;
}

Columns with_calls(Columns columns, std::span<const Assignment> calls) {
  for (const Assignment& call : calls) columns.push_back(call.column);
  return columns;
}

RuntimeFilters take_filters_on(RuntimeFilters& filters, const Columns& columns) {
  if (filters.empty()) return {};
  return take_filters(filters, [ids = set_of(columns)](const NodePtr& column) { return ids.contains(id_of(column)); });
}

/// Those on columns that an operator only hands on. None passes a random expression, whose draws it would shift.
RuntimeFilters take_filters_through(RuntimeFilters& filters, const logical::Operator& op) {
  if (filters.empty()) return {};
  ColumnSet own;
  bool is_random = false;
  for_each_definition(op, [&](const NodePtr& column) { own.insert(id_of(column)); });
  for_each_operand(op, [&](const NodePtr& operand) { is_random = is_random || is_volatile(operand); });
  return take_filters(filters, [&](const NodePtr& column) { return !is_random && !own.contains(id_of(column)); });
}

/// Gives the rounds of a recursion, each as it is asked for.
class Rounds {
 public:
  Rounds(const Plan& plan, CommonTables& common_tables, Execution& execution)
      : plan_(plan), recursion_(*plan.as<logical::Recursion>()), common_tables_(common_tables), execution_(execution) {}

  std::optional<Batch> operator()() {
    if (level_ > 0) common_tables_.set_round(recursion_.table, last_);
    if (++level_ > recursion_.most_levels + 1 && recursion_.most_levels >= 0) {
      throw Error("RECURSION_LEVEL_LIMIT_EXCEEDED",
                  fmt::format("The recursion has more than {} levels. MAX RECURSION LEVEL or the setting "
                              "spark.sql.cteRecursionLevelLimit allows more.",
                              recursion_.most_levels));
    }
    const std::size_t input = level_ == 1 ? 0 : 1;
    last_ =
        PhysicalPlanner(common_tables_, execution_).collect({plan_.inputs[input], recursion_.rounds.branches[input]});
    if (rows_ += last_.rows; rows_ > recursion_.most_rows && recursion_.most_rows >= 0) {
      throw Error(
          "RECURSION_ROW_LIMIT_EXCEEDED",
          fmt::format("The recursion gives more than {} rows. The setting spark.sql.cteRecursionRowLimit allows more.",
                      recursion_.most_rows));
    }
    return last_.rows == 0 ? std::nullopt : std::optional(last_);
  }

 private:
  const Plan& plan_;
  const logical::Recursion& recursion_;
  CommonTables& common_tables_;
  Execution& execution_;
  Batch last_;
  std::int64_t level_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace

RuntimeFilters take_filters(RuntimeFilters& filters, const std::function<bool(const NodePtr& column)>& test) {
  const auto stays = [&](const RuntimeFilter& filter) { return !test(filter.column); };
  const auto leaving = std::ranges::stable_partition(filters, stays);
  RuntimeFilters taken(leaving.begin(), leaving.end());
  filters.erase(leaving.begin(), leaving.end());
  return taken;
}

const Batch& CommonTables::rows(Index table) {
  if (!rows_.contains(table)) {
    Batch rows = std::make_unique<PhysicalPlanner>(*this, execution_)->collect(queries_[table]);
    rows_.emplace(table, std::move(rows));
  }
  return rows_.at(table);
}

void CommonTables::set_round(Index table, Batch rows) {
  const auto reads_round = [&](const auto& entry) {
    const PlanPtr& plan = queries_[entry.first].plan;
    if (!plan) return false;
    bool reads = false;
    const auto look = [&](Index read) { reads = reads || read == table; };
    for_each_common_table(*plan, look);
    for (const Index other : common_tables_of(*plan, queries_)) for_each_common_table(*queries_[other].plan, look);
    return reads;
  };
  std::erase_if(rows_, reads_round);
  rows_[table] = std::move(rows);
}

Pipelines PhysicalPlanner::pipelines(const Query& query) {
  Columns output;
  return plan_output(query, output)->close(output);
}

Batch PhysicalPlanner::collect(const Query& query) {
  Columns output;
  const FragmentPtr fragment = plan_output(query, output);
  return collect(*fragment, output, nullptr);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::plan_output(const Query& query, Columns& output) {
  query_ = query;
  for (const NodePtr& column : query.output) count_reads(column, 1);
  for_each_operator(*query.plan, [this](const Plan& part) {
    for_each_operand(part.op, [this](const NodePtr& operand) { count_reads(operand, 1); });
  });
  FragmentPtr fragment = plan(*query.plan, {});
  // A common table has a constant in the place of each column that nothing reads.
  for (const NodePtr& column : query.output)
    output.push_back(is_column(*column) ? column : compute(*fragment, make_null()));
  return fragment;
}

void PhysicalPlanner::count_reads(const NodePtr& operand, int change) {
  for_each_column(operand, [&](const NodePtr& column) { unplanned_reads_[id_of(column)] += change; });
}

void PhysicalPlanner::release(const Plan& plan) {
  for_each_operand(plan.op, [this](const NodePtr& operand) { count_reads(operand, -1); });
}

Columns PhysicalPlanner::live(const Columns& columns) const {
  Columns kept;
  ColumnSet seen;
  for (const NodePtr& column : columns) {
    const auto reads = unplanned_reads_.find(id_of(column));
    if (reads != unplanned_reads_.end() && reads->second > 0 && seen.insert(id_of(column)).second)
      kept.push_back(column);
  }
  return kept;
}

NodePtr PhysicalPlanner::resolve(const NodePtr& expression, const std::function<Index(const NodePtr&)>& position) {
  return rewrite(expression, [&](const NodePtr& node) -> NodePtr {
    if (is_column(*node)) return make_variable(row_scope, position(node), {node->name, node->type});
    const auto* subquery = node->as<Subquery>();
    if (subquery == nullptr) return reads_columns(*node) || node->has_subquery ? nullptr : node;
    const Batch& rows = common_tables_.rows(subquery->table);
    if (rows.rows > 1) throw too_many_rows().at(node->span);
    return rows.rows == 0 ? make_null(node->type) : make_constant(node->type, {rows.columns.data(), 0});
  });
}

Program PhysicalPlanner::compile(const NodePtr& expression, const Layout& layout) {
  return Program(resolve(expression, [&](const NodePtr& column) { return layout.position(column); }),
                 execution_.tuning.rewrites);
}

NodePtr PhysicalPlanner::compute(Fragment& fragment, const NodePtr& value) {
  if (is_column(*value)) return value;
  NodePtr column = make_column(--last_column_, {value->name, value->type});
  fragment.project({column}, compile(value, fragment.layout()));
  return column;
}

Batch PhysicalPlanner::collect(Fragment& fragment, const Columns& columns, OperatorProfile* profile) {
  Pipelines pipelines = fragment.close(columns);
  return fragment.whole ? *fragment.whole
                        : exec::collect(std::move(pipelines), schema_of(columns), execution_, profile);
}

OperatorProfile* PhysicalPlanner::profile_of(const Plan& plan) {
  return execution_.profile == nullptr ? nullptr : &(*execution_.profile)[&plan];
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::read(const Plan& plan, Pipeline pipeline, const Columns& columns) {
  pipeline.source_profile = profile_of(plan);
  return std::make_unique<Fragment>(Pipelines{std::move(pipeline)}, columns);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::read(const Plan& plan, const Batch& batch, const Columns& columns) {
  FragmentPtr fragment = read(plan, Splits{read_once(batch)}, columns);
  fragment->whole = batch;
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::read(const Plan& plan, Splits splits, const Columns& columns) {
  return read(plan, Pipeline{[all = std::make_shared<Splits>(std::move(splits))] { return std::move(*all); }}, columns);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::no_rows(const Plan& plan) {
  return std::make_unique<Fragment>(Pipelines(), columns_of(plan));
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::plan(const Plan& plan, const RuntimeFilters& filters) {
  check_interrupt();
  // Each operator takes out the filters that it hands on to its inputs.
  RuntimeFilters own = filters;
  FragmentPtr fragment = std::visit([&](const auto& op) { return add(plan, op, own); }, plan.op);
  if (!own.empty()) fragment->compact(live(fragment->layout().columns()), own);
  fragment->measure(profile_of(plan));
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Scan& scan,
                                                  RuntimeFilters& /*filters*/) {
  ScanRequest request = scan.table->file ? request_for(scan, query_) : ScanRequest();
  if (const auto found = scan_conditions_.find(&plan); found != scan_conditions_.end()) {
    const Layout columns(scan.selection.columns);
    const auto position = [&](const NodePtr& column) { return scan.selection.positions[columns.position(column)]; };
    // Leaving out rows would shift the draws of a random condition.
    for (const NodePtr& condition : *found->second | std::views::take_while(std::not_fn(is_volatile)))
      request.conditions.push_back(resolve(condition, position));
  }
  FragmentPtr fragment = read(plan, scan_table(scan, std::move(request), execution_.context), scan.selection.columns);
  if (scan.table->chunks.size() == 1)
    fragment->whole = select_columns(scan.table->chunks.front(), scan.selection.positions);
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::RangeScan& range,
                                                  RuntimeFilters& /*filters*/) {
  return read(plan, scan_range(range), range.selection.columns);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::CommonScan& scan,
                                                  RuntimeFilters& /*filters*/) {
  return read(plan, select_columns(common_tables_.rows(scan.table), scan.selection.positions), scan.selection.columns);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Project& project,
                                                  RuntimeFilters& filters) {
  FragmentPtr fragment = this->plan(*plan.input(), take_filters_through(filters, project));
  if (fragment->has_rejected_rows()) fragment->compact(live(fragment->layout().columns()));
  Layout layout = fragment->layout();
  Columns columns;
  std::vector<NodePtr> values;
  for (const auto& [column, value] : project.assignments) {
    values.push_back(resolve(value, [&](const NodePtr& read) { return layout.position(read); }));
    layout.append(columns.emplace_back(column));
  }
  fragment->project(columns, Program(std::move(values), execution_.tuning.rewrites, 0));
  release(plan);
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Filter& filter,
                                                  RuntimeFilters& filters) {
  if (const auto* scan = plan.input()->as<logical::Scan>(); scan != nullptr && scan->table->file)
    scan_conditions_.emplace(plan.input().get(), &filter.conditions);
  // Cheap conditions run over whole columns of a table, before the tests of keys pick single rows.
  const bool goes_first = plan.input()->inputs.empty() && std::ranges::all_of(filter.conditions, &Node::cheap);
  FragmentPtr fragment =
      this->plan(*plan.input(), goes_first ? RuntimeFilters() : take_filters_through(filters, filter));
  for (const NodePtr& condition : filter.conditions) fragment->filter(compile(condition, fragment->layout()));
  release(plan);
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Generate& generate,
                                                  RuntimeFilters& filters) {
  FragmentPtr fragment = this->plan(*plan.input(), take_filters_through(filters, generate));
  release(plan);
  Columns input = live(fragment->layout().columns());
  Columns output = input;
  input.push_back(generate.array);
  output.append_range(generate.fields.columns);
  fragment->add_stage(input, exec::generate(generate.fields.positions, generate.outer), output);
  return fragment;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Aggregate& aggregate,
                                                  RuntimeFilters& filters) {
  const FragmentPtr fragment = this->plan(*plan.input(), take_filters_on(filters, aggregate.keys));
  release(plan);
  Layout input;
  for (const NodePtr& key : aggregate.keys) input.place(key);
  const Columns keys = input.columns();
  if (aggregate.wanted)
    return read(plan,
                first_distinct(stream(fragment->close(keys), execution_), schema_of(keys), *aggregate.wanted,
                               execution_.context),
                keys);
  std::vector<PlacedCall> calls = place(input, aggregate.calls);
  return read(
      plan,
      hash_aggregate(fragment->close(input.columns()), schema_of(keys), std::move(calls), execution_, profile_of(plan)),
      with_calls(keys, aggregate.calls));
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Window& window,
                                                  RuntimeFilters& filters) {
  const FragmentPtr fragment = this->plan(*plan.input(), take_filters_on(filters, window.partition));
  release(plan);
  const Columns carried = live(fragment->layout().columns());
  Layout input(carried);
  Windowing windowing{carried.size(), {}, place(input, window.order), place(input, window.calls)};
  for (const NodePtr& key : window.partition) windowing.partition.push_back({input.place(key), {}});
  const Batch table = collect(*fragment, input.columns(), profile_of(plan));
  return read(plan, exec::window(table, windowing, execution_, profile_of(plan)), with_calls(carried, window.calls));
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Sort& sort,
                                                  RuntimeFilters& filters) {
  const FragmentPtr fragment = this->plan(*plan.input(), sort.wanted ? RuntimeFilters() : std::exchange(filters, {}));
  release(plan);
  const Columns carried = live(fragment->layout().columns());
  Layout input(carried);
  const std::vector<PlacedKey> keys = place(input, sort.keys);
  const Batch table = sort.wanted.value_or(0) > 0
                          ? top_rows(fragment->close(input.columns()), schema_of(input.columns()), keys, *sort.wanted,
                                     execution_, profile_of(plan))
                          : collect(*fragment, input.columns(), profile_of(plan));
  return read(plan, exec::sort(table, carried.size(), keys, execution_, profile_of(plan)), carried);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Limit& limit,
                                                  RuntimeFilters& /*filters*/) {
  if (limit.count == 0) return no_rows(plan);
  const FragmentPtr fragment = this->plan(*plan.input(), {});
  const Columns carried = live(fragment->layout().columns());
  return read(plan, Splits{exec::limit(stream(fragment->close(carried), execution_), limit)}, carried);
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Union& all,
                                                  RuntimeFilters& filters) {
  auto result = std::make_unique<Fragment>(Pipelines(), all.columns);
  const Layout own(all.columns);
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    RuntimeFilters in_branch = filters;
    for (RuntimeFilter& filter : in_branch) filter.column = all.branches[i][own.position(filter.column)];
    result->append(this->plan(*plan.inputs[i], in_branch)->close(all.branches[i]));
  }
  filters.clear();
  release(plan);
  return result;
}

PhysicalPlanner::FragmentPtr PhysicalPlanner::add(const Plan& plan, const logical::Recursion& recursion,
                                                  RuntimeFilters& /*filters*/) {
  return read(plan, Splits{Rounds(plan, common_tables_, execution_)}, recursion.rounds.columns);
}

}  // namespace iskra::inline exec
