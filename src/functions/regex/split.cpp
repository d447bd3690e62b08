// Texts cut at the matches of a regular expression.
#include "expr/scalar.h"
#include "functions/map/map_builder.h"
#include "functions/regex/regex.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"
#include "vector/bits.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::string_view;

/// Calls `take` with each part. With a positive limit, the last part is the rest of the text.
template <class Take>
void for_each_part(Call& call, string_view text, string_view pattern, const Regex& regex, int32_t limit, Take take) {
  std::int64_t cuts = limit > 0 ? limit - 1 : std::numeric_limits<std::int64_t>::max();
  if (pattern.empty()) {
    for (; cuts > 0 && !text.empty() && character_size(text.front()) < text.size(); --cuts) {
      take(text.substr(0, character_size(text.front())));
      text.remove_prefix(character_size(text.front()));
    }
    return take(text);
  }
  Matcher matcher(call, regex, valid_text(call.arena(), text));
  std::size_t start = 0;
  while (cuts > 0 && matcher.find()) {
    if (matcher.end() == 0) continue;  // an empty match at the start cuts nothing off
    const std::size_t end = matcher.end();
    take(matcher.text().substr(start, matcher.begin() - start));
    start = end;
    --cuts;
  }
  take(matcher.text().substr(start));
}

/// Puts the texts side by side, each with the delimiter after it. One pass over the bytes then finds every part.
Vector split_at_byte(Call& call, char delimiter) {
  Arena& arena = call.arena();
  const Mask live = call.live();
  const auto* texts = expand(arena, call[0]).values<TextView>();
  const Segments rows = make_segments(arena, call.size(), [=](Index row) {
    return is_set(live, row) ? static_cast<std::int64_t>(texts[row].size()) + 1 : 0;
  });
  char* bytes = arena.allocate_text(rows.total() + TextView::longest_inline);
  for (Index row = 0; row < call.size(); ++row) {
    if (is_set(live, row)) *texts[row].copy_padded(bytes + rows.offsets[row]) = delimiter;
  }
  const Mask is_cut = tabulate(arena.allocate_padded<std::uint8_t>(rows.total()), rows.total(),
                               [=](Index at) { return bytes[at] == delimiter; });
  const Bits cuts(arena, is_cut, rows.total());
  const Index* ends = cuts.positions(arena).data();
  auto* parts = arena.allocate<TextView>(cuts.count());
  checked_loop(0, cuts.count(), [=, start = 0](Index part) mutable {
    parts[part] = TextView::of_padded({bytes + start, bytes + ends[part]});
    start = ends[part] + 1;
  });
  if (!is_ascii({bytes, static_cast<std::size_t>(rows.total())})) {
    for (TextView& part : std::span(parts, cuts.count())) part = TextView(valid_text(arena, part.view()));
  }
  return packed_list(arena, cuts.ranks(arena, rows.offsets, call.size() + 1), call.size(),
                     flat_vector(parts, cuts.count()));
}

NodePtr bind_split(Binding& binding) {
  const Prepared<Regex> regexes(binding, 1);
  binding.expect_one_of(2, {Kind::int32});
  Overload overload = scalar([regexes](Call& call, Builder& out, string_view text, string_view pattern, int32_t limit) {
    const Regex& regex = regexes(pattern);
    if (!regex.check(call)) return;
    for_each_part(call, text, pattern, regex, limit, [&out](string_view part) { out.elements().append(part); });
    out.close();
  });
  const std::string literal = regexes.constant() == nullptr ? "" : regexes.constant()->literal().value_or("");
  if (literal.size() == 1 && binding.constant<int32_t>(2).value_or(1) <= 0) {
    overload.kernel = [delimiter = literal.front()](Call& call) { return split_at_byte(call, delimiter); };
  }
  return apply(binding, std::move(overload), Type::array(Kind::string));
}

/// Appends a list of records, whose keys are not checked yet.
void append_entries(Call& call, Builder& out, string_view text, const Prepared<Regex>& between_pairs,
                    const Prepared<Regex>& within_pair) {
  const auto outer_pattern = call.at(1).as<string_view>();
  const auto inner_pattern = call.at(2).as<string_view>();
  const auto outer = between_pairs.shared(outer_pattern);
  const auto inner = within_pair.shared(inner_pattern);
  if (!outer->check(call) || !inner->check(call)) return;
  Builder& entries = out.elements();
  for_each_part(call, text, outer_pattern, *outer, -1, [&](string_view pair) {
    std::size_t parts = 0;
    for_each_part(call, pair, inner_pattern, *inner, 2, [&](string_view part) { entries.field(parts++).append(part); });
    if (parts == 1) entries.field(1).append_null();
    entries.close();
  });
  out.close();
}

NodePtr bind_str_to_map(Binding& binding) {
  Overload overload = scalar(
      [between_pairs = Prepared<Regex>(binding, 1), within_pair = Prepared<Regex>(binding, 2)](
          Call& call, Builder& out, string_view text) { append_entries(call, out, text, between_pairs, within_pair); });
  overload.kernel = [entries = overload.kernel, last_key_wins = binding.settings().last_key_wins](Call& call) {
    const Vector lists = entries(call);
    return make_maps(call, {lists.starts(), lists.size}, lists.elements().field(0), lists.elements().field(1),
                     last_key_wins);
  };
  return apply(binding, std::move(overload), Type::map(Kind::string, Kind::string));
}

}  // namespace

void define_split(FunctionRegistry& registry) {
  registry.define("split", "The parts between a regular expression's matches; at most `limit` if that is positive.")
      .parameters("str, regex, limit = -1")
      .example("split('a, b,c', ', *')", "[a, b, c]")
      .bind(bind_split);
}

void define_str_to_map(FunctionRegistry& registry) {
  registry.define("str_to_map", "The map in a text of keys and values. Both delimiters are regular expressions.")
      .parameters("text, pairDelim = ',', keyValueDelim = ':'")
      .example("str_to_map('w=4;h=3', ';', '=')", "{w -> 4, h -> 3}")
      .bind(bind_str_to_map);
}

}  // namespace iskra::inline functions
