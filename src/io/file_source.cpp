#include "io/file_source.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/names.h"
#include "base/simd.h"
#include "io/skipping.h"
#include "vector/builder.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline io {
namespace {

/// As a path stands in a URI.
std::string in_uri(std::string_view path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte > ' ' && !std::string_view("\"#%<>?[\\]^`{|}\x7F").contains(c);
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text;
}

/// One row, whose row index is 0.
Vector describe_part(Arena& arena, const std::filesystem::path& part, const Type& type) {
  struct stat status{};
  ::stat(part.c_str(), &status);
  const std::int64_t size = status.st_size;
  const std::int64_t millis = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000;
  const std::array<std::int64_t, 5> numbers = {size, 0, size, millis * 1000, 0};

  Builder out(arena, type);
  out.field(0).append_text_copy("file:" + in_uri(absolute(part).lexically_normal().native()));
  out.field(1).append_text_copy(in_uri(part.filename().native()));
  for (std::size_t i = 2; i < type.fields().size(); ++i) out.field(i).append(numbers[i - 2]);
  out.close();
  return out.finish();
}

/// The columns of a scan that no part holds.
struct AddedColumns {
  struct Key {
    std::ptrdiff_t place;  // in a batch
    Index position;        // among the partition columns
  };

  std::vector<Key> keys;
  bool has_metadata = false;
};

class StretchScan {
 public:
  struct Progress {
    double before;
    double own;
  };

  StretchScan(std::shared_ptr<const FileSource> source, Index part, const Stretch& stretch, AddedColumns added,
              Progress progress, QueryContext& context)
      : source_(std::move(source)),
        part_(part),
        added_(std::move(added)),
        progress_(progress),
        context_(context),
        reader_(stretch.open()),
        row_(stretch.first_row) {}

  std::optional<Batch> next() {
    arena_.reset();
    std::optional<Batch> batch = reader_->next(arena_);
    report_progress(context_, source_->path, progress_.before + progress_.own * reader_->share_done());
    if (!batch || batch->rows == 0) return batch;

    for (const auto [place, key] : added_.keys) {
      const Cell value{&source_->partitions.values.columns[key], part_};
      batch->columns.insert(batch->columns.begin() + place, expand(arena_, repeat(arena_, value, batch->rows)));
    }
    if (added_.has_metadata) batch->columns.push_back(metadata(batch->rows));
    if (arena_.used() > 0) kept_ = std::move(batch->owner);
    row_ += batch->rows;
    return batch;
  }

 private:
  Vector metadata(Index rows) {
    const Vector one = describe_part(arena_, source_->parts[part_], metadata_type(*source_));
    Vector all = expand(arena_, repeat(arena_, {&one, 0}, rows));
    if (!source_->format->has_row_index) return all;
    auto* fields = arena_.allocate<Vector>(all.child_count);
    std::copy_n(all.children, all.child_count, fields);
    fields[all.child_count - 1] = flat_vector(
        tabulate(arena_.allocate<std::int64_t>(rows), rows, [first = row_](Index row) { return first + row; }), rows);
    all.children = fields;
    return all;
  }

  std::shared_ptr<const FileSource> source_;
  Index part_;
  AddedColumns added_;
  Progress progress_;
  QueryContext& context_;
  Arena arena_{&context_.tracker()};
  std::unique_ptr<PartReader> reader_;
  std::int64_t row_;
  std::shared_ptr<const void> kept_;  // the owner of the last batch, where it did not own all of it
};

std::vector<Index> possible_parts(const FileSource& source, const ScanRequest& request, QueryContext& context) {
  const auto count = static_cast<Index>(source.parts.size());
  std::vector<Vector> keys(source.schema.size() + 1);
  for (std::size_t i = 0; i < source.partitions.columns.size(); ++i)
    keys[*find_named(source.schema, source.partitions.columns[i].name)] = source.partitions.values.columns[i];

  Arena arena(&context.tracker());
  Mask possible = nullptr;
  for (const NodePtr& condition : request.conditions) {
    if (count > 0) possible = both(arena, possible, possible_rows(condition, keys, count, arena, context), count);
  }
  const std::span parts = rows_in(arena, possible, count);
  return {parts.begin(), parts.end()};
}

}  // namespace

std::optional<Index> find_named(const Schema& columns, std::string_view name) {
  const auto found =
      std::ranges::find_if(columns, [name](const Field& column) { return same_name(column.name, name); });
  return found == columns.end() ? std::nullopt : std::optional(static_cast<Index>(found - columns.begin()));
}

Type metadata_type(const FileSource& source) {
  Schema fields = {{"file_path", Kind::string},        {"file_name", Kind::string},
                   {"file_size", Kind::int64},         {"file_block_start", Kind::int64},
                   {"file_block_length", Kind::int64}, {"file_modification_time", Kind::timestamp}};
  if (source.format->has_row_index) fields.push_back({"row_index", Kind::int64});
  return Type::structure(std::move(fields));
}

Splits scan_source(const std::shared_ptr<const FileSource>& source, const ScanRequest& request, QueryContext& context) {
  ScanRequest stored{.conditions = request.conditions};
  AddedColumns added;
  for (const ScanRequest::Column& column : request.columns) {
    if (column.position == std::ssize(source->schema)) {
      added.has_metadata = true;
    } else if (const auto key = find_named(source->partitions.columns, source->schema[column.position].name)) {
      added.keys.push_back({&column - request.columns.data(), *key});
    } else {
      stored.columns.push_back(column);
    }
  }

  Splits splits;
  const std::vector<Index> parts = possible_parts(*source, request, context);
  double done = 0;
  for (const Index part : parts) {
    check_interrupt();
    const std::vector<Stretch> stretches = source->format->stretches(source->parts[part], stored, context);
    for (const Stretch& stretch : stretches) {
      const StretchScan::Progress progress{done, 1 / static_cast<double>(parts.size() * stretches.size())};
      done += progress.own;
      splits.emplace_back([=, &context, scan = std::shared_ptr<StretchScan>()]() mutable {
        if (!scan) scan = std::make_shared<StretchScan>(source, part, stretch, added, progress, context);
        return scan->next();
      });
    }
  }
  return splits;
}

}  // namespace iskra::inline io
