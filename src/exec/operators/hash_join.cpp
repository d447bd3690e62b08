#include "exec/operators/hash_join.h"

#include "exec/operators/fan_out.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline exec {

class HashJoin::Probe final : public Cursor {
 public:
  Probe(std::shared_ptr<HashJoin> join, QueryContext& context)
      : join_(std::move(join)),
        index_(*join_->index_),
        probe_(join_->probe_),
        fans_out_(!index_.is_unique() && !join_->needs_one_candidate()),
        arena_(&context.tracker()) {}

  void start(Batch input) override {
    arena_.reset();
    left_ = std::move(input);
    const Index rows = left_.rows;
    std::vector<Vector> keys;
    for (const Index key : probe_.keys) keys.push_back(expand(arena_, left_.columns[key]));
    groups_ = index_.find(arena_, keys, rows);
    for (const Index guard : probe_.guards) {
      const Mask allowed = true_rows(arena_, left_.columns[guard]);
      if (allowed == nullptr) continue;
      tabulate(groups_, rows, [groups = groups_, allowed](Index row) { return allowed[row] != 0 ? groups[row] : -1; });
    }
    passed_ = 0;
    if (!fans_out_) return;
    const JoinIndex::Candidates candidates = index_.candidates(arena_, groups_, rows);
    if (probe_.lower || probe_.upper) index_.narrow(candidates, bound(probe_.lower), bound(probe_.upper), rows);
    fan_out_.start(candidates.starts, candidates.ends, nullptr, rows, keeps_unmatched_left(probe_.type));
    matches_ = arena_.allocate<Index>(rows);
    std::fill_n(matches_, rows, none);
  }

  [[nodiscard]] std::int64_t remaining() const override {
    return fans_out_ ? fan_out_.remaining() : left_.rows - passed_;
  }

  void advance(Index count) override {
    if (!fans_out_) {
      passed_ += count;
      return;
    }
    fan_out_.advance(count);
    if (!gives_right_columns(probe_.type) && matches_[last_row_] != none) fan_out_.skip_to_last(last_row_);
  }

  void read(Chunk& chunk, Index count) override {
    Arena& arena = chunk.arena;
    const Pairs pairs = fans_out_ ? all_pairs(arena, count) : first_pairs(arena, count);
    Chunk tested{chunk.context, arena, {{}, count}, pairs.present};
    if (!probe_.conditions.empty()) {
      add_columns(tested.batch, arena, pairs, probe_.left_operands, probe_.right_operands);
      for (const Program& condition : probe_.conditions) tested.filter(condition);
    }
    if (has_remaining_rows(probe_.type)) mark_right_rows(pairs, tested.active);
    const bool needs_row_matches = fans_out_ && (keeps_unmatched_left(probe_.type) || probe_.type == JoinType::semi);
    const Mask row_matched = needs_row_matches ? note_matches(tested, pairs) : tested.active;
    const Mask last = needs_row_matches ? fan_out_.last_pairs(arena, pairs) : nullptr;
    chunk.error = tested.error;
    if (!gives_left_columns(probe_.type)) return;

    // A left row shows in each of its matches, or else in its last pair, which then stands for no right row.
    Mask kept = gives_right_columns(probe_.type) ? tested.active : last;
    if (probe_.type == JoinType::semi) kept = both(arena, last, row_matched, count);
    if (probe_.type == JoinType::anti) kept = without(arena, last, row_matched, count);
    if (gives_right_columns(probe_.type) && keeps_unmatched_left(probe_.type)) {
      kept = fans_out_ ? either(arena, kept, without(arena, last, row_matched, count), count) : nullptr;
    }
    if (tested.error) kept = both(arena, kept, tested.sound_rows(), count);
    const Mask flags = probe_.type == JoinType::mark       ? row_matched
                       : keeps_unmatched_left(probe_.type) ? tested.active
                                                           : nullptr;
    const Pairs result = select(arena, {pairs.rows, pairs.positions, flags}, kept);
    chunk.batch.rows = static_cast<Index>(result.positions.size());
    add_columns(chunk.batch, arena, result, probe_.left_output, probe_.right_output);
    if (probe_.type == JoinType::mark) {
      chunk.batch.columns.push_back(flat_vector(copy_mask(arena, result.present, chunk.batch.rows), chunk.batch.rows));
    }
  }

 private:
  static constexpr Index none = -1;

  /// Left rows and right rows. Without `rows`, the left ones are those from `passed_` on.
  using Pairs = FanOut::Pairs;

  const Vector* bound(std::optional<Index> column) {
    return column ? &(left_.columns[*column] = expand(arena_, left_.columns[*column])) : nullptr;
  }

  Pairs first_pairs(Arena& arena, Index count) const {
    const Index* groups = groups_ + passed_;
    const Mask found = tabulate(arena.allocate<std::uint8_t>(count), count, [=](Index i) { return groups[i] >= 0; });
    auto* right = arena.allocate<Index>(count);
    const Index* rows = index_.rows();
    if (index_.is_unique()) {
      tabulate(right, count, [=](Index i) { return rows[std::max(groups[i], 0)]; });
    } else {
      tabulate(right, count, [=, this](Index i) { return rows[index_.start_of(std::max(groups[i], 0))]; });
    }
    return {{}, {right, static_cast<std::size_t>(count)}, all(found, count) ? nullptr : found};
  }

  Pairs all_pairs(Arena& arena, Index count) {
    Pairs pairs = fan_out_.read(arena, count);
    const auto row_at = [places = pairs.positions.data(), rows = index_.rows()](Index i) { return rows[places[i]]; };
    pairs.positions = {tabulate(arena.allocate<Index>(count), count, row_at), pairs.positions.size()};
    last_row_ = pairs.rows.back();
    return pairs;
  }

