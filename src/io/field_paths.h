#pragma once

#include <cstdint>
#include <vector>

namespace iskra::inline io {

/// The parts of a column that a query reads. An array stands for its elements.
struct FieldPaths {
  /// Whether all of the value is read.
  bool is_whole = false;
  /// Otherwise, what is read of a struct's first fields.
  std::vector<FieldPaths> fields = {};

  [[nodiscard]] bool is_read() const { return is_whole || !fields.empty(); }
  [[nodiscard]] bool reads(std::size_t field) const { return field < fields.size() && fields[field].is_read(); }
};

}  // namespace iskra::inline io
