#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <mutex>

#include "api/stored_rows.h"
#include "api/value_access.h"
#include "api/workspace.h"
#include "base/names.h"
#include "io/print.h"
#include "syntax/parse.h"
#include "types/time_zone.h"
#include "vector/arrow/export.h"
#include "vector/arrow/import.h"
#include "vector/copy.h"

namespace iskra {
namespace {

/// The state of an ArrowArrayStream over one column.
struct ColumnStream {
  std::shared_ptr<const StoredRows> rows;
  std::size_t position;
  std::size_t next = 0;

  template <class Work>
  static int guarded(ArrowArrayStream* stream, Work work) noexcept {
    auto& self = *static_cast<ColumnStream*>(stream->private_data);
    try {
      work(self, self.rows->schema[self.position]);
      return 0;
    } catch (const std::exception& error) {
      fmt::format_to_n(self.error.data(), self.error.size() - 1, "{}", error.what());
      return EINVAL;
    }
  }

  std::array<char, 256> error = {};
};

}  // namespace

Type type_from_sql(std::string_view text) { return parse_type(text); }

Schema schema_from_sql(std::string_view text) {
  // A host compiles many expressions against one schema.
  thread_local std::pair<std::string, Type> last = {"", Type::structure({})};
  if (text != last.first) last = {std::string(text), text.empty() ? Type::structure({}) : parse_type(text)};
  const Type& type = last.second;
  if (type.is(Kind::structure)) return {type.fields().begin(), type.fields().end()};
  throw Error("INVALID_SCHEMA.NON_STRUCT_TYPE",
              fmt::format("A schema names its columns, as in `a {}`.", type.to_sql()));
}

Schema schema_from_arrow(const ArrowSchema& schema) { return import_schema(schema); }

void StoredRows::add(Batch batch) {
  if (batch.rows == 0) return;
  if (ends.size() == ends.capacity()) ends.reserve(2 * ends.size() + 1);  // so that both grow or neither does
  batches.push_back(std::move(batch));
  ends.push_back(size() + batches.back().rows);
}

void ResultRows::add(const Batch& batch) {
  const std::size_t bytes = expanded_size(batch, tracker.limit());
  tracker.charge(sizeof(Batch) + bytes);
  if (rows->batches.empty()) memory_->reserve(bytes);
  rows->add(deep_copy(memory_, batch));
}

Error ResultRows::error_in(Index row, const Error& error) {
  tracker.charge(2 * (sizeof(Error) + std::string_view(error.what()).size()));
  return {error.condition(), fmt::format("{} (row {})", error.message(), rows->size() + row), error.span()};
}

const Type& Column::type() const { return rows_->schema[position_].type; }

std::size_t Column::size() const { return rows_->size(); }

Value Column::operator[](std::size_t row) const {
  if (row >= size()) throw Error("INVALID_ARRAY_INDEX", fmt::format("There is no row {} among {}.", row, size()));
  const auto end = std::ranges::upper_bound(rows_->ends, row);
  const Batch& batch = rows_->batches[end - rows_->ends.begin()];
  return ValueAccess::shared({&batch.columns[position_], batch.rows - static_cast<Index>(*end - row)}, type(), rows_);
}

ArrowArrayStream Column::to_arrow() const {
  return {.get_schema =
              [](ArrowArrayStream* stream, ArrowSchema* out) {
                return ColumnStream::guarded(stream,
                                             [out](ColumnStream&, const Field& field) { *out = export_field(field); });
              },
          .get_next =
              [](ArrowArrayStream* stream, ArrowArray* out) {
                return ColumnStream::guarded(stream, [out](ColumnStream& self, const Field& field) {
                  *out = {};
                  if (self.next == self.rows->batches.size()) return;
                  const Batch& batch = self.rows->batches[self.next++];
                  *out = export_vector(batch.columns[self.position], field.type, batch.owner);
                });
              },
          .get_last_error = [](ArrowArrayStream* stream) -> const char* {
            return static_cast<ColumnStream*>(stream->private_data)->error.data();
          },
          .release =
              [](ArrowArrayStream* stream) {
                const std::unique_ptr<ColumnStream> self(static_cast<ColumnStream*>(stream->private_data));
                stream->release = nullptr;
              },
          .private_data = std::make_unique<ColumnStream>(ColumnStream{rows_, position_}).release()};
}

/// Appended rows wait in builders until they fill a batch or are read.
struct Table::State {
  explicit State(std::shared_ptr<StoredRows> stored) : schema(stored->schema), rows(std::move(stored)) {}

