#include "exec/operators/limit.h"

#include "vector/gather.h"

namespace iskra::inline exec {

Split limit(Split input, logical::Limit limit) {
  return [input = std::move(input), limit, arena = std::make_shared<Arena>()]() mutable -> std::optional<Batch> {
    while (limit.count != 0) {
      std::optional<Batch> batch = input();
      if (!batch) break;
      const Index skipped = std::min(limit.offset, batch->rows);
      limit.offset -= skipped;
      batch->rows = std::min(batch->rows - skipped, limit.count.value_or(batch->rows));
      if (batch->rows == 0) continue;
      if (limit.count) *limit.count -= batch->rows;
      arena->reset();
      for (Vector& column : batch->columns) column = slice(*arena, column, skipped, batch->rows);
      batch->owner = nullptr;
      return batch;
    }
    return std::nullopt;
  };
}

}  // namespace iskra::inline exec
