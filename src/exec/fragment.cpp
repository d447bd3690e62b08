#include "exec/fragment.h"

#include "exec/operators/scan.h"

namespace iskra::inline exec {

std::vector<Index> Layout::positions(const Columns& columns) const {
  std::vector<Index> positions;
  positions.reserve(columns.size());
  for (const NodePtr& column : columns) positions.push_back(position(column));
  return positions;
}

void Fragment::project(const Columns& columns, const Program& values) {
  add(Project{values});
  for (const NodePtr& column : columns) layout_.append(column);
  whole.reset();
}

void Fragment::filter(const Program& condition) {
  add(Filter{condition});
  has_rejected_rows_ = true;
  whole.reset();
}

void Fragment::measure(OperatorProfile* profile) {
  if (profile == nullptr) return;
  add(Measure{profile});
  whole.reset();
}

void Fragment::compact(const Columns& columns, const RuntimeFilters& filters) {
  Compact step{layout_.positions(columns)};
  for (const auto& [column, filter] : filters) step.tests.push_back({layout_.position(column), filter});
  add(step);
  whole = whole && filters.empty() ? std::optional(select_columns(*whole, step.columns)) : std::nullopt;
  layout_ = Layout(columns);
  has_rejected_rows_ = false;
}

void Fragment::add_stage(const Columns& input, const MakeCursor& make_cursor, const Columns& output) {
  compact(input);
  for (Pipeline& pipeline : pipelines_) pipeline.stages.push_back({make_cursor});
  layout_ = Layout(output);
  whole.reset();
}

void Fragment::append(Pipelines pipelines) {
  std::ranges::move(pipelines, std::back_inserter(pipelines_));
  whole.reset();
}

Pipelines Fragment::close(const Columns& columns) {
  compact(columns);
  return std::move(pipelines_);
}

}  // namespace iskra::inline exec
