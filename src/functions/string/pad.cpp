// Adding characters at a text's ends, and taking them off.
#include "expr/scalar.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::string_view;

/// Fills `size` bytes with copies of a pattern that is not empty.
void fill_with(string_view pattern, char* out, std::size_t size) {
  constexpr std::size_t few = 64;
  if (pattern.size() == 1 && size <= few) return void(std::fill_n(out, size, pattern.front()));
  std::size_t filled = copy_text(pattern.substr(0, size), out) - out;
  while (filled < size) filled = checked_copy(out, std::min(filled, size - filled), out + filled) - out;
}

string_view repeated(Arena& arena, string_view text, int32_t times) {
  const std::size_t size = text.size() * std::max(times, 0);
  char* out = arena.allocate_text(size);
  fill_with(text, out, size);
  return {out, size};
}

template <class Text>
Overload pad(bool on_left) {
  return scalar([on_left](Call& call, Text value, int32_t length, Text padding) {
    const string_view text = Units<Text>::bytes(value);
    const string_view pattern = Units<Text>::bytes(padding);
    const std::size_t wanted = std::max(length, 0);
    const std::size_t own = Units<Text>::count(text);
    if (own >= wanted || pattern.empty()) return Text{text.substr(0, Units<Text>::prefix(text, wanted))};
    std::size_t added = wanted - own;
    if (const std::size_t period = Units<Text>::count(pattern); period != pattern.size())
      added = added / period * pattern.size() + Units<Text>::prefix(pattern, added % period);
    char* out = call.arena().allocate_text(added + text.size());
    fill_with(pattern, on_left ? out : out + text.size(), added);
    copy_text(text, on_left ? out + added : out);
    return Text{string_view(out, added + text.size())};
  });
}

Function::Bind bind_pad(bool on_left) {
  return [on_left](Binding& binding) {
    const bool is_binary =
        binding.type(0).is(Kind::binary) && (binding.count() == 2 || binding.type(2).is(Kind::binary));
    if (binding.count() == 2) {
      binding.arguments.push_back(is_binary ? Bound{make_literal(Bytes{{"\0", 1}}), "X'00'"}
                                            : Bound{make_literal(string_view(" ")), " "});
      binding.display = fmt::format("{}({})", binding.name(), binding.displayed_arguments());
    }
    return apply(binding, is_binary ? pad<Bytes>(on_left) : pad<string_view>(on_left));
  };
}

struct Ends {
  bool leading;
  bool trailing;
  string_view word;
};

constexpr Ends both_ends = {true, true, "BOTH"};

string_view trim_spaces(string_view text, Ends ends) {
  while (ends.leading && text.starts_with(' ')) text.remove_prefix(1);
  while (ends.trailing && text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

string_view trim_characters(string_view text, string_view characters, Ends ends) {
  InterruptPoller poller;
  const auto is_trimmed = [&](string_view character) {
    poller.step(characters.size());
    return characters.contains(character);
  };
  if (ends.leading) {
    while (!text.empty()) {
      const string_view first = text.substr(0, character_size(text.front()));
      if (!is_trimmed(first)) break;
      text.remove_prefix(first.size());
    }
  }
  if (!ends.trailing) return text;
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && text.size() - last < 4 && (static_cast<unsigned char>(text[last]) & 0xC0) == 0x80) --last;
    if (!is_trimmed(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

NodePtr apply_trim(Binding& binding, Ends ends) {
  if (binding.count() == 1) return apply(binding, scalar([ends](string_view text) { return trim_spaces(text, ends); }));
  return apply(binding, scalar([ends](string_view text, string_view characters) {
                 return trim_characters(text, characters, ends);
               }));
}

/// These take the characters first.
Function::Bind bind_trim(Ends ends) {
  return [ends](Binding& binding) {
    if (auto& arguments = binding.arguments; arguments.size() == 2) {
      binding.display = fmt::format("TRIM({} {} FROM {})", ends.word, arguments[0].display, arguments[1].display);
      std::swap(arguments[0], arguments[1]);
    }
    return apply_trim(binding, ends);
  };
}

}  // namespace

void define_pad(FunctionRegistry& registry) {
  registry
      .define("lpad",
              "The text or binary padded on the left, or cut, to a length; with spaces or zero bytes by default.")
      .parameters("str, len, pad?")
      .example("lpad('7', 3, '0')", "007")
      .bind(bind_pad(true));

  registry
      .define("rpad",
              "The text or binary padded on the right, or cut, to a length; with spaces or zero bytes by default.")
      .parameters("str, len, pad?")
      .example("rpad('ab', 5, '.-')", "ab.-.")
      .bind(bind_pad(false));

  registry.define("repeat", "The text `n` times over.")
      .parameters("str, n")
      .example("repeat('ab', 3)", "ababab")
      .overload(
          scalar([](Call& call, string_view text, int32_t times) { return repeated(call.arena(), text, times); }));

  registry.define("space", "A text of `n` spaces.")
      .parameters("n")
      .example("concat('a', space(3), 'b')", "a   b")
      .overload(scalar([](Call& call, int32_t count) { return repeated(call.arena(), " ", count); }));

  registry.define("trim", "The text without spaces at its ends, or without any of the characters that come first.")
      .parameters("trimStr, str?")
      .example("trim('  a b  ')", "a b")
      .example("trim(BOTH '*-' FROM '*-a-b-')", "a-b")
      .bind(bind_trim(both_ends));

  registry.define("ltrim", "The text without spaces at its start, or without any of the characters that come first.")
      .parameters("trimStr, str?")
      .example("ltrim('0', '00420')", "420")
      .bind(bind_trim({true, false, "LEADING"}));

  registry.define("rtrim", "The text without spaces at its end, or without any of the characters that come first.")
      .parameters("trimStr, str?")
      .example("rtrim('0', '00420')", "0042")
      .bind(bind_trim({false, true, "TRAILING"}));

  registry.define("btrim", "The text without spaces, or any of the characters in `trimStr`, at its ends.")
      .parameters("str, trimStr?")
      .example("btrim('[a]', '[]')", "a")
      .bind([](Binding& binding) { return apply_trim(binding, both_ends); });
}

}  // namespace iskra::inline functions
