#include "vector/text_run.h"

#include <cstdint>

#include "base/simd.h"

namespace iskra::inline vector {

std::optional<TextRun> find_text_run(const Vector& texts) {
  constexpr Index few = 16;
  const Index size = texts.size;
  if (size < few) return std::nullopt;
  const auto* views = texts.values<std::string_view>();
  const auto start = [views](Index i) { return reinterpret_cast<std::uintptr_t>(views[i].data()); };
  const auto gap_after = [=](Index i) { return start(i + 1) - start(i) - views[i].size(); };
  const std::size_t gap = gap_after(0);
  if (gap > 1 || start(0) == 0) return std::nullopt;
  const bool is_run = vectorized(size, [=] {
    std::size_t differences = 0;
    for (Index i = 1; i + 1 < size; ++i) differences |= gap_after(i) ^ gap;
    return differences == 0;
  });
  if (!is_run) return std::nullopt;
  return TextRun{{views[0].data(), start(size - 1) - start(0) + views[size - 1].size()}, gap};
}

}  // namespace iskra::inline vector
