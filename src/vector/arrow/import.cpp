#include "vector/arrow/import.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <system_error>

#include "vector/arrow/window.h"
#include "vector/gather.h"

namespace iskra::inline vector {
namespace {

constexpr std::int64_t rows_in_batch = 4096;

/// The memory of a batch: what was converted, and whatever the rest points into.
struct Imported {
  Arena arena;
  std::shared_ptr<const void> source;
};

ArrowLayout layout_of_batch(const ArrowSchema& schema, ColumnFaults* faults = nullptr) {
  ArrowLayout layout = layout_of(schema, faults);
  if (layout.form != ArrowLayout::Form::record) refuse_arrow(layout.field.name, "is not a struct of columns");
  return layout;
}

Schema columns_of(const ArrowLayout& layout) {
  return {layout.field.type.fields().begin(), layout.field.type.fields().end()};
}

/// The fields of the record vector that `make(arena)` gives.
template <class Make>
Batch make_batch(std::shared_ptr<const void> source, Make make) {
  const auto owner = std::make_shared<Imported>();
  owner->source = std::move(source);
  const Vector record = make(owner->arena);
  Batch batch{.rows = record.size, .owner = owner};
  for (std::size_t i = 0; i < record.child_count; ++i) batch.columns.push_back(field_of(owner->arena, record, i));
  return batch;
}

Vector import_whole(Arena& arena, const ArrowLayout& layout, const ArrowArray& array) {
  return import_window(arena, layout, array, 0, checked_count(std::max<std::int64_t>(array.length, 0)));
}

/// Converts a long array a few rows at a time, so that the converted part stays in the cache.
class ImportedStream final : public BatchStream {
 public:
  /// With `keeps_faults`, the error of a column is stored instead of being thrown.
  ImportedStream(ArrowArrayStream& stream, const std::function<bool(const Field&)>& is_wanted, bool keeps_faults,
                 Dictionaries dictionaries)
      : stream_(stream) {
    if (stream_->release == nullptr) refuse_arrow("", "comes from a released stream");
    ArrowOwner<ArrowSchema> schema;
    check(stream_->get_schema(stream_.get(), schema.get()));
    layout_ = layout_of_batch(*schema, &faults_);
    for (ArrowLayout& column : layout_.children) {
      std::optional<Error>& fault = faults_.at(schema_.size());
      if (is_wanted && !is_wanted(column.field)) {
        column = {.field = {column.field.name, Kind::null}};
      } else if (keeps_faults) {
        column.fault = &fault;
      } else if (fault) {
        throw Error(*fault);
      }
      column.keeps_dictionary = dictionaries == Dictionaries::keep;
      schema_.push_back(column.field);
    }
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] const ColumnFaults& faults() const { return faults_; }

  std::optional<Batch> next() override {
    while (!chunk_ || chunk_->taken == chunk_->array->length) {
      if (!fetch()) return std::nullopt;
    }
    const auto size = static_cast<Index>(std::min(rows_in_batch, chunk_->array->length - chunk_->taken));
    const std::int64_t first = std::exchange(chunk_->taken, chunk_->taken + size);
    return make_batch(chunk_, [&](Arena& arena) {
      return chunk_->whole ? slice(arena, *chunk_->whole, static_cast<Index>(first), size)
                           : import_window(arena, layout_, *chunk_->array, first, size);
    });
  }

 private:
  struct Chunk {
    ArrowOwner<ArrowArray> array;
    Arena arena;
    std::optional<Vector> whole;
    std::int64_t taken = 0;
  };

  bool fetch() {
    chunk_.reset();
    auto chunk = std::make_shared<Chunk>();
    check(stream_->get_next(stream_.get(), chunk->array.get()));
    if (chunk->array->release == nullptr) return false;
    if (chunk->array->length < 0) refuse_arrow("", "has a negative length");
    if (is_scattered(layout_)) chunk->whole = import_whole(chunk->arena, layout_, *chunk->array);
    chunk_ = std::move(chunk);
    return true;
  }

  void check(int code) {
    if (code == 0) return;
    const char* message = stream_->get_last_error(stream_.get());
    throw Error("ARROW_STREAM_FAILED", message != nullptr ? message : std::generic_category().message(code));
  }

  ArrowOwner<ArrowArrayStream> stream_;
  ArrowLayout layout_;
  Schema schema_;
  ColumnFaults faults_;
  std::shared_ptr<Chunk> chunk_;
};

}  // namespace

Field import_field(const ArrowSchema& schema) { return layout_of(schema).field; }

Schema import_schema(const ArrowSchema& schema) { return columns_of(layout_of_batch(schema)); }

Vector import_vector(Arena& arena, const ArrowSchema& schema, const ArrowArray& array) {
  return import_whole(arena, layout_of(schema), array);
}

Batch import_batch(const ArrowSchema& schema, ArrowArray& array) {
  const auto owned = std::make_shared<ArrowOwner<ArrowArray>>(array);
  return make_batch(owned, [&](Arena& arena) { return import_whole(arena, layout_of_batch(schema), **owned); });
}

std::unique_ptr<BatchStream> import_stream(ArrowArrayStream& stream, const std::function<bool(const Field&)>& is_wanted,
                                           Dictionaries dictionaries) {
  return std::make_unique<ImportedStream>(stream, is_wanted, false, dictionaries);
}

ImportedTable import_table(ArrowArrayStream& stream) {
  ImportedStream batches(stream, {}, true, Dictionaries::expand);
  ImportedTable table{batches.schema()};
  while (std::optional<Batch> batch = batches.next()) table.batches.push_back(*std::move(batch));
  table.faults = batches.faults();
  return table;
}

}  // namespace iskra::inline vector
