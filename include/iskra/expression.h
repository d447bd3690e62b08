#pragma once

#include <iskra/error.h>
#include <iskra/export.h>
#include <iskra/options.h>
#include <iskra/table.h>
#include <iskra/type.h>
#include <iskra/value.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

namespace iskra {

struct RowError {
  std::size_t row;
  Error error;
};

/// A value for each row, which is NULL for those in `errors`.
struct PartialColumn {
  Column values;
  std::vector<RowError> errors;
};

struct CompiledExpression;

/// A compiled expression. It is immutable, outlives its Context, and is shared freely by threads.
class ISKRA_API Expression {
 public:
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) = default;
  ~Expression() = default;

  [[nodiscard]] const Type& type() const;
  /// The columns that it was compiled against, and those of them that it reads.
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] Schema inputs() const;

  /// The value for one row, which has a value for each column of the schema.
  [[nodiscard]] Value evaluate(std::initializer_list<Value> row = {}, const CallLimits& limits = {}) const {
    return evaluate(std::span(row), limits);
  }
  [[nodiscard]] Value evaluate(std::span<const Value> row, const CallLimits& limits = {}) const;
  /// The same for a row that names its values. It needs only the inputs.
  [[nodiscard]] Value evaluate_by_name(const NamedValues& row, const CallLimits& limits = {}) const;
  /// The same for a JSON object, of which only the inputs are converted. One that it lacks is NULL.
  [[nodiscard]] Value evaluate_json(std::string_view object, const CallLimits& limits = {}) const;

  /// The value for each row of a table that has the inputs, by name. Throws the first failing row's error.
  [[nodiscard]] Column evaluate(const Table& table, const CallLimits& limits = {}) const;
  /// The same for a stream of record batches, which it takes over. Only the inputs are converted.
  [[nodiscard]] Column evaluate(ArrowArrayStream& stream, const CallLimits& limits = {}) const;
  /// As for a table, but goes on after a failing row. Limits and cancellation still throw.
  [[nodiscard]] PartialColumn try_evaluate(const Table& table, const CallLimits& limits = {}) const;

 private:
  friend class Context;

  explicit Expression(std::shared_ptr<const CompiledExpression> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const CompiledExpression> compiled_;
};

}  // namespace iskra
