// Finding one text in another, and comparing texts.
#include <unicode/uchar.h>

#include <numeric>
#include <span>

#include "base/simd.h"
#include "expr/scalar.h"
#include "functions/string/affix.h"
#include "functions/string/text.h"
#include "vector/text_search.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::string_view;

template <class Test>
void add_test(Function& function, Affix affix, Test test) {
  const std::array overloads = {scalar([test](string_view text, string_view part) { return test(text, part); }),
                                scalar([test](Bytes text, Bytes part) { return test(text.bytes, part.bytes); })};
  function.parameters("left, right").bind([affix, overloads](Binding& binding) {
    const bool are_strings = binding.type(0).is(Kind::string) && binding.type(1).is(Kind::string);
    const auto part = are_strings ? binding.constant<string_view>(1) : std::nullopt;
    return part ? apply(binding, affix_test(affix, std::string(*part))) : apply_best(binding, overloads);
  });
}

/// Counts from 1, and is 0 where there is none. Spark finds the empty text at 1, wherever it starts looking.
int32_t position_in(string_view text, string_view part, int32_t start) {
  if (start < 1) return 0;
  if (part.empty()) return 1;
  const std::size_t at = find_text(text, part, prefix_size(text, start - 1));
  return at == string_view::npos ? 0 : static_cast<int32_t>(character_count(text.substr(0, at)) + 1);
}

std::optional<Vector> positions_of_constant(Call& call) {
  if (call[0].constant || !call[1].constant || !is_ascii_argument(call, 0)) return std::nullopt;
  const Index* offsets = find_in_texts(call.arena(), call[0], cell(call[1], 0).as<string_view>(), call.live());
  if (offsets == nullptr) return std::nullopt;
  auto* positions = call.arena().allocate<int32_t>(call.size());
  return flat_vector(tabulate(positions, call.size(), [offsets](Index row) { return offsets[row] + 1; }), call.size());
}

int32_t position_in_set(string_view item, string_view list) {
  for (int32_t position = 1;; ++position) {
    const std::size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return position;
    if (comma == string_view::npos) return 0;
    list.remove_prefix(comma + 1);
  }
}

std::span<const char32_t> code_points(Arena& arena, string_view text) {
  auto* codes = arena.allocate<char32_t>(text.size());
  std::size_t count = 0;
  while (!text.empty()) codes[count++] = take_code_point(text);
  return {codes, count};
}

/// Myers's algorithm holds a column of the table in the bits of a word. Both are ASCII, and `few` fits the word.
int32_t short_distance(string_view few, string_view many) {
  if (few.empty()) return static_cast<int32_t>(many.size());
  std::array<std::uint64_t, 128> positions;  // NOLINT(*-member-init): only the entries that are read are cleared
  for (const unsigned char c : many) positions[c] = 0;
  for (const unsigned char c : few) positions[c] = 0;
  for (std::size_t i = 0; i < few.size(); ++i) positions[static_cast<unsigned char>(few[i])] |= std::uint64_t{1} << i;
  std::uint64_t rises = ~std::uint64_t{0};
  std::uint64_t falls = 0;
  auto distance = static_cast<int32_t>(few.size());
  for (const unsigned char c : many) {
    const std::uint64_t level = (((positions[c] & rises) + rises) ^ rises) | positions[c] | falls;
    const std::uint64_t grows = falls | ~(level | rises);
    const std::uint64_t shrinks = rises & level;
    distance +=
        static_cast<int32_t>(grows >> (few.size() - 1) & 1) - static_cast<int32_t>(shrinks >> (few.size() - 1) & 1);
    falls = (grows << 1 | 1) & level;
    rises = shrinks << 1 | ~(grows << 1 | 1 | level);
  }
  return distance;
}

/// Where the distance passes `most`, so does the result, which is then not exact.
int32_t edit_distance(Call& call, string_view left, string_view right, int32_t most) {
  if (left.size() > right.size()) std::swap(left, right);
  if (left.size() <= 64 && is_ascii(left) && is_ascii(right)) return short_distance(left, right);
  const Scratch scratch(call.arena());
  const auto across = code_points(*scratch, left);
  const auto down = code_points(*scratch, right);
  const std::size_t band = std::max(most, 0);
  if (std::max(across.size(), down.size()) - std::min(across.size(), down.size()) > band) return most + 1;
  auto* costs = scratch->allocate<int32_t>(across.size() + 1);
  std::iota(costs, costs + across.size() + 1, 0);
  for (std::size_t row = 0; row < down.size(); ++row) {
    check_interrupt();
    const std::size_t first = row - std::min(row, band);
    int32_t diagonal = std::exchange(costs[first], static_cast<int32_t>(row + 1));
    for (std::size_t i = first; i < std::min(across.size(), row + band + 1); ++i) {
      const int32_t best = std::min({costs[i] + 1, costs[i + 1] + 1, diagonal + (across[i] == down[row] ? 0 : 1)});
      diagonal = std::exchange(costs[i + 1], best);
    }
  }
  return costs[across.size()];
}

