#include "io/parquet/row_group.h"

#include <algorithm>
#include <exception>

#include "vector/arrow/import.h"
#include "vector/digits.h"
#include "vector/gather.h"
#include "vector/slots.h"
#include "vector/transform.h"
#include "vector/variant_cells.h"

namespace iskra::inline io {
namespace {

Vector assemble_all_variants(Arena& arena, const Vector& column, const Type& type) {
  return transform_parts(arena, column, type, [&arena](const Vector& part, const Type& stored) {
    return stores_variant(stored) ? std::optional(assemble_variants(arena, part, stored)) : std::nullopt;
  });
}

/// Puts NULLs in the place of the fields that were not read.
Vector with_all_fields(Arena& arena, Vector read, const Type& type, const FieldPaths& paths) {
  if (paths.is_whole) return read;
  auto* children = arena.allocate<Vector>(type.fields().size());
  const Vector* next = read.children;
  for (std::size_t i = 0; i < type.fields().size(); ++i) {
    const Type& part = type.fields()[i].type;
    children[i] = type.is(Kind::array) ? with_all_fields(arena, *next, part, paths)
                  : paths.reads(i)     ? with_all_fields(arena, *next++, part, paths.fields[i])
                                       : null_vector(arena, part, read.size);
  }
  read.children = children;
  read.child_count = static_cast<std::uint16_t>(type.fields().size());
  return read;
}

/// What a row group's batches share.
struct OpenGroup {
  explicit OpenGroup(MemoryTracker& tracker) : dictionaries(&tracker) {}

  /// The memory limit's error, which Arrow would turn into one of its own.
  std::exception_ptr refusal;
  std::unique_ptr<ParquetGroup> group;
  Arena dictionaries;
};

class RowGroupReader final : public PartReader {
 public:
  RowGroupReader(std::shared_ptr<const ParquetScan> scan, int group, QueryContext& context)
      : scan_(std::move(scan)),
        group_(group),
        tracker_(context.tracker()),
        rows_(scan_->contents.file->footer.rows_in_groups[group]) {}

  std::optional<Batch> next(Arena& /*arena*/) override try {
    if (!open_->group) open();
    return done_ == rows_ ? std::nullopt : std::optional(read());
  } catch (const Error& error) {
    if (open_->refusal) std::rethrow_exception(open_->refusal);
    if (stops_the_query(error) || error.condition() == "MALFORMED_VARIANT") throw;
    refuse_parquet(scan_->contents.path, error.message());
  } catch (const std::exception& error) {
    if (open_->refusal) std::rethrow_exception(open_->refusal);
    refuse_parquet(scan_->contents.path, error.what());
  }

  [[nodiscard]] double share_done() const override {
    return static_cast<double>(done_) / static_cast<double>(std::max<std::int64_t>(rows_, 1));
  }

 private:
  struct Decoder {
    std::unique_ptr<ParquetColumn> column;
    std::optional<Vector> entries;
  };

  struct Owner {
    Owner(std::shared_ptr<OpenGroup> open, MemoryTracker& tracker) : open(std::move(open)), arena(&tracker) {}

    std::shared_ptr<OpenGroup> open;
    std::shared_ptr<const void> imported;
    Arena arena;
  };

  void open() {
    const ParquetFile& file = *scan_->contents.file;
    open_->group = file.open(group_, [&tracker = tracker_, &refusal = open_->refusal](std::int64_t bytes) {
      try {
        bytes < 0 ? tracker.refund(-bytes) : tracker.charge(bytes);
        return true;
      } catch (const Error&) {
        refusal = std::current_exception();
        return false;
      }
    });
    std::vector<ParquetGroup::Selection> streamed;
    std::int64_t bytes = 0;
    for (const auto& [type, position, fields] : scan_->columns) {
      decoders_.push_back({position ? open_->group->column(*position) : nullptr});
      if (position && !decoders_.back().column) streamed.push_back({*position, &fields});
      bytes += position ? file.bytes(group_, *position) : 0;
    }

    constexpr std::int64_t most_rows = 8192;
    const auto most_bytes = static_cast<std::int64_t>(std::min<std::size_t>(tracker_.limit() / 32, 4 << 20));
    const std::int64_t row_bytes = bytes / std::max<std::int64_t>(rows_, 1) + 16 * std::ssize(decoders_) + 1;
    batch_rows_ = std::clamp<std::int64_t>(most_bytes / row_bytes, 1, most_rows);
    if (streamed.empty()) return;
    ArrowArrayStream stream{};
    open_->group->stream(streamed, batch_rows_, &stream);
    stream_ = import_stream(stream);
  }

