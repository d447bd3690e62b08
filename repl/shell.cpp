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
#include "types/number_text.h"

namespace iskra {
namespace {

Options reporting_to(Progress* progress, Options options) {
  options.on_progress = [progress](std::string_view file, double share) { progress->report(file, share); };
  return options;
}

/// The line of a dot command that stands first in `rest`. After a statement on its line, a dot starts a field.
std::optional<std::string_view> first_command(std::string_view script, std::string_view rest) {
  rest = from_first_token(rest);
  if (!is_command(rest.substr(0, 2))) return std::nullopt;
  const std::string_view before = script.substr(0, script.size() - rest.size());
  if (!trim_blanks(before.substr(before.rfind('\n') + 1)).empty()) return std::nullopt;
  return rest.substr(0, rest.find('\n'));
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
      escapes_formulas_(arguments.escapes_formulas),
      keeps_going_(arguments.keeps_going) {}

Error Shell::in_script(const Error& error, std::string_view statement, const Script& script) {
  const std::string text = std::string(script.lines_before, '\n') + script.text;
  const std::size_t offset = script.lines_before + static_cast<std::size_t>(statement.data() - script.text.data());
  Span span = error.span();
  const bool is_in_statement = span.source && *span.source == statement;
  if (is_in_statement) span = {std::make_shared<const std::string>(text), offset + span.begin, offset + span.end};
  if (script.origin.empty()) return {error.condition(), error.message(), span};
  const auto line =
      std::ranges::count(std::string_view(text).substr(0, is_in_statement ? span.begin : offset), '\n') + 1;
  return {error.condition(), fmt::format("{}:{}: {}", script.origin, line, error.message()), span};
}

void Shell::run_script(std::string_view script, std::string_view origin) {
  expect_utf8(script, origin.empty() ? "The script" : origin);
  run_entries(std::make_shared<const Script>(Script{std::string(script), std::string(origin)}), true);
}

void Shell::run_standard_input() {
  Script waiting;
  for (bool is_open = true; is_open && !has_quit;) {
    is_open = read_standard_input(waiting.text);
    // The last line may end within a character.
    const std::size_t whole = is_open ? waiting.text.find_last_of(";\n") + 1 : waiting.text.size();
    const auto script = std::make_shared<const Script>(Script{waiting.text.substr(0, whole), {}, waiting.lines_before});
    expect_utf8(script->text, "The script", script->lines_before);
    const std::size_t done = run_entries(script, !is_open);
    waiting.lines_before += std::ranges::count(std::string_view(waiting.text).substr(0, done), '\n');
    waiting.text.erase(0, done);
  }
}

std::size_t Shell::run_entries(const std::shared_ptr<const Script>& script, bool is_whole) {
  const InterruptGuard guard(session.options().cancel);
  const std::string_view text = script->text;
  std::string_view rest = text;
  while (!rest.empty() && !has_quit) {
    const std::optional<std::string_view> line = first_command(text, rest);
    const FirstStatement entry =
        line ? FirstStatement{*line, {line->end(), text.end()}, line->end() != text.end()} : first_statement(rest);
    if (!entry.terminated && !is_whole) break;
    rest = entry.rest;
    try {
      if (!entry.text.empty()) run_entry(script, entry.text, line.has_value());
    } catch (const Error& error) {
      if (!keeps_going_ || session.options().cancel.cancelled()) throw;
      complain(error.what());
      has_failed = true;
    }
  }
  return text.size() - rest.size();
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
  TableStyle style{.spills = true};
  if (is_terminal(STDOUT_FILENO)) {
    style = {is_report ? 0 : rows_on_screen, terminal_width(STDOUT_FILENO), is_interactive && !is_report,
             wants_colour(STDOUT_FILENO), true};
  }
  const TextSink sink = [this](std::string_view text) {
    const auto hidden = progress_.hide();
    say(text);
  };
  print_rows(rows, as, settings, sink, style, {.escapes_formulas = escapes_formulas_});
}

void Shell::run_entry(const std::shared_ptr<const Script>& script, std::string_view entry, bool is_dot_command) {
  std::optional<Answer> answer;
  try {
    if (is_dot_command) return run_command(*this, entry);
    answer = run_statement(entry);
  } catch (const Error& error) {
    throw in_script(error, entry, *script);
  }
  if (!answer) return;
  answer->script = script;
  answer->statement = entry;
  print_held();
  held_ = std::move(answer);
  if (output_.empty()) print_held();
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
    throw in_script(error, answer.statement, *answer.script);
  }
  print_time(answer.taken + (Clock::now() - start));
}

void Shell::print_time(Clock::duration taken) {
  const auto hidden = progress_.hide();
  if (timer) complain(fmt::format("Time taken: {:.6f} seconds", std::chrono::duration<double>(taken).count()));
}

}  // namespace iskra