string_view sound_of(Call& call, string_view text) {
  // By letter. A vowel (0) separates equal sounds, and H and W (7) do not.
  constexpr string_view sounds = "01230127022455012623017202";
  const auto letter = [](char c) { return static_cast<unsigned char>((c | ' ') - 'a'); };
  if (text.empty() || letter(text.front()) >= sounds.size()) return text;
  std::array<char, 4> code = {static_cast<char>('A' + letter(text.front())), '0', '0', '0'};
  char last = sounds[letter(text.front())];
  for (std::size_t at = 1, size = 1; at < text.size() && size < code.size(); ++at) {
    const char sound = letter(text[at]) < sounds.size() ? sounds[letter(text[at])] : '0';
    if (sound == '7') continue;
    if (sound != '0' && sound != last) code[size++] = sound;
    last = sound;
  }
  return call.arena().keep({code.data(), code.size()});
}

/// As in Java, the digits may be those of any script.
bool passes_luhn(string_view digits) {
  bool doubles = character_count(digits) % 2 == 0;
  std::size_t sum = 0;
  for (string_view rest = digits; !rest.empty(); doubles = !doubles) {
    const char32_t code = take_code_point(rest);
    const int digit = code > 0xFFFF ? -1 : u_charDigitValue(static_cast<UChar32>(code));
    if (digit < 0) return false;
    sum += doubles ? 2 * digit - (digit > 4 ? 9 : 0) : digit;
  }
  return !digits.empty() && sum % 10 == 0;
}

}  // namespace

void define_text_search(FunctionRegistry& registry) {
  add_test(registry.define("contains", "Whether `right` occurs in `left`.").example("contains('lambda', 'mb')", "true"),
           Affix::infix, [](string_view text, string_view part) { return find_text(text, part) != string_view::npos; });
  add_test(registry.define("startswith", "Whether `left` starts with `right`.")
               .example("startswith('lambda', 'la')", "true"),
           Affix::prefix, [](string_view text, string_view part) { return text.starts_with(part); });
  add_test(
      registry.define("endswith", "Whether `left` ends with `right`.").example("endswith('lambda', 'la')", "false"),
      Affix::suffix, [](string_view text, string_view part) { return text.ends_with(part); });

  registry.define("instr", "The position of the first `substr` in `str`, counted from 1; 0 if there is none.")
      .parameters("str, substr")
      .example("instr('banana', 'na')", "3")
      .overload(with_shortcut(scalar([](string_view text, string_view part) { return position_in(text, part, 1); }),
                              positions_of_constant));

  registry.define("locate", "The position of the first `substr` in `str` from `pos` on; 0 if there is none.")
      .alias("position")
      .parameters("substr, str, pos = 1")
      .example("locate('na', 'banana', 4)", "5")
      .example("position('na' IN 'banana')", "3")
      .overload(scalar([](std::optional<string_view> part, std::optional<string_view> text,
                          std::optional<int32_t> start) -> std::optional<int32_t> {
        if (!start) return 0;  // whatever the texts are
        return part && text ? std::optional(position_in(*text, *part, *start)) : std::nullopt;
      }));

  registry.define("find_in_set", "The position of a text in a comma-separated list, counted from 1; 0 if it is absent.")
      .parameters("str, str_array")
      .example("find_in_set('green', 'red,green,blue')", "2")
      .overload(scalar([](string_view item, string_view list) { return position_in_set(item, list); }));

  registry.define("levenshtein", "The edit distance between two texts; -1 if it is above the threshold.")
      .parameters("str1, str2, threshold?")
      .example("levenshtein('flaw', 'lawn')", "2")
      .overload(scalar([](Call& call, string_view left, string_view right) {
        return edit_distance(call, left, right, std::numeric_limits<int32_t>::max());
      }))
      .overload(scalar([](Call& call, string_view left, string_view right, int32_t threshold) {
        const int32_t distance = edit_distance(call, left, right, threshold);
        return distance <= threshold ? distance : -1;
      }));

  registry.define("soundex", "A code that English names share where they sound alike.")
      .parameters("str")
      .example("soundex('Rupert')", "R163")
      .overload(scalar([](Call& call, string_view text) { return sound_of(call, text); }));

  registry.define("luhn_check", "Whether a text of digits ends in the right Luhn check digit.")
      .parameters("str")
      .example("luhn_check('4242424242424242')", "true")
      .overload(scalar([](string_view digits) { return passes_luhn(digits); }));
}

}  // namespace iskra::inline functions
