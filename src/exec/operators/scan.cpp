#include "exec/operators/scan.h"

#include "base/simd.h"

namespace iskra::inline exec {

namespace {

using PathsByColumn = std::unordered_map<ColumnId, FieldPaths*>;

/// Where a value is a column or a field of one, gives its place among the paths. Otherwise notes what it reads.
FieldPaths* note_reads(const NodePtr& value, const PathsByColumn& columns) {
  if (is_column(*value)) return columns.contains(id_of(value)) ? columns.at(id_of(value)) : nullptr;
  if (value->meaning() == Meaning::field) {
    FieldPaths* whole = note_reads(value->arguments.front(), columns);
    if (whole == nullptr) return nullptr;
    const auto position = static_cast<std::size_t>(value->consumed.front()->constant().as<std::int32_t>());
    whole->fields.resize(std::max(whole->fields.size(), position + 1));
    return &whole->fields[position];
  }
  for (const NodePtr& argument : value->arguments) {
    if (FieldPaths* read = reads_columns(*argument) ? note_reads(argument, columns) : nullptr) read->is_whole = true;
  }
  return nullptr;
}

}  // namespace

ScanRequest request_for(const logical::Scan& scan, const Query& query) {
  ScanRequest request;
  request.columns.reserve(scan.selection.columns.size());
  PathsByColumn nested;
  for (const NodePtr& column : scan.selection.columns) {
    const bool has_fields = column->type.contains(Kind::structure);
    request.columns.push_back({scan.selection.positions[request.columns.size()], {.is_whole = !has_fields}});
    if (has_fields) nested.emplace(id_of(column), &request.columns.back().fields);
  }
  if (nested.empty()) return request;

  const auto note = [&](const NodePtr& operand) {
    if (FieldPaths* read = note_reads(operand, nested)) read->is_whole = true;
  };
  std::ranges::for_each(query.output, note);
  for_each_operator(*query.plan, [&](const Plan& plan) { for_each_operand(plan.op, note); });
  for (ScanRequest::Column& column : request.columns) column.fields.is_whole |= column.fields.fields.empty();
  return request;
}

Batch select_columns(const Batch& batch, std::span<const Index> positions) {
  Batch selected{.rows = batch.rows, .owner = batch.owner};
  for (const Index position : positions) selected.columns.push_back(batch.columns[position]);
  return selected;
}

Pipeline scan_table(const logical::Scan& scan, ScanRequest request, QueryContext& context) {
  for (const Index position : scan.selection.positions) {
    if (!scan.table->faults.empty() && scan.table->faults[position]) throw Error(*scan.table->faults[position]);
  }
  if (scan.table->file)
    return {[&scan, request = std::move(request), &context] { return scan.table->file->splits(request, context); }};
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
