#include "exec/pipeline.h"

#include <algorithm>

namespace iskra::inline exec {

Vector Chunk::compute(const Program& program) {
  EvalContext eval{context, arena, batch.rows, batch.columns.data()};
  const Vector values = program.run(eval, active);
  if (const Index failed = first_failed_row(eval); failed < eval.size) fail(failed, to_error(*eval.failures[failed]));
  return values;
}

void Chunk::filter(const Program& condition) {
  const Mask passing = true_rows(arena, compute(condition));
  active = both(arena, active, passing, batch.rows);
}

void Chunk::fail(Index row, const Error& cause) {
  error = std::make_exception_ptr(cause);
  failed_row = row;
  active = both(arena, active, sound_rows(), batch.rows);
}

Mask Chunk::sound_rows() const {
  std::uint8_t* rows = filled_mask(arena, batch.rows, false);
  std::fill_n(rows, failed_row, 1);
  return rows;
}

Split read_once(Batch batch) {
  return [unread = std::optional(std::move(batch))]() mutable { return std::exchange(unread, std::nullopt); };
}

}  // namespace iskra::inline exec
