// The entrance to statements: settings, a catalog, and the means to run SQL text against them.
#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bind/binder.h"
#include "exec/execution.h"
#include "expr/node.h"
#include "io/file.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra::inline session {

/// A statement's rows. They own their run and all that they read, so they may outlive the session and do not see its
/// later changes. A query computes its rows, and throws their errors, as they are read.
using Result = BatchStream;

/// Threads may share a session while none of them changes it.
class Session {
 public:
  /// Throws where the options name no time zone.
  explicit Session(Options options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Runs one statement. Any but a query has had its effect on return, or has thrown and changed nothing; most give
  /// no columns. A bare expression is a query of one column, over the rows of `table` where one is named.
  std::unique_ptr<Result> execute(std::string_view statement, const Parameters& parameters = {},
                                  std::string_view table = {}, const CallLimits& limits = {});

  /// These replace a table or view of the same name. Each batch must have an owner, and may be of any size.
  void add_table(std::string_view name, Schema schema, std::vector<Batch> batches,
                 std::vector<std::optional<Error>> faults = {});
  void add_table(std::string_view name, std::shared_ptr<const TableFile> file);
  /// Adds a function of the host program, or replaces one. It hides a built-in function of the same name.
  void add_function(std::shared_ptr<const Function> function);

  /// The names of the tables and views, in order.
  [[nodiscard]] std::vector<std::string> table_names() const;
  /// The columns of a table or view. Throws where there is none, or the view no longer binds.
  [[nodiscard]] Schema columns_of(std::string_view table) const;
  /// The names of the host's and the user's SQL functions, in order.
  [[nodiscard]] std::vector<std::string> function_names() const;

  /// What an expression that is bound outside a statement can use: functions and variables.
  [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
  [[nodiscard]] const Options& options() const { return options_; }
  /// The settings as `SET` has left them. `RESET` returns to those of the options.
  [[nodiscard]] const Settings& settings() const;
  void set_mode(Mode mode);
  /// A relative path that a statement reads is then looked for in this file's folder first.
  void read_files_beside(const std::filesystem::path& file) { catalog_->first_folder = file.parent_path(); }

  Tuning tuning;

 private:
  Options options_;
  std::unique_ptr<Catalog> catalog_;
};

}  // namespace iskra::inline session