  void seal() {
    if (waiting == 0) return;
    Batch batch{.rows = waiting};
    for (Builder& builder : builders) {
      builder.truncate(waiting);
      batch.columns.push_back(builder.finish());
    }
    if (is_lent) rows = std::make_shared<StoredRows>(*rows);
    is_lent = false;
    rows->add(owned_copy(batch));
    waiting = 0;
    builders.clear();
    arena.reset();
  }

  const Schema schema;
  std::shared_ptr<StoredRows> rows;
  /// Whether a column, a value or another table may hold `rows`, which must then stay as they are.
  bool is_lent = true;
  Arena arena;
  std::vector<Builder> builders;
  Index waiting = 0;
  std::mutex sealing;
};

Table::Table(std::shared_ptr<StoredRows> rows) : state_(std::make_unique<State>(std::move(rows))) {}

Table::Table(Schema schema) : Table(std::make_shared<StoredRows>(StoredRows{std::move(schema)})) {}

Table::Table(const Table& other) : Table(std::const_pointer_cast<StoredRows>(other.rows())) {}

Table& Table::operator=(const Table& other) {
  if (this != &other) state_ = std::move(Table(other).state_);
  return *this;
}

Table::~Table() = default;

std::shared_ptr<const StoredRows> Table::rows() const {
  const std::lock_guard lock(state_->sealing);
  state_->seal();
  state_->is_lent = true;
  return state_->rows;
}

Table Table::from_arrow(const ArrowSchema& schema, ArrowArray& batch) {
  Batch imported = import_batch(schema, batch);
  auto rows = std::make_shared<StoredRows>(StoredRows{import_schema(schema)});
  rows->add(std::move(imported));
  return Table(std::move(rows));
}

Table Table::from_arrow(ArrowArrayStream& stream) {
  const std::unique_ptr<BatchStream> batches = import_stream(stream);
  auto rows = std::make_shared<StoredRows>(StoredRows{batches->schema()});
  while (std::optional<Batch> batch = batches->next()) rows->add(*std::move(batch));
  return Table(std::move(rows));
}

ArrowArrayStream Table::to_arrow() const { return export_stream(std::make_unique<StoredStream>(rows())); }

void Table::append(std::span<const Value> row) {
  constexpr Index batch_rows = 4096;
  State& state = *state_;
  check_width(row.size(), state.schema);
  if (state.waiting == batch_rows) state.seal();
  const Workspace scratch;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Field& column = state.schema[i];
    if (i == state.builders.size()) state.builders.emplace_back(state.arena, column.type);
    state.builders[i].truncate(state.waiting);  // drops what a wrong row left
    try {
      const Vector value = to_vector(*scratch, row[i], column.type, *TimeZone::utc());
      state.builders[i].append_copy({&value, 0});
    } catch (const Error& error) {
      throw in_column(error, column);
    }
  }
  ++state.waiting;
}

const Schema& Table::schema() const { return state_->schema; }

std::size_t Table::size() const {
  const std::lock_guard lock(state_->sealing);
  return state_->rows->size() + state_->waiting;
}

Column Table::column(std::size_t position) const {
  if (position < schema().size()) return {rows(), position};
  throw Error("UNRESOLVED_COLUMN", fmt::format("There is no column {} among {}.", position, schema().size()));
}

Column Table::column(std::string_view name) const { return column(position_of(name, schema(), "UNRESOLVED_COLUMN")); }

Value Table::row(std::size_t position) const {
  NamedValues fields;
  for (const Field& field : schema()) fields.emplace_back(field.name, column(fields.size())[position]);
  return Value::structure(fields);
}

std::string Table::to_string(std::size_t max_rows, std::string_view time_zone) const {
  StoredStream stream(rows());
  std::string text;
  print_table(stream, *TimeZone::named(time_zone), [&text](std::string_view piece) { text += piece; }, {max_rows});
  return text;
}

}  // namespace iskra
