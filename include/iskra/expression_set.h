#pragma once

#include <iskra/error.h>
#include <iskra/options.h>
#include <iskra/table.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iskra {

struct NamedExpression {
  std::string name;
  std::string text;
};

/// The members that a select list such as `price * qty AS net, net / 4 AS tax` names.
[[nodiscard]] ISKRA_API std::vector<NamedExpression> select_list(std::string_view text);

/// The failure of a member, or of one that it reads.
struct MemberError {
  std::string name;
  Error error;
  std::size_t row = 0;
};

/// A struct of the members, in which those of `errors` are NULL.
struct PartialRow {
  Value values;
  std::vector<MemberError> errors;
};

/// The same for a table. The errors are in the order of the rows.
struct PartialTable {
  Table values;
  std::vector<MemberError> errors;
};

struct CompiledSet;

/// Compiled expressions that read one another by name. It is immutable, outlives its Context, and is shared freely by
/// threads. `evaluate` throws the first failure, and `try_evaluate` only for limits and for input that does not fit.
class ISKRA_API ExpressionSet {
 public:
  ExpressionSet(const ExpressionSet&) = default;
  ExpressionSet& operator=(const ExpressionSet&) = default;
  ~ExpressionSet() = default;

  /// A struct with a field for each member.
  [[nodiscard]] const Type& type() const;
  /// The columns that it was compiled against, and those of them that it reads.
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] Schema inputs() const;

  /// The set of these members, which computes only what they need. Keep it, since making it takes a while.
  [[nodiscard]] ExpressionSet select(const std::vector<std::string>& names) const;

  /// For one row, which has a value for each column of the schema.
  [[nodiscard]] Value evaluate(std::initializer_list<Value> row, const CallLimits& limits = {}) const {
    return evaluate(std::span(row), limits);
  }
  [[nodiscard]] Value evaluate(std::span<const Value> row, const CallLimits& limits = {}) const;
  [[nodiscard]] PartialRow try_evaluate(std::initializer_list<Value> row, const CallLimits& limits = {}) const {
    return try_evaluate(std::span(row), limits);
  }
  [[nodiscard]] PartialRow try_evaluate(std::span<const Value> row, const CallLimits& limits = {}) const;

  /// For a JSON object, of which only the inputs are converted. One that it lacks is NULL.
  [[nodiscard]] Value evaluate_json(std::string_view object, const CallLimits& limits = {}) const;
  [[nodiscard]] PartialRow try_evaluate_json(std::string_view object, const CallLimits& limits = {}) const;

  /// For each row of a table that has the inputs, by name.
  [[nodiscard]] Table evaluate(const Table& table, const CallLimits& limits = {}) const;
  [[nodiscard]] PartialTable try_evaluate(const Table& table, const CallLimits& limits = {}) const;

  /// The same for a stream of record batches, which it takes over. Only the inputs are converted.
  [[nodiscard]] Table evaluate(ArrowArrayStream& stream, const CallLimits& limits = {}) const;
  [[nodiscard]] PartialTable try_evaluate(ArrowArrayStream& stream, const CallLimits& limits = {}) const;

 private:
  friend class Context;

  explicit ExpressionSet(std::shared_ptr<const CompiledSet> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const CompiledSet> compiled_;
};

}  // namespace iskra
