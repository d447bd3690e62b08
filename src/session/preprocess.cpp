// What changes a statement's text before it is parsed: ${name}, the settings for quotes, `?` and IDENTIFIER.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "expr/program.h"
#include "session/statement.h"
#include "syntax/parse.h"
#include "syntax/script.h"

namespace iskra::inline session {
namespace {

constexpr auto npos = std::string_view::npos;

std::string variable_value(const Catalog& catalog, std::string_view name) {
  if (name.starts_with("env:") || name.starts_with("system:")) {
    throw not_implemented(fmt::format("${{{}}}", name), {},
                          "SQL text never reads the host's environment; pass the value with --var.");
  }
  std::optional<std::string> value = setting_value(catalog, name);
  for (const std::string_view prefix : {"hivevar:", "hiveconf:", "spark:", "sparkconf:"}) {
    if (!value && name.starts_with(prefix)) value = setting_value(catalog, name.substr(prefix.size()));
  }
  if (value) return *value;
  throw Error("UNRESOLVED_VARIABLE", fmt::format("${{{0}}} has no value. Give it one with `SET {0} = ...` or --var, or "
                                                 "keep the text with `SET spark.sql.variable.substitute=false`.",
                                                 name));
}

/// A value may name further variables.
void substitute_variables(std::string_view text, const Catalog& catalog, const Limits& limits, std::string& out,
                          int depth = 0) {
  constexpr int deepest = 8;
  for (std::size_t start = 0; (start = text.find("${")) != npos;) {
    check_interrupt();
    const std::size_t end = text.find_first_of("} \t\r\n", start);
    if (end == npos) break;
    const bool is_reference = text[end] == '}' && end > start + 2;
    out += text.substr(0, is_reference ? start : end);
    if (is_reference) {
      if (depth == deepest || out.size() > limits.statement_size) {
        throw Error("LIMIT_EXCEEDED.STATEMENT_SIZE", fmt::format("{} refers to itself, or stands for too much text.",
                                                                 text.substr(start, end + 1 - start)));
      }
      substitute_variables(variable_value(catalog, text.substr(start + 2, end - start - 2)), catalog, limits, out,
                           depth + 1);
    }
    text.remove_prefix(is_reference ? end + 1 : end);
  }
  out += text;
}

/// Puts a text in quotes, with `escape` before each of the `special` characters.
std::string in_quotes(std::string_view text, char quote, std::string_view special, char escape) {
  std::string out(1, quote);
  for (const char c : text) {
    if (special.find(c) != npos) out += escape;
    out += c;
  }
  return out + quote;
}

bool is_string(std::string_view token) { return token.size() > 1 && (token.back() == '\'' || token.back() == '"'); }

/// A string token as the default settings would have it written.
std::string respelt(std::string_view token, const Settings& settings) {
  const std::string_view body = token.substr(1, token.size() - 2);
  if (token.front() == '"' && settings.has_double_quoted_names && !settings.is_legacy()) {
    std::string name;
    for (std::size_t at = 0; at < body.size(); at += body[at] == '"' ? 2 : 1) name += body[at];
    return in_quotes(name, '`', "`", '`');
  }
  return settings.keeps_backslashes ? in_quotes(body, '\'', "'\\", '\\') : std::string(token);
}

/// The position of the parenthesis that closes `IDENTIFIER(`, or 0 where that does not stand at `at`.
std::size_t end_of_identifier(std::span<const std::string_view> tokens, std::size_t at) {
  if (!same_name(tokens[at], "identifier") || (at > 0 && tokens[at - 1] == ":")) return 0;
  int depth = 0;
  for (std::size_t end = at + 1; end < tokens.size() && tokens[at + 1] == "("; ++end) {
    depth += (tokens[end] == "(" ? 1 : 0) - (tokens[end] == ")" ? 1 : 0);
    if (depth == 0) return end;
  }
  return 0;
}

Error too_many_parts(const Span& span) {
  return {"IDENTIFIER_TOO_MANY_NAME_PARTS", "Only a name of one part can stand here.", span};
}

/// The value of `SET key = value` is no SQL.
bool is_setting(std::span<const std::string_view> tokens) {
  return tokens.size() > 1 && same_name(tokens[0], "set") &&
         std::ranges::none_of(std::array{"var", "variable", "time", "catalog"},
                              [&](std::string_view word) { return same_name(tokens[1], word); });
}

}  // namespace

/// The name that the expression in these tokens spells, with each part in backticks.
std::string Statement::identifier(std::span<const std::string_view> tokens, int& markers) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    // Strings and parameters that stand side by side are joined.
    const bool follows_text = (i > 0 && is_string(tokens[i - 1])) || (i > 1 && tokens[i - 2] == ":");
    text.append(follows_text && (is_string(tokens[i]) || tokens[i] == ":") ? " || " : " ");
    text += tokens[i] == "?" ? fmt::format(":_{}", ++markers) : tokens[i];
  }
  const bool has_query = std::ranges::any_of(tokens, [](std::string_view token) { return same_name(token, "select"); });
  NodePtr value = has_query ? nullptr : query_.bind_alone(*parse_expression(text, context_.options().limits));
  if (!value || !value->is_foldable())
    throw Error("NOT_A_CONSTANT_STRING.NOT_CONSTANT", "IDENTIFIER takes a constant.");
  value = compute_constant(value, context_);
  if (!value->type.is(Kind::string) || value->is_null())
    throw Error("NOT_A_CONSTANT_STRING.WRONG_TYPE", "IDENTIFIER takes a string that is not NULL.");
  const std::vector<std::string_view> parts = token_texts(value->constant().as<std::string_view>());
  if (parts.empty()) throw Error("PARSE_EMPTY_STATEMENT", "IDENTIFIER was given an empty name.");
  std::string name;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string_view part = parts[i];
    const bool is_quoted =
        part.size() > 1 && part.starts_with('`') && std::ranges::count(part, '`') % 2 == 0 && part.ends_with('`');
    const bool is_word = ascii_lower(part).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == npos;
    if (parts.size() % 2 == 0 || (i % 2 == 0 ? !is_quoted && !is_word : part != ".")) {
      throw Error("PARSE_SYNTAX_ERROR",
                  fmt::format("{} is no name.", excerpt(value->constant().as<std::string_view>())));
    }
    name += is_word ? fmt::format("`{}`", part) : part;
  }
  return name;
}

