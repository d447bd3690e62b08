// Texts with some parts or characters replaced.
#include <unicode/uchar.h>

#include <unordered_map>

#include "expr/scalar.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

string_view replace_all(Arena& arena, string_view text, string_view search, string_view replacement) {
  std::size_t found = search.empty() ? string_view::npos : find_text(text, search);
  if (found == string_view::npos) return text;
  TextBuilder out(arena);
  for (InterruptPoller poller; found != string_view::npos; found = find_text(text, search), poller.step()) {
    out.append(text.substr(0, found));
    out.append(replacement);
    text.remove_prefix(found + search.size());
  }
  out.append(text);
  return out.finish();
}

class Translation {
 public:
  /// `both` is the size of the first list, a colon, and the two lists, so that one text is the key in a cache.
  explicit Translation(string_view both) {
    const std::size_t colon = both.find(':');
    string_view from = both.substr(colon + 1, std::stoull(std::string(both.substr(0, colon))));
    string_view to = both.substr(colon + 1 + from.size());
    while (!from.empty()) {
      const char32_t replacement = to.empty() ? 0 : take_code_point(to);
      replacements_.try_emplace(take_code_point(from), replacement == 0 ? "" : encode_code_point(replacement));
    }
    for (std::size_t c = 0; c < ascii_.size(); ++c) ascii_[c] = static_cast<char>(c);
    for (const auto& [code, replacement] : replacements_) {
      if (code >= ascii_.size()) continue;
      keeps_ascii_ = keeps_ascii_ && replacement.size() <= 1;
      ascii_[code] = replacement.empty() ? dropped : replacement.front();
    }
  }

  static std::string key(string_view from, string_view to) { return fmt::format("{}:{}{}", from.size(), from, to); }

  string_view operator()(Arena& arena, string_view text) const {
    if (keeps_ascii_ && is_ascii(text)) {
      char* out = arena.allocate_text(text.size());
      std::size_t size = 0;
      checked_loop(0, text.size(), [&](std::size_t at) {
        const char c = out[size] = ascii_[static_cast<unsigned char>(text[at])];
        size += c == dropped ? 0 : 1;
      });
      return {out, size};
    }
    TextBuilder out(arena);
    for (InterruptPoller poller; !text.empty(); poller.step()) {
      const char32_t code = take_code_point(text);
      const auto found = replacements_.find(code);
      out.append(found == replacements_.end() ? encode_code_point(code) : found->second);
    }
    return out.finish();
  }

 private:
  static constexpr char dropped = '\xFF';

  std::unordered_map<char32_t, std::string> replacements_;
  std::array<char, 128> ascii_ = {};
  bool keeps_ascii_ = true;
};

NodePtr bind_translate(Binding& binding) {
  for (std::size_t i = 0; i < 3; ++i) binding.expect_one_of(i, {Kind::string});
  const auto from = binding.constant<string_view>(1);
  const auto to = binding.constant<string_view>(2);
  const auto fixed = from && to ? std::make_shared<const Translation>(Translation::key(*from, *to)) : nullptr;
  return apply(binding, scalar([fixed](Call& call, string_view text, string_view from, string_view to) {
                 return (fixed ? *fixed : *Prepared<Translation>::cached(Translation::key(from, to)))(call.arena(),
                                                                                                      text);
               }));
}

/// Which of mask's four replacements a character takes.
std::size_t mask_class(char32_t code) {
  // Spark looks at UTF-16 units, and the halves of a pair are neither letters nor digits.
  if (code > 0xFFFF) return 3;
  const auto category = u_charType(static_cast<UChar32>(code));
  if (category == U_UPPERCASE_LETTER) return 0;
  return category == U_LOWERCASE_LETTER ? 1 : category == U_DECIMAL_DIGIT_NUMBER ? 2 : 3;
}

NodePtr bind_mask(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) {
    if (!binding.type(i).is(Kind::null)) binding.expect_kind(i, Kind::string);
  }
  std::array<std::string, 4> replacements;
  for (std::string& replacement : replacements) {
    binding.expect_one_of(1, {Kind::string});
    if (const Cell given = binding.expect_constant(1); !given.is_null()) {
      replacement = make_valid_utf8(given.as<string_view>());
      if (utf16_length(replacement) != 1) {
        binding.refuse("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "Each replacement of `mask` is one character, or NULL.");
      }
    }
    binding.consume(1);
  }
  return apply(binding, scalar([replacements](Call& call, string_view text) {
                 TextBuilder out(call.arena());
                 for (text = valid_text(call.arena(), text); !text.empty();) {
                   const string_view character = text.substr(0, character_size(text.front()));
                   const std::string& replacement = replacements[mask_class(take_code_point(text))];
                   out.append(replacement.empty() ? character : replacement);
                   if (character.size() == 4) out.append(replacement);
                 }
                 return out.finish();
               }));
}

}  // namespace

void define_replace(FunctionRegistry& registry) {
  registry.define("replace", "The text with each `search` replaced.")
      .parameters("str, search, replace = ''")
      .example("replace('1,234,567', ',', ' ')", "1 234 567")
      .overload(scalar([](Call& call, string_view text, string_view search, string_view replacement) {
        return replace_all(call.arena(), text, search, replacement);
      }));

  registry.define("translate", "The text with each character of `from` replaced by that of `to`, or dropped.")
      .parameters("input, from, to")
      .example("translate('1.234,5', ',.', '.')", "1234.5")
      .bind(bind_translate);

  registry.define("mask", "The text with its letters and digits hidden. A NULL replacement keeps those characters.")
      .parameters("str, upperChar = 'X', lowerChar = 'x', digitChar = 'n', otherChar = NULL")
      .takes_names()
      .example("mask('Ann-42', digitChar => '#')", "Xxx-##")
      .bind(bind_mask);

  registry.define("quote", "The text in single quotes, with a backslash before each quote in it.")
      .parameters("str")
      .example(R"(quote("o'clock"))", R"('o\'clock')")
      .overload(scalar([](Call& call, string_view text) {
        return join_texts(call.arena(), {"'", replace_all(call.arena(), text, "'", "\\'"), "'"});
      }));
}

}  // namespace iskra::inline functions
