#include "formats/json/reader.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <openssl/evp.h>

#include <algorithm>
#include <utility>

#include "base/names.h"
#include "formats/append.h"
#include "formats/corrupt.h"
#include "formats/json/copy.h"
#include "formats/json/to_variant.h"

namespace iskra::inline formats {
namespace {

constexpr std::size_t nowhere = ~std::size_t{0};

std::optional<std::string_view> decode_base64(Arena& arena, std::string_view text) {
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || padding > 2 || (padding > 0 && !text.ends_with('='))) return std::nullopt;
  char* bytes = arena.allocate_text(text.size());
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes), reinterpret_cast<const unsigned char*>(text.data()),
                      checked_count(std::ssize(text)));
  if (std::cmp_less(size, padding)) return std::nullopt;
  return std::string_view(bytes, static_cast<std::size_t>(size) - padding);
}

}  // namespace

/// Reads one record. Each `read_` function takes the whole of its value from the cursor, and appends nothing where
/// it returns false.
class JsonReader::Pass {
 public:
  Pass(const JsonReader& reader, JsonCursor& json) : reader_(reader), json_(json) {}

  bool read_root(Builder& out, const Shape& shape) {
    JsonToken token = json_.value();
    if (shape.type.is(Kind::variant)) return read_variant(out, token);
    if (reader_.is_one_variant_ && shape.children.empty()) json_.finish(token);
    if (reader_.is_one_variant_) return shape.children.empty() || read_variant(out.field(0), token);
    if (shape.type.is(Kind::structure) && token.kind() == JsonKind::object) return read_members(out, token, shape);
    if (shape.type.is(Kind::structure) || token.kind() == JsonKind::null) return mismatch(token, shape);
    const bool stands_for_array =
        token.kind() == JsonKind::object && shape.type.is(Kind::array) && shape.type.element().is(Kind::structure);
    if (!stands_for_array) return read_value(out, token, shape);
    read_value(out.elements(), token, shape.children[0]);
    out.close();
    return true;
  }

  std::optional<JsonFault> fault;

 private:
  bool read_value(Builder& out, JsonToken token, const Shape& shape) {
    const Kind kind = shape.type.kind();
    if (kind == Kind::variant) return read_variant(out, token);
    if (token.kind() == JsonKind::null || kind == Kind::null) {
      json_.finish(token);
      out.append_null();
      return true;
    }
    if (kind == Kind::string) {
      out.append(read_text(out, token));
      return true;
    }
    if (!shape.type.is_nested()) return read_scalar(out, token, shape.type) || mismatch(token, shape);
    if (token.kind() != (kind == Kind::array ? JsonKind::array : JsonKind::object)) return mismatch(token, shape);
    const bool fits = kind == Kind::structure ? read_members(out, token, shape) : read_elements(out, token, shape);
    if (fits) {
      out.close();
    } else {
      out.truncate(out.size());
    }
    return fits;
  }

  bool read_variant(Builder& out, JsonToken token) {
    VariantBuilder variant(out.arena());
    const bool fits = append_variant(variant, json_, token, scratch_);
    if (fits) out.append(variant.finish());
    if (!fits && !fault) fault = JsonFault{token.raw().data(), "an object in a VARIANT has a key twice"};
    return fits;
  }

  /// A field that does not fit is NULL, and the others stay.
  bool read_members(Builder& out, JsonToken object, const Shape& shape) {
    const Index row = out.size();
    const std::string_view outer_name = name_;
    std::size_t likely = 0;
    for (bool more = json_.enter(object); more; more = json_.advance(object)) {
      const std::size_t position = shape.find(json_.name().text(scratch_), likely);
      JsonToken token = json_.value();
      if (position == nowhere) {
        json_.finish(token);
        continue;
      }
      likely = position + 1;
      name_ = shape.names[position];
      Builder& field = out.field(position);
      if (field.size() > row) field.truncate(row);
      read_value(field, token, shape.children[position]);
    }
    name_ = outer_name;
    for (std::size_t i = 0; i < shape.children.size(); ++i) {
      if (out.field(i).size() == row) out.field(i).append_null();
    }
    return true;
  }

  /// An element that does not fit spoils its whole array or map.
  bool read_elements(Builder& out, JsonToken opened, const Shape& shape) {
    Builder& elements = out.elements();
    bool fits = true;
    for (bool more = json_.enter(opened); more; more = json_.advance(opened)) {
      if (opened.kind() == JsonKind::array) {
        fits = read_value(elements, json_.value(), shape.children[0]) && fits;
        continue;
      }
      elements.field(0).append(json_.name().kept_text(out.arena()));
      fits = read_value(elements.field(1), json_.value(), shape.children[0].children[1]) && fits;
      if (fits) elements.close();
    }
    return fits;
  }

  bool read_scalar(Builder& out, JsonToken token, const Type& type) {
    const bool is_integer = token.kind() == JsonKind::integer;
    if (type.is_integral()) return is_integer && read_integer(out, token.raw(), type.kind());
    if (token.kind() == JsonKind::string) return read_from_text(out, token.text(scratch_), type);
    if (type.is(Kind::boolean) && token.kind() == JsonKind::boolean) {
      out.append(token.raw().front() == 't');
      return true;
    }
    if (!is_integer && token.kind() != JsonKind::real) return false;
    if (type.is_floating()) return read_float(out, token, type);
    if (type.is(Kind::decimal)) return append_parsed_decimal(out, token.raw(), type);
    const auto seconds = type.is(Kind::timestamp) && is_integer ? parse_bare_integer(token.raw()) : std::nullopt;
    Timestamp instant{};
    if (!seconds || __builtin_mul_overflow(*seconds, micros_per_second, &instant.micros)) return false;
    out.append(instant);
    return true;
  }

