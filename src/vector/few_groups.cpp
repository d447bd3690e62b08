#include "vector/few_groups.h"

#include <algorithm>
#include <bit>

#include "vector/compare.h"
#include "vector/mask.h"
#include "vector/texts.h"

namespace iskra::inline vector {
namespace {

constexpr int place_bits = 12;
/// A multiplier keeps this many groups apart more often than not.
constexpr Index most_groups = 64;
constexpr int attempts = 8;

template <class Work>
void with_slots(const Vector& key, Work work) {
  if (key.storage == Storage::text) return work(key.values<TextView>());
  if (key.storage == Storage::int32) return work(key.values<std::uint32_t>());
  work(key.values<std::uint64_t>());
}

bool suits(const Vector& key) {
  if (!all(key.valid, key.size)) return false;
  if (key.storage == Storage::text) return long_text_bytes(key.values<TextView>(), key.size, nullptr) == 0;
  return key.storage == Storage::int32 || key.storage == Storage::int64;
}

std::uint64_t word_of(std::uint64_t number) { return number; }
std::uint64_t word_of(const TextView& text) { return std::rotr(text.head(), 24) + 3 * text.tail(); }

std::uint64_t difference(std::uint64_t left, std::uint64_t right) { return left ^ right; }
std::uint64_t difference(const TextView& left, const TextView& right) {
  return (left.head() ^ right.head()) | (left.tail() ^ right.tail());
}

/// The highest bits of a row's code are its place. The products are meant to wrap.
const std::uint64_t* codes_of(Arena& arena, std::span<const Vector> keys, std::uint64_t multiplier) {
  const Index rows = keys.front().size;
  auto* codes = arena.allocate_zeroed<std::uint64_t>(rows);
  for (const Vector& key : keys) {
    with_slots(key, [=](const auto* slots) {
      for (Index row = 0; row < rows; ++row) codes[row] = (codes[row] + word_of(slots[row])) * multiplier;
    });
  }
  return codes;
}

}  // namespace

void FewGroups::index(Arena& arena, std::span<const Vector> known) {
  if (known.empty() || known.front().size == indexed_) return;
  indexed_ = known.front().size;
  group_at_.clear();
  if (indexed_ > most_groups || !std::ranges::all_of(known, suits)) return;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    multiplier_ = mix_hash(attempt, 0) | 1;
    const std::uint64_t* codes = codes_of(arena, known, multiplier_);
    const auto place = [&](Index group) -> std::uint8_t& { return group_at_[codes[group] >> (64 - place_bits)]; };
    group_at_.assign(std::size_t{1} << place_bits, 0);
    for (Index group = 0; group < indexed_; ++group) place(group) = static_cast<std::uint8_t>(group);
    Index apart = 0;
    while (apart < indexed_ && place(apart) == apart) ++apart;
    if (apart == indexed_) return;
  }
  group_at_.clear();
}

bool FewGroups::find(Arena& arena, std::span<const Vector> known, std::span<const Vector> keys, Index* groups) const {
  const auto has_no_null = [](const Vector& key) { return all(key.valid, key.size); };
  if (group_at_.empty() || !std::ranges::all_of(keys, has_no_null)) return false;
  const Index rows = keys.front().size;
  const std::uint64_t* codes = codes_of(arena, keys, multiplier_);
  const std::uint8_t* group_at = group_at_.data();
  for (Index row = 0; row < rows; ++row) groups[row] = group_at[codes[row] >> (64 - place_bits)];
  std::uint64_t differences = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    with_slots(keys[i], [&]<class Slot>(const Slot* slots) {
      const Slot* wanted = known[i].values<Slot>();
      std::uint64_t seen = 0;
      for (Index row = 0; row < rows; ++row) seen |= difference(slots[row], wanted[groups[row]]);
      differences |= seen;
    });
  }
  return differences == 0;
}

}  // namespace iskra::inline vector
