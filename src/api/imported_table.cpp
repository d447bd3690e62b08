#include "api/imported_table.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "io/file.h"
#include "query/table.h"

namespace iskra {
namespace {

class PartlyReadableTable final : public TableFile {
 public:
  explicit PartlyReadableTable(ImportedTable table)
      : rows_(std::make_shared<const StoredTable>(StoredTable{std::move(table.schema), std::move(table.batches)})),
        faults_(std::move(table.faults)) {}

  [[nodiscard]] const Schema& schema() const override { return rows_->schema; }

  [[nodiscard]] std::unique_ptr<BatchStream> read(std::span<const Index> columns,
                                                  QueryContext& context) const override {
    for (const Index column : columns) {
      if (const auto& fault = faults_[column]) throw Error(*fault);
    }
    return scan(rows_, columns, context);
  }

 private:
  TablePtr rows_;
  ColumnFaults faults_;
};

}  // namespace

void add_imported_table(Session& session, std::string_view name, ImportedTable table) {
  if (std::ranges::any_of(table.faults, [](const auto& fault) { return fault.has_value(); })) {
    session.add_table(name, std::make_shared<const PartlyReadableTable>(std::move(table)));
  } else {
    session.add_table(name, std::move(table.schema), std::move(table.batches));
  }
}

}  // namespace iskra
