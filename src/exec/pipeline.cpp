#include "exec/pipeline.h"

#include <algorithm>

#include "vector/gather.h"

namespace iskra::inline exec {

Vector Chunk::compute(const Program& program) {
  EvalContext eval{context, arena, batch.rows, batch.columns.data()};
  const Vector values = program.run(eval, active);
  take_failure(eval);
  return values;
}

void Chunk::project(const Program& values) {
  EvalContext eval{context, arena, batch.rows, nullptr};
  for (std::size_t i = 0; i < values.roots().size(); ++i) {
    eval.variables = batch.columns.data();
    batch.columns.push_back(expand(arena, values.run(eval, active, i)));
    take_failure(eval);
  }
}

void Chunk::take_failure(EvalContext& eval) {
  if (const Index failed = first_failed_row(eval); failed < eval.size) fail(failed, to_error(*eval.failures[failed]));
  eval.failures = nullptr;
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
