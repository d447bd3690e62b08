#include <iskra/error.h>
#include <unistd.h>

#include <exception>

#include "arguments.h"
#include "console.h"
#include "inputs.h"
#include "reference.h"
#include "repl.h"
#include "shell.h"
#include "test/runner.h"

namespace iskra {
namespace {

void run_scripts(Shell& shell, const Arguments& arguments) {
  for (const Arguments::Script& script : arguments.scripts) {
    if (script.is_file) {
      shell.run_file(script.text_or_path);
    } else {
      shell.run_script(script.text_or_path);
    }
  }
  if (arguments.scripts.empty() && !is_terminal(STDIN_FILENO)) shell.run_standard_input();
}

int run(Arguments arguments) {
  if (arguments.scripts.empty() && !arguments.test &&
      std::ranges::contains(arguments.tables, "-", &TableArgument::path)) {
    complain("Standard input holds a table, so the statements must come from -e or -f.");
    return exit_wrong_usage;
  }
  spool_pipes(arguments.tables);
  if (arguments.test) return run_tests(arguments) ? 0 : exit_failed;
  if (arguments.prints_reference) {
    say(function_reference());
    return 0;
  }
  const bool is_interactive = arguments.scripts.empty() && is_terminal(STDIN_FILENO);
  if (is_interactive && !arguments.output.empty()) {
    complain("--output needs statements from -e, -f or standard input.");
    return exit_wrong_usage;
  }

  Shell shell(arguments);
  for (const TableArgument& table : arguments.tables) shell.load(table);
  try {
    run_scripts(shell, arguments);
  } catch (const Error&) {
    shell.print_held();
    throw;
  }
  if (is_interactive) run_repl(shell);
  // After a failure, the last result may not be the one that was meant.
  if (shell.has_failed) {
    shell.print_held();
    return exit_failed;
  }
  shell.finish();
  return 0;
}

}  // namespace
}  // namespace iskra

int main(int count, char** words) {
  try {
    const auto parsed = iskra::parse_arguments(count, words);
    const auto* arguments = std::get_if<iskra::Arguments>(&parsed);
    return arguments != nullptr ? iskra::run(*arguments) : std::get<int>(parsed);
  } catch (const std::exception& error) {
    iskra::complain(error.what());
    return iskra::exit_failed;
  }
}
