#include "exec/operators/scan.h"

#include "base/simd.h"

namespace iskra::inline exec {

Batch select_columns(const Batch& batch, std::span<const Index> positions) {
  Batch selected{.rows = batch.rows, .owner = batch.owner};
  for (const Index position : positions) selected.columns.push_back(batch.columns[position]);
  return selected;
}

Pipeline scan_table(const logical::Scan& scan, QueryContext& context) {
  for (const Index position : scan.selection.positions) {
    if (!scan.table->faults.empty() && scan.table->faults[position]) throw Error(*scan.table->faults[position]);
  }
  if (scan.table->file)
    return {[&scan, &context] { return scan.table->file->splits(scan.selection.positions, context); }};
  const Split split = [&scan, next = std::size_t{0}]() mutable -> std::optional<Batch> {
    if (next == scan.table->chunks.size()) return std::nullopt;
    return select_columns(scan.table->chunks[next++], scan.selection.positions);
  };
  return {[split] { return Splits{split}; }};
}

Pipeline scan_range(const logical::RangeScan& range) {
  // The number after the last may not fit, so they are counted without a sign, which wraps.
  const Split split = [has_column = !range.selection.columns.empty(), start = static_cast<std::uint64_t>(range.start),
                       step = static_cast<std::uint64_t>(range.step),
                       count = range.count]() mutable -> std::optional<Batch> {
    constexpr std::uint64_t most_rows = 8192;
    if (count == 0) return std::nullopt;
    const auto rows = static_cast<Index>(std::min(count, most_rows));
    count -= rows;
    if (!has_column) return Batch{.rows = rows};
    const auto numbers = std::make_shared_for_overwrite<std::int64_t[]>(rows);
    tabulate(numbers.get(), rows, [start, step](Index row) { return static_cast<std::int64_t>(start + step * row); });
    start += step * rows;
    return Batch{{flat_vector(numbers.get(), rows)}, rows, numbers};
  };
  return {[split] { return Splits{split}; }};
}

}  // namespace iskra::inline exec
