#include "functions/url/uri.h"

#include <arpa/inet.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/hex.h"
#include "base/utf8.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

bool is_alphanumeric(char c) { return digit_value(c) < 36; }
bool is_letter(char c) { return is_alphanumeric(c) && !is_digit(c); }

/// Whether a part has only letters, digits, marks, escapes, visible characters beyond ASCII, and these others.
bool is_made_of(string_view part, string_view others) {
  while (!part.empty()) {
    const char32_t code = take_code_point(part);
    const auto c = static_cast<char>(code);
    if (code >= 0x80) {
      if (u_isISOControl(static_cast<UChar32>(code)) != 0 || u_isJavaSpaceChar(static_cast<UChar32>(code)) != 0)
        return false;
    } else if (c == '%') {
      if (part.size() < 2 || digit_value(part[0]) >= 16 || digit_value(part[1]) >= 16) return false;
    } else if (!is_alphanumeric(c) && !string_view("_-!.~'()*;:&=+$,").contains(c) && !others.contains(c)) {
      return false;
    }
  }
  return true;
}

bool is_ipv4(string_view host) {
  Scanner scanner(host);
  for (int part = 0; part < 4; ++part) {
    if ((part > 0 && !scanner.skip('.')) || scanner.take_number(1, 9).value_or(256) > 255) return false;
  }
  return scanner.done();
}

/// In brackets, perhaps with a scope after a `%`.
bool is_ipv6(string_view host) {
  if (!host.starts_with('[') || !host.ends_with(']') || host.ends_with("%]")) return false;
  std::array<unsigned char, 16> address{};
  return inet_pton(AF_INET6, std::string(host.substr(1, host.find_first_of("%]") - 1)).c_str(), address.data()) == 1;
}

bool is_host_name(string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '-' || c == '.'; };
  if (host.empty() || !is_alphanumeric(host.front()) || !is_alphanumeric(host.back())) return false;
  const std::size_t last_dot = host.rfind('.');
  return std::ranges::all_of(host, is_allowed) && !host.contains("..") && !host.contains(".-") &&
         !host.contains("-.") && (last_dot == string_view::npos || is_letter(host[last_dot + 1]));
}

/// An authority that is not `user@host:port` may still be valid, but has no such parts.
bool read_authority(string_view authority, Uri& uri) {
  uri.authority = authority;
  const std::size_t at = authority.find('@');
  const Uri::Part user = at == string_view::npos ? Uri::Part() : authority.substr(0, at);
  Scanner server(authority.substr(at + 1));
  const string_view host =
      server.take(server.rest().starts_with('[') ? server.rest().find(']') + 1 : server.rest().find(':'));
  const std::int64_t port = server.skip(':') ? server.take_number(0, 18).value_or(0) : 0;
  if (!server.done() || port != static_cast<std::int32_t>(port) || !is_made_of(user.value_or(""), "") ||
      !(is_host_name(host) || is_ipv4(host) || is_ipv6(host))) {
    return is_made_of(authority, "@");
  }
  uri.user = user;
  uri.host = host;
  return true;
}

}  // namespace

std::optional<Uri> parse_uri(string_view text) {
  constexpr string_view in_query = "@/?[]";
  Uri uri;
  if (const std::size_t hash = text.find('#'); hash != string_view::npos) {
    uri.fragment = text.substr(hash + 1);
    text = text.substr(0, hash);
    if (!is_made_of(*uri.fragment, in_query)) return std::nullopt;
  }
  if (const std::size_t end = text.find_first_of(":/?"); end != string_view::npos && text[end] == ':') {
    const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '+' || c == '-' || c == '.'; };
    uri.scheme = text.substr(0, end);
    if (!is_letter(text.front()) || !std::ranges::all_of(*uri.scheme, is_allowed)) return std::nullopt;
    text.remove_prefix(end + 1);
    if (!text.starts_with('/')) return !text.empty() && is_made_of(text, in_query) ? std::optional(uri) : std::nullopt;
  }
  if (text.starts_with("//")) {
    const string_view authority = text.substr(2, text.find_first_of("/?", 2) - 2);
    text.remove_prefix(2 + authority.size());
    if (authority.empty() ? text.empty() && !uri.fragment : !read_authority(authority, uri)) return std::nullopt;
  }
  uri.file = text;
  uri.path = text.substr(0, text.find('?'));
  if (uri.path->size() < text.size()) uri.query = text.substr(uri.path->size() + 1);
  return is_made_of(*uri.path, "@/") && is_made_of(uri.query.value_or(""), in_query) ? std::optional(uri)
                                                                                     : std::nullopt;
}

}  // namespace iskra::inline functions
