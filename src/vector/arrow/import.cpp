#include "vector/arrow/import.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <map>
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

/// Whether two arrays, both of which are still held, are the same values in the same memory.
bool is_same_memory(const ArrowArray& left, const ArrowArray& right) {
  const auto same = [](const ArrowArray* one, const ArrowArray* other) {
    return one != nullptr && other != nullptr && is_same_memory(*one, *other);
  };
  const auto items = [](auto* first, std::int64_t count) {
    return std::span(first, first == nullptr ? 0 : std::max<std::int64_t>(count, 0));
  };
  return left.length == right.length && left.offset == right.offset && left.dictionary == nullptr &&
         right.dictionary == nullptr &&
         std::ranges::equal(items(left.buffers, left.n_buffers), items(right.buffers, right.n_buffers)) &&
         std::ranges::equal(items(left.children, left.n_children), items(right.children, right.n_children), same);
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
    while (!chunk_ || chunk_->taken == chunk_->array().length) {
      if (!fetch()) return std::nullopt;
    }
    const auto size = static_cast<Index>(std::min(rows_in_batch, chunk_->array().length - chunk_->taken));
    const std::int64_t first = std::exchange(chunk_->taken, chunk_->taken + size);
    return make_batch(chunk_, [&](Arena& arena) {
      return chunk_->whole ? slice(arena, *chunk_->whole, static_cast<Index>(first), size)
                           : import_window(arena, layout_, chunk_->array(), first, size);
    });
  }

 private:
  /// Batches often share one, and then so do their vectors.
  struct Dictionary {
    std::shared_ptr<const void> source;
    const ArrowArray* array;
    Arena arena;
    Vector values;
  };

  struct Chunk {
    [[nodiscard]] ArrowArray& array() const { return **source; }

    std::shared_ptr<ArrowOwner<ArrowArray>> source = std::make_shared<ArrowOwner<ArrowArray>>();
    std::map<const ArrowLayout*, std::shared_ptr<const Dictionary>> dictionaries;
    Arena arena;
    std::optional<Vector> whole;
    std::int64_t taken = 0;
  };

  bool fetch() {
    const auto known = chunk_ ? chunk_->dictionaries : decltype(chunk_->dictionaries)();
    chunk_.reset();
    auto chunk = std::make_shared<Chunk>();
    check(stream_->get_next(stream_.get(), &chunk->array()));
    if (chunk->array().release == nullptr) return false;
    if (chunk->array().length < 0) refuse_arrow("", "has a negative length");
    if (is_scattered(layout_)) {
      chunk->dictionaries = known;
      import_dictionaries(layout_, &chunk->array(), *chunk);
      chunk->whole = import_whole(chunk->arena, layout_, chunk->array());
    }
    chunk_ = std::move(chunk);
    return true;
  }

  /// It leaves malformed arrays to the import of the rows, which reports them.
  static void import_dictionaries(ArrowLayout& layout, const ArrowArray* array, Chunk& chunk) {
    layout.entries = nullptr;
    if (layout.form != ArrowLayout::Form::dictionary) {
      const bool has_children =
          array != nullptr && array->children != nullptr && array->n_children == std::ssize(layout.children);
      for (std::size_t i = 0; i < layout.children.size(); ++i)
        import_dictionaries(layout.children[i], has_children ? array->children[i] : nullptr, chunk);
      return;
    }
    if (array == nullptr || array->dictionary == nullptr) return;
    std::shared_ptr<const Dictionary>& kept = chunk.dictionaries[&layout];
    if (!kept || !is_same_memory(*kept->array, *array->dictionary)) {
      const auto fresh = std::make_shared<Dictionary>();
      try {
        fresh->values = import_whole(fresh->arena, layout.children[1], *array->dictionary);
      } catch (const Error&) {
        return;
      }
      fresh->source = chunk.source;
      fresh->array = array->dictionary;
      kept = fresh;
    }
    layout.entries = &kept->values;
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
