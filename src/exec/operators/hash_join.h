#pragma once

#include <atomic>
#include <optional>

#include "exec/operators/join_index.h"
#include "exec/pipeline.h"

namespace iskra::inline exec {

Error too_many_rows();

/// How left rows meet the rows of the right input. Columns are given by their positions in either.
struct JoinProbe {
  JoinType type;
  std::vector<Index> keys;
  /// The bounds for JoinIndex::narrow.
  std::optional<Index> lower;
  std::optional<Index> upper;
  /// BOOLEAN columns: a left row in which one is not true matches nothing.
  std::vector<Index> guards;
  /// What the index does not settle. They read these columns of the left and then those of the right.
  std::vector<Program> conditions;
  std::vector<Index> left_operands;
  std::vector<Index> right_operands;
  /// A result has these columns of the left, these of the right, and then the mark if there is one.
  std::vector<Index> left_output;
  std::vector<Index> right_output;
};

/// A join whose right input is in memory. Left rows stream past it in their order, and no more pairs than a batch are
/// held at a time.
class HashJoin {
 public:
  HashJoin(Batch right, std::unique_ptr<const JoinIndex> index, JoinProbe probe, MemoryTracker& tracker);

  static MakeCursor probe(const std::shared_ptr<HashJoin>& join);
  /// The right rows that the result has once all left rows have passed, with NULL for the left columns of these types.
  static Splits remaining_rows(const std::shared_ptr<HashJoin>& join, const Schema& left_columns);

  /// Whether a join of this type has `remaining_rows`.
  static bool has_remaining_rows(JoinType type) { return keeps_unmatched_right(type) || type == JoinType::right_semi; }

 private:
  class Probe;

  /// Whether one candidate of a left row stands for all its others.
  [[nodiscard]] bool needs_one_candidate() const;

  Batch right_;
  std::unique_ptr<const JoinIndex> index_;
  JoinProbe probe_;
  /// For each right row, whether a left row has matched it.
  Buffer<std::uint8_t> matched_;
};

}  // namespace iskra::inline exec
