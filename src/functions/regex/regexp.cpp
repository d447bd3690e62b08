// Testing, extracting and replacing by a regular expression.
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/regex/regex.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::string_view;

/// For a function of a text and a pattern, whose `body` takes the call and a Matcher and returns an optional.
template <class Body>
Function::Bind on_matches(Body body) {
  return [body](Binding& binding) {
    const Prepared<Regex> regexes(binding, 1);
    return apply(binding, scalar([regexes, body](Call& call, string_view text, string_view pattern) {
                   const Regex& regex = regexes(pattern);
                   if (!regex.check(call)) return decltype(body(call, regex, std::declval<Matcher&>()))();
                   Matcher matcher(call, regex, text);
                   return body(call, regex, matcher);
                 }));
  };
}

/// The group that the third argument names. Spark checks it only where there is a match.
std::optional<string_view> chosen_group(Call& call, const Regex& regex, const Matcher& match) {
  const auto group = call.at(2).as<int32_t>();
  if (group >= 0 && static_cast<std::size_t>(group) <= regex.groups()) return match.group(group);
  return call.fail_always("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
                          "The pattern has {} groups, so there is no group {}; 0 is the whole match.", regex.groups(),
                          group);
}

Function::Bind with_index(Function::Bind bind) {
  return [bind = std::move(bind)](Binding& binding) {
    binding.expect_one_of(2, {Kind::int32});
    return bind(binding);
  };
}

NodePtr bind_extract_all(Binding& binding) {
  const Prepared<Regex> regexes(binding, 1);
  const auto extract = [regexes](Call& call, Builder& out, string_view text, string_view pattern, int32_t /*group*/) {
    const Regex& regex = regexes(pattern);
    if (!regex.check(call)) return;
    for (Matcher matcher(call, regex, text); matcher.find();) {
      const std::optional<string_view> group = chosen_group(call, regex, matcher);
      if (!group) return;
      out.elements().append(*group);
    }
    out.close();
  };
  return apply(binding, scalar(extract), Type::array(Kind::string));
}

/// After a `$`: a name in braces, or as many digits as still number a group.
std::optional<std::size_t> take_group(Scanner& replacement, const Regex& regex) {
  if (replacement.skip('{')) {
    const auto group = regex.group_named(replacement.take(replacement.rest().find('}')));
    return replacement.skip('}') ? group : std::nullopt;
  }
  std::optional<std::size_t> group = replacement.take_number(1, 1);
  for (Scanner ahead = replacement; group && *group <= regex.groups(); replacement = ahead) {
    const auto digit = ahead.take_number(1, 1);
    if (!digit || 10 * *group + *digit > regex.groups()) return group;
    group = 10 * *group + *digit;
  }
  return std::nullopt;
}

bool append_replacement(TextBuilder& out, string_view replacement, const Regex& regex, const Matcher& match) {
  for (Scanner scanner(replacement); !scanner.done();) {
    if (scanner.skip('$')) {
      const std::optional<std::size_t> group = take_group(scanner, regex);
      if (!group) return false;
      out.append(match.group(*group));
    } else {
      if (scanner.skip('\\') && scanner.done()) return false;
      out.append(scanner.take(1).front());
    }
  }
  return true;
}

std::optional<string_view> replace_matches(Call& call, string_view text, const Regex& regex, string_view replacement,
                                           std::size_t skipped) {
  if (!regex.check(call)) return std::nullopt;
  text = valid_text(call.arena(), text);
  TextBuilder out(call.arena());
  if (skipped > 0) {
    // The position counts UTF-16 units, and the pattern does not see what is before it.
    string_view rest = text;
    while (skipped > 0 && !rest.empty())
      skipped -= std::min<std::size_t>(skipped, take_code_point(rest) > 0xFFFF ? 2 : 1);
    if (rest.empty()) return text;
    out.append(text.substr(0, text.size() - rest.size()));
    text = rest;
  }
  Matcher matcher(call, regex, text);
  std::size_t copied = 0;
  for (; matcher.find(); copied = matcher.end()) {
    out.append(matcher.text().substr(copied, matcher.begin() - copied));
    if (append_replacement(out, replacement, regex, matcher)) continue;
    return call.fail_always("INVALID_REGEXP_REPLACE",
                            "In the replacement {}, a $ names no group, or a \\ escapes nothing.",
                            excerpt(replacement));
  }
  if (copied == 0 && out.size() == 0) return matcher.text();
  out.append(matcher.text().substr(copied));
  return out.finish();
}

