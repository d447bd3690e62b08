#include "vector/gather.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/interrupt.h"
#include "vector/mask.h"
#include "vector/segments.h"
#include "vector/slots.h"

namespace iskra::inline vector {
namespace {

/// Reads through memcpy, since the slots were written as another type, and Arrow aligns them to 8 bytes only.
template <class T>
T load(const void* values, Index slot) {
  T value;
  std::memcpy(&value, static_cast<const char*>(values) + sizeof(T) * slot, sizeof(T));
  return value;
}

template <class T>
const T* fill(Arena& arena, const void* value, Index size) {
  return tabulate(arena.allocate<T>(size), size, [only = load<T>(value, 0)](Index) { return only; });
}

template <class T>
const T* pick(Arena& arena, const void* values, std::span<const Index> rows) {
  const std::size_t size = rows.size();
  T* out = arena.allocate<T>(size);
  // Wide values often lie outside the cache, and the processor does not foresee even nearly ascending rows.
  constexpr std::size_t ahead = 96;
  const std::size_t early = sizeof(T) < 16 || size < 4 * ahead ? 0 : size - ahead;
  checked_loop(0, early, [=](std::size_t i) {
    __builtin_prefetch(static_cast<const T*>(values) + rows[i + ahead]);
    out[i] = load<T>(values, rows[i]);
  });
  checked_loop(early, size, [=](std::size_t i) { out[i] = load<T>(values, rows[i]); });
  return out;
}

template <class T>
const T* blend(Arena& arena, Mask choice, const void* chosen, const void* other, Index size) {
  return tabulate(arena.allocate<T>(size), size, [=](Index row) {
    if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
      return load<T>(choice[row] != 0 ? chosen : other, row);
    } else {
      const T first = load<T>(chosen, row);
      const T second = load<T>(other, row);
      return choice[row] != 0 ? first : second;
    }
  });
}

/// NULLs in the layout of another vector.
Vector nulls_like(Arena& arena, const Vector& model, Index size) {
  Vector nulls = model;
  nulls.size = size;
  nulls.valid = filled_mask(arena, size, false);
  if (model.storage == Storage::record) {
    nulls.children = make_fields(arena, model, [&](std::size_t i) { return nulls_like(arena, model.field(i), size); });
    return nulls;
  }
  const std::size_t width = model.storage == Storage::list ? sizeof(Index) : width_of(model.storage);
  nulls.data = arena.allocate_zeroed<char>(width * (size + 1));
  if (model.storage == Storage::list) nulls.ends = nulls.starts() + 1;
  return nulls;
}

/// The same lists over a child that holds little more than their elements.
Vector trim_child(Arena& arena, const Vector& list) {
  std::int64_t total = 0;
  Index first = list.elements().size;
  Index last = 0;
  for (Index row = 0; row < list.size; ++row) {
    const bool counts = !list.is_null(row) & (list.length(row) > 0);
    total += counts ? list.length(row) : 0;
    first = std::min(first, counts ? list.starts()[row] : first);
    last = std::max(last, counts ? list.ends[row] : last);
  }
  if (total == 0 || last - first > 2 * total) {
    const Flattened flat = flatten(arena, list, nullptr);
    return packed_list(arena, flat.segments.offsets, list.size, flat.elements, list.valid);
  }
  const auto rebase = [&](const Index* bounds) {
    return tabulate(arena.allocate<Index>(list.size), list.size,
                    [=](Index row) { return std::min(std::max(bounds[row], first), last) - first; });
  };
  return list_vector(arena, rebase(list.starts()), rebase(list.ends), list.size,
                     slice(arena, list.elements(), first, last - first), list.valid);
}

Vector concatenate_lists(Arena& arena, std::span<const Vector> pieces, Index size, Mask valid) {
  auto* starts = arena.allocate<Index>(size);
  auto* ends = arena.allocate<Index>(size);
  auto* children = arena.allocate<Vector>(pieces.size());
  Index row = 0;
  Index base = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Vector piece = trim_child(arena, pieces[i]);
    children[i] = piece.elements();
    const Index next_base = checked_count(std::int64_t{base} + children[i].size);
    tabulate(starts + row, piece.size, [from = piece.starts(), base](Index at) { return from[at] + base; });
    tabulate(ends + row, piece.size, [from = piece.ends, base](Index at) { return from[at] + base; });
    row += piece.size;
    base = next_base;
  }
  return list_vector(arena, starts, ends, size, concatenate(arena, {children, pieces.size()}), valid);
}

