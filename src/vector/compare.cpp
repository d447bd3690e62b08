#include "vector/compare.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/interrupt.h"

namespace iskra::inline vector {
namespace {

constexpr std::uint64_t null_hash = 0x5BD1E9955BD1E995;

std::uint64_t hash_short_text(const TextView& text) { return mix_hash(text.head(), text.tail()); }

template <class T>
std::uint64_t hash_value(T value) {
  if constexpr (std::is_same_v<T, TextView>) {
    return value.is_inline() ? hash_short_text(value) : hash_text(value.view());
  } else if constexpr (std::is_floating_point_v<T>) {
    // Adding zero turns -0 into 0.
    return mix_hash(value != value ? 1 : std::bit_cast<std::uint64_t>(value + 0.0), 0);
  } else if constexpr (sizeof(T) == sizeof(UInt128)) {
    const auto bits = std::bit_cast<UInt128>(value);
    return mix_hash(static_cast<std::uint64_t>(bits), static_cast<std::uint64_t>(bits >> 64));
  } else {
    return mix_hash(static_cast<std::uint64_t>(value), 0);
  }
}

int compare_lists(Cell left, Cell right) {
  InterruptPoller poller;
  for (Index i = 0; i < std::min(left.length(), right.length()); ++i, poller.step()) {
    if (const int order = compare(left.element(i), right.element(i))) return order;
  }
  return left.length() - right.length();
}

int compare_records(Cell left, Cell right) {
  for (std::size_t i = 0; i < left.vector->child_count; ++i) {
    if (const int order = compare(left.field(i), right.field(i))) return order;
  }
  return 0;
}

}  // namespace

int compare(Cell left, Cell right) {
  if (left.is_null() || right.is_null()) return static_cast<int>(right.is_null()) - static_cast<int>(left.is_null());
  if (left.vector->storage == Storage::list) return compare_lists(left, right);
  if (left.vector->storage == Storage::record) return compare_records(left, right);
  return with_flat_type(left.vector->storage, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, TextView>) {
      const std::strong_ordering order = left.vector->values<T>()[left.slot] <=> right.vector->values<T>()[right.slot];
      return static_cast<int>(std::is_gt(order)) - static_cast<int>(std::is_lt(order));
    } else {
      return static_cast<int>(less_value(right.as<T>(), left.as<T>())) -
             static_cast<int>(less_value(left.as<T>(), right.as<T>()));
    }
  });
}

bool equal(Cell left, Cell right) {
  if (left.is_null() || right.is_null()) return left.is_null() == right.is_null();
  if (left.vector->storage == Storage::list) return left.length() == right.length() && compare_lists(left, right) == 0;
  if (left.vector->storage == Storage::record) return compare_records(left, right) == 0;
  return with_flat_type(left.vector->storage, [&]<class T>(T) { return equal_values(left.as<T>(), right.as<T>()); });
}

std::uint64_t hash_text(std::string_view text) {
  const char* bytes = text.data();
  std::size_t size = text.size();
  std::uint64_t hash = size;
  for (; size > 16; size -= 16, bytes += 16) {
    hash = mix_hash(load_word<std::uint64_t>(bytes) ^ hash, load_word<std::uint64_t>(bytes + 8)) + hash;
  }
  if (size < 4) {
    const auto at = [bytes](std::size_t i) { return load_widened<std::uint8_t>(bytes + i); };
    return mix_hash(size == 0 ? 0 : at(0) | at(size / 2) << 8 | at(size - 1) << 16, hash);
  }
  // Four loads, which overlap as needed, cover any length from 4 to 16 without a branch.
  const auto at = [bytes](std::size_t i) { return load_widened<std::uint32_t>(bytes + i); };
  const std::size_t step = size / 8 * 4;
  return mix_hash(mix_hash(at(0) << 32 | at(step), at(size - 4) << 32 | at(size - 4 - step)), hash);
}

std::uint64_t hash_of(Cell value) {
  if (value.is_null()) return null_hash;
  if (is_flat(value.vector->storage)) {
    return with_flat_type(value.vector->storage, [&]<class T>(T) { return hash_value(value.as<T>()); });
  }
  std::uint64_t hash = 0;
  if (value.vector->storage == Storage::list) {
    checked_loop(0, value.length(), [&](Index i) { hash = mix_hash(hash, hash_of(value.element(i))); });
  } else {
    for (std::size_t i = 0; i < value.vector->child_count; ++i) hash = mix_hash(hash, hash_of(value.field(i)));
  }
  return hash;
}

std::uint64_t* hash_rows(Arena& arena, const Vector& vector) {
  auto* hashes = arena.allocate<std::uint64_t>(vector.size);
  if (!is_flat(vector.storage)) {
    checked_loop(0, vector.size, [&](Index row) { hashes[row] = hash_of({&vector, row}); });
    return hashes;
  }
  with_flat_type(vector.storage, [&]<class T>(T) {
    const T* values = vector.values<T>();
    if constexpr (std::is_same_v<T, TextView>) {
      // All texts are taken for short at first, which saves a branch that is hard to predict.
      auto* long_rows = arena.allocate<Index>(vector.size);
      Index count = 0;
      checked_loop(0, vector.size, [&](Index row) {
        hashes[row] = hash_short_text(values[row]);
        long_rows[count] = row;
        count += values[row].is_inline() ? 0 : 1;
      });
      checked_loop(0, count, [=](Index i) { hashes[long_rows[i]] = hash_text(values[long_rows[i]].view()); });
    } else {
      checked_loop(0, vector.size, [=](Index row) { hashes[row] = hash_value(values[row]); });
    }
  });
  if (vector.valid == nullptr) return hashes;
  for (Index row = 0; row < vector.size; ++row) hashes[row] = vector.valid[row] != 0 ? hashes[row] : null_hash;
  return hashes;
}

}  // namespace iskra::inline vector