  static bool read_integer(Builder& out, std::string_view digits, Kind kind) {
    if (kind != Kind::int8) return append_integer(out, digits, kind);
    // Spark also takes an unsigned byte.
    auto value = parse_bare_integer(digits);
    if (!value || *value < -128 || *value > 255) return false;
    out.append(static_cast<std::int8_t>(*value));
    return true;
  }

  static bool read_float(Builder& out, JsonToken token, const Type& type) {
    if (token.kind() == JsonKind::integer && token.raw() == "-0") token = {"0"};
    if (type.is(Kind::float64)) {
      out.append(token.to_double());
    } else {
      out.append(token.to_float());
    }
    return true;
  }

  bool read_from_text(Builder& out, std::string_view text, const Type& type) const {
    switch (type.kind()) {
      case Kind::boolean:
        return false;
      case Kind::float32:
      case Kind::float64:
        return reader_.dialect_.non_numbers && names_non_number(text) && read_float(out, {text}, type);
      case Kind::decimal:
        return append_parsed_decimal(out, text, type);
      case Kind::binary:
        return append_if_any(out, decode_base64(out.arena(), text));
      default:
        // Spark 1 wrote a date as its count of days.
        return append_time(out, text, type, reader_.times_) ||
               (type.is(Kind::date) && !reader_.times_.has_date_format() && append_integer(out, text, Kind::int32));
    }
  }

  std::string_view read_text(Builder& out, JsonToken token) {
    if (token.kind() == JsonKind::string) return token.kept_text(out.arena());
    if (!reader_.keeps_source_) return json_as_text(out.arena(), json_, token);
    json_.finish(token);
    return json_.failed() ? "" : std::string_view(token.raw().data(), json_.position());
  }

  bool mismatch(JsonToken token, const Shape& shape) {
    json_.finish(token);
    if (fault || json_.failed()) return false;
    const char* start = token.raw().data() - (token.kind() == JsonKind::string ? 1 : 0);
    fault =
        JsonFault{start, fmt::format("{}{} is not {}", excerpt({start, json_.position()}),
                                     name_.empty() ? "" : fmt::format(" in `{}`", name_),
                                     shape.type.is(Kind::structure) ? "an object" : "of type " + shape.type.to_sql())};
    return false;
  }

  const JsonReader& reader_;
  JsonCursor& json_;
  std::string scratch_;
  std::string_view name_;  // of the field being read
};

JsonReader::Shape::Shape(Type described) : type(std::move(described)) {
  if (type.is(Kind::map) && !type.key().is(Kind::string)) {
    throw Error("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE",
                fmt::format("The keys of a JSON object are strings, so it cannot be a {}.", type.to_sql()));
  }
  for (const Field& field : type.fields()) {
    positions[field.name] = children.size();
    names.push_back(field.name);
    children.emplace_back(field.type);
  }
}

std::size_t JsonReader::Shape::find(std::string_view name, std::size_t likely) const {
  constexpr std::size_t few = 8;
  if (likely < names.size() && same_text(names[likely], name) && positions.size() == names.size()) return likely;
  if (names.size() > few) {
    const auto found = positions.find(name);
    return found == positions.end() ? nowhere : found->second;
  }
  for (std::size_t position = names.size(); position-- > 0;) {
    if (same_text(names[position], name)) return position;
  }
  return nowhere;
}

JsonReader::JsonReader(const Type& type, const FormatOptions& options, const Settings& settings, bool keeps_source)
    : root_(type),
      dialect_(JsonDialect::of(options)),
      times_(options, settings),
      corrupt_(type.is(Kind::structure) ? find_corrupt_field(type.fields(), options) : std::nullopt),
      keeps_source_(keeps_source),
      is_one_variant_(keeps_source && options.find("singleVariantColumn")) {}

std::optional<JsonFault> JsonReader::read(Builder& out, JsonCursor& json, std::string_view record) const {
  const Index row = out.size();
  json.peek();
  const char* start = json.position();
  Pass pass(*this, json);
  const bool has_value = pass.read_root(out, root_) && !json.failed();
  if (json.failed()) pass.fault = JsonFault{json.position(), fmt::format("expected {}", json.expected())};
  if (!has_value) out.truncate(row);
  if (!root_.type.is(Kind::structure)) {
    if (!has_value) out.append_null();
    return std::move(pass.fault);
  }
  for (std::size_t i = 0; !has_value && i < root_.children.size(); ++i) out.field(i).append_null();
  if (corrupt_) {
    Builder& field = out.field(*corrupt_);
    field.truncate(row);
    if (pass.fault) field.append(record.empty() ? std::string_view(start, json.position()) : record);
    if (!pass.fault) field.append_null();
  }
  out.close();
  return std::move(pass.fault);
}

}  // namespace iskra::inline formats
