#include "io/record_reader.h"

#include <fmt/format.h>

namespace iskra::inline io {

std::optional<Batch> RecordReader::next(Arena& arena) {
  constexpr Index most_rows = 4096;
  // Few records can make many values, since a missing field is a NULL in each.
  const std::size_t most_bytes = std::min<std::size_t>(16 << 20, arena.tracker()->limit() / 8);
  Builder out(arena, type_, expected_rows_);
  const std::size_t reserved = arena.used();
  while (out.size() < most_rows && (out.size() == 0 || arena.used() - reserved < most_bytes)) {
    if (read_record(out)) continue;
    if (out.size() > 0) break;
    if (!input_.extend()) return std::nullopt;
  }
  expected_rows_ = std::max(expected_rows_, out.size());
  const Vector record = out.finish();
  return Batch{{record.children, record.children + record.child_count}, record.size};
}

void RecordReader::treat_malformed(Builder& out, const char* place, std::string_view fault) const {
  if (mode_ == ParseMode::fail_fast) refuse_record(input_, place, fault);
  if (mode_ == ParseMode::drop_malformed) out.truncate(out.size() - 1);
}

void refuse_record(const TextInput& input, const char* place, std::string_view fault) {
  input.refuse(place,
               fmt::format("{}. The option mode=PERMISSIVE keeps such records, and DROPMALFORMED drops them.", fault));
}

}  // namespace iskra::inline io
