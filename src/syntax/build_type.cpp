#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/names.h"
#include "syntax/ast_builder.h"
#include "syntax/syntax_error.h"

namespace iskra::inline syntax {
namespace {

// clang-format off
constexpr auto plain_types = std::to_array<std::pair<std::string_view, Kind>>({
    {"int", Kind::int32}, {"integer", Kind::int32}, {"bigint", Kind::int64}, {"long", Kind::int64},
    {"smallint", Kind::int16}, {"short", Kind::int16}, {"tinyint", Kind::int8}, {"byte", Kind::int8},
    {"double", Kind::float64}, {"float", Kind::float32}, {"real", Kind::float32},
    {"decimal", Kind::decimal}, {"dec", Kind::decimal}, {"numeric", Kind::decimal},
    {"string", Kind::string}, {"binary", Kind::binary}, {"boolean", Kind::boolean}, {"void", Kind::null},
    {"date", Kind::date}, {"timestamp", Kind::timestamp}, {"timestamp_ltz", Kind::timestamp},
    {"timestamp_ntz", Kind::timestamp_ntz}, {"interval", Kind::interval}, {"time", Kind::time},
    {"variant", Kind::variant}});
// clang-format on

constexpr std::array<std::string_view, 6> unit_names = {"year", "month", "day", "hour", "minute", "second"};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

Type sized_type(const std::string& word, std::span<const int> sizes) {
  const auto* plain = std::ranges::find(plain_types, word, [](const auto& entry) { return entry.first; });
  if (plain != plain_types.end() && sizes.empty()) return plain->second;
  if (plain != plain_types.end() && plain->second == Kind::decimal && sizes.size() <= 2) {
    return Type::decimal(sizes[0], sizes.size() == 2 ? sizes[1] : 0);
  }
  if (word == "time" && sizes.size() == 1) return Type::time(sizes[0]);
  if (is_one_of(word, {"char", "character", "varchar"})) {
    if (sizes.size() == 1) return Type::bounded_string(sizes[0], word != "varchar");
    throw Error("DATATYPE_MISSING_SIZE", fmt::format("{0} needs one length, as in {0}(10).", ascii_upper(word)));
  }
  if (is_one_of(word, {"array", "map", "struct"})) {
    throw Error("INCOMPLETE_TYPE_DEFINITION." + ascii_upper(word),
                "Say what it holds: ARRAY<INT>, MAP<STRING, INT> or STRUCT<a: INT>.");
  }
  if (is_one_of(word, {"geometry", "geography"})) {
    throw not_implemented("the type " + ascii_upper(word), {});
  }
  if (plain != plain_types.end()) throw Error("UNSUPPORTED_DATATYPE", ascii_upper(word) + " takes no such size.");
  std::vector<std::string> known;
  for (const auto& entry : plain_types) known.emplace_back(entry.first);
  throw Error("UNSUPPORTED_DATATYPE", fmt::format("There is no type `{}`.{}", word, suggestion(word, known)));
}

}  // namespace

Type AstBuilder::type(SqlParser::DataTypeContext* type) {
  const std::size_t first = type->start->getType();
  if (type->unit != nullptr) return interval_type(type);
  if (first != SqlLexer::ARRAY && first != SqlLexer::MAP && first != SqlLexer::STRUCT) return named_type(type);
  const Level level(depth_);
  descend(type);
  if (first == SqlLexer::STRUCT) return Type::structure(fields(type->members));
  Type element = this->type(type->arguments.front());
  if (first == SqlLexer::ARRAY) return Type::array(std::move(element));
  return Type::map(std::move(element), this->type(type->arguments.back()));
}

Schema AstBuilder::fields(SqlParser::FieldListContext* list) {
  Schema schema;
  if (list == nullptr) return schema;
  for (auto* member : list->members) schema.push_back({name(member->label), type(member->declared)});
  return schema;
}

Type AstBuilder::named_type(const SqlParser::DataTypeContext* type) const {
  const std::string word = ascii_lower(name(type));
  if (type->collation != nullptr && (word != "string" || !type->sizes.empty() || type->zone != nullptr)) {
    refuse("Only STRING takes a collation.", span(type));
  }
  if (type->zone != nullptr) {
    if (word == "time" && type->zone->getType() == SqlLexer::WITHOUT) return Kind::time;
    if (word != "timestamp") refuse("Only TIMESTAMP says whether it has a time zone.", span(type));
    return type->zone->getType() == SqlLexer::WITH ? Kind::timestamp : Kind::timestamp_ntz;
  }
  if (word == "timestamp" && type->sizes.empty()) return timestamp_;
  std::vector<int> sizes;
  for (const Token* size : type->sizes) {
    const std::string_view digits = text(size);
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), sizes.emplace_back());
    if (end != digits.end() || fault != std::errc()) refuse("A type's size is an INT.", span(size, size));
  }
  try {
    return type->collation != nullptr ? Type::collated_string(collation_name(type->collation))
                                      : sized_type(word, sizes);
  } catch (const Error& error) {
    throw error.at(span(type));
  }
}

std::string AstBuilder::collation_name(const SqlParser::QualifiedNameContext* collation) const {
  const std::vector<std::string> parts = qualified(collation).parts;
  const bool is_built_in = parts.size() == 3 && same_name(parts[0], "system") && same_name(parts[1], "builtin");
  if ((parts.size() == 1 || is_built_in) && !same_name(parts.back(), "null")) return parts.back();
  throw Error("COLLATION_INVALID_NAME", "There is no such collation.", span(collation));
}

Type AstBuilder::interval_type(const SqlParser::DataTypeContext* type) const {
  const auto unit = [&](const Token* token) {
    const auto* found = std::ranges::find(unit_names, lower(token));
    if (found == unit_names.end()) refuse("Expected YEAR, MONTH, DAY, HOUR, MINUTE or SECOND.", span(token, token));
    return static_cast<IntervalUnit>(found - unit_names.begin());
  };
  const IntervalUnit first = unit(type->unit);
  if (type->lastUnit == nullptr) return Type::interval(first, first);
  const IntervalUnit last = unit(type->lastUnit);
  if (last <= first || (first <= IntervalUnit::month) != (last <= IntervalUnit::month)) {
    refuse("An interval runs from YEAR to MONTH, or from a larger to a smaller of DAY, HOUR, MINUTE and SECOND.",
           span(type));
  }
  return Type::interval(first, last);
}

}  // namespace iskra::inline syntax
