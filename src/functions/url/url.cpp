#include "base/hex.h"
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/regex/regex.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"
#include "functions/url/uri.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

// clang-format off
constexpr auto parts = std::to_array<std::pair<string_view, Uri::Part Uri::*>>({
    {"HOST", &Uri::host}, {"PATH", &Uri::path}, {"QUERY", &Uri::query}, {"REF", &Uri::fragment},
    {"PROTOCOL", &Uri::scheme}, {"FILE", &Uri::file}, {"AUTHORITY", &Uri::authority}, {"USERINFO", &Uri::user}});
// clang-format on

Uri::Part part_of(Call& call, string_view url, string_view name) {
  const std::optional<Uri> uri = parse_uri(valid_text(call.arena(), url));
  if (!uri) return call.fail("INVALID_URL", "{} is no valid URL.", excerpt(url));
  const auto* part = std::ranges::find(parts, name, [](const auto& entry) { return entry.first; });
  return part == parts.end() ? std::nullopt : (*uri).*(part->second);
}

/// Spark takes the key for a regular expression.
Uri::Part value_of(Call& call, string_view query, string_view key) {
  fmt::memory_buffer pattern;
  fmt::format_to(fmt::appender(pattern), "(&|^){}=([^&]*)", key);
  const Regex& regex = *Prepared<Regex>::cached({pattern.data(), pattern.size()});
  if (!regex.check(call)) return std::nullopt;
  Matcher matcher(call, regex, query);
  return matcher.find() && regex.groups() >= 2 ? Uri::Part(matcher.group(2)) : std::nullopt;
}

Function& with_url_parts(Function& function) {
  return function.parameters("url, partToExtract, key?")
      .overload(scalar([](Call& call, string_view url, string_view part) { return part_of(call, url, part); }))
      .overload(scalar([](Call& call, string_view url, string_view part, string_view key) {
        const Uri::Part query = part == "QUERY" ? part_of(call, url, part) : std::nullopt;
        return query ? value_of(call, *query, key) : std::nullopt;
      }));
}

string_view encode_form(Arena& arena, string_view text) {
  TextBuilder out(arena);
  for (const char& c : valid_text(arena, text)) {
    if (digit_value(c) < 36 || c == '.' || c == '-' || c == '*' || c == '_' || c == ' ') {
      out.append(c == ' ' ? '+' : c);
    } else {
      out.append('%');
      write_hex(out.extend(2), {&c, 1});
    }
  }
  return out.finish();
}

std::optional<string_view> decode_form(Call& call, string_view text) {
  TextBuilder out(call.arena());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out.append(text[at] == '+' ? ' ' : text[at]);
    } else if (at + 2 < text.size() && read_hex(out.extend(1), text.substr(at + 1, 2)) != nullptr) {
      at += 2;
    } else {
      return call.fail("CANNOT_DECODE_URL", "In {}, two hexadecimal digits must follow each %.", excerpt(text));
    }
  }
  return valid_text(call.arena(), out.finish());
}

}  // namespace

void define_url(FunctionRegistry& registry) {
  with_url_parts(registry.define(
                     "parse_url",
                     "A URL's HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO, or one key of its QUERY."))
      .example("parse_url('https://example.org/shop?item=7', 'QUERY', 'item')", "7")
      .lenient_in_legacy();

  with_url_parts(registry.define("try_parse_url", "As `parse_url`, but NULL for an invalid URL."))
      .example("try_parse_url('not a url', 'HOST')", "NULL")
      .lenient();

  registry.define("url_encode", "The text as a value in an HTML form.")
      .parameters("str")
      .example("url_encode('a&b c')", "a%26b+c")
      .overload(scalar([](Call& call, string_view text) { return encode_form(call.arena(), text); }));

  const Overload decode = scalar([](Call& call, string_view text) { return decode_form(call, text); });

  registry.define("url_decode", "The text in a value of an HTML form.")
      .parameters("str")
      .example("url_decode('a%26b+c')", "a&b c")
      .overload(decode);

  registry.define("try_url_decode", "As `url_decode`, but NULL for a faulty escape.")
      .parameters("str")
      .example("try_url_decode('100%')", "NULL")
      .lenient()
      .overload(decode);
}

}  // namespace iskra::inline functions
