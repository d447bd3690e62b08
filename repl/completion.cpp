#include "completion.h"

#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "arguments.h"
#include "base/names.h"
#include "commands.h"
#include "functions/builtins.h"

namespace iskra {
namespace {

using Names = std::vector<std::string>;

constexpr auto keywords = std::to_array<std::string_view>(
    {"between",   "bigint",    "binary",   "boolean", "case",      "create",    "cross",    "current", "decimal",
     "declare",   "describe",  "distinct", "drop",    "else",      "except",    "explain",  "false",   "following",
     "from",      "function",  "group",    "having",  "insert",    "intersect", "interval", "into",    "lateral",
     "limit",     "null",      "nulls",    "offset",  "options",   "order",     "outer",    "over",    "parquet",
     "partition", "preceding", "range",    "replace", "reset",     "return",    "rows",     "select",  "show",
     "table",     "temporary", "then",     "true",    "unbounded", "union",     "using",    "values",  "view",
     "when",      "where",     "window",   "with"});

bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

void add_fields(std::span<const Field> fields, Names& names) {
  for (const Field& field : fields) names.push_back(field.name);
}

/// The fields of the structs in a type, at any depth.
void add_nested_fields(const Type& type, Names& names) {
  if (type.is(Kind::structure)) add_fields(type.fields(), names);
  for (const Field& field : (type.is(Kind::map) ? type.element() : type).fields()) add_nested_fields(field.type, names);
}

Names sql_names(const Session& session, std::string_view word, bool follows_dot) {
  Names names;
  for (const std::string& table : session.table_names()) {
    try {
      const Schema columns = session.columns_of(table);
      if (follows_dot) add_nested_fields(Type::structure(columns), names);
      if (!follows_dot) add_fields(columns, names);
    } catch (const Error&) {
      continue;  // a view that no longer binds has no columns to offer
    }
  }
  if (follows_dot) return names;
  for (const Names& more : {session.table_names(), session.function_names(), builtins().names()}) {
    names.append_range(more);
  }
  const bool is_upper = word != ascii_lower(word);
  for (const std::string_view keyword : keywords)
    names.push_back(is_upper ? ascii_upper(keyword) : std::string(keyword));
  return names;
}

Names paths_near(std::string_view word) {
  const std::string folder(word.substr(0, word.rfind('/') + 1));
  Names paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    paths.push_back(folder + entry.path().filename().native() + (entry.is_directory(ignored) ? "/" : ""));
  }
  return paths;
}

template <class Value>
Names keys_of(const std::map<std::string, Value>& choices) {
  Names names;
  for (const auto& [name, value] : choices) names.push_back(name);
  return names;
}

Names command_words(const Session& session, std::string_view command, std::string_view word) {
  if (command == ".load" || command == ".read") return paths_near(word);
  if (command == ".use") return session.table_names();
  if (command == ".mode") return keys_of(mode_names());
  if (command == ".format") return keys_of(format_names());
  return command == ".help" ? builtins().names() : Names{"on", "off"};
}

}  // namespace

Completions complete(const Session& session, std::string_view line) {
  const std::string_view command = line.starts_with('.') ? line.substr(0, line.find(' ')) : "";
  std::string_view word = line.substr(line.rfind(' ') + 1);
  Names names;
  if (!command.empty() && command != ".type" && command != ".trace") {
    names = command == line ? command_names() : command_words(session, command, word);
  } else if (std::ranges::count(line, '`') % 2 == 1) {
    word = line.substr(line.rfind('`') + 1);
    names = paths_near(word);
  } else {
    word = {std::find_if_not(line.rbegin(), line.rend(), is_in_name).base(), line.end()};
    const bool follows_dot = line.substr(0, line.size() - word.size()).ends_with('.');
    if (!word.empty() || follows_dot) names = sql_names(session, word, follows_dot);
  }
  std::erase_if(names, [word](const std::string& name) { return !same_name(name.substr(0, word.size()), word); });
  std::ranges::stable_sort(names, {}, ascii_lower);
  names.erase(std::unique(names.begin(), names.end(), same_name), names.end());
  return {word.size(), std::move(names)};
}

}  // namespace iskra
