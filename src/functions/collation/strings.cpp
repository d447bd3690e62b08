// The functions that search in a text, under a collation. One that ignores trailing spaces drops them from what is
// looked for.
#include "functions/collation/strings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/utf8.h"
#include "expr/scalar.h"
#include "functions/collation/search.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::string_view;

std::string key_of(const Collation& collation, string_view text) {
  std::string key;
  // The letter after it keeps a space from being ignored.
  collation.append_key(key, text.ends_with(' ') ? std::string(text) + 'x' : text);
  return key;
}

std::vector<string_view> split(const Collation& collation, string_view text, string_view delimiter) {
  std::vector<string_view> parts;
  std::size_t start = 0;
  for (const auto match : CollatedSearch(collation, text, collation.trimmed(delimiter)).find_all(false)) {
    parts.push_back(text.substr(start, match.start - start));
    start = match.end;
  }
  parts.push_back(text.substr(start));
  return parts;
}

NodePtr bind_contains(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view text, string_view part) {
                 part = collation.trimmed(part);
                 return part.empty() || CollatedSearch(collation, text, part).find(0).has_value();
               }));
}

NodePtr bind_starts_with(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view text, string_view part) {
                 part = collation.trimmed(part);
                 const auto match = CollatedSearch(collation, text, part).find(0);
                 return part.empty() || (match && match->start == 0);
               }));
}

NodePtr bind_ends_with(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view text, string_view part) {
                 text = collation.trimmed(text);
                 part = collation.trimmed(part);
                 const auto matches = CollatedSearch(collation, text, part).find_all(true);
                 return part.empty() || (!matches.empty() && matches.back().end == text.size());
               }));
}

int32_t position_in(const Collation& collation, string_view text, string_view part, int32_t start) {
  part = collation.trimmed(part);
  if (start < 1 || part.empty()) return start < 1 ? 0 : 1;
  const auto match = CollatedSearch(collation, text, part).find(prefix_size(text, start - 1));
  return match ? static_cast<int32_t>(character_count(text.substr(0, match->start)) + 1) : 0;
}

NodePtr bind_instr(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view text, string_view part) {
                 return position_in(collation, text, part, 1);
               }));
}

NodePtr bind_locate(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view part, string_view text, std::optional<int32_t> start) {
                 return position_in(collation, text, part, start.value_or(0));
               }));
}

NodePtr bind_find_in_set(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view item, string_view list) {
                 const std::string wanted = key_of(collation, collation.trimmed(item));
                 for (int32_t position = 1;; ++position) {
                   const std::size_t comma = list.find(',');
                   if (key_of(collation, collation.trimmed(list.substr(0, comma))) == wanted) return position;
                   if (comma == string_view::npos) return 0;
                   list.remove_prefix(comma + 1);
                 }
               }));
}

NodePtr bind_replace(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](Call& call, string_view text, string_view part, string_view replacement) {
                 TextBuilder out(call.arena());
                 std::size_t done = 0;
                 for (const auto match : CollatedSearch(collation, text, part).find_all(false)) {
                   out.append(text.substr(done, match.start - done));
                   out.append(replacement);
                   done = match.end;
                 }
                 out.append(text.substr(done));
                 return out.finish();
               }));
}

NodePtr bind_substring_index(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](string_view text, string_view delimiter, int32_t count) {
                 delimiter = collation.trimmed(delimiter);
                 if (count == 0 || delimiter.empty()) return string_view();
                 const auto matches = CollatedSearch(collation, text, delimiter).find_all(true);
                 if (std::abs(std::int64_t{count}) > std::ssize(matches)) return text;
                 return count > 0 ? text.substr(0, matches[count - 1].start) : text.substr(matches.end()[count].end);
               }));
}

NodePtr bind_split_part(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](Call& call, string_view text, string_view delimiter,
                                            int32_t number) -> std::optional<string_view> {
                 if (number == 0)
                   return call.fail_always("INVALID_INDEX_OF_ZERO", "Parts count from 1, or back from -1.");
                 const std::vector<string_view> parts = split(collation, text, delimiter);
                 if (std::abs(std::int64_t{number}) > std::ssize(parts)) return string_view();
                 return number > 0 ? parts[number - 1] : parts.end()[number];
               }));
}

