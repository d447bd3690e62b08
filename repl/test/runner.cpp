#include "test/runner.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>

#include "base/names.h"
#include "base/simd.h"
#include "console.h"
#include "inputs.h"
#include "io/screen_text.h"
#include "syntax/script.h"
#include "test/golden.h"
#include "test/junit.h"
#include "test/known_differences.h"
#include "test/replay.h"
#include "test/verdict.h"

namespace iskra {
namespace {

namespace fs = std::filesystem;

/// In a folder, a script stands for its answers too.
std::vector<fs::path> test_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    const fs::path& file = entry.path();
    const bool stands_alone = file.native().ends_with(".sql.out") && !fs::exists(fs::path(file).replace_extension());
    if (entry.is_regular_file() && (file.extension() == ".sql" || stands_alone)) found.insert(file);
  }
  if (found.empty()) throw Error("PATH_NOT_FOUND", fmt::format("{} holds no .sql or .sql.out file.", path.native()));
  return {found.begin(), found.end()};
}

/// Spark's test files pad what DESCRIBE gives, and show only the names of tables and views.
void lay_out_listing(std::string_view query, const Schema& columns, std::vector<std::string>& rows) {
  if (columns.size() != 3) return;
  const std::string command = ascii_lower(token_texts(query).front());
  for (std::string& row : rows) {
    const std::vector<std::string_view> cells = split_text(row, '\t');
    if (command == "show") {
      row = std::string(cells[1]);
    } else if (command == "desc" || command == "describe") {
      row = fmt::format("{:20}\t{:20}\t{:20}", cells[0], cells[1], cells[2] == "NULL" ? "" : cells[2]);
    }
  }
}

Answer answer_to(Session& session, const TestCase& test, const Parameters& parameters) {
  try {
    const auto result = session.execute(test.query, parameters);
    std::vector<std::string> rows;
    while (const auto batch = result->next()) {
      for (Index row = 0; row < batch->rows; ++row) {
        append_golden_row(rows.emplace_back(), *batch, row, result->schema(), *session.settings().zone);
      }
    }
    lay_out_listing(test.query, result->schema(), rows);
    return Answer::of_rows(Type::structure(result->schema()).to_string(), std::move(rows), test.is_ordered());
  } catch (const Error& error) {
    return Answer::of_error(error.condition(), error.what());
  }
}

/// Gives a statement that the filter leaves out its effect. A query has none, and its rows are not read.
void run_unchecked(Session& session, const TestCase& test, const Parameters& parameters) {
  try {
    session.execute(test.query, parameters);
  } catch (const Error&) {
    return;  // a file goes on after an error
  }
}

/// Rows at the end of an output can look like a comment. Only the query's own answer tells them apart.
void reclaim_rows(TestCase& test, const Answer& actual) {
  if (test.comment.empty() || !test.answer) return;
  const std::string whole = Answer::of_rows("", {test.answer->output + test.comment}, true).output;
  if (whole != actual.output) return;
  test.answer->output = whole;
  test.comment.clear();
}

std::string indented(std::string_view text) {
  std::string out;
  for (const std::string_view line : split_text(text, '\n')) out += fmt::format("  {}\n", line);
  return out;
}

void print_fault(const fs::path& path, const Replay& replay, const Outcome& outcome) {
  const std::string_view query = outcome.query;
  say(printable_lines(fmt::format("{}:{}: {}{}{}\n{}\n", path.native(), outcome.line,
                                  replay.name == replays[0].name ? "" : fmt::format("[{}] ", replay.name),
                                  cut_to_width(query.substr(0, query.find('\n')), 120),
                                  query.contains('\n') ? " …" : "", indented(outcome.fault.value_or("")))));
}

/// A further figure in the summary, unless it is zero.
std::string mention(std::size_t count, std::string_view what) {
  return count == 0 ? "" : fmt::format(", {} {}", count, what);
}

class Runner {
 public:
  Runner(const TestArguments& arguments, const Arguments& inputs) : arguments_(arguments), inputs_(inputs) {
    if (!arguments.known_differences.empty()) known_ = read_known_differences(arguments.known_differences);
  }

  void run(const fs::path& path) {
    TestFile file = TestFile::read(path);
    if (file.cases.empty()) {
      const Outcome outcome{.query = "no test", .line = 1, .fault = "the file holds no query"};
      print_fault(path, replays[0], outcome);
      reports_.push_back({path.native(), {outcome}});
      return;
    }
    for (const Replay& replay : replays) {
      const auto is_chosen = [&](const std::string& name) { return name == replay.name || name == "all"; };
      if (std::ranges::any_of(arguments_.replays, is_chosen)) run(path, file, replay);
    }
    if (!arguments_.update) return;
    if (matches(path.native())) {
      dropped_ += file.strays.size();
    } else {
      std::ranges::move(file.strays, std::back_inserter(file.cases));
    }
    if (!reports_.back().outcomes.empty()) file.write();
  }

