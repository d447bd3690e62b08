#pragma once

#include <iskra/value.h>

#include <memory>

#include "vector/vector.h"

namespace iskra {

/// A value with its own copy of a cell, made in one allocation. The copy must fit the budget of `scratch`, if any.
Value packed_value(Arena& scratch, Cell cell, const std::shared_ptr<const Type>& type);

/// The type of a compiled expression's values.
class ResultType {
 public:
  explicit ResultType(Type result);

  /// The type under a reference count of this thread's own: threads would queue for a shared one.
  [[nodiscard]] const std::shared_ptr<const Type>& local() const;

  const Type type;

 private:
  /// Unlike its address, this is never another one's.
  std::uint64_t serial_;
};

}  // namespace iskra
