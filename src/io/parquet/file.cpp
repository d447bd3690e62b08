// Parquet as a table's format: a part's columns by name, and its row groups that may hold wanted rows.
#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "io/parquet/row_group.h"
#include "io/skipping.h"
#include "vector/builder.h"

namespace iskra::inline io {
namespace {

StoredColumn locate_column(const ParquetContents& contents, const Field& wanted, const FieldPaths& fields) {
  const auto found = find_column(contents.columns, wanted.name);
  if (found == contents.columns.end() || found->type.is(Kind::null)) return {wanted.type};
  const auto position = static_cast<std::int32_t>(found - contents.columns.begin());
  if (const auto refusal = contents.refusals.find(position); refusal != contents.refusals.end())
    throw Error(not_implemented_condition, fmt::format("In {}, {}", contents.path.native(), refusal->second));
  if (as_stored(found->type) != as_stored(wanted.type)) {
    throw Error("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
                fmt::format("The column `{}` is {} in the table, but {} in {}.", wanted.name, wanted.type.to_sql(),
                            found->type.to_sql(), contents.path.native()));
  }
  return {wanted.type, position, fields};
}

/// The least and the greatest value of a column in a row group, as the two rows of a vector.
std::optional<Vector> bounds_in(Arena& arena, const ParquetContents& contents, int group, const StoredColumn& column) {
  const bool is_rebased = column.type.is_datetime() && (contents.calendar.has_dates || contents.calendar.zone);
  const auto bounds = column.position && !is_rebased ? contents.file->bounds(group, *column.position) : std::nullopt;
  if (!bounds) return std::nullopt;
  Builder both(arena, column.type);
  for (const ParquetFile::Bound* bound : {&bounds->first, &bounds->second}) {
    if (const auto* text = std::get_if<std::string>(bound)) {
      both.append_text_copy(*text);
    } else if (storage_of(column.type) == Storage::int32) {
      both.append(static_cast<std::int32_t>(std::get<std::int64_t>(*bound)));
    } else {
      both.append(std::get<std::int64_t>(*bound));
    }
  }
  return both.finish();
}

class ParquetFormat final : public PartFormat {
 public:
  explicit ParquetFormat(Settings settings) : settings_(std::move(settings)) { has_row_index = true; }

  [[nodiscard]] std::vector<Stretch> stretches(const std::filesystem::path& part, const ScanRequest& request,
                                               QueryContext& context) const override {
    const auto scan = std::make_shared<ParquetScan>(ParquetScan{contents_of(part, settings_)});
    for (const auto& [position, fields] : request.columns)
      scan->columns.push_back(locate_column(scan->contents, columns[position], fields));

    std::vector<Stretch> groups;
    Arena arena;
    std::int64_t first_row = 0;
    const std::vector<std::int64_t>& rows = scan->contents.file->footer.rows_in_groups;
    for (int group = 0; group < std::ssize(rows); first_row += rows[group++]) {
      arena.reset();
      const BoundsOf bounds = [&](Index position) {
        const auto found = std::ranges::find(request.columns, position, &ScanRequest::Column::position);
        return found == request.columns.end()
                   ? std::nullopt
                   : bounds_in(arena, scan->contents, group, scan->columns[found - request.columns.begin()]);
      };
      if (!std::ranges::all_of(request.conditions,
                               [&](const NodePtr& condition) { return may_hold(*condition, bounds); }))
        continue;
      groups.push_back({[scan, group, &context] { return read_row_group(scan, group, context); }, first_row});
    }
    return groups;
  }

  /// Notes what the first part's footer tells the optimizer.
  void take_statistics(const ParquetContents& contents, bool is_only_part) {
    const std::vector<std::int64_t>& rows = contents.file->footer.rows_in_groups;
    rows_per_byte = std::accumulate(rows.begin(), rows.end(), 0.0) / static_cast<double>(file_size(contents.path));
    if (!is_only_part || rows.empty()) return;
    spread_of = [file = contents.file](Index column) -> std::optional<double> {
      double least = std::numeric_limits<double>::max();
      double greatest = -least;
      for (int group = 0; group < std::ssize(file->footer.rows_in_groups); ++group) {
        const auto bounds =
            column < std::ssize(file->footer.foreign_types) ? file->bounds(group, column) : std::nullopt;
        if (!bounds || !std::holds_alternative<std::int64_t>(bounds->first)) return std::nullopt;
        least = std::min(least, static_cast<double>(std::get<std::int64_t>(bounds->first)));
        greatest = std::max(greatest, static_cast<double>(std::get<std::int64_t>(bounds->second)));
      }
      return greatest - least + 1;
    };
  }

 private:
  Settings settings_;
};

}  // namespace

std::unique_ptr<PartFormat> open_parquet(const PartRequest& request) {
  for (const auto* key : {"datetimeRebaseMode", "int96RebaseMode"}) request.options.allow_only(key, {"CORRECTED"});
  auto format = std::make_unique<ParquetFormat>(request.settings);
  format->columns = request.columns.value_or(Schema());
  if (request.columns) return format;

  const bool merges = request.options.flag("mergeSchema", request.friendly);
  for (const std::filesystem::path& part : std::span(request.parts).first(merges ? request.parts.size() : 1)) {
    check_interrupt();
    const ParquetContents contents = contents_of(part, request.settings);
    const bool is_first = format->columns.empty();
    if (is_first) format->take_statistics(contents, request.parts.size() == 1);
    for (std::size_t i = 0; i < contents.columns.size(); ++i) {
      if (!is_first && find_column(format->columns, contents.columns[i].name) != format->columns.end()) continue;
      format->columns.push_back(contents.columns[i]);
      if (!contents.refusals.contains(i)) continue;
      format->notes.push_back(contents.refusals.at(i));
      format->unreadable[contents.columns[i].name] = fmt::format("In {}, {}", part.native(), contents.refusals.at(i));
    }
  }
  return format;
}

}  // namespace iskra::inline io
