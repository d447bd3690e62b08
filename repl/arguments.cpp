#include "arguments.h"

#include <iskra/error.h>

#include <CLI/CLI.hpp>
#include <thread>

#include "base/names.h"
#include "io/output_file.h"
#include "test/replay.h"
#include "types/datetime_text.h"
#include "types/time_zone.h"

namespace iskra {
namespace {

template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& target,
                        const std::map<std::string, Value>& names, const std::string& description) {
  const auto choose = [&](const std::string& name) { target = names.at(name); };
  return app.add_option_function<std::string>(flag, choose, description)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->type_name("");
}

std::string check_assignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  return equals == 0 || equals == std::string::npos ? text + " lacks a name and an equals sign" : "";
}

void add_options(CLI::App& app, Options& options) {
  constexpr double longest_timeout = 1e9;
  add_choice(app, "--mode", options.mode, mode_names(), "How errors are treated (default: standard)");
  static const std::map<std::string, Dialect> dialects = {{"spark", Dialect::spark},
                                                          {"databricks", Dialect::databricks}};
  add_choice(app, "--dialect", options.dialect, dialects, "Whose SQL is accepted (default: spark)");
  app.add_option("--time-zone", options.time_zone, "An IANA name or an offset (default: UTC)")
      ->option_text("ZONE")
      ->check([](const std::string& name) { return TimeZone::find(name) ? "" : name + " is not a time zone"; });
  app.add_option("--threads", options.threads, "Cores for a query (default: all)")
      ->option_text("N")
      ->check(CLI::Range(1, 1024));
  app.add_option("--memory-limit", options.limits.memory, "Memory for a statement, such as 500MB (default: 4GB)")
      ->option_text("SIZE")
      ->transform(CLI::AsSizeValue(false))
      ->check([](const std::string& size) { return size == "0" ? "the size must be positive" : ""; });
  app.add_option_function<double>(
         "--timeout", [&options](double seconds) { options.limits.timeout.emplace(seconds); }, "Time for a statement")
      ->option_text("SECONDS")
      ->check(CLI::Range(0.0, longest_timeout));
}

CLI::App* add_test(CLI::App& app, TestArguments& test) {
  CLI::App* command = app.add_subcommand("test", "Run scripted test files")->fallthrough();
  command->footer("--mode, --dialect, --time-zone, --now, --table, --var, --param and the limits apply here too.");
  command->add_option("PATH", test.paths, "Files (x.sql, x.sql.out) and folders")->required()->check(CLI::ExistingPath);
  auto* update = command->add_flag("--update", test.update, "Rewrite the answers with iskra's own");
  command->add_option("--filter", test.filter, "Check only the queries whose text or file name contains this");
  command->add_flag("--names", test.compares_names, "Also compare the columns' names");
  command->add_option("--junit", test.junit, "Write a JUnit XML report")->option_text("FILE")->excludes(update);
  command->add_option("--known-differences", test.known_differences, "A list of the queries that must fail")
      ->check(CLI::ExistingFile)
      ->excludes(update);
  std::vector<std::string> ways = {"all"};
  for (const Replay& replay : replays) ways.emplace_back(replay.name);
  command->add_option("--replay", test.replays, "Run on other paths through the engine")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(CLI::IsMember(ways))
      ->excludes(update);
  return command;
}

/// The one option for writing may stand anywhere.
void take_option(const std::string& assignment, Arguments& arguments) {
  const std::string lower = ascii_lower(assignment);
  if (lower == "escapeformulas=true" || lower == "escapeformulas=false") {
    arguments.escapes_formulas = lower.ends_with("true");
  } else if (lower.starts_with("escapeformulas=")) {
    throw CLI::ValidationError("--option", "escapeFormulas is true or false");
  } else if (arguments.tables.empty()) {
    throw CLI::ValidationError("--option", "it must follow a --table");
  } else {
    arguments.tables.back().options.push_back(assignment);
  }
}

void fix_clock(const std::string& text, Options& options) {
  const auto now = parse_timestamp(text, *TimeZone::named(options.time_zone), {});
  if (!now) throw CLI::ValidationError("--now", text + " is not a timestamp");
  options.now.emplace(std::chrono::microseconds(now->micros));
}