std::shared_ptr<const ast::Statement> Statement::parse(std::string_view text) {
  const Settings& settings = catalog_.settings;
  const Limits& limits = context_.options().limits;
  std::string substituted;
  if (settings.substitutes_variables && text.find("${") != npos) {
    substitute_variables(text, catalog_, limits, substituted);
    text = substituted;
  }
  const bool respells = settings.has_double_quoted_names || settings.keeps_backslashes;
  const bool may_change = text.size() <= limits.statement_size &&
                          (respells || text.find('?') != npos || ascii_lower(text).find("identifier") != npos);
  const std::vector<std::string_view> tokens = may_change ? token_texts(text) : std::vector<std::string_view>();
  std::string plain;
  std::vector<std::pair<std::size_t, std::size_t>> names;
  std::size_t copied = 0;
  int markers = 0;
  for (std::size_t i = is_setting(tokens) ? tokens.size() : 0; i < tokens.size(); ++i) {
    plain += text.substr(copied, tokens[i].data() - text.data() - copied);
    if (const std::size_t end = end_of_identifier(tokens, i)) {
      if (i > 1 && tokens[i - 1] == "(" && same_name(tokens[i - 2], "extract"))
        throw Error("PARSE_SYNTAX_ERROR", "The field of `extract` is a keyword, not a name.");
      const std::string name = identifier(std::span(tokens).subspan(i + 2, end - i - 2), markers);
      // The parser would take a window's second part for a field.
      if (i > 0 && same_name(tokens[i - 1], "over") && token_texts(name).size() > 1) throw too_many_parts({});
      names.emplace_back(plain.size(), plain.size() + name.size());
      plain += name + ' ';
      i = end;
    } else if (tokens[i] == "?") {
      plain += fmt::format(":_{} ", ++markers);
    } else {
      plain += respells && is_string(tokens[i]) ? respelt(tokens[i], settings) : tokens[i];
    }
    copied = tokens[i].data() + tokens[i].size() - text.data();
  }
  try {
    return parse_statement(plain.append(text.substr(copied)), limits, settings.timestamp_kind());
  } catch (const Error& error) {
    const auto holds_error = [at = error.span().begin](const auto& name) {
      return name.first < at && at < name.second;
    };
    if (std::ranges::none_of(names, holds_error)) throw;
    throw too_many_parts(error.span());
  }
}

}  // namespace iskra::inline session
