#include "functions/string/text.h"

#include "base/interrupt.h"

#include "vector/texts.h"

namespace iskra::inline functions {

void TextBuilder::grow(std::size_t count) {
  if (size_ > steps_between_checks) check_interrupt();
  if (count > capacity_ - size_) {
    capacity_ = std::max(size_ + count, 2 * capacity_);
    char* moved = arena_.allocate_text(capacity_);
    checked_copy(start_, size_, moved);
    start_ = moved;
  }
  pause_ = std::min(capacity_, size_ + count + steps_between_checks);
}

std::string_view join_texts(Arena& arena, std::initializer_list<std::string_view> pieces) {
  std::size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  char* start = arena.allocate_text(size);
  char* next = start;
  for (const std::string_view piece : pieces) next = copy_text(piece, next);
  return {start, size};
}

std::string_view valid_text(Arena& arena, std::string_view text) {
  return is_valid_utf8(text) ? text : arena.keep(make_valid_utf8(text));
}

bool is_ascii_argument(const Call& call, std::size_t position) {
  const Vector& texts = call[position];
  return are_short_and_ascii(texts.values<TextView>(), texts.constant ? 1 : texts.size);
}

}  // namespace iskra::inline functions
