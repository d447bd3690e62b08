#pragma once

#include <iskra/arrow_abi.h>
#include <iskra/export.h>
#include <iskra/type.h>
#include <iskra/value.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace iskra {

/// The type that a text such as `ARRAY<INT>` names.
ISKRA_API Type type_from_sql(std::string_view text);
/// The columns in a text such as `id INT, name STRING`, which may be empty.
ISKRA_API Schema schema_from_sql(std::string_view text);
/// The columns of a record batch. The caller still releases the ArrowSchema.
ISKRA_API Schema schema_from_arrow(const ArrowSchema& schema);

struct StoredRows;

/// Immutable values of one type. Copies share them.
class ISKRA_API Column {
 public:
  Column(const Column&) = default;
  Column& operator=(const Column&) = default;
  ~Column() = default;

  [[nodiscard]] const Type& type() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Value operator[](std::size_t row) const;

  /// A stream of plain arrays, which the caller releases. Fixed-width data is shared, not copied.
  [[nodiscard]] ArrowArrayStream to_arrow() const;

 private:
  friend class Expression;
  friend class Table;

  Column(std::shared_ptr<const StoredRows> rows, std::size_t position) : rows_(std::move(rows)), position_(position) {}

  std::shared_ptr<const StoredRows> rows_;
  std::size_t position_;
};

/// Rows in memory, held by column. A copy shares the rows so far, and does not see those appended later.
/// Threads may share a table while none of them appends.
class ISKRA_API Table {
 public:
  explicit Table(std::string_view schema) : Table(schema_from_sql(schema)) {}
  explicit Table(Schema schema);
  Table(const Table& other);
  Table& operator=(const Table& other);
  ~Table();

  /// These take over a record batch or a stream of them, also where they throw. Fixed-width data is not copied.
  static Table from_arrow(const ArrowSchema& schema, ArrowArray& batch);
  static Table from_arrow(ArrowArrayStream& stream);
  /// A stream of record batches, which the caller releases. Fixed-width data is shared, not copied.
  [[nodiscard]] ArrowArrayStream to_arrow() const;

  /// Adds a row, with a value for each column. A wrong row throws, and changes nothing.
  void append(std::initializer_list<Value> row) { append(std::span(row)); }
  void append(std::span<const Value> row);

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Column column(std::size_t position) const;
  [[nodiscard]] Column column(std::string_view name) const;
  /// One row, as a struct.
  [[nodiscard]] Value row(std::size_t position) const;

  /// As Spark's `show` prints it. Of more than `max_rows` rows, if that is not 0, the middle ones are left out.
  [[nodiscard]] std::string to_string(std::size_t max_rows = 0, std::string_view time_zone = "UTC") const;

 private:
  friend class Context;
  friend class Expression;
  friend class ExpressionSet;
  struct State;

  explicit Table(std::shared_ptr<StoredRows> rows);
  [[nodiscard]] std::shared_ptr<const StoredRows> rows() const;

  std::unique_ptr<State> state_;
};

}  // namespace iskra
