#include "io/file.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "io/decompressor.h"
#include "io/folder.h"
#include "io/part_format.h"
#include "io/partitions.h"
#include "vector/gather.h"

namespace iskra::inline io {
namespace {

struct Format {
  std::string_view name;
  std::array<std::string_view, 3> extensions;
  std::unique_ptr<PartFormat> (*open)(const PartRequest&);
};

constexpr auto formats = std::to_array<Format>({
    {"csv", {".csv", ".tsv"}, open_csv},
    {"json", {".json", ".jsonl", ".ndjson"}, open_json},
    {"parquet", {".parquet"}, open_parquet},
    {"xml", {".xml"}, open_xml},
});

const Format* find_format(std::string_view name) {
  const auto* found = std::ranges::find(formats, ascii_lower(name), &Format::name);
  return found == formats.end() ? nullptr : found;
}

struct Source {
  std::filesystem::path path;
  std::vector<std::filesystem::path> parts;
  std::unique_ptr<const PartFormat> format;
  Partitions partitions;
  Schema schema;
  std::vector<std::string> notes;
  double estimated_rows = 0;
};

Index position_of(const Schema& columns, std::string_view name) {
  const auto found =
      std::ranges::find_if(columns, [name](const Field& column) { return same_name(column.name, name); });
  return static_cast<Index>(found - columns.begin());
}

bool has_column(const Schema& columns, std::string_view name) {
  return position_of(columns, name) < std::ssize(columns);
}

/// Reads one part, and adds the columns that its folders give.
class PartScan {
 public:
  PartScan(std::shared_ptr<const Source> source, std::size_t part, std::span<const Index> columns,
           QueryContext& context)
      : source_(std::move(source)), part_(part), context_(context) {
    const Schema& keys = source_->partitions.columns;
    std::vector<Index> stored;
    for (const Index column : columns) {
      const Field& field = source_->schema[column];
      if (has_column(keys, field.name)) {
        from_folders_.push_back({std::ssize(stored) + std::ssize(from_folders_), position_of(keys, field.name)});
      } else {
        stored.push_back(column);
      }
    }
    reader_ = source_->format->read(source_->parts[part], stored, context);
  }

  std::optional<Batch> next() {
    arena_.reset();
    std::optional<Batch> batch = reader_->next(arena_);
    const double done = static_cast<double>(part_) + reader_->share_done();
    report_progress(context_, source_->path, done / static_cast<double>(source_->parts.size()));
    return batch && batch->rows > 0 ? completed(std::move(*batch)) : batch;
  }

 private:
  struct FolderColumn {
    std::ptrdiff_t place;  // in a batch
    Index key;
  };

  Batch completed(Batch batch) {
    for (const auto [place, key] : from_folders_) {
      const Cell value{&source_->partitions.values.columns[key], static_cast<Index>(part_)};
      batch.columns.insert(batch.columns.begin() + place, expand(arena_, repeat(arena_, value, batch.rows)));
    }
    if (arena_.used() > 0) kept_ = std::move(batch.owner);
    return batch;
  }

  std::shared_ptr<const Source> source_;
  std::size_t part_;
  QueryContext& context_;
  Arena arena_{&context_.tracker()};
  std::vector<FolderColumn> from_folders_;
  std::unique_ptr<PartReader> reader_;
  std::shared_ptr<const void> kept_;  // the owner of the last batch, where it did not own all of it
};

class PartedFile final : public TableFile {
 public:
  explicit PartedFile(Source source) : source_(std::make_shared<const Source>(std::move(source))) {}

  [[nodiscard]] const Schema& schema() const override { return source_->schema; }
  [[nodiscard]] std::span<const std::string> notes() const override { return source_->notes; }
  [[nodiscard]] std::optional<Error> fault_of(const Field& column) const override {
    const auto found = source_->format->unreadable.find(column.name);
    if (found == source_->format->unreadable.end()) return std::nullopt;
    return Error(not_implemented_condition, found->second);
  }
  [[nodiscard]] Splits splits(std::span<const Index> columns, QueryContext& context) const override {
    Splits splits;
    for (std::size_t part = 0; part < source_->parts.size(); ++part) {
      splits.emplace_back([source = source_, part, columns, &context, scan = std::shared_ptr<PartScan>()]() mutable {
        if (!scan) scan = std::make_shared<PartScan>(source, part, columns, context);
        return scan->next();
      });
    }
    return splits;
  }

  [[nodiscard]] double estimated_rows() const override { return source_->estimated_rows; }

