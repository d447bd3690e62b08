#include "io/part_format.h"

#include <fmt/format.h>
#include <iskra/error.h>

namespace iskra::inline io {

std::vector<Stretch> TextFormat::stretches(const std::filesystem::path& part, const ScanRequest& request,
                                           QueryContext& context) const {
  std::vector<Index> positions;
  for (const ScanRequest::Column& column : request.columns) positions.push_back(column.position);
  return {{[this, &part, positions, &context] { return read(part, positions, context); }}};
}

Schema TextFormat::columns_at(std::span<const Index> positions) const {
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
