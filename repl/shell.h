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
  /// The same for standard input, where each statement runs as soon as it is complete.
  void run_standard_input();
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
  /// Whether a statement has failed under `--keep-going`.
  bool has_failed = false;
  /// The table over which bare expressions run, if any.
  std::string used_table;

 private:
  using Clock = std::chrono::steady_clock;

  /// A script, or the part of one that has arrived and not yet run.
  struct Script {
    std::string text;
    std::string origin = {};
    std::size_t lines_before = 0;
  };

  /// A statement's rows, which are computed as they are read, and all that was in force when it ran.
  struct Answer {
    std::unique_ptr<Result> rows;
    Settings settings;
    PrintFormat format;
    Clock::duration taken;
    /// The statement, in its script, for an error.
    std::shared_ptr<const Script> script = {};
    std::string_view statement = {};
  };

  /// The error of a statement in a script, with the script's line numbers.
  static Error in_script(const Error& error, std::string_view statement, const Script& script);
  /// Gives the bytes that it has run. Unless the script `is_whole`, it leaves a last entry that has no end yet.
  std::size_t run_entries(const std::shared_ptr<const Script>& script, bool is_whole);
  void run_entry(const std::shared_ptr<const Script>& script, std::string_view entry, bool is_dot_command);
  std::optional<Answer> run_statement(std::string_view statement);
  void print(BatchStream& rows, bool is_report, PrintFormat as, const Settings& settings);
  /// Takes the held answer, and has `read` read its rows.
  void read_held(const std::function<void(Answer&)>& read);
  void print_time(Clock::duration taken);

  Progress progress_;
  Parameters parameters_;
  std::string output_;
  bool escapes_formulas_;
  bool keeps_going_;
  /// With `-o`, a result waits here until it is known whether it is the last.
  std::optional<Answer> held_;
  int open_files_ = 0;
};

}  // namespace iskra
