#include "session/session.h"

#include "base/names.h"
#include "io/file.h"
#include "session/statement.h"

namespace iskra::inline session {
namespace {

class StatementResult final : public Result {
 public:
  StatementResult(Options given, CallLimits own)
      : options(std::move(given)), limits(std::move(own)), context(options, &limits) {}

  [[nodiscard]] const Schema& schema() const override { return columns; }

  std::optional<Batch> next() override {
    const InterruptScope interrupts(context);
    // The operators go, with their threads and memory, as soon as they end or throw.
    Stream open = std::move(rows);
    std::optional<Batch> batch = open ? open->next() : std::nullopt;
    if (!batch) return std::nullopt;
    rows = std::move(open);
    batch->owner = nullptr;
    return batch;
  }

  Options options;
  CallLimits limits;
  QueryContext context;
  Schema columns;
  Stream rows;
};

}  // namespace

Session::Session(Options options) : options_(std::move(options)), catalog_(std::make_unique<Catalog>()) {
  catalog_->settings = settings_of(options_);
  catalog_->properties = {options_.variables.begin(), options_.variables.end()};
}

Session::~Session() = default;

std::unique_ptr<Result> Session::execute(std::string_view statement, const Parameters& parameters,
                                         std::string_view table, const CallLimits& limits) {
  auto result = std::make_unique<StatementResult>(options_, limits);
  const InterruptScope interrupts(result->context);
  check_interrupt();
  result->rows = Statement(*catalog_, parameters, tuning, result->context).run(statement, table);
  if (result->rows) result->columns = result->rows->schema();
  return result;
}

void Session::add_table(std::string_view name, Schema schema, std::vector<Batch> batches,
                        std::vector<std::optional<Error>> faults) {
  catalog_->add_table(name, {std::move(schema), std::move(batches), nullptr, std::move(faults)});
}

void Session::add_table(std::string_view name, std::shared_ptr<const TableFile> file) {
  catalog_->add_table(name, {.schema = file->schema(), .file = std::move(file)});
}

void Session::add_function(std::shared_ptr<const Function> function) {
  const std::string name = ascii_lower(function->name);
  catalog_->functions.insert_or_assign(name, std::move(function));
  catalog_->sql_functions.erase({.name = name});
}

std::vector<std::string> Session::table_names() const { return catalog_->relation_names(); }

Schema Session::columns_of(std::string_view table) const {
  QueryContext context(options_);
  const auto star = std::make_shared<const ast::Expression>(ast::Expression{ast::Star()});
  return QueryBinder(*catalog_, no_parameters, context, tuning.rewrites).query(*select_from(star, table)).schema();
}

std::vector<std::string> Session::function_names() const { return catalog_->function_names(); }

const Settings& Session::settings() const { return catalog_->settings; }

void Session::set_mode(Mode mode) {
  catalog_->settings.mode = mode;
  catalog_->properties.erase("spark.sql.ansi.enabled");
}

}  // namespace iskra::inline session
