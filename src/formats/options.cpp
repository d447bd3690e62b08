#include "formats/options.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "types/number_text.h"
#include "types/time_zone.h"

namespace iskra::inline formats {
namespace {

[[noreturn]] void refuse_value(std::string_view key, std::string_view expected, std::string_view value) {
  throw Error("INVALID_OPTIONS.VALUE", fmt::format("The option `{}` is {}, not {}.", key, expected, excerpt(value)));
}

void check_flags(const FormatOptions& options, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) static_cast<void>(options.flag(key, false));
}

}  // namespace

FormatOptions::FormatOptions(std::initializer_list<std::pair<std::string_view, std::string_view>> options) {
  for (const auto& [key, value] : options) set(key, value);
}

void FormatOptions::set(std::string_view key, std::string_view value) { values_[ascii_lower(key)] = value; }

void FormatOptions::set_default(std::string_view key, std::string_view value) {
  values_.emplace(ascii_lower(key), value);
}

std::optional<std::string> FormatOptions::find(std::string_view key) const {
  const auto found = values_.find(ascii_lower(key));
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::string FormatOptions::text(std::string_view key, std::string_view fallback) const {
  return find(key).value_or(std::string(fallback));
}

bool FormatOptions::flag(std::string_view key, bool fallback) const {
  const auto value = find(key);
  if (!value) return fallback;
  if (same_name(*value, "true") || same_name(*value, "false")) return same_name(*value, "true");
  refuse_value(key, "true or false", *value);
}

char FormatOptions::character(std::string_view key, char fallback) const {
  const auto value = find(key);
  if (!value) return fallback;
  if (value->size() <= 1) return value->empty() ? '\0' : value->front();
  refuse_value(key, "one ASCII character", *value);
}

ParseMode FormatOptions::mode() const {
  // Spark takes a mode that it does not know for PERMISSIVE.
  const std::string name = text("mode", "");
  if (same_name(name, "failfast")) return ParseMode::fail_fast;
  return same_name(name, "dropmalformed") ? ParseMode::drop_malformed : ParseMode::permissive;
}

std::optional<std::string> FormatOptions::record_separator() const {
  const auto value = find("lineSep");
  if (value == "") refuse_value("lineSep", "one or more characters", "");
  return value == "\n" || value == "\r\n" || value == "\r" ? std::nullopt : value;
}

void FormatOptions::allow_only(std::string_view key, std::initializer_list<std::string_view> values) const {
  const auto value = find(key);
  if (!value || std::ranges::any_of(values, [&](auto allowed) { return same_name(*value, allowed); })) return;
  throw not_implemented(fmt::format("the option `{}` with the value {}", key, excerpt(*value)));
}

void check_shared_options(const FormatOptions& options) {
  check_flags(options, {"multiLine", "enableDateTimeParsingFallback"});
  if (const auto ratio = options.find("samplingRatio"); ratio && !parse_double(*ratio)) {
    refuse_value("samplingRatio", "a number", *ratio);
  }
  if (const auto zone = options.find("timeZone")) TimeZone::named(*zone);
  const std::string encoding = options.text("encoding", options.text("charset", "UTF-8"));
  UErrorCode status = U_ZERO_ERROR;
  ucnv_close(ucnv_open(encoding.c_str(), &status));
  if (U_FAILURE(status) != 0) {
    throw Error("INVALID_PARAMETER_VALUE.CHARSET", fmt::format("There is no encoding {}.", excerpt(encoding)));
  }
  constexpr auto codecs =
      std::to_array<std::string_view>({"none", "uncompressed", "bzip2", "deflate", "gzip", "lz4", "snappy"});
  const std::string codec = options.text("compression", "none");
  if (!std::ranges::contains(codecs, ascii_lower(codec)) && !codec.starts_with("org.apache.hadoop.io.compress.")) {
    throw Error("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
                fmt::format("There is no compression {}.", excerpt(codec)));
  }
}

void check_csv_options(const FormatOptions& options) {
  check_shared_options(options);
  check_flags(options, {"header", "inferSchema", "preferDate", "enforceSchema", "columnPruning", "quoteAll",
                        "escapeQuotes", "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace"});
  for (const auto* key : {"maxColumns", "maxCharsPerColumn", "inputBufferSize"}) {
    const std::string value = options.text(key, "0");
    const auto number = parse_integer(value);
    if (!number || !std::in_range<std::int32_t>(*number)) refuse_value(key, "an integer", value);
  }
}

void check_json_options(const FormatOptions& options) {
  check_shared_options(options);
  check_flags(options, {"primitivesAsString", "prefersDecimal", "inferTimestamp", "dropFieldIfAllNull", "pretty",
                        "ignoreNullFields", "writeNonAsciiCharacterAsCodePoint", "useUnsafeRow", "allowComments",
                        "allowSingleQuotes", "allowUnquotedFieldNames", "allowNumericLeadingZeros",
                        "allowNonNumericNumbers", "allowBackslashEscapingAnyCharacter", "allowUnquotedControlChars"});
  static_cast<void>(options.record_separator());
}

}  // namespace iskra::inline formats
