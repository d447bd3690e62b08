// A pipeline takes rows from a source through the operators that need one row at a time. It reads columns by position.
#pragma once

#include <exception>
#include <memory>
#include <variant>
#include <vector>

#include "exec/key_filter.h"
#include "exec/profile.h"
#include "expr/program.h"
#include "io/split.h"

namespace iskra::inline exec {

/// A batch on its way through a stage.
struct Chunk {
  QueryContext& context;
  Arena& arena;
  Batch batch;
  /// The rows that no filter has rejected.
  Mask active = nullptr;
  /// The error of the first row that failed. That row and all after it are no longer active, so the rows before an
  /// error are the same wherever batches end.
  std::exception_ptr error;
  Index failed_row = 0;

  /// Computes the active rows.
  Vector compute(const Program& program);
  /// Adds a column for each expression, which those after it may read.
  void project(const Program& values);
  void filter(const Program& condition);
  void fail(Index row, const Error& cause);
  /// The rows before the one that failed.
  [[nodiscard]] Mask sound_rows() const;
  void take_failure(EvalContext& eval);
};

/// One thread's way through the rows that an operator makes of a batch.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  /// The batch stays valid until the cursor has passed all its rows.
  virtual void start(Batch input) = 0;
  [[nodiscard]] virtual std::int64_t remaining() const = 0;
  /// Puts the next `count` rows into the chunk, or those of them that it keeps. It may be called again with fewer.
  virtual void read(Chunk& chunk, Index count) = 0;
  virtual void advance(Index count) = 0;
};

/// An operator that can make many rows of one, such as a join. It is called once for each thread.
using MakeCursor = std::function<std::unique_ptr<Cursor>(QueryContext&)>;

/// Adds columns.
struct Project {
  Program values;
};

/// Rejects the rows in which a condition is not true.
struct Filter {
  Program condition;
};

/// Leaves only these columns, and only the rows that are active and that later joins may match.
struct Compact {
  struct Test {
    Index column;
    std::shared_ptr<const KeyFilter> filter;
  };

  std::vector<Index> columns;
  std::vector<Test> tests;
};

/// Gives an operator the rows that are active here, and the time since the last such step.
struct Measure {
  OperatorProfile* profile;
};

/// The work on one chunk: where its rows come from, and the steps that they go through. The last is a Compact.
struct Stage {
  /// The first stage has none, and reads the source.
  MakeCursor make_cursor;
  std::vector<std::variant<Project, Filter, Compact, Measure>> steps;
};

struct Pipeline {
  /// It is called once the pipelines before this one have ended.
  std::function<Splits()> source;
  OperatorProfile* source_profile = nullptr;
  std::vector<Stage> stages = std::vector<Stage>(1);
};

/// Their rows, one pipeline after the other, are those of an operator.
using Pipelines = std::vector<Pipeline>;

/// The split of one batch.
Split read_once(Batch batch);

}  // namespace iskra::inline exec
