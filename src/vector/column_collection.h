// Rows that are collected batch by batch into whole columns: a table's chunk, or the input of a sort.
#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "vector/vector.h"

namespace iskra::inline vector {

/// Owns copies of the rows that it is given. After an append has thrown, it can only be destroyed.
class ColumnCollection {
 public:
  ColumnCollection(const Schema& schema, MemoryTracker* tracker);

  /// The columns are not constant. Any after those of the schema are ignored.
  void append(std::span<const Vector> columns, Index rows);
  /// Appends only these rows.
  void append(std::span<const Vector> columns, std::span<const Index> rows);

  /// An append changes the vectors, but not their addresses. It may move short texts, so keep no view of one.
  [[nodiscard]] std::span<const Vector> columns() const { return views_; }
  [[nodiscard]] Index size() const { return size_; }

 private:
  struct Column {
    Column(const Type& type, MemoryTracker* tracker, Vector& view);

    Buffer<char> values;  // for a list, its offsets
    Buffer<std::uint8_t> valid;
    std::span<char> room;  // for further texts
    std::size_t text_bytes = 0;
    std::vector<Vector> child_views;
    std::vector<Column> children;
  };

  void add(Column& column, Vector& view, const Vector& added, Arena& scratch);
  void add_texts(Column& column, const Vector& added);

  std::vector<Vector> views_;
  std::vector<Column> columns_;
  Arena texts_;
  Index size_ = 0;
};

}  // namespace iskra::inline vector
