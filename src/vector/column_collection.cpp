#include "vector/column_collection.h"

#include <cstring>

#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/segments.h"
#include "vector/texts.h"

namespace iskra::inline vector {
namespace {

template <class T>
T* extend_by(Buffer<char>& bytes, std::size_t count) {
  return static_cast<T*>(static_cast<void*>(bytes.extend(count * sizeof(T))));
}

}  // namespace

ColumnCollection::Column::Column(const Type& type, MemoryTracker* tracker, Vector& view)
    : values(tracker), valid(tracker), child_views(type.fields().size()) {
  children.reserve(child_views.size());
  for (const Field& field : type.fields()) children.emplace_back(field.type, tracker, child_views[children.size()]);
  // The first offset of a list; for other types, it keeps the values from being a null pointer.
  *extend_by<Index>(values, 1) = 0;
  view = {.data = values.data(),
          .children = child_views.data(),
          .child_count = static_cast<std::uint16_t>(child_views.size()),
          .storage = storage_of(type)};
  if (view.storage == Storage::list) {
    view.ends = view.starts() + 1;
  } else {
    values.truncate(0);
  }
}

ColumnCollection::ColumnCollection(const Schema& schema, MemoryTracker* tracker)
    : views_(schema.size()), texts_(tracker) {
  columns_.reserve(schema.size());
  for (const Field& field : schema) columns_.emplace_back(field.type, tracker, views_[columns_.size()]);
}

void ColumnCollection::append(std::span<const Vector> columns, Index rows) {
  size_ = checked_count(std::int64_t{size_} + rows);
  Arena scratch(texts_.tracker());
  for (std::size_t i = 0; i < columns_.size(); ++i) add(columns_[i], views_[i], expand(scratch, columns[i]), scratch);
}

void ColumnCollection::append(std::span<const Vector> columns, std::span<const Index> rows) {
  if (rows.empty()) return;
  size_ = checked_count(size_ + std::ssize(rows));
  Arena scratch(texts_.tracker());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    add(columns_[i], views_[i], expand(scratch, gather(scratch, columns[i], rows)), scratch);
    scratch.reset();
  }
}

void ColumnCollection::add(Column& column, Vector& view, const Vector& added, Arena& scratch) {
  const Index size = added.size;
  if (size == 0) return;
  const Index before = std::exchange(view.size, checked_count(std::int64_t{view.size} + size));
  if (!all(added.valid, size)) {
    column.valid.resize(before, 1);
    std::memcpy(column.valid.extend(size), added.valid, size);
  } else if (!column.valid.empty()) {
    column.valid.resize(view.size, 1);
  }
  view.valid = column.valid.data();

  if (view.storage == Storage::record) {
    for (std::size_t i = 0; i < view.child_count; ++i) {
      add(column.children[i], column.child_views[i], field_of(scratch, added, i), scratch);
    }
  } else if (view.storage == Storage::list) {
    const Flattened flat = flatten(scratch, added, nullptr);
    const Index base = column.child_views[0].size;
    add(column.children[0], column.child_views[0], flat.elements, scratch);
    tabulate(extend_by<Index>(column.values, size), size,
             [ends = flat.segments.offsets + 1, base](Index row) { return base + ends[row]; });
  } else if (view.storage == Storage::text) {
    add_texts(column, added);
  } else {
    const std::size_t bytes = width_of(view.storage) * size;
    std::memcpy(column.values.extend(bytes), added.data, bytes);
  }
  view.data = column.values.data();
  if (view.storage == Storage::list) view.ends = view.starts() + 1;
}

void ColumnCollection::add_texts(Column& column, const Vector& added) {
  const auto* texts = added.values<TextView>();
  const std::size_t bytes = long_text_bytes(texts, added.size, added.valid);
  if (bytes > column.room.size()) {
    // A column's long texts lie side by side in ever larger slabs, since kernels can take such a run as a whole.
    constexpr std::size_t largest = std::size_t{4} << 20;
    const std::size_t size = bytes + std::min(largest, column.text_bytes / 2);
    texts_.reserve(size);
    column.room = {texts_.allocate_text(size), size};
  }
  copy_texts(texts, added.size, added.valid, extend_by<TextView>(column.values, added.size), column.room.first(bytes));
  column.room = column.room.subspan(bytes);
  column.text_bytes += bytes;
}

}  // namespace iskra::inline vector