Mask concatenate_masks(Arena& arena, std::span<const Vector> pieces, Index size) {
  if (std::ranges::none_of(pieces, &Vector::valid)) return nullptr;
  std::uint8_t* valid = filled_mask(arena, size, true);
  std::uint8_t* next = valid;
  for (const Vector& piece : pieces) {
    if (piece.valid != nullptr) std::memcpy(next, piece.valid, piece.size);
    next += piece.size;
  }
  return valid;
}

}  // namespace

Vector expand_constant(Arena& arena, const Vector& constant) {
  const Index size = constant.size;
  Vector result = constant;
  result.constant = false;
  if (size <= 1) return result;
  result.valid = present_rows(arena, constant);
  if (constant.storage == Storage::record) {
    result.children = make_fields(arena, constant, [&](std::size_t i) {
      return expand_constant(arena, repeat(arena, {&constant.field(i), 0}, size));
    });
    return result;
  }
  result.data = by_width(constant.storage, [&](auto word) { return fill<decltype(word)>(arena, constant.data, size); });
  if (constant.storage == Storage::list) result.ends = fill<Index>(arena, constant.ends, size);
  return result;
}

Vector expand_dictionary(Arena& arena, const Vector& dictionary) {
  Vector values =
      gather(arena, dictionary.entries(), {dictionary.values<Index>(), static_cast<std::size_t>(dictionary.size)});
  values.valid = dictionary.valid;
  return values;
}

Vector dictionary_vector(Arena& arena, const Vector& entries, std::span<const Index> positions, Mask valid) {
  const auto size = static_cast<Index>(positions.size());
  if (entries.valid != nullptr) valid = both(arena, valid, pick<std::uint8_t>(arena, entries.valid, positions), size);
  // The rows hold all the NULLs, so that nothing has to look for them among the entries.
  auto* child = new (arena.allocate<Vector>(1)) Vector(entries);
  child->valid = nullptr;
  return {positions.data(), valid, nullptr, child, size, 1, Storage::dictionary};
}

Vector repeat(Arena& arena, Cell value, Index size) {
  Vector result = slice(arena, *value.vector, value.slot, 1);
  result.size = size;
  result.constant = true;
  return result;
}

Vector slice(Arena& arena, const Vector& vector, Index first, Index size) {
  Vector result{vector.data, vector.valid,       vector.ends,    vector.children,
                size,        vector.child_count, vector.storage, vector.constant};
  if (vector.constant || (first == 0 && size == vector.size)) return result;
  if (vector.valid != nullptr) result.valid += first;
  if (vector.storage == Storage::record) {
    result.children =
        make_fields(arena, vector, [&](std::size_t i) { return slice(arena, vector.field(i), first, size); });
  } else if (vector.storage == Storage::list) {
    result.data = vector.starts() + first;
    result.ends += first;
  } else if (vector.is_dictionary()) {
    result.data = vector.values<Index>() + first;
  } else {
    result.data = static_cast<const char*>(vector.data) + width_of(vector.storage) * first;
  }
  return result;
}

Vector gather(Arena& arena, const Vector& vector, std::span<const Index> rows, Mask present) {
  const auto size = static_cast<Index>(rows.size());
  if (vector.size == 0) return nulls_like(arena, vector.is_dictionary() ? vector.entries() : vector, size);
  if (vector.constant) return with_nulls(arena, expand(arena, slice(arena, vector, 0, size)), present);
  Vector result = move_slots(
      arena, vector, size, [&]<class Word>(Word, const void* values) { return pick<Word>(arena, values, rows); },
      [&](const Vector& field) { return gather(arena, field, rows); });
  result.valid = both(arena, result.valid, present, size);
  return result;
}