NodePtr bind_replace(Binding& binding) {
  const Prepared<Regex> regexes(binding, 1);
  binding.expect_one_of(3, {Kind::int32});
  if (const Cell position = binding.expect_constant(3); !position.is_null() && position.as<int32_t>() < 1) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The position counts from 1.");
  }
  return apply(binding, scalar([regexes](Call& call, string_view text, string_view pattern, string_view replacement,
                                         int32_t position) {
                 return replace_matches(call, text, regexes(pattern), replacement, position - 1);
               }));
}

NodePtr bind_rlike(Binding& binding) {
  binding.display = fmt::format("{}({})", ascii_upper(binding.name()), binding.displayed_arguments());
  return on_matches([](Call&, const Regex&, Matcher& matcher) { return std::optional(matcher.find()); })(binding);
}

}  // namespace

void define_rlike(FunctionRegistry& registry) {
  registry.define("rlike", "Whether a Java regular expression matches somewhere in a text.")
      .alias("regexp")
      .alias("regexp_like")
      .parameters("str, regexp")
      .example("'order 66' RLIKE '[0-9]+$'", "true")
      .bind(bind_rlike);
}

void define_regexp(FunctionRegistry& registry) {
  registry.define("regexp_extract", "A group of a regular expression's first match; '' if there is none.")
      .parameters("str, regexp, idx = 1")
      .example("regexp_extract('v12.4', '([0-9]+)[.]([0-9]+)', 2)", "4")
      .bind(with_index(on_matches([](Call& call, const Regex& regex, Matcher& matcher) {
        return matcher.find() ? chosen_group(call, regex, matcher) : string_view();
      })));

  registry.define("regexp_extract_all", "A group of each match of a regular expression.")
      .parameters("str, regexp, idx = 1")
      .example("regexp_extract_all('a=1 b=22', '=([0-9]+)')", "[1, 22]")
      .bind(bind_extract_all);

  registry.define("regexp_substr", "A regular expression's first match; NULL if there is none, or it is empty.")
      .parameters("str, regexp")
      .example("regexp_substr('room 101', '[0-9]+')", "101")
      .bind(on_matches([](Call&, const Regex&, Matcher& matcher) {
        return matcher.find() && !matcher.group(0).empty() ? std::optional(matcher.group(0)) : std::nullopt;
      }));

  registry.define("regexp_count", "The number of a regular expression's matches.")
      .parameters("str, regexp")
      .example("regexp_count('a1b22c', '[0-9]+')", "2")
      .bind(on_matches([](Call&, const Regex&, Matcher& matcher) {
        int32_t count = 0;
        while (matcher.find()) ++count;
        return std::optional(count);
      }));

  registry.define("regexp_instr", "The position of a regular expression's first match, counted from 1; 0 if none.")
      .parameters("str, regexp, idx = 0")
      .example("regexp_instr('room 101', '[0-9]')", "6")
      .bind(with_index(on_matches([](Call&, const Regex&, Matcher& matcher) -> std::optional<int32_t> {
        return matcher.find() ? static_cast<int32_t>(utf16_length(matcher.text().substr(0, matcher.begin())) + 1) : 0;
      })));

  registry.define("regexp_replace", "The text with each match from a position on replaced. `$1` stands for a group.")
      .parameters("str, regexp, rep, position = 1")
      .example("regexp_replace('31.01.2024', '([0-9]+).([0-9]+).([0-9]+)', '$3-$2-$1')", "2024-01-31")
      .bind(bind_replace);
}

}  // namespace iskra::inline functions
