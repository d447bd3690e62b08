#include "repl.h"

#include <iskra/error.h>

#include <cstdlib>
#include <exception>

#include "commands.h"
#include "console.h"
#include "editor.h"
#include "interrupt.h"
#include "io/screen_text.h"
#include "syntax/parse.h"
#include "syntax/script.h"
#include "types/number_text.h"

namespace iskra {
namespace {

std::string history_path() {
  if (const char* chosen = std::getenv("ISKRA_HISTORY")) return chosen;
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::string(home) + "/.iskra_history";
}

/// Whether a text has a syntax error that no further line can mend.
bool is_beyond_repair(const std::string& entry) {
  const std::vector<std::string_view> statements = split_script(entry);
  if (statements.size() != 1 || ending_of(entry + ";") != Ending::terminated) return false;
  try {
    parse_statement(statements.front());
    return false;
  } catch (const Error& error) {
    return error.condition() == "PARSE_SYNTAX_ERROR" && error.span().begin < statements.front().size();
  }
}

/// Reads lines until they are a command, whole statements or a bare expression. Ctrl-C drops them.
std::string read_entry(Shell& shell, Editor& editor) {
  const std::string name = shell.used_table.empty() ? "iskra" : "iskra:" + shell.used_table;
  const CancelToken& interrupted = shell.session.options().cancel;
  const InterruptGuard guard(interrupted);
  std::string entry;
  do {
    const auto line = editor.read(entry.empty() ? name + "> " : std::string(screen_width(name) - 3, ' ') + "...> ");
    if (!line) {
      say(interrupted.cancelled() ? "^C\n" : "\n");
      shell.has_quit = !interrupted.cancelled() && entry.empty();
      return interrupted.cancelled() ? "" : entry;
    }
    entry += *line;
  } while (!is_command(entry) && ending_of(entry) == Ending::open &&
           (Editor::is_pasting() || !is_beyond_repair(entry)));
  return entry;
}

}  // namespace

void run_repl(Shell& shell) {
  shell.is_interactive = true;
  Editor editor([&shell](std::string_view line) { return complete(shell.session, line); }, history_path());
  say("iskra " ISKRA_VERSION ". Enter an expression, a statement that ends with `;`, or .help.\n");
  while (!shell.has_quit) {
    try {
      const std::string entry = read_entry(shell, editor);
      if (trim_blanks(entry).empty()) continue;
      editor.remember(trim_blanks(entry));
      shell.run_script(entry);
    } catch (const std::exception& error) {
      complain(error.what());
    }
  }
}

}  // namespace iskra