  Pairs select(Arena& arena, const Pairs& pairs, Mask kept) const {
    const auto count = static_cast<Index>(pairs.positions.size());
    if (all(kept, count)) return pairs;
    const std::span<const Index> chosen = rows_in(arena, kept, count);
    const auto size = static_cast<Index>(chosen.size());
    const auto pick = [&]<class T>(const T* values) -> const T* {
      return tabulate(arena.allocate<T>(size), size, [values, at = chosen.data()](Index i) { return values[at[i]]; });
    };
    const Index* left = !pairs.rows.empty()
                            ? pick(pairs.rows.data())
                            : tabulate(arena.allocate<Index>(size), size,
                                       [at = chosen.data(), first = passed_](Index i) { return first + at[i]; });
    return {{left, chosen.size()},
            {pick(pairs.positions.data()), chosen.size()},
            pairs.present != nullptr ? pick(pairs.present) : nullptr};
  }

  void add_columns(Batch& batch, Arena& arena, const Pairs& pairs, std::span<const Index> left,
                   std::span<const Index> right) const {
    for (const Index position : left) {
      const Vector& column = left_.columns[position];
      batch.columns.push_back(pairs.rows.empty() ? slice(arena, column, passed_, batch.rows)
                                                 : gather(arena, column, pairs.rows));
    }
    for (const Index position : right) {
      batch.columns.push_back(gather(arena, join_->right_.columns[position], pairs.positions, pairs.present));
    }
  }

  void mark_right_rows(const Pairs& pairs, Mask matched) const {
    for (Index i = 0; i < std::ssize(pairs.positions); ++i) {
      if (!is_set(matched, i)) continue;
      // Reading first keeps threads from taking the cache line from each other.
      const std::atomic_ref mark(join_->matched_[pairs.positions[i]]);
      if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
    }
  }

  /// Gives the pairs whose left row has a match so far. A batch that is read again gives the same.
  Mask note_matches(Chunk& tested, const Pairs& pairs) {
    const Index count = tested.batch.rows;
    for (const Index i : rows_in(tested.arena, tested.active, count)) {
      Index& match = matches_[pairs.rows[i]];
      if (probe_.type == JoinType::single && match != none && match != pairs.positions[i]) {
        tested.fail(static_cast<Index>(std::ranges::lower_bound(pairs.rows, pairs.rows[i]) - pairs.rows.begin()),
                    too_many_rows());
        break;
      }
      match = pairs.positions[i];
    }
    return tabulate(tested.arena.allocate<std::uint8_t>(count), count,
                    [matches = matches_, rows = pairs.rows.data()](Index i) { return matches[rows[i]] != none; });
  }

  std::shared_ptr<HashJoin> join_;
  const JoinIndex& index_;
  const JoinProbe& probe_;
  bool fans_out_;
  Arena arena_;
  Batch left_;
  Index* groups_ = nullptr;
  Index passed_ = 0;
  FanOut fan_out_;
  /// For each left row, a right row that has matched it.
  Index* matches_ = nullptr;
  Index last_row_ = 0;
};

Error too_many_rows() {
  return {"SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery that stands for one value gives more than one row."};
}

HashJoin::HashJoin(Batch right, std::unique_ptr<const JoinIndex> index, JoinProbe probe, MemoryTracker& tracker)
    : right_(std::move(right)), index_(std::move(index)), probe_(std::move(probe)), matched_(&tracker) {
  if (has_remaining_rows(probe_.type)) matched_.resize(right_.rows, 0);
}

bool HashJoin::needs_one_candidate() const {
  return probe_.conditions.empty() && (!gives_left_columns(probe_.type) || !gives_right_columns(probe_.type));
}

MakeCursor HashJoin::probe(const std::shared_ptr<HashJoin>& join) {
  return [join](QueryContext& context) { return std::make_unique<Probe>(join, context); };
}

Splits HashJoin::remaining_rows(const std::shared_ptr<HashJoin>& join, const Schema& left_columns) {
  const JoinIndex& index = *join->index_;
  if (join->needs_one_candidate()) {
    // Only the first row of each group has been marked.
    checked_loop(0, index.group_count(), [&](Index group) {
      const std::uint8_t mark = join->matched_[index.rows()[index.start_of(group)]];
      for (Index place = index.start_of(group); place < index.start_of(group + 1); ++place)
        join->matched_[index.rows()[place]] = mark;
    });
  }
  const Split split = [join, left_columns, first = Index{0},
                       arena = std::make_shared<Arena>()]() mutable -> std::optional<Batch> {
    constexpr Index block_rows = 1 << 13;
    const Index count = std::min(block_rows, join->right_.rows - first);
    if (count == 0) return std::nullopt;
    arena->reset();
    const Mask matched = join->matched_.data() + first;
    const std::span<const Index> rows = rows_in(
        *arena, join->probe_.type == JoinType::right_semi ? matched : without(*arena, nullptr, matched, count), count);
    Batch batch{.rows = static_cast<Index>(rows.size())};
    for (const Field& column : left_columns)
      batch.columns.push_back(expand(*arena, null_vector(*arena, column.type, batch.rows)));
    for (const Index position : join->probe_.right_output) {
      batch.columns.push_back(gather(*arena, slice(*arena, join->right_.columns[position], first, count), rows));
    }
    first += count;
    return batch;
  };
  return {split};
}

}  // namespace iskra::inline exec
