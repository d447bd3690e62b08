#pragma once

#include <iskra/error.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.h"
#include "progress.h"
#include "session/session.h"

namespace iskra {

/// A session, and the way in which its results are shown. Scripts and the REPL both run on it.
class Shell {
 public:
  explicit Shell(const Arguments& arguments);

  /// Runs statements and dot commands up to the first error, which it throws. `origin` names a file for that error.
  void run_script(std::string_view script, std::string_view origin = {});
  void run_file(const std::filesystem::path& path);
  void load(const TableArgument& table);
  void save(const std::filesystem::path& path, std::string_view query);
  /// Writes the last result to the file of `-o`, if any.
  void finish();
  /// With `-o`, prints the result that waits to be written, if any. After an error it cannot be the last.
  void print_held();

  /// On a terminal, a table is fitted to its width. A report keeps all its rows, and shows no types.
  void print(BatchStream& rows, bool is_report = false);

  Session session;
  PrintFormat format;
  bool timer;
  bool is_interactive = false;
  bool has_quit = false;
  /// The table over which bare expressions run, if any.
  std::string used_table;

 private:
  using Clock = std::chrono::steady_clock;

  /// A statement's rows, which are computed as they are read, and all that was in force when it ran.
  struct Answer {
    std::unique_ptr<Result> rows;
    Settings settings;
    PrintFormat format;
    Clock::duration taken;
    /// The statement, in its script, for an error.
    Span statement = {};
    std::string origin = {};
  };

  void run_statements(std::string_view statements, const std::shared_ptr<const std::string>& source,
                      std::string_view origin);
  std::optional<Answer> run_statement(std::string_view statement);
  void print(BatchStream& rows, bool is_report, PrintFormat as, const Settings& settings);
  /// Takes the held answer, and has `read` read its rows.
  void read_held(const std::function<void(Answer&)>& read);
  void print_time(Clock::duration taken);

  Progress progress_;
  Parameters parameters_;
  std::string output_;
  bool escapes_formulas_;
  /// With `-o`, a result waits here until it is known whether it is the last.
  std::optional<Answer> held_;
  int open_files_ = 0;
};

}  // namespace iskra
