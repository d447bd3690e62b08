#pragma once

#include <functional>
#include <unordered_map>

#include "exec/pipeline.h"
#include "plan/plan.h"

namespace iskra::inline exec {

/// Columns in their order in a batch.
class Layout {
 public:
  explicit Layout(const Columns& columns = {}) {
    for (const NodePtr& column : columns) append(column);
  }

  void append(const NodePtr& column) {
    positions_.emplace(id_of(column), static_cast<Index>(columns_.size()));
    columns_.push_back(column);
  }

  /// A column's position, which is the last if it had none.
  Index place(const NodePtr& column) {
    if (!contains(column)) append(column);
    return position(column);
  }

  [[nodiscard]] bool contains(const NodePtr& column) const { return positions_.contains(id_of(column)); }
  [[nodiscard]] Index position(const NodePtr& column) const { return positions_.at(id_of(column)); }
  [[nodiscard]] std::vector<Index> positions(const Columns& columns) const;
  [[nodiscard]] const Columns& columns() const { return columns_; }

 private:
  Columns columns_;
  std::unordered_map<ColumnId, Index> positions_;
};

/// A test that the values of a column must pass, or some join above would drop their rows.
struct RuntimeFilter {
  NodePtr column;
  std::shared_ptr<const KeyFilter> filter;
};

using RuntimeFilters = std::vector<RuntimeFilter>;

/// The pipelines that give an operator's rows, while steps are still added to them. With none, there are no rows.
class Fragment {
 public:
  Fragment(Pipelines pipelines, const Columns& columns) : pipelines_(std::move(pipelines)), layout_(columns) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// The one batch that holds all rows, if they lie in one and no step has changed them.
  std::optional<Batch> whole;

  void project(const Columns& columns, const Program& values);
  void filter(const Program& condition);
  void measure(OperatorProfile* profile);
  /// Drops the rejected rows, and leaves these columns.
  void compact(const Columns& columns, const RuntimeFilters& filters = {});
  /// Whether filters have rejected rows that are still there.
  [[nodiscard]] bool has_rejected_rows() const { return has_rejected_rows_; }
  /// Starts a stage whose cursor reads the columns `input` and gives `output`.
  void add_stage(const Columns& input, const MakeCursor& make_cursor, const Columns& output);
  /// Adds pipelines that give the same columns.
  void append(Pipelines pipelines);
  /// The finished pipelines, which give these columns.
  Pipelines close(const Columns& columns);

 private:
  template <class Step>
  void add(const Step& step) {
    for (Pipeline& pipeline : pipelines_) pipeline.stages.back().steps.emplace_back(step);
  }

  Pipelines pipelines_;
  Layout layout_;
  bool has_rejected_rows_ = false;
};

}  // namespace iskra::inline exec
