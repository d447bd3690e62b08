// Upper and lower case, by Unicode's full mappings.
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

#include "base/simd.h"
#include "expr/scalar.h"
#include "functions/string/text.h"
#include "vector/gather.h"
#include "vector/text_run.h"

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

/// Makes a copy of the live rows' texts that lies in one piece, and gives that piece.
std::span<char> copy_rows(Call& call, const Vector& vector, std::string_view* copies) {
  const auto* texts = vector.values<std::string_view>();
  if (const std::optional<TextRun> run = find_text_run(vector)) {
    char* bytes = call.arena().allocate_text(run->bytes.size());
    run->bytes.copy(bytes, run->bytes.size());
    tabulate(copies, vector.size, [=, first = run->bytes.data()](Index row) {
      return std::string_view(bytes + (texts[row].data() - first), texts[row].size());
    });
    return {bytes, run->bytes.size()};
  }
  const Mask live = call.live();
  const auto text_in = [=](Index row) { return is_set(live, row) ? texts[row] : std::string_view(); };
  std::size_t total = 0;
  for (Index row = 0; row < vector.size; ++row) total += text_in(row).size();
  char* bytes = call.arena().allocate_text(total);
  char* next = bytes;
  for (Index row = 0; row < vector.size; ++row) {
    copies[row] = {next, text_in(row).size()};
    next = copy_text(text_in(row), next);
  }
  return {bytes, total};
}

/// Maps all the texts as ASCII in one loop. Those that are not are then done again.
template <Case target>
Vector map_rows(Call& call) {
  const Index size = call.size();
  auto* out = call.arena().allocate<std::string_view>(size);
  const std::span<char> bytes = copy_rows(call, expand(call.arena(), call[0]), out);
  const bool all_ascii = vectorized(size, [bytes] {
    unsigned char seen = 0;
    for (char& c : bytes) {
      seen |= static_cast<unsigned char>(c);
      c = map_ascii<target>(c);
    }
    return seen < 0x80;
  });
  for (Index row = 0; !all_ascii && row < size; ++row) {
    if (is_set(call.live(), row) && !is_ascii(out[row])) out[row] = map_text<target>(call.arena(), out[row]);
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
