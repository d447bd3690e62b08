#include "repl.h"

#include <fmt/format.h>

#include <cstdlib>
#include <exception>

#include "commands.h"
#include "console.h"
#include "editor.h"
#include "interrupt.h"
#include "io/screen_text.h"
#include "syntax/script.h"
#include "types/number_text.h"

namespace iskra {
namespace {

std::string history_path() {
  if (const char* chosen = std::getenv("ISKRA_HISTORY")) return chosen;
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::string(home) + "/.iskra_history";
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
  } while (!is_command(entry) && ending_of(entry) == Ending::open);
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
