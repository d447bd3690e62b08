#include "query/slicer.h"

#include <algorithm>

namespace iskra::inline query {
namespace {

/// The elements in a column's longest arrays, counting those of inner arrays at their mean length.
double elements_in(const Vector& column) {
  double most = column.size;
  if (column.storage == Storage::record) {
    for (std::size_t i = 0; i < column.child_count; ++i) most = std::max(most, elements_in(column.field(i)));
  } else if (column.storage == Storage::list && column.size > 0 && column.elements().size > 0) {
    std::int64_t total = column.is_packed() ? column.ends[column.size - 1] - column.starts()[0] : 0;
    for (Index row = 0; !column.is_packed() && row < column.size; ++row) total += column.length(row);
    const Vector& elements = column.elements();
    const bool is_cheap = elements.storage != Storage::list || elements.is_packed();
    most = std::max(most, static_cast<double>(total) * (is_cheap ? elements_in(elements) / elements.size : 1));
  }
  return most;
}

Index fitting_rows(const Batch& batch) {
  constexpr double cached_elements = 1 << 14;
  double elements = batch.rows;
  for (const Vector& column : batch.columns) elements = std::max(elements, elements_in(column));
  return static_cast<Index>(std::max(1.0, cached_elements * batch.rows / elements));
}

}  // namespace

std::optional<Morsel> Slicer::next(Index most_rows, bool lasting) noexcept {
  try {
    while (waiting_.empty() && !is_done_) {
      std::optional<Batch> batch = source_->next();
      is_done_ = !batch;
      if (is_done_ || batch->rows == 0) continue;
      fitting_rows_ = fitting_rows(*batch);
      const Index rows = batch->rows;
      waiting_.push_back({std::make_shared<const Batch>(std::move(*batch)), 0, rows});
    }
    if (!waiting_.empty() && (!lasting || own(waiting_.front()))) return cut(std::min(most_rows, fitting_rows_));
  } catch (...) {
    error_ = std::current_exception();
    is_done_ = true;
    waiting_.clear();
  }
  return std::nullopt;
}

bool Slicer::own(Morsel& morsel) try {
  if (!morsel.batch->owner)
    morsel.batch = std::make_shared<const Batch>(owned_copy(*morsel.batch, &context_.tracker()));
  return true;
} catch (const Error& error) {
  if (!is_out_of_memory(error)) throw;
  return false;
}

Morsel Slicer::cut(Index most_rows) {
  Morsel& rest = waiting_.front();
  Morsel morsel{rest.batch, rest.first, std::min(most_rows, rest.rows)};
  rest.first += morsel.rows;
  rest.rows -= morsel.rows;
  if (rest.rows == 0) waiting_.pop_front();
  return morsel;
}

void Slicer::finish() const {
  if (error_) std::rethrow_exception(error_);
}

}  // namespace iskra::inline query
