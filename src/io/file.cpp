#include "io/file.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "io/decompressor.h"
#include "io/file_source.h"
#include "io/folder.h"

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

class PartedFile final : public TableFile {
 public:
  explicit PartedFile(FileSource source) : source_(std::make_shared<const FileSource>(std::move(source))) {}

  [[nodiscard]] const Schema& schema() const override { return source_->schema; }
  [[nodiscard]] std::span<const std::string> notes() const override { return source_->notes; }
  [[nodiscard]] std::optional<Error> fault_of(const Field& column) const override {
    const auto found = source_->format->unreadable.find(column.name);
    if (found == source_->format->unreadable.end()) return std::nullopt;
    return Error(not_implemented_condition, found->second);
  }
  [[nodiscard]] Field metadata_column() const override {
    std::string name = "_metadata";
    while (find_named(source_->schema, name)) name.insert(0, "_");
    return {name, metadata_type(*source_)};
  }

  [[nodiscard]] Splits splits(const ScanRequest& request, QueryContext& context) const override {
    return scan_source(source_, request, context);
  }

  [[nodiscard]] double estimated_rows() const override { return source_->estimated_rows; }
  [[nodiscard]] std::optional<double> most_values(Index column) const override {
    const bool is_key =
        column < std::ssize(source_->schema) && find_named(source_->partitions.columns, source_->schema[column].name);
    if (is_key) return source_->parts.size();
    return source_->format->spread_of ? source_->format->spread_of(column) : std::nullopt;
  }

 private:
  std::shared_ptr<const FileSource> source_;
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
    if (!extension.empty() && std::ranges::contains(format.extensions, extension)) return format.name;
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
  FileSource source{.path = spec.path, .parts = listing.parts};
  source.partitions = read_partitions(listing, spec.columns.value_or(Schema()), spec.friendly, settings);
  PartRequest request{source.parts, options, spec.columns, spec.friendly, settings, context};
  if (request.columns) {
    std::erase_if(*request.columns,
                  [&](const Field& field) { return find_named(source.partitions.columns, field.name).has_value(); });
  }
  source.format = format_for(spec, source.parts).open(request);
  source.schema = source.format->columns;
  if (source.schema.empty() && source.partitions.columns.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA", fmt::format("{} has no columns.", spec.path.native()));
  }
  // Where the files hold a folder's column too, Spark takes the folder's value.
  for (const Field& column : source.partitions.columns) {
    if (!find_named(source.schema, column.name)) source.schema.push_back(column);
    source.schema[*find_named(source.schema, column.name)] = column;
  }
  constexpr double bytes_per_value = 4;
  const double rows_per_byte =
      source.format->rows_per_byte.value_or(1 / bytes_per_value / static_cast<double>(source.schema.size()));
  for (const std::filesystem::path& part : source.parts)
    source.estimated_rows += static_cast<double>(std::filesystem::file_size(part)) * rows_per_byte;
  source.notes = source.format->notes;
  if (!left_out.empty()) source.notes.push_back(left_out);
  return std::make_shared<PartedFile>(std::move(source));
}

}  // namespace iskra::inline io