void prefetch(const Vector& vector) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t most = std::size_t{512} << 10;
  const std::size_t bytes = is_flat(vector.storage) && !vector.constant ? width_of(vector.storage) * vector.size : 0;
  for_each_index<std::array<char, cache_line>>(static_cast<Index>(std::min(bytes, most) / cache_line), [&](Index line) {
    static_cast<void>(static_cast<const volatile char*>(vector.data)[line * cache_line]);
  });
}

Vector select(Arena& arena, Mask choice, const Vector& chosen, const Vector& other) {
  const Index size = chosen.size;
  if (all(choice, size)) return expand(arena, chosen);
  if (!any(choice, size)) return expand(arena, other);
  Vector first = expand(arena, chosen);
  Vector second = expand(arena, other);
  Vector result = first;
  if (first.valid != second.valid) {
    const auto bytes = [&](Mask valid) { return valid == nullptr ? filled_mask(arena, size, true) : valid; };
    result.valid = blend<std::uint8_t>(arena, choice, bytes(first.valid), bytes(second.valid), size);
  }
  if (result.storage == Storage::record) {
    result.children = make_fields(
        arena, first, [&](std::size_t i) { return select(arena, choice, first.field(i), second.field(i)); });
    return result;
  }
  if (result.storage == Storage::list) {
    if (first.children != second.children) {
      const Vector sides[] = {with_nulls(arena, first, choice),
                              with_nulls(arena, second, without(arena, nullptr, choice, size))};
      const Vector joined = concatenate_lists(arena, sides, checked_count(2 * std::int64_t{size}), nullptr);
      first = slice(arena, joined, 0, size);
      second = slice(arena, joined, size, size);
      result.children = joined.children;
    }
    result.ends = blend<Index>(arena, choice, first.ends, second.ends, size);
  }
  result.data = by_width(
      result.storage, [&](auto word) { return blend<decltype(word)>(arena, choice, first.data, second.data, size); });
  return result;
}

Vector concatenate(Arena& arena, std::span<const Vector> pieces) {
  if (pieces.size() == 1) return expand(arena, pieces.front());
  auto* parts = arena.allocate<Vector>(pieces.size());
  std::int64_t total = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    parts[i] = expand(arena, pieces[i]);
    total += parts[i].size;
  }
  pieces = {parts, pieces.size()};
  Vector result = pieces.front();
  result.size = checked_count(total);
  result.valid = concatenate_masks(arena, pieces, result.size);
  if (result.storage == Storage::list) return concatenate_lists(arena, pieces, result.size, result.valid);
  if (result.storage == Storage::record) {
    auto* column = arena.allocate<Vector>(pieces.size());
    result.children = make_fields(arena, result, [&](std::size_t i) {
      const auto field = [&](const Vector& piece) {
        return is_flat(piece.field(i).storage) ? piece.field(i) : field_of(arena, piece, i);
      };
      std::ranges::transform(pieces, column, field);
      return concatenate(arena, {column, pieces.size()});
    });
    return result;
  }
  const std::size_t width = width_of(result.storage);
  char* next = arena.allocate<char>(width * result.size);
  result.data = next;
  for (const Vector& piece : pieces) next = checked_copy(piece.data, width * piece.size, next);
  return result;
}

Vector with_nulls(Arena& arena, const Vector& vector, Mask valid) {
  if (valid == nullptr) return vector;
  Vector result = expand(arena, vector);
  result.valid = both(arena, result.valid, valid, result.size);
  return result;
}

Vector field_of(Arena& arena, const Vector& record, std::size_t position) {
  const Vector& field = record.field(position);
  const Mask valid = both(arena, field.valid, record.valid, record.constant ? 1 : record.size);
  return {field.data,        valid,         field.ends,     field.children, record.size,
          field.child_count, field.storage, record.constant};
}

}  // namespace iskra::inline vector