/// The order of these options matters: scripts run in it, and an `--option` belongs to the `--table` before it.
void take_in_order(const CLI::App& app, Arguments& arguments) {
  std::map<const CLI::Option*, std::size_t> taken;
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    const std::string& value = option->results().at(taken[option]++);
    if (name == "--execute" || name == "--file") arguments.scripts.push_back({name == "--file", value});
    if (name == "--table") {
      arguments.tables.push_back({value.substr(0, value.find('=')), value.substr(value.find('=') + 1)});
    }
    if (name == "--option") take_option(value, arguments);
    if (name == "--var" || name == "--param") {
      auto& values = name == "--var" ? arguments.options.variables : arguments.parameters;
      values[value.substr(0, value.find('='))] = value.substr(value.find('=') + 1);
    }
  }
}

}  // namespace

const std::map<std::string, Mode>& mode_names() {
  static const std::map<std::string, Mode> names = {
      {"standard", Mode::standard}, {"ansi", Mode::ansi}, {"legacy", Mode::legacy}};
  return names;
}

const std::map<std::string, PrintFormat>& format_names() {
  static const std::map<std::string, PrintFormat> names = {{"table", PrintFormat::table},
                                                           {"tsv", PrintFormat::tsv},
                                                           {"csv", PrintFormat::csv},
                                                           {"jsonl", PrintFormat::jsonl},
                                                           {"none", PrintFormat::none}};
  return names;
}

std::variant<Arguments, int> parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  arguments.options.allow_files = true;
  arguments.options.allow_writes = true;
  arguments.options.threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));

  CLI::App app("Runs Spark SQL without a JVM. With no -e or -f, it reads a terminal or standard input.", "iskra");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_version_flag("--version", "iskra " ISKRA_VERSION);
  const auto repeated = [&app](const char* flags, const char* value, const std::string& description) {
    return app.add_option(flags, description)->option_text(value)->take_all();
  };
  const std::vector<CLI::Option*> for_scripts = {
      repeated("-e,--execute", "SQL", "Run statements separated by ; (a bare expression is one)"),
      repeated("-f,--file", "FILE", "Run a script")->check(CLI::ExistingFile),
      add_choice(app, "--format", arguments.format, format_names(), "How results are printed (default: table)"),
      app.add_option("-o,--output", arguments.output, "Write the last result to a file; its extension gives the format")
          ->option_text("FILE")
          ->check([](const std::string& path) {
            return can_write(path) ? "" : path + " does not end in " + std::string(writable_extensions);
          }),
      app.add_flag("--keep-going", arguments.keeps_going, "Report a statement's error, and go on with the next"),
      app.add_flag("--timer", arguments.timer, "Print each statement's time to standard error")};
  repeated("--table", "NAME=PATH", "Read a file, a folder, or - for standard input, as a table")
      ->check(check_assignment);
  repeated("--option", "KEY=VALUE", "A reader option for the --table before it, or escapeFormulas=true for CSV output")
      ->check(check_assignment);
  repeated("--var", "NAME=TEXT", "A value for ${NAME}")->check(check_assignment);
  repeated("--param", "NAME=LITERAL", "A value for :NAME")->check(check_assignment);
  std::string now;
  app.add_option("--now", now, "Fix the clock")->option_text("TIMESTAMP");
  add_options(app, arguments.options);
  TestArguments test;
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  CLI::App* test_command = add_test(app, test);
  const CLI::App* reference = app.add_subcommand("reference", "Print the function reference as Markdown");
  app.require_subcommand(0, 1);
  for (CLI::Option* option : for_scripts) test_command->excludes(option);

  try {
    app.parse(count, words);
    take_in_order(app, arguments);
    if (app.count("--now") > 0) fix_clock(now, arguments.options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_wrong_usage;
  }
  if (test_command->parsed()) arguments.test = std::move(test);
  arguments.prints_reference = reference->parsed();
  return arguments;
}

}  // namespace iskra
