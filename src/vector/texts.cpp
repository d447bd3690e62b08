#include "vector/texts.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <numeric>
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

/// Calls `take(i, text)` for the parts of the rows `first + i`, part by part.
template <class Take>
[[gnu::flatten]] void for_each_text(std::span<const TextPart> parts, Index first, Index rows, Take take) {
  for (const TextPart& part : parts) {
    const TextView* texts = part.texts->values<TextView>() + part.texts->slot(first);
    if (part.rows != nullptr) {
      static constexpr TextView empty{};
      const Index step = part.texts->constant ? 0 : 1;
      for (Index i = 0; i < rows; ++i) take(i, *(part.rows[first + i] != 0 ? texts + i * step : &empty));
    } else if (part.texts->constant) {
      // No store can change a copy, so all that depends on it is computed once.
      const TextView text = *texts;
      for (Index i = 0; i < rows; ++i) take(i, text);
    } else {
      for (Index i = 0; i < rows; ++i) take(i, texts[i]);
    }
  }
}

/// Whether `accepts` holds for each stretch of memory in which long texts lie side by side and in order.
template <class Accepts>
bool all_runs(const TextView* texts, Index size, Accepts accepts) {
  const char* start = nullptr;
  std::uint64_t end = 0;
  const auto run = [&] { return std::string_view(start, end - reinterpret_cast<std::uintptr_t>(start)); };
  for (const TextView& text : std::span(texts, size)) {
    if (((text.tail() ^ end) & text.long_mask()) != 0) [[unlikely]] {
      if (start != nullptr && !accepts(run())) return false;
      start = text.view().data();
      end = text.tail();
    }
    end += text.size() & text.long_mask();
  }
  return start == nullptr || accepts(run());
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

std::size_t text_bytes(const TextView* texts, Index size) {
  return sum_over(texts, size, nullptr, [](const TextView& text) { return text.size(); });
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

std::optional<std::string_view> long_text_run(const TextView* texts, Index size) {
  std::string_view only = "";
  const bool is_one = all_runs(texts, size, [&only](std::string_view run) { return std::exchange(only, run).empty(); });
  return is_one ? std::optional(only) : std::nullopt;
}

bool are_short_and_ascii(const TextView* texts, Index size) {
  constexpr std::uint64_t most_bytes_per_row = 96;
  return vectorized(size, [=] {
    std::uint64_t seen = 0;
    std::uint64_t bytes = 0;
    for (Index i = 0; i < size; ++i) {
      seen |= texts[i].head() >> 32 | (texts[i].tail() & ~texts[i].long_mask());
      bytes += texts[i].size();
    }
    return (seen & high_bits) == 0 && bytes <= most_bytes_per_row * size && all_runs(texts, size, is_ascii);
  });
}

Vector concatenate_texts(Arena& arena, std::span<const TextPart> parts, Index size) {
  constexpr Index block = 256;
  std::array<std::size_t, block> sizes;
  std::array<char*, block> ends;
  auto* out = arena.allocate<TextView>(size);
  for (Index first = 0; first < size; first += block) {
    if (first > 0) check_interrupt();
    const Index rows = std::min(block, size - first);
    std::fill_n(sizes.begin(), rows, 0);
    for_each_text(parts, first, rows, [&sizes](Index row, const TextView& text) { sizes[row] += text.size(); });
    // The parts are written one after another, so each row needs room for the padding of a copy.
    constexpr std::size_t padding = TextView::longest_inline;
    char* next = arena.allocate_text(std::accumulate(sizes.begin(), sizes.begin() + rows, rows * padding));
    for (Index row = 0; row < rows; ++row) ends[row] = std::exchange(next, next + sizes[row] + padding);
    for_each_text(parts, first, rows,
                  [&ends](Index row, const TextView& text) { ends[row] = text.copy_padded(ends[row]); });
    for (Index row = 0; row < rows; ++row) out[first + row] = TextView::of_padded({ends[row] - sizes[row], sizes[row]});
  }
  return flat_vector(out, size);
}

}  // namespace iskra::inline vector
