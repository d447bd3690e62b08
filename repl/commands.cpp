#include "commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "base/names.h"
#include "console.h"
#include "io/output_file.h"
#include "reference.h"
#include "shell.h"
#include "trace.h"
#include "types/number_text.h"

namespace iskra {
namespace {

[[noreturn]] void refuse(std::string_view message) { throw Error("INVALID_COMMAND", message); }

/// Words are separated by blanks, except in single or double quotes.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  char quote = '\0';
  bool is_between = true;
  for (const char c : text) {
    const bool is_blank = quote == '\0' && (c == ' ' || c == '\t');
    if (std::exchange(is_between, is_blank) && !is_blank) words.emplace_back();
    if (quote == '\0' ? c == '\'' || c == '"' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else if (!is_blank) {
      words.back() += c;
    }
  }
  if (quote != '\0') refuse("A quote is not closed.");
  return words;
}

std::string path_of(const std::string& word) {
  const char* home = std::getenv("HOME");
  return word.starts_with("~/") && home != nullptr ? home + word.substr(1) : word;
}

/// The value that `name` chooses. Without a name, it shows the current one.
template <class Value>
Value choose(const std::map<std::string, Value>& names, std::string_view name, Value current) {
  std::vector<std::string> choices;
  for (const auto& [choice, value] : names) {
    if (same_name(choice, name)) return value;
    if (name.empty() && value == current) say(choice + '\n');
    choices.push_back(choice);
  }
  if (!name.empty()) refuse(fmt::format("{} is not one of {}.", excerpt(name), fmt::join(choices, ", ")));
  return current;
}

void say_table(const std::string& name, const Schema& columns) {
  std::vector<std::string> declared;
  for (const Field& column : columns) declared.push_back(fmt::format("{} {}", column.name, column.type.to_sql()));
  say(printable_lines(fmt::format("{}({})\n", name, fmt::join(declared, ", "))));
}

void show_tables(Shell& shell, std::string_view /*argument*/) {
  for (const std::string& name : shell.session.table_names()) {
    try {
      say_table(name, shell.session.columns_of(name));
    } catch (const Error& error) {
      say(printable_lines(fmt::format("{}: {}\n", name, error.message())));
    }
  }
}

void load_table(Shell& shell, std::string_view argument) {
  const std::vector<std::string> words = words_of(argument);
  const auto is_option = [](const std::string& word) { return word.contains('='); };
  if (words.size() < 2 || !std::all_of(words.begin() + 2, words.end(), is_option)) {
    refuse("Write .load NAME PATH [KEY=VALUE...], with quotes around a word that has spaces.");
  }
  shell.load({words[0], path_of(words[1]), {words.begin() + 2, words.end()}});
  if (shell.is_interactive) say_table(words[0], shell.session.columns_of(words[0]));
}

void use_table(Shell& shell, std::string_view name) {
  if (!name.empty()) std::ignore = shell.session.columns_of(name);
  shell.used_table = name;
}

void show_type(Shell& shell, std::string_view expression) {
  // A query computes nothing until it is read, but any other statement would take effect.
  const auto result = shell.session.execute(fmt::format("({}\n)", expression), {}, shell.used_table);
  for (const Field& column : result->schema()) say(printable_lines(column.type.to_sql() + '\n'));
}

void read_scripts(Shell& shell, std::string_view argument) {
  for (const std::string& word : words_of(argument)) shell.run_file(path_of(word));
}

void save_result(Shell& shell, std::string_view argument) {
  const std::size_t space = argument.find(' ');
  const std::filesystem::path path = path_of(std::string(argument.substr(0, space)));
  if (space == std::string_view::npos || !can_write(path)) {
    throw Error("FAILED_WRITE_FILE",
                fmt::format("Write .save FILE QUERY, where the file ends in {}.", writable_extensions));
  }
  shell.save(path, argument.substr(space + 1));
}

void set_timer(Shell& shell, std::string_view name) {
  shell.timer = choose<bool>({{"on", true}, {"off", false}}, name, shell.timer);
}

void show_help(Shell& shell, std::string_view topic);

struct Command {
  std::string_view name;
  /// In brackets where it may be left out.
  std::string_view argument;
  std::string_view description;
  void (*run)(Shell&, std::string_view argument);
};

constexpr auto commands = std::to_array<Command>({
    {".help", "[FUNCTION]", "This list, or a function's description and examples", show_help},
    {".load", "NAME PATH [KEY=VALUE...]", "Read a CSV, JSON or Parquet file as a table", load_table},
    {".use", "[TABLE]", "Run bare expressions over a table's rows, or over none", use_table},
    {".tables", "", "List the tables and views with their columns", show_tables},
    {".type", "EXPRESSION", "Show an expression's type", show_type},
    {".trace", "EXPRESSION", "Show the value of each part, and each step of a lambda",
     [](Shell& shell, std::string_view expression) {
       shell.print(*trace(shell.session, expression, shell.used_table), true);
     }},
    {".mode", "[standard|ansi|legacy]", "Show or set how errors are treated",
     [](Shell& shell, std::string_view name) {
       shell.session.set_mode(choose(mode_names(), name, shell.session.settings().mode));
     }},
    {".format", "[table|tsv|csv|jsonl|none]", "Show or set how results are printed",
     [](Shell& shell, std::string_view name) { shell.format = choose(format_names(), name, shell.format); }},
    {".timer", "[on|off]", "Show or set whether each statement's time is printed", set_timer},
    {".read", "FILE", "Run a script", read_scripts},
    {".save", "FILE QUERY", "Write a query's result to a file", save_result},
    {".quit", "", "Leave, as Ctrl-D does", [](Shell& shell, std::string_view) { shell.has_quit = true; }},
});

void show_help(Shell& /*shell*/, std::string_view topic) {
  if (!topic.empty()) return say(function_help(topic));
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format("{:<35} {}\n", fmt::format("{} {}", command.name, command.argument), command.description);
  }
  say(text +
      "\nA statement ends with `;`. A bare expression runs on Enter. Tab completes names, and Ctrl-C cancels.\n");
}

}  // namespace

bool is_command(std::string_view line) {
  line = trim_blanks(line);
  return line.size() > 1 && line[0] == '.' && std::isalpha(static_cast<unsigned char>(line[1])) != 0;
}

void run_command(Shell& shell, std::string_view line) {
  line = trim_blanks(line);
  if (line.ends_with(';') && !line.ends_with("=;")) line.remove_suffix(1);
  const std::string name = ascii_lower(line.substr(0, line.find_first_of(" \t")));
  const std::string_view argument = trim_blanks(line.substr(name.size()));
  const auto* command = std::ranges::find(commands, name == ".exit" ? ".quit" : name, &Command::name);
  if (command == commands.end()) {
    refuse(fmt::format("There is no command {}; .help lists them.{}", name, suggestion(name, command_names())));
  }
  if (!command->argument.starts_with('[') && argument.empty() != command->argument.empty()) {
    refuse(fmt::format("Write {}.", trim_blanks(fmt::format("{} {}", name, command->argument))));
  }
  command->run(shell, argument);
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const Command& command : commands) names.emplace_back(command.name);
  return names;
}

}  // namespace iskra
