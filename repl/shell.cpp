#include "shell.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "commands.h"
#include "console.h"
#include "interrupt.h"
#include "io/file.h"
#include "io/output_file.h"

#include "inputs.h"
#include "syntax/script.h"

namespace iskra {
namespace {

Options reporting_to(Progress* progress, Options options) {
  options.on_progress = [progress](std::string_view file, double share) { progress->report(file, share); };
  return options;
}

/// The error of a statement in a script, with the script's line numbers.
Error in_script(const Error& error, std::string_view statement, std::string_view script, std::string_view origin) {
  const auto offset = static_cast<std::size_t>(statement.data() - script.data());
  Span span = error.span();
  const bool is_in_statement = span.source && *span.source == statement;
  if (is_in_statement) span = {std::make_shared<const std::string>(script), offset + span.begin, offset + span.end};
  if (origin.empty()) return {error.condition(), error.message(), span};
  const auto line = std::ranges::count(script.substr(0, is_in_statement ? span.begin : offset), '\n') + 1;
  return {error.condition(), fmt::format("{}:{}: {}", origin, line, error.message()), span};
}

void write_to(const std::filesystem::path& path, BatchStream& rows, const Settings& settings, bool escapes_formulas) {
  OutputFile file(path);
  const TerminationGuard tidy(file.draft());
  write_file(file, rows, settings, escapes_formulas);
}

}  // namespace

Shell::Shell(const Arguments& arguments)
    : session(reporting_to(&progress_, arguments.options)),
      format(arguments.format),
      timer(arguments.timer),
      parameters_(bind_parameters(session, arguments.parameters)),
      output_(arguments.output),
      escapes_formulas_(arguments.escapes_formulas) {}

void Shell::run_script(std::string_view script, std::string_view origin) {
  expect_utf8(script, origin.empty() ? "The script" : origin);
  const auto source = std::make_shared<const std::string>(script);
  script = *source;
  const InterruptGuard guard(session.options().cancel);
  std::size_t done = 0;
  for (std::size_t start = 0, end = 0; start < script.size() && !has_quit; start = end + 1) {
    end = std::min(script.find('\n', start), script.size());
    const std::string_view line = script.substr(start, end - start);
    if (!is_command(line)) continue;
    // Inside a statement, such a line is a field or part of a string.
    const std::string_view before = script.substr(done, start - done);
    const Ending ending = ending_of(before);
    if (ending != Ending::empty && ending != Ending::terminated) continue;
    run_statements(before, source, origin);
    done = end;
    try {
      run_command(*this, line);
    } catch (const Error& error) {
      throw in_script(error, line, script, origin);
    }
  }
  if (!has_quit) run_statements(script.substr(done), source, origin);
}

void Shell::run_file(const std::filesystem::path& path) {
  constexpr int most_open_files = 32;
  if (open_files_ == most_open_files) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("Scripts read one another over {} deep.", most_open_files));
  }
  ++open_files_;
  const std::unique_ptr<int, void (*)(int*)> closed(&open_files_, [](int* count) { --*count; });
  run_script(read_text(path), path.native());
}

void Shell::load(const TableArgument& table) {
  const std::jthread shown = progress_.show();
  const auto file = add_table(session, table);
  const auto hidden = progress_.hide();
  for (const std::string& note : file->notes()) complain(fmt::format("Note: in {}, {}", table.path, note));
}

void Shell::save(const std::filesystem::path& path, std::string_view query) {
  const std::unique_ptr<Result> rows = session.execute(query, parameters_, used_table);
  if (rows->schema().empty()) throw Error("FAILED_WRITE_FILE", "The statement gave no result to write.");
  write_to(path, *rows, session.settings(), escapes_formulas_);
}

void Shell::finish() {
  if (output_.empty()) return;
  if (!held_) throw Error("FAILED_WRITE_FILE", fmt::format("No statement gave a result to write to {}.", output_));
  const InterruptGuard guard(session.options().cancel);
  read_held([this](Answer& answer) { write_to(output_, *answer.rows, answer.settings, escapes_formulas_); });
}

void Shell::print(BatchStream& rows, bool is_report) { print(rows, is_report, format, session.settings()); }

void Shell::print(BatchStream& rows, bool is_report, PrintFormat as, const Settings& settings) {
  constexpr std::size_t rows_on_screen = 40;
  TableStyle style;
  if (is_terminal(STDOUT_FILENO)) {
    style = {is_report ? 0 : rows_on_screen, terminal_width(STDOUT_FILENO), is_interactive && !is_report,
             wants_colour(STDOUT_FILENO)};
  }
  const TextSink sink = [this](std::string_view text) {
    const auto hidden = progress_.hide();
    say(text);
  };
  print_rows(rows, as, settings, sink, style, {.escapes_formulas = escapes_formulas_});
}

void Shell::run_statements(std::string_view statements, const std::shared_ptr<const std::string>& source,
                           std::string_view origin) {
  const std::string_view script = *source;
  for (const std::string_view statement : split_script(statements)) {
    std::optional<Answer> answer;
    try {
      answer = run_statement(statement);
    } catch (const Error& error) {
      throw in_script(error, statement, script, origin);
    }
    if (!answer) continue;
    const auto offset = static_cast<std::size_t>(statement.data() - script.data());
    answer->statement = {source, offset, offset + statement.size()};
    answer->origin = origin;
    print_held();
    held_ = std::move(answer);
    if (output_.empty()) print_held();
  }
}

std::optional<Shell::Answer> Shell::run_statement(std::string_view statement) {
  const std::jthread shown = progress_.show();

  const auto start = Clock::now();
  std::unique_ptr<Result> rows = session.execute(statement, parameters_, used_table);
  const auto taken = Clock::now() - start;
  if (!rows->schema().empty()) return Answer{std::move(rows), session.settings(), format, taken};
  print_time(taken);
  return std::nullopt;
}

void Shell::print_held() {
  if (held_) read_held([this](Answer& answer) { print(*answer.rows, false, answer.format, answer.settings); });
}

void Shell::read_held(const std::function<void(Answer&)>& read) {
  Answer answer = *std::exchange(held_, std::nullopt);
  const std::jthread shown = progress_.show();
  const auto start = Clock::now();
  try {
    read(answer);
  } catch (const Error& error) {
    const std::string_view script = *answer.statement.source;
    const std::string_view statement =
        script.substr(answer.statement.begin, answer.statement.end - answer.statement.begin);
    throw in_script(error, statement, script, answer.origin);
  }
  print_time(answer.taken + (Clock::now() - start));
}

void Shell::print_time(Clock::duration taken) {
  const auto hidden = progress_.hide();
  if (timer) complain(fmt::format("Time taken: {:.6f} seconds", std::chrono::duration<double>(taken).count()));
}

}  // namespace iskra
