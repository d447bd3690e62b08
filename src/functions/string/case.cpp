// Upper and lower case, by Unicode's full mappings.
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

#include "base/simd.h"
#include "expr/scalar.h"
#include "functions/string/text.h"
#include "vector/gather.h"
#include "vector/texts.h"

namespace iskra::inline functions {
namespace {

enum class Case : std::uint8_t { lower, upper, title };

template <Case target>
char map_ascii(char c) {
  const bool changes = static_cast<unsigned char>(c - (target == Case::lower ? 'A' : 'a')) < 26;
  return static_cast<char>(c ^ (changes ? ' ' : 0));
}

class Sink final : public icu::ByteSink {
 public:
  explicit Sink(TextBuilder& out) : out_(out) {}
  void Append(const char* bytes, std::int32_t size) override { out_.append({bytes, static_cast<std::size_t>(size)}); }

 private:
  TextBuilder& out_;
};

void append_mapped(TextBuilder& out, std::string_view valid, Case target) {
  Sink sink(out);
  UErrorCode status = U_ZERO_ERROR;
  const icu::StringPiece text(valid.data(), checked_count(static_cast<std::int64_t>(valid.size())));
  if (target == Case::lower) icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  if (target == Case::upper) icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
  if (target == Case::title) {
    constexpr std::uint32_t first_character_only = U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT;
    icu::CaseMap::utf8ToTitle("", first_character_only, nullptr, text, sink, nullptr, status);
  }
  if (U_FAILURE(status)) throw std::bad_alloc();
}

template <Case target>
std::string_view map_text(Arena& arena, std::string_view text) {
  TextBuilder out(arena);
  if (is_ascii(text)) {
    std::ranges::transform(text, out.extend(text.size()), map_ascii<target>);
  } else {
    append_mapped(out, valid_text(arena, text), target);
  }
  return out.finish();
}

/// `map_ascii` of eight bytes at once. Adding to a byte's low seven bits sets its high bit where they reach a bound.
template <Case target>
std::uint64_t map_word(std::uint64_t bytes) {
  constexpr std::uint64_t each = 0x0101010101010101;
  constexpr std::uint64_t first = target == Case::lower ? 'A' : 'a';
  const std::uint64_t low = bytes & (0x7F * each);
  const std::uint64_t letters = (low + (0x80 - first) * each) & ~(low + (0x80 - first - 26) * each) & ~bytes;
  return bytes ^ (letters & (0x80 * each)) >> 2;
}

/// Maps all the texts as ASCII, in a loop over the long ones' bytes and one over the slots. Those that are not ASCII
/// are then done again.
template <Case target>
Vector map_rows(Call& call) {
  const Index size = call.size();
  const Mask live = call.live();
  const auto* texts = expand(call.arena(), call[0]).values<TextView>();
  const std::size_t long_bytes = long_text_bytes(texts, size, live);
  const std::span<char> bytes(call.arena().allocate_text(long_bytes), long_bytes);
  auto* out = call.arena().allocate<TextView>(size);
  copy_texts(texts, size, live, out, bytes);
  const bool all_ascii = vectorized(size, [=] {
    unsigned char seen = 0;
    for (char& c : bytes) {
      seen |= static_cast<unsigned char>(c);
      c = map_ascii<target>(c);
    }
    std::uint64_t seen_in_slots = seen;
    for (TextView& text : std::span(out, size)) {
      const std::uint64_t prefix = text.head() ^ text.size();
      const std::uint64_t rest = text.tail() & ~text.long_mask();
      seen_in_slots |= prefix | rest;
      text = {map_word<target>(prefix) | text.size(), map_word<target>(rest) | (text.tail() ^ rest)};
    }
    return (seen_in_slots & high_bits) == 0;
  });
  if (all_ascii) return flat_vector(out, size);
  for (TextView& text : std::span(out, size)) {
    if (!is_ascii(text.view())) text = TextView(map_text<target>(call.arena(), text.view()));
  }
  return flat_vector(out, size);
}

std::string_view capitalise_words(Call& call, std::string_view text) {
  TextBuilder out(call.arena());
  if (is_ascii(text) && !text.empty()) {
    char* mapped = out.extend(text.size());
    mapped[0] = map_ascii<Case::upper>(text.front());
    tabulate(mapped + 1, checked_count(std::ssize(text)) - 1, [bytes = text.data()](Index before) {
      const char c = bytes[before + 1];
      return bytes[before] == ' ' ? map_ascii<Case::upper>(c) : map_ascii<Case::lower>(c);
    });
    return out.finish();
  }
  for (text = valid_text(call.arena(), text); !text.empty();) {
    const std::string_view word = text.substr(0, std::min(text.find(' '), text.size() - 1) + 1);
    append_mapped(out, word, Case::title);
    text.remove_prefix(word.size());
  }
  return out.finish();
}

}  // namespace

std::string_view lower_case(Arena& arena, std::string_view text) { return map_text<Case::lower>(arena, text); }
std::string_view upper_case(Arena& arena, std::string_view text) { return map_text<Case::upper>(arena, text); }

void define_case(FunctionRegistry& registry) {
  registry.define("upper", "The text in upper case.")
      .alias("ucase")
      .parameters("str")
      .example("upper('Straße')", "STRASSE")
      .overload({{Kind::string}, Kind::string, map_rows<Case::upper>});

  registry.define("lower", "The text in lower case.")
      .alias("lcase")
      .parameters("str")
      .example("lower('ÉCOLE')", "école")
      .overload({{Kind::string}, Kind::string, map_rows<Case::lower>});

  registry.define("initcap", "The text in lower case, with a capital at the start and after each space.")
      .parameters("str")
      .example("initcap('new YORK')", "New York")
      .overload(scalar([](Call& call, std::string_view text) { return capitalise_words(call, text); }));
}

}  // namespace iskra::inline functions