/// Under a collation, Spark takes the delimiters as they are, and not as regular expressions.
NodePtr bind_str_to_map(Binding& binding, const Collation& collation) {
  const Type string = binding.type(0);
  const auto body = [&collation](Call&, Builder& out, string_view text, string_view between, string_view within) {
    Builder& entries = out.elements();
    for (const string_view pair : split(collation, text, between)) {
      const auto match = CollatedSearch(collation, pair, collation.trimmed(within)).find(0);
      entries.field(0).append(match ? pair.substr(0, match->start) : pair);
      match ? entries.field(1).append(pair.substr(match->end)) : entries.field(1).append_null();
      entries.close();
    }
    out.close();
  };
  return binding.call("map_from_entries",
                      {apply(binding, scalar(body), Type::array(Type::map(string, string).element()))});
}

/// Characters by their keys, each with what stands for it.
class Characters {
 public:
  Characters(const Collation& collation, string_view characters, string_view replacements) : collation_(collation) {
    for (; !characters.empty(); check_interrupt()) {
      replacements_.emplace(key_of(collation, take_characters(characters, 1)), take_characters(replacements, 1));
    }
  }

  struct Found {
    std::size_t size;
    string_view replacement;
  };

  /// The character at one end of the text, if it is among them. Two may equal one, as `i` and a dot above equal `İ`.
  [[nodiscard]] std::optional<Found> find(string_view text, bool at_start) const {
    for (const std::size_t count : {2, 1}) {
      const string_view end = at_start ? text.substr(0, prefix_size(text, count)) : last_characters(text, count);
      const auto found = replacements_.find(key_of(collation_, end));
      if (!end.empty() && found != replacements_.end()) return Found{end.size(), found->second};
    }
    return std::nullopt;
  }

  static string_view take_characters(string_view& text, std::size_t count) {
    const string_view taken = text.substr(0, prefix_size(text, count));
    text.remove_prefix(taken.size());
    return taken;
  }

 private:
  static string_view last_characters(string_view text, std::size_t count) {
    std::size_t start = text.size();
    while (start > 0 && count > 0) count -= (text[--start] & 0xC0) == 0x80 ? 0 : 1;
    return text.substr(start);
  }

  const Collation& collation_;
  std::map<std::string, string_view> replacements_;
};

NodePtr bind_translate(Binding& binding, const Collation& collation) {
  return apply(binding, scalar([&collation](Call& call, string_view text, string_view from, string_view to) {
                 const Characters characters(collation, from, to);
                 TextBuilder out(call.arena());
                 for (InterruptPoller poller; !text.empty(); poller.step()) {
                   const auto found = characters.find(text, true);
                   if (found) text.remove_prefix(found->size);
                   out.append(found ? found->replacement : Characters::take_characters(text, 1));
                 }
                 return out.finish();
               }));
}

template <bool from_start, bool from_end>
NodePtr bind_trim(Binding& binding, const Collation& collation) {
  if (binding.count() == 1) {
    binding.arguments.push_back({make_literal<string_view>(" ")});
  } else if (binding.name() != "btrim") {
    std::swap(binding.arguments[0], binding.arguments[1]);
    binding.display = fmt::format("TRIM({} {} FROM {})",
                                  !from_end    ? "LEADING"
                                  : from_start ? "BOTH"
                                               : "TRAILING",
                                  binding.arguments[1].display, binding.arguments[0].display);
  }
  return apply(binding, scalar([&collation](Call& call, string_view text, string_view unwanted) {
                 const Characters characters(collation, unwanted, "");
                 InterruptPoller poller;
                 for (; from_start; poller.step()) {
                   const auto found = characters.find(text, true);
                   if (!found) break;
                   text.remove_prefix(found->size);
                 }
                 // Spaces that the collation ignores stay, and do not shield the characters before them.
                 const string_view spaces =
                     characters.find(" ", true) ? "" : text.substr(collation.trimmed(text).size());
                 text.remove_suffix(spaces.size());
                 for (; from_end; poller.step()) {
                   const auto found = characters.find(text, false);
                   if (!found) break;
                   text.remove_suffix(found->size);
                 }
                 return join_texts(call.arena(), {text, spaces});
               }));
}

constexpr auto searching_table = std::to_array<SearchingFunction>({
    {"contains", bind_contains},
    {"startswith", bind_starts_with},
    {"endswith", bind_ends_with},
    {"instr", bind_instr},
    {"locate", bind_locate},
    {"find_in_set", bind_find_in_set},
    {"replace", bind_replace},
    {"substring_index", bind_substring_index},
    {"split_part", bind_split_part},
    {"str_to_map", bind_str_to_map},
    {"translate", bind_translate},
    {"trim", bind_trim<true, true>},
    {"btrim", bind_trim<true, true>},
    {"ltrim", bind_trim<true, false>},
    {"rtrim", bind_trim<false, true>},
});

}  // namespace

std::span<const SearchingFunction> searching_functions() { return searching_table; }

}  // namespace iskra::inline functions