 private:
  std::shared_ptr<const Source> source_;
};

const Format& format_for(const FileSpec& spec, const std::vector<std::filesystem::path>& parts) {
  if (!spec.format.empty()) {
    if (const Format* format = find_format(spec.format)) return *format;
    throw not_implemented(fmt::format("the file format `{}`", spec.format));
  }
  std::filesystem::path name = parts.empty() ? spec.path : parts.front();
  if (compression_named(name) != nullptr) name.replace_extension();
  if (const Format* format = find_format(format_of_extension(name))) return *format;
  throw Error("DATA_SOURCE_NOT_FOUND",
              fmt::format("The name of {} does not tell its format. Add the option format=csv, json, parquet or xml.",
                          name.native()));
}

FormatOptions options_of(const FileSpec& spec) {
  FormatOptions options{{"mode", "FAILFAST"}};
  for (const auto& [key, value] : spec.options) options.set(key, value);
  for (const auto* key : {"modifiedAfter", "modifiedBefore"}) options.allow_only(key, {});
  for (const auto* key : {"ignoreCorruptFiles", "ignoreMissingFiles"}) options.allow_only(key, {"false"});
  return options;
}

/// Says why files under the path are not read. It is empty where all are.
std::string left_out_text(const Listing& listing) {
  if (listing.left_out.empty()) return {};
  return fmt::format(
      "files such as {} ({} in all) are left out, as in Spark. The option recursiveFileLookup=true reads every file.",
      listing.left_out.front().native(), listing.left_out.size());
}

}  // namespace

bool is_file_format(std::string_view format) { return find_format(format) != nullptr; }

std::string_view format_of_extension(const std::filesystem::path& path) {
  const std::string extension = ascii_lower(path.extension().native());
  for (const Format& format : formats) {
    if (!extension.empty() && std::ranges::count(format.extensions, extension) > 0) return format.name;
  }
  return {};
}

std::shared_ptr<const TableFile> open_file(const FileSpec& spec, const Settings& settings, QueryContext& context) {
  if (!context.options().allow_files) {
    throw Error("FILE_ACCESS_DENIED", "Reading files is not allowed. The option `allow_files` lets it.");
  }
  const FormatOptions options = options_of(spec);
  const Listing listing = list_parts(spec.path, options);
  const std::string left_out = left_out_text(listing);
  if (listing.parts.empty() && !spec.columns) {
    throw Error("UNABLE_TO_INFER_SCHEMA",
                fmt::format("{} holds no data file{}{}", spec.path.native(), left_out.empty() ? "." : ": ", left_out));
  }
  Source source{.path = spec.path, .parts = listing.parts};
  source.partitions = read_partitions(listing, spec.columns.value_or(Schema()), spec.friendly, settings);
  PartRequest request{source.parts, options, spec.columns, spec.friendly, settings, context};
  if (request.columns) {
    std::erase_if(*request.columns,
                  [&](const Field& field) { return has_column(source.partitions.columns, field.name); });
  }
  source.format = format_for(spec, source.parts).open(request);
  source.schema = source.format->columns;
  if (source.schema.empty() && source.partitions.columns.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA", fmt::format("{} has no columns.", spec.path.native()));
  }
  // Where the files hold a folder's column too, Spark takes the folder's value.
  for (const Field& column : source.partitions.columns) {
    if (!has_column(source.schema, column.name)) source.schema.push_back(column);
    source.schema[position_of(source.schema, column.name)] = column;
  }
  constexpr double bytes_per_value = 4;
  for (const std::filesystem::path& part : source.parts) {
    source.estimated_rows += static_cast<double>(std::filesystem::file_size(part)) / bytes_per_value /
                             static_cast<double>(source.schema.size());
  }
  source.notes = source.format->notes;
  if (!left_out.empty()) source.notes.push_back(left_out);
  return std::make_shared<PartedFile>(std::move(source));
}

Schema PartFormat::columns_at(std::span<const Index> positions) const {
  Schema chosen;
  for (const Index position : positions) chosen.push_back(columns[position]);
  return chosen;
}

std::optional<Schema> stated_columns(const PartRequest& request) {
  const std::optional<std::string> name = request.options.find("singleVariantColumn");
  if (!name) return request.columns;
  Schema columns = {{*name, Kind::variant}};
  if (!request.columns || request.columns == columns) return columns;
  throw Error("INVALID_SINGLE_VARIANT_COLUMN", fmt::format("The only column is `{}`, a VARIANT.", *name));
}

void report_progress(QueryContext& context, const std::filesystem::path& file, double share) {
  check_interrupt();
  if (context.options().on_progress) context.options().on_progress(file.native(), share);
}

}  // namespace iskra::inline io
