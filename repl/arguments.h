// The command line.
#pragma once

#include <iskra/options.h>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/print.h"

namespace iskra {

inline constexpr int exit_failed = 1;
inline constexpr int exit_wrong_usage = 2;

const std::map<std::string, Mode>& mode_names();
const std::map<std::string, PrintFormat>& format_names();

struct TestArguments {
  std::vector<std::string> paths;
  bool update = false;
  bool compares_names = false;
  std::string filter;
  std::string junit;
  std::string known_differences;
  std::vector<std::string> replays = {"plain"};
};

struct TableArgument {
  std::string name;
  std::string path;
  /// Each is `key=value`.
  std::vector<std::string> options;
};

struct Arguments {
  struct Script {
    bool is_file;
    std::string text_or_path;
  };

  Options options;
  std::vector<Script> scripts;
  std::vector<TableArgument> tables;
  /// The SQL text of each `:name`.
  std::map<std::string, std::string> parameters;
  PrintFormat format = PrintFormat::table;
  std::string output;
  bool escapes_formulas = false;
  bool timer = false;
  bool keeps_going = false;
  std::optional<TestArguments> test;
  bool prints_reference = false;
};

/// The arguments, or the exit status where help or a usage error has been printed.
std::variant<Arguments, int> parse_arguments(int count, const char* const* words);

}  // namespace iskra
