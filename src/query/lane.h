// The steps that need one row at a time, as one thread runs them over one piece of the input after another.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "expr/program.h"
#include "query/table.h"

namespace iskra::inline query {

/// Work on a frame of columns. Its programs read the columns by position.
struct Stage {
  /// The stage's rows are the structs in the last input column. Its columns are the other inputs, then these fields.
  struct Unnest {
    std::vector<Index> fields;
    bool outer = false;
  };
  /// Adds a column.
  struct Append {
    Program value;
  };
  /// Rejects the rows in which a condition is not true.
  struct Narrow {
    Program condition;
  };
  /// Leaves only these columns, and drops the rejected rows.
  struct Keep {
    std::vector<Index> columns;
  };

  /// Each stage but the first unnests.
  Unnest unnest;
  /// The last is a Keep.
  std::vector<std::variant<Append, Narrow, Keep>> instructions;
};

/// Some rows of a batch.
struct Morsel {
  std::shared_ptr<const Batch> batch;
  Index first = 0;
  Index rows = 0;
};

/// Gives the rows before a failing one and only then throws, so that no result depends on where batches end.
class Lane {
 public:
  /// `most_rows` bounds a batch. The stages must outlive the lane.
  Lane(std::span<const Stage> stages, QueryContext& context, Index most_rows);

  void start(const Morsel& morsel);
  /// The morsel's next rows, which are valid until the next call. A batch that does not fit the budget is split,
  /// unless `splits` is false.
  std::optional<Batch> next(bool splits = true);

  /// The rows that the first stage should take at a time, by the memory that they have taken so far.
  [[nodiscard]] Index preferred_rows() const { return levels_.front().preferred; }
  void prefer_rows(Index rows) { levels_.front().preferred = rows; }

 private:
  /// A stage's way through its input.
  struct Level {
    Level(MemoryTracker* tracker, Index rows) : arena(tracker), preferred(rows) {}

    Arena arena;
    std::vector<Vector> input;
    std::int64_t position = 0;
    std::int64_t end = 0;
    /// Where the stage unnests: for each input row, the position after its last output row.
    std::vector<std::int64_t> row_ends;
    Index preferred;
    std::exception_ptr error;
  };

  Batch run_stage(Level& level, const Stage& stage, Index rows);
  void descend(Batch batch);
  static std::vector<Vector> unnest(Level& level, const Stage::Unnest& unnest, Index rows);

  std::span<const Stage> stages_;
  QueryContext& context_;
  Index most_rows_;
  std::deque<Level> levels_;
  std::size_t depth_ = 0;
};

}  // namespace iskra::inline query
