#pragma once

#include <optional>
#include <string_view>

namespace iskra::inline functions {

/// The parts of a URI, as they are written.
struct Uri {
  using Part = std::optional<std::string_view>;
  Part scheme;
  Part authority;
  Part user;
  Part host;
  Part path;
  Part query;
  Part fragment;
  /// The path with its query.
  Part file;
};

/// Reads valid UTF-8 as `java.net.URI` does, by RFC 2396. Nothing where that refuses it.
std::optional<Uri> parse_uri(std::string_view text);

}  // namespace iskra::inline functions