  [[nodiscard]] bool finish() const {
    std::size_t total = 0;
    std::size_t failures = 0;
    for (const Report& report : reports_) {
      total += report.outcomes.size();
      failures += report.failures();
    }
    if (!arguments_.junit.empty()) write_junit(arguments_.junit, reports_);
    if (total == 0) {
      complain("No query matches the filter.");
    } else if (arguments_.update) {
      say(fmt::format("{} answers written, {} of them new or changed{}{}\n", total - failures, changed_,
                      mention(errors_, "of them errors"), mention(dropped_, "dropped with their statements")));
    } else {
      say(fmt::format("{} passed, {} failed{}\n", total - failures - excused_, failures,
                      mention(excused_, "known to differ")));
    }
    return total > 0 && failures == 0;
  }

 private:
  [[nodiscard]] bool matches(std::string_view text) const {
    return ascii_lower(text).contains(ascii_lower(arguments_.filter));
  }

  void run(const fs::path& path, TestFile& file, const Replay& replay) {
    Options options = inputs_.options;
    if (replay.threads > 0) options.threads = replay.threads;
    Session session(options);
    session.tuning = replay.tuning;
    session.read_files_beside(path);
    for (TableArgument table : inputs_.tables) {
      table.path = session.catalog().locate(table.path);
      add_table(session, table);
    }
    const Parameters parameters = bind_parameters(session, inputs_.parameters);
    use_avx2 = has_avx2_ && replay.simd;
    Report report{&replay == replays.data() ? path.native() : fmt::format("{} [{}]", path.native(), replay.name)};
    std::vector<KnownDifference> awaited = known_in(file);
    for (TestCase& test : file.cases) {
      if (!matches(path.native()) && !matches(test.query)) {
        run_unchecked(session, test, parameters);
        continue;
      }
      const auto start = std::chrono::steady_clock::now();
      Answer actual = answer_to(session, test, parameters);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      reclaim_rows(test, actual);
      Outcome& outcome = report.outcomes.emplace_back(Outcome{test.query, test.line, taken.count()});
      if (arguments_.update) {
        changed_ += find_fault(test, actual, true) ? 1 : 0;
        errors_ += actual.error() ? 1 : 0;
        test.answer = std::move(actual);
        continue;
      }
      outcome.fault = find_fault(test, actual, arguments_.compares_names);
      if (outcome.fault && test.answer) excuse(outcome, awaited);
      if (outcome.fault) print_fault(path, replay, outcome);
    }
    if (matches(path.native())) {
      for (const KnownDifference& stale : awaited) {
        report.outcomes.push_back({.query = stale.query_start,
                                   .line = stale.line,
                                   .fault = fmt::format("no such query fails in {}; remove the entry", path.native())});
        print_fault(arguments_.known_differences, replay, report.outcomes.back());
      }
    }
    reports_.push_back(std::move(report));
  }

  [[nodiscard]] std::vector<KnownDifference> known_in(const TestFile& file) const {
    std::vector<KnownDifference> found;
    std::ranges::copy_if(
        known_, std::back_inserter(found),
        [answers = fs::weakly_canonical(file.answers_path)](const auto& known) { return known.file == answers; });
    return found;
  }

  /// An entry of the list excuses one failure.
  void excuse(Outcome& outcome, std::vector<KnownDifference>& awaited) {
    const auto known = std::ranges::find_if(awaited, [&](const auto& entry) { return entry.matches(outcome.query); });
    if (known == awaited.end()) return;
    outcome.fault.reset();
    outcome.excuse = known->reason;
    awaited.erase(known);
    ++excused_;
  }

  const TestArguments& arguments_;
  const Arguments& inputs_;
  bool has_avx2_ = use_avx2;
  std::vector<Report> reports_;
  std::vector<KnownDifference> known_;
  std::size_t changed_ = 0;
  std::size_t errors_ = 0;
  std::size_t dropped_ = 0;
  std::size_t excused_ = 0;
};

}  // namespace

bool run_tests(const Arguments& arguments) {
  Runner runner(*arguments.test, arguments);
  for (const std::string& path : arguments.test->paths) {
    for (const fs::path& file : test_files(path)) runner.run(file);
  }
  return runner.finish();
}

}  // namespace iskra
