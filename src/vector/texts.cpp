#include "vector/texts.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <optional>

#include "base/interrupt.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "vector/mask.h"

namespace iskra::inline vector {
namespace {

template <class Make>
Vector replace_views(std::string_view* texts, Index size, Mask valid, Make make) {
  static_assert(sizeof(TextView) == sizeof(std::string_view));
  checked_loop(0, size, [=](Index row) {
    const TextView slot = make(texts[row]);
    new (static_cast<void*>(texts + row)) TextView(slot);
  });
  return {.data = texts, .valid = valid, .size = size, .storage = Storage::text};
}

template <class Measure>
std::size_t sum_over(const TextView* texts, Index size, Mask valid, Measure measure) {
  return vectorized(size, [=] {
    std::size_t bytes = 0;
    if (valid == nullptr) {
      for (Index i = 0; i < size; ++i) bytes += measure(texts[i]);
    } else {
      // The negation of a 1 is all ones.
      for (Index i = 0; i < size; ++i) bytes += measure(texts[i]) & -std::size_t{valid[i]};
    }
    return bytes;
  });
}

/// The bytes of all long texts, if they lie side by side and in order, as those of a stored column do.
std::optional<std::string_view> long_text_run(const TextView* texts, Index size) {
  const TextView* first = std::find_if_not(texts, texts + size, [](const TextView& text) { return text.is_inline(); });
  if (first == texts + size) return "";
  std::uint64_t end = first->tail();
  for (const TextView& text : std::span(first, texts + size)) {
    if (((text.tail() ^ end) & text.long_mask()) != 0) return std::nullopt;
    end += text.size() & text.long_mask();
  }
  return std::string_view(first->view().data(), end - first->tail());
}

}  // namespace

void TextView::refuse_size(std::size_t size) {
  throw Error("LIMIT_EXCEEDED.MEMORY", fmt::format("This needs a text of {} bytes; a text is under 4 GiB.", size));
}

Vector text_vector(std::string_view* texts, Index size, Mask valid) {
  return replace_views(texts, size, valid, [](std::string_view text) { return TextView(text); });
}

Vector padded_text_vector(std::string_view* texts, Index size) {
  return replace_views(texts, size, nullptr, [](std::string_view text) { return TextView::of_padded(text); });
}

std::size_t text_bytes(const TextView* texts, Index size, Mask valid) {
  return sum_over(texts, size, valid, [](const TextView& text) { return text.size(); });
}

std::size_t long_text_bytes(const TextView* texts, Index size, Mask valid) {
  return sum_over(texts, size, valid, [](const TextView& text) { return text.size() & text.long_mask(); });
}

void copy_texts(const TextView* texts, Index size, Mask valid, TextView* copies, std::span<char> room) {
  char* next = room.data();
  if (const auto run = valid == nullptr ? long_text_run(texts, size) : std::nullopt) {
    if (!run->empty()) checked_copy(run->data(), run->size(), next);
    // The difference may wrap, and adding it then wraps back.
    const auto distance = reinterpret_cast<std::uintptr_t>(next) - reinterpret_cast<std::uintptr_t>(run->data());
    tabulate(copies, size,
             [=](Index i) { return TextView(texts[i].head(), texts[i].tail() + (distance & texts[i].long_mask())); });
    return;
  }
  // The long texts of a block are listed first, which saves a branch that is hard to predict.
  constexpr Index block = 256;
  std::array<Index, block> long_rows;
  for (Index first = 0; first < size; first += block) {
    std::size_t count = 0;
    for (Index i = first; i < std::min(size, first + block); ++i) {
      copies[i] = is_set(valid, i) ? texts[i] : TextView{};
      long_rows[count] = i;
      count += copies[i].long_mask() & 1;
    }
    for (const Index i : std::span(long_rows).first(count)) {
      copies[i] = {texts[i].head(), reinterpret_cast<std::uintptr_t>(next)};
      next = copy_text(texts[i].view(), next);
    }
  }
}

bool is_surely_ascii(const TextView* texts, Index size) {
  const std::uint64_t bits = vectorized(size, [=] {
    std::uint64_t seen = 0;
    for (Index i = 0; i < size; ++i) seen |= texts[i].head() >> 32 | (texts[i].tail() & ~texts[i].long_mask());
    return seen;
  });
  const auto run = (bits & high_bits) == 0 ? long_text_run(texts, size) : std::nullopt;
  return run && is_ascii(*run);
}

Mask rows_starting_with(Arena& arena, const Vector& texts, std::string_view prefix, Mask rows) {
  const TextView* values = texts.values<TextView>();
  const TextView start(prefix.substr(0, TextView::prefix_size));
  const std::uint64_t compared = ((std::uint64_t{1} << (8 * start.size())) - 1) << 32;
  auto* found = tabulate(arena.allocate<std::uint8_t>(texts.size), texts.size, [=](Index row) {
    return (((values[row].head() ^ start.head()) & compared) == 0) & (values[row].size() >= prefix.size());
  });
  if (prefix.size() <= TextView::prefix_size) return found;
  for (const Index row : rows_in(arena, both(arena, found, rows, texts.size), texts.size)) {
    found[row] = same_bytes(prefix, values[row].view().data()) ? 1 : 0;
  }
  return found;
}

}  // namespace iskra::inline vector
