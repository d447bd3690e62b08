#include "vector/copy.h"

#include <algorithm>
#include <cstring>

#include "vector/batch.h"
#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/segments.h"
#include "vector/texts.h"

namespace iskra::inline vector {
namespace {

/// Some slots of a vector.
struct Range {
  const Vector& vector;
  Index first;
  Index size;

  [[nodiscard]] Mask valid() const { return vector.valid == nullptr ? nullptr : vector.valid + first; }
};

bool has_payload(const Vector& vector) { return vector.storage == Storage::text || !is_flat(vector.storage); }

class Copier {
 public:
  explicit Copier(Arena& arena) : arena_(arena), scratch_(arena.tracker()) {}

  /// `parent` holds the NULLs of the records around the range.
  Vector copy(Range range, Mask parent) {
    const Vector& source = range.vector;
    const Mask valid = both(scratch_, range.valid(), parent, range.size);
    Vector result = source;
    result.size = range.size;
    result.valid = all(valid, range.size) ? nullptr : copy_mask(arena_, valid, range.size);
    if (source.storage == Storage::record) {
      auto* fields = arena_.allocate<Vector>(source.child_count);
      for (std::size_t i = 0; i < source.child_count; ++i) {
        fields[i] =
            copy({source.field(i), range.first, range.size}, has_payload(source.field(i)) ? result.valid : nullptr);
      }
      result.children = fields;
    } else if (source.storage == Storage::list) {
      return copy_lists(range, result.valid);
    } else if (source.storage == Storage::text) {
      result.data = own_texts(source.values<TextView>() + range.first, range.size, result.valid);
    } else {
      const std::size_t width = width_of(source.storage);
      char* values = arena_.allocate<char>(width * range.size);
      std::copy_n(static_cast<const char*>(source.data) + width * range.first, width * range.size, values);
      result.data = values;
    }
    return result;
  }

  Arena& scratch() { return scratch_; }

 private:
  const TextView* own_texts(const TextView* texts, Index size, Mask valid) {
    auto* copies = arena_.allocate<TextView>(size);
    const std::size_t bytes = long_text_bytes(texts, size, valid);
    copy_texts(texts, size, valid, copies, {arena_.allocate_text(bytes), bytes});
    return copies;
  }

  Vector copy_lists(Range range, Mask valid) {
    const Vector lists = slice(scratch_, range.vector, range.first, range.size);
    const Segments segments =
        make_segments(arena_, lists.size, [&](Index row) { return is_set(valid, row) ? lists.length(row) : 0; });
    const Vector elements = lists.size > 0 && is_contiguous(lists, valid)
                                ? copy({lists.elements(), lists.starts()[0], segments.total()}, nullptr)
                                : copy({flatten(scratch_, lists, valid).elements, 0, segments.total()}, nullptr);
    return packed_list(arena_, segments.offsets, lists.size, elements, valid);
  }

  Arena& arena_;
  Arena scratch_;
};

/// The bytes of a copy with no rows: descriptors, last offsets and alignment.
std::size_t overhead(const Vector& vector) {
  std::size_t bytes = sizeof(Vector) + 48;
  for (std::size_t i = 0; i < vector.child_count; ++i) bytes += overhead(vector.children[i]);
  return bytes;
}

void add_size(Range range, std::size_t& bytes, std::size_t limit) {
  const Vector& vector = range.vector;
  const Index end = range.first + range.size;
  bytes += range.size;
  if (vector.storage == Storage::record) {
    for (std::size_t i = 0; i < vector.child_count; ++i)
      add_size({vector.field(i), range.first, range.size}, bytes, limit);
  } else if (vector.storage == Storage::list) {
    bytes += sizeof(Index) * range.size;
    if (range.size > 0 && vector.is_packed() && vector.valid == nullptr) {
      const Index first = vector.starts()[range.first];
      add_size({vector.elements(), first, vector.ends[end - 1] - first}, bytes, limit);
      return;
    }
    for (Index i = range.first; i < end && bytes <= limit; ++i) {
      if (!vector.is_null(i)) add_size({vector.elements(), vector.starts()[i], vector.length(i)}, bytes, limit);
    }
  } else {
    bytes += width_of(vector.storage) * range.size;
    if (vector.storage == Storage::text)
      bytes += long_text_bytes(vector.values<TextView>() + range.first, range.size, range.valid());
  }
}

}  // namespace

Vector deep_copy(Arena& arena, const Vector& vector) {
  Copier copier(arena);
  return copier.copy({expand(copier.scratch(), vector), 0, vector.size}, nullptr);
}

std::size_t expanded_size(const Vector& vector, std::size_t limit) {
  if (vector.is_dictionary()) {
    Arena scratch;
    return expanded_size(expand(scratch, vector), limit);
  }
  std::size_t bytes = 0;
  add_size({vector, 0, vector.constant ? 1 : vector.size}, bytes, limit);
  if (vector.constant && bytes <= limit) bytes *= vector.size;
  return bytes + overhead(vector);
}

void require_room(const MemoryTracker& tracker, const Vector& vector) {
  if (!has_payload(vector)) return;
  if (const std::size_t bytes = expanded_size(vector, tracker.limit()); bytes > tracker.limit()) tracker.require(bytes);
}

std::size_t expanded_size(const Batch& batch, std::size_t limit) {
  std::size_t bytes = 0;
  for (const Vector& column : batch.columns) bytes += expanded_size(column, limit);
  return bytes;
}

Batch deep_copy(const std::shared_ptr<Arena>& arena, const Batch& batch) {
  Batch copy{.rows = batch.rows, .owner = arena};
  copy.columns.reserve(batch.columns.size());
  for (const Vector& column : batch.columns) copy.columns.push_back(deep_copy(*arena, column));
  return copy;
}

Batch owned_copy(const Batch& batch, MemoryTracker* tracker) {
  const auto arena = std::make_shared<Arena>(tracker);
  arena->reserve(expanded_size(batch, tracker == nullptr ? ~std::size_t{0} : tracker->limit()));
  return deep_copy(arena, batch);
}

}  // namespace iskra::inline vector
