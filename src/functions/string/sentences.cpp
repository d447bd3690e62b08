// Text as sentences of words, by rules that follow Java's rather than Unicode's.
#include <unicode/uchar.h>

#include <string_view>

#include "base/utf8.h"
#include "expr/scalar.h"

namespace iskra::inline functions {
namespace {

bool is_in(std::u32string_view characters, char32_t code) { return characters.find(code) != std::u32string_view::npos; }
bool has_category(char32_t code, std::uint32_t mask) { return (U_GET_GC_MASK(static_cast<UChar32>(code)) & mask) != 0; }
bool is_letter(char32_t code) { return has_category(code, U_GC_L_MASK | U_GC_M_MASK); }
bool is_numeral(char32_t code) { return has_category(code, U_GC_N_MASK); }
bool is_space(char32_t code) { return u_isUWhiteSpace(static_cast<UChar32>(code)) != 0; }

/// The first character, or 0 for none.
char32_t peek(std::string_view text) { return text.empty() ? 0 : take_code_point(text); }

template <class Test>
bool skip_while(std::string_view& text, Test test) {
  const std::size_t size = text.size();
  while (!text.empty() && test(peek(text))) take_code_point(text);
  return text.size() < size;
}

/// Takes runs of characters that pass the test, with one joining character between each two.
template <class Test, class Joins>
bool skip_runs(std::string_view& text, Test test, Joins joins) {
  if (!skip_while(text, test)) return false;
  for (std::string_view rest = text; !rest.empty() && joins(take_code_point(rest)) && skip_while(rest, test);)
    text = rest;
  return true;
}

/// Takes a word, a number, a mix of them or else one character.
std::string_view take_token(std::string_view& text) {
  const std::string_view start = text;
  const auto joins_letters = [](char32_t c) {
    return is_in(U"'\".\u00AD\u2027", c) || has_category(c, U_GC_PD_MASK | U_GC_PC_MASK);
  };
  const auto joins_digits = [](char32_t c) { return is_in(U"'\".,\u066B", c); };
  // A sign such as $ belongs to the number after it.
  if (!is_letter(peek(text)) && !is_numeral(peek(text))) {
    const char32_t first = take_code_point(text);
    const bool leads_number = is_in(U"#.", first) || (has_category(first, U_GC_SC_MASK) && first != U'¢');
    if (!leads_number || !is_numeral(peek(text))) return start.substr(0, start.size() - text.size());
  }
  skip_runs(text, is_letter, joins_letters);
  while (skip_runs(text, is_numeral, joins_digits)) {
    if (skip_runs(text, is_letter, joins_letters)) continue;
    if (is_in(U"%&¢\u066A‰‱", peek(text))) take_code_point(text);
    break;
  }
  return start.substr(0, start.size() - text.size());
}

/// A full stop ends a sentence only before a space, and not before a word in lower case or a digit.
std::string_view take_sentence(std::string_view& text) {
  const std::string_view start = text;
  const auto closes = [](char32_t c) { return is_in(U"\"'", c) || has_category(c, U_GC_PE_MASK | U_GC_PF_MASK); };
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (code == U'\u2029') break;
    if (is_in(U"!?。！？", code)) {
      skip_while(text, [&](char32_t c) { return is_in(U".!?。！？", c) || closes(c); });
      skip_while(text, is_space);
      break;
    }
    if (code != U'.') continue;
    skip_while(text, [&](char32_t c) { return c == U'.' || closes(c); });
    if (skip_while(text, is_space) && !has_category(peek(text), U_GC_LL_MASK | U_GC_N_MASK)) break;
  }
  return start.substr(0, start.size() - text.size());
}

void split_sentences(Builder& out, std::string_view text) {
  InterruptPoller poller;
  while (!text.empty()) {
    for (std::string_view sentence = take_sentence(text); !sentence.empty(); poller.step()) {
      const std::string_view token = take_token(sentence);
      if (u_isalnum(static_cast<UChar32>(peek(token))) != 0) out.elements().elements().append(token);
    }
    out.elements().close();
  }
  out.close();
}

}  // namespace

void define_sentences(FunctionRegistry& registry) {
  registry.define("sentences", "The words of each sentence. The rules are the same for every language.")
      .parameters("text, language = '', country = ''")
      .example("sentences('It rains. Stay in!')", "[[It, rains], [Stay, in]]")
      .bind([](Binding& binding) {
        using Ignored = std::optional<std::string_view>;
        return apply(binding, scalar([](Call&, Builder& out, std::string_view text, Ignored, Ignored) {
                       split_sentences(out, text);
                     }),
                     Type::array(Type::array(Kind::string)));
      });
}

}  // namespace iskra::inline functions
