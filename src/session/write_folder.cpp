// A query's result as a folder of files, as Spark lays it out.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "formats/options.h"
#include "io/output_file.h"
#include "io/output_folder.h"
#include "io/parquet/write.h"
#include "io/partitions.h"
#include "session/statement.h"
#include "vector/gather.h"

namespace iskra::inline session {
namespace {

/// Cuts rows that are sorted by their last columns, which name their folder, into a stream for each folder.
class PartitionRows final : public BatchStream {
 public:
  PartitionRows(Stream rows, std::span<const std::string> keys)
      : rows_(std::move(rows)),
        keys_(keys),
        schema_(rows_->schema().begin(), rows_->schema().end() - std::ssize(keys)) {}

  /// Goes on to the next folder, and gives its path. Without keys there is always one.
  std::optional<std::filesystem::path> next_folder() {
    const bool is_first = !folder_;
    if (keys_.empty()) return is_first ? folder_ = "" : std::nullopt;
    return folder_ = has_rows() ? std::optional(folder_of(done_)) : std::nullopt;
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    if (!has_rows() || folder_of(done_) != folder_) return std::nullopt;
    const Index first = done_;
    const auto same_keys = [&](Index row) {
      return std::ranges::all_of(std::span(batch_.columns).last(keys_.size()),
                                 [&](const Vector& key) { return text_at(key, row) == text_at(key, first); });
    };
    while (done_ < batch_.rows && same_keys(done_)) ++done_;
    arena_.reset();
    Batch part{.rows = done_ - first};
    for (const Vector& column : std::span(batch_.columns).first(schema_.size()))
      part.columns.push_back(slice(arena_, column, first, part.rows));
    return part;
  }

 private:
  static std::string_view text_at(const Vector& texts, Index row) { return Cell{&texts, row}.as<std::string_view>(); }

  bool has_rows() {
    while (rows_ && done_ == batch_.rows) {
      std::optional<Batch> batch = rows_->next();
      if (!batch) rows_.reset();
      batch_ = std::move(batch).value_or(Batch());
      done_ = 0;
    }
    return rows_ != nullptr;
  }

  [[nodiscard]] std::filesystem::path folder_of(Index row) const {
    std::filesystem::path folder;
    for (std::size_t i = 0; i < keys_.size(); ++i)
      folder /= partition_folder(keys_[i], text_at(batch_.columns[schema_.size() + i], row));
    return folder;
  }

  Stream rows_;
  std::span<const std::string> keys_;
  Schema schema_;
  std::optional<std::filesystem::path> folder_;
  Batch batch_;
  Index done_ = 0;
  Arena arena_;
};

void write_lines(BatchStream& lines, std::string text, std::string_view line_end, const OutputFile& file) {
  do {
    file.write(text);
    text.clear();
    const std::optional<Batch> batch = lines.next();
    for (Index row = 0; batch && row < batch->rows; ++row) {
      const Cell line{batch->columns.data(), row};
      text.append(line.is_null() ? "" : line.as<std::string_view>()).append(line_end);
    }
  } while (!text.empty());
}

FormatOptions write_options(const std::string& format, const ast::Properties& properties) {
  if (format != "csv" && format != "json" && format != "parquet")
    throw not_implemented(fmt::format("writing `{}` files", format), {}, "The formats are csv, json and parquet.");
  FormatOptions options;
  for (const auto& [key, value] : properties) options.set(key, value);
  options.allow_only("compression",
                     {format == "parquet" ? "snappy" : "none", format == "parquet" ? "snappy" : "uncompressed"});
  for (const auto* key : {"encoding", "charset"}) options.allow_only(key, {"UTF-8"});
  const std::string path = options.text("path", "");
  if (path.empty()) throw Error("INVALID_SQL_SYNTAX", "The directory needs a path.");
  if (path.contains(":/")) throw not_implemented("writing to a URL");
  return options;
}

/// A row's line is what `to_csv` or `to_json` makes of it.
NodePtr line_of(Binder& binder, const std::string& format, const ast::Properties& options,
                const ColumnBindings& columns) {
  Columns fields;
  for (const ColumnBinding& column : columns) {
    if (format == "csv" && column.node->type.is_nested()) {
      throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                  fmt::format("CSV cannot hold `{}`, which is {}.", column.name, column.node->type.to_sql()));
    }
    fields.insert(fields.end(), {make_literal<std::string_view>(column.name), column.node});
  }
  Columns entries;
  for (const auto& [key, value] : std::map<std::string, std::string>(options.begin(), options.end()))
    entries.insert(entries.end(), {make_literal<std::string_view>(key), make_literal<std::string_view>(value)});
  return binder.call("to_" + format, {binder.call("named_struct", fields), binder.call("map", entries)});
}

}  // namespace

void Statement::write_folder(const Relation& rows, const std::string& format, const ast::Properties& properties,
                             std::span<const std::string> partition_columns, bool replaces) {
  if (!context_.options().allow_writes)
    throw Error("FILE_ACCESS_DENIED", "SQL may not write files here. The option `allow_writes` lets it.");
  const FormatOptions options = write_options(format, properties);
  refuse_duplicates(rows.schema(), catalog_.settings);

  Binder& binder = query_.binder();
  ColumnBindings data = rows.columns;
  Columns keys;
  for (const std::string& name : partition_columns) {
    const auto column = std::ranges::find(data, name, &ColumnBinding::name);
    const NodePtr text = binder.cast(column->node, Kind::string, CastStyle::strict, span_);
    keys.push_back(binder.call("coalesce", {text, make_literal<std::string_view>("")}));
    data.erase(column);
  }
  const std::string line_end = options.text("lineSep", "\n");
  std::string header;
  if (format == "csv" && options.flag("header", false)) {
    ColumnBindings names = data;
    for (ColumnBinding& name : names) name.node = make_literal<std::string_view>(name.name);
    header = text_of(line_of(binder, format, properties, names)).value_or("") + line_end;
  }
  if (format != "parquet") data = {{.node = line_of(binder, format, properties, data)}};

  std::vector<Assignment> values;
  logical::Sort by_folder;
  for (ColumnBinding& column : data) column.node = query_.plans().column_for(column.node, values);
  for (const NodePtr& key : keys) {
    data.push_back({.node = query_.plans().column_for(key, values)});
    by_folder.keys.push_back({data.back().node, {}});
  }
  PlanPtr plan = make_project(rows.plan, std::move(values));
  if (!keys.empty()) plan = make_plan(std::move(by_folder), {plan});

  OutputFolder folder(options.text("path", ""), replaces);
  PartitionRows parts(open({plan, data}), partition_columns);
  while (const auto partition = parts.next_folder()) {
    OutputFile file(folder.part(*partition, format));
    if (format == "parquet") {
      write_parquet(parts, [&file](std::string_view bytes) { file.write(bytes); });
    } else {
      write_lines(parts, header, line_end, file);
    }
    file.commit();
  }
  folder.commit();
}

}  // namespace iskra::inline session
