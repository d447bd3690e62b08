#include "vector/arrow/layout.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <iskra/options.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "base/names.h"
#include "vector/variant_cells.h"

namespace iskra::inline vector {
namespace {

using Form = ArrowLayout::Form;

constexpr std::string_view unsupported_type = "UNSUPPORTED_ARROWTYPE";

struct Format {
  /// The whole format string, or its start where parameters follow a colon.
  std::string_view code;
  Kind kind;
  Form form;
  std::int32_t width = 0;
  std::int64_t factor = 1;
};

constexpr auto formats = std::to_array<Format>({
    {"n", Kind::null, Form::null},
    {"b", Kind::boolean, Form::bits},
    {"c", Kind::int8, Form::plain, 1},
    {"s", Kind::int16, Form::plain, 2},
    {"i", Kind::int32, Form::plain, 4},
    {"l", Kind::int64, Form::plain, 8},
    {"C", Kind::int16, Form::unsigned_integer, 1},
    {"S", Kind::int32, Form::unsigned_integer, 2},
    {"I", Kind::int64, Form::unsigned_integer, 4},
    {"L", Kind::decimal, Form::unsigned_integer, 8},
    {"e", Kind::float32, Form::half_float, 2},
    {"f", Kind::float32, Form::plain, 4},
    {"g", Kind::float64, Form::plain, 8},
    {"d:", Kind::decimal, Form::decimal, 16},
    {"u", Kind::string, Form::text, 4},
    {"U", Kind::string, Form::text, 8},
    {"vu", Kind::string, Form::text_view, 16},
    {"z", Kind::binary, Form::text, 4},
    {"Z", Kind::binary, Form::text, 8},
    {"vz", Kind::binary, Form::text_view, 16},
    {"w:", Kind::binary, Form::fixed_text},
    {"tdD", Kind::date, Form::plain, 4},
    {"tdm", Kind::date, Form::scaled, 8, -86'400'000},
    {"tss:", Kind::timestamp, Form::scaled, 8, 1'000'000},
    {"tsm:", Kind::timestamp, Form::scaled, 8, 1'000},
    {"tsu:", Kind::timestamp, Form::plain, 8},
    {"tsn:", Kind::timestamp, Form::scaled, 8, -1'000},
    {"tts", Kind::time, Form::scaled, 4, 1'000'000},
    {"ttm", Kind::time, Form::scaled, 4, 1'000},
    {"ttu", Kind::time, Form::scaled, 8},
    {"ttn", Kind::time, Form::scaled, 8, -1'000},
    {"tDs", Kind::day_time, Form::scaled, 8, 1'000'000},
    {"tDm", Kind::day_time, Form::scaled, 8, 1'000},
    {"tDu", Kind::day_time, Form::plain, 8},
    {"tDn", Kind::day_time, Form::scaled, 8, -1'000},
    {"tiM", Kind::year_month, Form::plain, 4},
    {"tiD", Kind::interval, Form::interval, 8},
    {"tin", Kind::interval, Form::interval, 16},
    {"+l", Kind::array, Form::list, 4},
    {"+L", Kind::array, Form::list, 8},
    {"+vl", Kind::array, Form::list_view, 4},
    {"+vL", Kind::array, Form::list_view, 8},
    {"+w:", Kind::array, Form::fixed_list},
    {"+m", Kind::map, Form::list, 4},
    {"+s", Kind::structure, Form::record},
    {"+r", Kind::null, Form::run_ends},
});

[[noreturn]] void refuse_format(const ArrowLayout& layout, std::string_view format) {
  throw Error(unsupported_type, fmt::format("`{}` has the Arrow format {}, for which iskra has no SQL type.",
                                            layout.field.name, excerpt(format)));
}

/// Metadata is a count of pairs, and then keys and values, each after its length.
std::string_view value_in(const char* metadata, std::string_view wanted) {
  if (metadata == nullptr) return {};
  const auto take_size = [&metadata] {
    std::int32_t size = 0;
    std::memcpy(&size, metadata, sizeof size);
    metadata += sizeof size;
    return static_cast<std::size_t>(std::max(size, 0));
  };
  const auto take_text = [&] {
    const std::size_t size = take_size();
    metadata += size;
    return std::string_view(metadata - size, size);
  };
  for (std::size_t pairs = take_size(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == wanted) return value;
  }
  return {};
}

std::string_view extension_name(const char* metadata) { return value_in(metadata, "ARROW:extension:name"); }

/// Spark marks one of the struct's fields instead of using the extension type.
bool is_marked_as_variant(const ArrowSchema& schema) {
  const auto has_mark = [](const ArrowSchema* field) { return value_in(field->metadata, "variant") == "true"; };
  return extension_name(schema.metadata) == variant_extension ||
         (schema.n_children == 2 && std::ranges::any_of(std::span(schema.children, 2), has_mark));
}

/// An extension type gives its storage another meaning: a pandas period is stored as a count of months or days.
void refuse_extension(const ArrowLayout& layout, const char* metadata) {
  constexpr auto same_as_storage = std::to_array<std::string_view>({"", "arrow.json", "arrow.uuid", variant_extension});
  const std::string_view name = extension_name(metadata);
  if (std::ranges::contains(same_as_storage, name)) return;
  throw Error(unsupported_type, fmt::format("`{}` has the Arrow extension type {}, for which iskra has no SQL type.",
                                            layout.field.name, excerpt(name)));
}

/// Takes a number and the comma after it off the front of a format's parameters.
std::int32_t take_number(const ArrowLayout& layout, std::string_view& parameters) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(parameters.data(), parameters.data() + parameters.size(), number);
  if (error != std::errc()) refuse_arrow(layout.field.name, "has a format that lacks a number");
  parameters.remove_prefix(static_cast<std::size_t>(end - parameters.data()));
  if (parameters.starts_with(',')) parameters.remove_prefix(1);
  return number;
}

void read_parameters(ArrowLayout& layout, std::string_view format, std::string_view parameters) {
  if (layout.form == Form::decimal) {
    const int precision = take_number(layout, parameters);
    const int scale = take_number(layout, parameters);
    const int bits = parameters.empty() ? 128 : take_number(layout, parameters);
    const bool known_width = bits == 32 || bits == 64 || bits == 128 || bits == 256;
    if (!known_width || precision < 1 || precision > 38 || scale < 0 || scale > precision) {
      refuse_format(layout, format);
    }
    layout.field.type = Type::decimal(precision, scale);
    layout.width = bits / 8;
  } else if (layout.form == Form::fixed_text || layout.form == Form::fixed_list) {
    layout.width = take_number(layout, parameters);
    if (layout.width < 0) refuse_arrow(layout.field.name, "has a negative size");
  } else if (layout.field.type.is(Kind::decimal)) {
    layout.field.type = Type::decimal(20, 0);
  } else if (layout.field.type.is(Kind::timestamp) && parameters.empty()) {
    layout.field.type = Kind::timestamp_ntz;
  }
}

bool is_integer(const ArrowLayout& layout) {
  return layout.form == Form::unsigned_integer || (layout.form == Form::plain && layout.field.type.is_integral());
}

Type type_with_children(const ArrowLayout& layout) {
  const auto& children = layout.children;
  const auto expect = [&](bool holds) {
    if (!holds) refuse_arrow(layout.field.name, "has children that do not suit its format");
  };
  if (layout.form == Form::dictionary || layout.form == Form::run_ends) {
    expect(children.size() == 2 && is_integer(children[0]));
    return children[1].field.type;
  }
  if (layout.form == Form::record) {
    std::vector<Field> fields(children.size());
    std::ranges::transform(children, fields.begin(), &ArrowLayout::field);
    return Type::structure(std::move(fields));
  }
  expect(children.size() == (layout.field.type.is_nested() ? 1U : 0U));
  if (layout.field.type.is(Kind::array)) return Type::array(children[0].field.type);
  if (!layout.field.type.is(Kind::map)) return layout.field.type;
  expect(children[0].form == Form::record && children[0].children.size() == 2);
  return Type::map(children[0].children[0].field.type, children[0].children[1].field.type);
}

ArrowLayout read_layout(const ArrowSchema* schema, int depth, ColumnFaults* faults = nullptr) {
  if (depth > Limits().nesting) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("An Arrow type is nested over {} deep.", Limits().nesting));
  }
  if (schema == nullptr || schema->release == nullptr || schema->format == nullptr) {
    refuse_arrow("", "has a schema that is missing or released");
  }
  ArrowLayout layout{.field = {schema->name == nullptr ? "" : schema->name}};
  refuse_extension(layout, schema->metadata);
  const std::string_view format = schema->format;
  const std::size_t colon = format.find(':');
  const std::string_view code = colon == std::string_view::npos ? format : format.substr(0, colon + 1);
  const auto* known = std::ranges::find(formats, code, &Format::code);
  if (known == formats.end()) refuse_format(layout, format);
  layout.field.type = known->kind;
  layout.form = known->form;
  layout.width = known->width;
  layout.factor = known->factor;
  read_parameters(layout, format, format.substr(code.size()));

  if (schema->n_children > 0 && schema->children == nullptr) refuse_arrow(layout.field.name, "lacks its children");
  for (std::int64_t i = 0; i < schema->n_children; ++i) {
    if (faults != nullptr) faults->emplace_back();
    try {
      layout.children.push_back(read_layout(schema->children[i], depth + 1));
    } catch (const Error& error) {
      if (faults == nullptr || error.condition() != unsupported_type) throw;
      const char* name = schema->children[i]->name;
      layout.children.push_back({.field = {name == nullptr ? "" : name, Kind::binary}});
      faults->back() = error;
    }
  }
  if (schema->dictionary != nullptr) {
    layout.children = {layout, read_layout(schema->dictionary, depth + 1)};
    layout.form = Form::dictionary;
  }
  layout.field.type = type_with_children(layout);
  if (is_marked_as_variant(*schema)) {
    if (layout.form != Form::record || !stores_variant(layout.field.type)) refuse_format(layout, format);
    layout.form = Form::variant;
    layout.storage = std::exchange(layout.field.type, Kind::variant);
  }
  return layout;
}

}  // namespace

ArrowLayout layout_of(const ArrowSchema& schema, ColumnFaults* faults) { return read_layout(&schema, 0, faults); }

void refuse_arrow(std::string_view name, std::string_view fault) {
  throw Error("MALFORMED_ARROW_DATA", name.empty() ? fmt::format("An Arrow array {}.", fault)
                                                   : fmt::format("The Arrow array `{}` {}.", name, fault));
}

}  // namespace iskra::inline vector
