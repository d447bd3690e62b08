#include "formats/json/writer.h"

#include <cmath>
#include <utility>

#include "base/interrupt.h"
#include "base/scratch_text.h"
#include "types/decimal.h"
#include "types/number_text.h"
#include "vector/value_text.h"
#include "vector/variant_cells.h"

namespace iskra::inline formats {
namespace {

/// JSON has no number for NaN and the infinities, so they are strings.
template <class Float>
void append_float(std::string& out, Float value) {
  if (!std::isfinite(value)) out += '"';
  append_number(out, value);
  if (!std::isfinite(value)) out += '"';
}

}  // namespace

void append_json_number(std::string& out, double value) { append_float(out, value); }

JsonWriter::JsonWriter(const FormatOptions& options, const Settings& settings, bool exact)
    : times_(options, settings, exact),
      exact_(exact),
      omits_nulls_(options.flag("ignoreNullFields", true)),
      pretty_(options.flag("pretty", false)),
      escapes_(options.flag("writeNonAsciiCharacterAsCodePoint", false) ? JsonEscapes::beyond_ascii
                                                                        : JsonEscapes::none) {}

[[gnu::noinline]] void JsonWriter::append(std::string& out, Cell value, const Type& type, int depth) const {
  if (value.is_null()) {
    out += "null";
    return;
  }
  switch (type.kind()) {
    case Kind::int32:
      return append_number(out, std::int64_t{value.as<std::int32_t>()});
    case Kind::int64:
      return append_number(out, value.as<std::int64_t>());
    case Kind::float32:
      return append_float(out, value.as<float>());
    case Kind::float64:
      return append_float(out, value.as<double>());
    case Kind::decimal:
      return append_decimal(out, {value.as<Int128>(), type.scale()}, !exact_);
    case Kind::string:
      return append_json_string(out, value.as<std::string_view>(), escapes_);
    case Kind::binary:
      append_base64(out += '"', value.as<std::string_view>());
      out += '"';
      return;
    case Kind::variant:
      return append_json(out, variant_in(value), times_.zone());
    case Kind::array:
      return append_array(out, value, type.element(), depth);
    case Kind::map:
    case Kind::structure:
      return append_object(out, value, type, depth);
    default:
      break;
  }
  if (type.is(Kind::boolean) || type.is_integral())
    return append_text(out, value, type, TextStyle::cast, times_.zone());
  thread_local std::string text;
  text.clear();
  if (type.is_datetime()) {
    times_.append(text, value, type.kind());
  } else {
    append_text(text, value, type, TextStyle::cast, times_.zone());
  }
  append_json_string(out, text, escapes_);
}

[[gnu::flatten]] void JsonWriter::append_array(std::string& out, Cell array, const Type& element, int depth) const {
  out += '[';
  InterruptPoller poller;
  for (Index i = 0; i < array.length(); ++i, poller.step()) {
    check_growth(out);
    if (i > 0) out += ',';
    if (pretty_) out += ' ';
    append(out, array.element(i), element, depth);
  }
  if (pretty_) out += ' ';
  out += ']';
}

[[gnu::flatten]] void JsonWriter::append_object(std::string& out, Cell value, const Type& type, int depth) const {
  const bool is_map = type.is(Kind::map);
  const Index count = is_map ? value.length() : static_cast<Index>(type.fields().size());
  bool is_empty = true;
  out += '{';
  InterruptPoller poller;
  for (Index i = 0; i < count; ++i, poller.step()) {
    const Cell member = is_map ? value.element(i).field(1) : value.field(i);
    if (!is_map && omits_nulls_ && member.is_null()) continue;
    check_growth(out);
    if (!std::exchange(is_empty, false)) out += ',';
    if (pretty_) break_line(out, depth + 1);
    if (is_map) {
      append_key(out, value.element(i).field(0), type.key());
    } else {
      append_json_string(out, type.fields()[i].name, escapes_);
    }
    if (pretty_) out += ' ';
    out += ':';
    if (pretty_) out += ' ';
    append(out, member, is_map ? type.value() : type.fields()[i].type, depth + 1);
  }
  if (pretty_ && is_empty) out += ' ';
  if (pretty_ && !is_empty) break_line(out, depth);
  out += '}';
}

namespace {

/// Spark names a member by its key's internal form, in which a date or a time is a count.
void append_internal(std::string& out, Cell key, const Type& type, const TimeZone& zone) {
  if (key.is_null()) {
    out += "null";
  } else if (type.is_nested()) {
    const bool is_record = type.is(Kind::structure);
    out += '[';
    for (Index i = 0; i < (is_record ? std::ssize(type.fields()) : key.length()); ++i) {
      if (i > 0) out += ',';
      append_internal(out, is_record ? key.field(i) : key.element(i), type.fields()[is_record ? i : 0].type, zone);
    }
    out += ']';
  } else if (type.is_datetime() || type.is_ansi_interval()) {
    append_number(out, key.vector->storage == Storage::int32 ? key.as<std::int32_t>() : key.as<std::int64_t>());
  } else if (type.is(Kind::decimal)) {
    append_decimal(out, {key.as<Int128>(), type.scale()}, true);
  } else {
    append_text(out, key, type, TextStyle::cast, zone);
  }
}

}  // namespace

[[gnu::noinline]] void JsonWriter::append_key(std::string& out, Cell key, const Type& type) const {
  if (type.is(Kind::string)) return append_json_string(out, key.as<std::string_view>(), escapes_);
  std::string text;
  if (exact_) {
    append_text(text, key, type, TextStyle::cast, times_.zone());
  } else {
    append_internal(text, key, type, times_.zone());
  }
  append_json_string(out, text, escapes_);
}

void JsonWriter::break_line(std::string& out, int depth) {
  (out += '\n').append(2 * static_cast<std::size_t>(depth), ' ');
}

}  // namespace iskra::inline formats