  Batch read() {
    const auto owner = std::make_shared<Owner>(open_, tracker_);
    Batch batch{.rows = static_cast<Index>(std::min(batch_rows_, rows_ - done_)), .owner = owner};
    std::optional<Batch> imported = stream_ ? stream_->next() : std::nullopt;
    if (stream_ && (!imported || imported->rows > rows_ - done_))
      throw std::runtime_error("a row group has other rows than the footer says");
    if (imported) {
      batch.rows = imported->rows;
      owner->imported = imported->owner;
    }

    Arena& arena = owner->arena;
    arena.reserve(last_bytes_);
    const OldCalendar& calendar = scan_->contents.calendar;
    std::size_t streamed = 0;
    for (const auto& [type, position, fields] : scan_->columns) {
      Decoder& decoder = decoders_[batch.columns.size()];
      Vector column;
      if (decoder.column) {
        column = decode(decoder, arena, type, batch.rows);
      } else if (position) {
        column = imported->columns[streamed];
        if (type.contains(Kind::variant))
          column = assemble_all_variants(arena, column, stream_->schema()[streamed].type);
        column = with_all_fields(arena, column, type, fields);
        ++streamed;
      } else {
        column = null_vector(arena, type, batch.rows);
      }
      if ((calendar.has_dates || calendar.zone) && !column.is_dictionary())
        column = to_gregorian(arena, column, type, calendar);
      batch.columns.push_back(column);
    }
    last_bytes_ = arena.used();
    done_ += batch.rows;
    return batch;
  }

  Vector decode(Decoder& decoder, Arena& arena, const Type& type, Index rows) {
    const Storage storage = storage_of(type);
    void* slots = arena.allocate<char>(rows * (storage == Storage::text ? sizeof(Index) : width_of(storage)));
    auto* mask = arena.allocate<std::uint8_t>(rows);
    const Vector column{.data = slots,
                        .valid = decoder.column->read(rows, slots, mask) ? mask : nullptr,
                        .size = rows,
                        .storage = storage};
    if (type.is(Kind::decimal) && !has_precision(arena, column, type.precision()))
      throw std::runtime_error("a decimal has more digits than its precision");
    if (storage != Storage::text) return column;

    if (!decoder.entries) decoder.entries = keep_dictionary(decoder.column->dictionary());
    if (decoder.entries->size == 0) return null_vector(arena, type, rows);
    return dictionary_vector(arena, *decoder.entries, {column.values<Index>(), static_cast<std::size_t>(rows)},
                             column.valid);
  }

  Vector keep_dictionary(std::span<const std::string_view> texts) {
    Arena& arena = open_->dictionaries;
    auto* entries = arena.allocate<TextView>(texts.size());
    std::ranges::transform(texts, entries, [&](std::string_view text) {
      return TextView(text.size() > TextView::longest_inline ? arena.keep(text) : text);
    });
    return flat_vector(entries, static_cast<Index>(texts.size()));
  }

  std::shared_ptr<const ParquetScan> scan_;
  int group_;
  MemoryTracker& tracker_;
  std::int64_t rows_;
  std::shared_ptr<OpenGroup> open_ = std::make_shared<OpenGroup>(tracker_);
  std::vector<Decoder> decoders_;
  std::unique_ptr<BatchStream> stream_;
  std::int64_t batch_rows_ = 1;
  std::int64_t done_ = 0;
  std::size_t last_bytes_ = 0;
};

}  // namespace

std::unique_ptr<PartReader> read_row_group(std::shared_ptr<const ParquetScan> scan, int group, QueryContext& context) {
  return std::make_unique<RowGroupReader>(std::move(scan), group, context);
}

}  // namespace iskra::inline io
