#include "functions/regex/character_sets.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/names.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

/// A set in ICU's syntax, by default and under the flag U.
struct Named {
  string_view name;
  string_view plain;
  string_view unicode = plain;
};

// clang-format off
constexpr auto named_sets = std::to_array<Named>({
    {"Lower", "[a-z]", "[:Lowercase:]"},
    {"Upper", "[A-Z]", "[:Uppercase:]"},
    {"Alpha", "[a-zA-Z]", "[:Alphabetic:]"},
    {"Digit", "[0-9]", "[:Nd:]"},
    {"Alnum", "[a-zA-Z0-9]", "[[:Alphabetic:][:Nd:]]"},
    {"Punct", R"([\u0021-\u002F\u003A-\u0040\u005B-\u0060\u007B-\u007E])", "[:P:]"},
    {"Graph", R"([\u0021-\u007E])", "[:graph:]"},
    {"Print", R"([\u0020-\u007E])", "[:print:]"},
    {"Blank", R"([\u0020\t])", "[:blank:]"},
    {"Cntrl", R"([\u0000-\u001F\u007F])", "[:Cc:]"},
    {"XDigit", "[0-9a-fA-F]", "[:xdigit:]"},
    {"Space", R"([\u0020\t-\r])", "[:White_Space:]"},
    {"Word", "[a-zA-Z0-9_]", "[[:Alphabetic:][:M:][:Nd:][:Pc:][:Join_Control:]]"},
    {"Horizontal", R"([\u0020\t\u00A0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000])"},
    {"Vertical", R"([\n-\r\u0085\u2028\u2029])"},
    {"ASCII", R"([\u0000-\u007F])"},
    {"L1", R"([\u0000-\u00FF])"},
    {"all", "[:Any:]"},
    {"LD", "[[:L:][:Nd:]]"},
    {"javaLowerCase", "[:Lowercase:]"},
    {"javaUpperCase", "[:Uppercase:]"},
    {"javaTitleCase", "[:Lt:]"},
    {"javaAlphabetic", "[:Alphabetic:]"},
    {"javaIdeographic", "[:Ideographic:]"},
    {"javaDigit", "[:Nd:]"},
    {"javaDefined", "[:Assigned:]"},
    {"javaLetter", "[:L:]"},
    {"javaLetterOrDigit", "[[:L:][:Nd:]]"},
    {"javaSpaceChar", "[:Z:]"},
    {"javaWhitespace", R"([[:Z:]\t-\r\u001C-\u001F-[\u00A0\u2007\u202F]])"},
    {"javaISOControl", "[:Cc:]"},
    {"javaMirrored", "[:Bidi_Mirrored:]"}});
// clang-format on

std::optional<CharacterSet> parse_set(string_view pattern) {
  UErrorCode status = U_ZERO_ERROR;
  const CharacterSet set(icu::UnicodeString::fromUTF8(pattern), status);
  return U_SUCCESS(status) ? std::optional(set) : std::nullopt;
}

std::optional<CharacterSet> named_set(string_view name, bool unicode) {
  const auto* found = std::ranges::find(named_sets, name, &Named::name);
  return found == named_sets.end() ? std::nullopt : parse_set(unicode ? found->unicode : found->plain);
}

void append_code(std::string& out, UChar32 code) {
  out +=
      code < 0x80 && u_isalnum(code) != 0 ? std::string(1, static_cast<char>(code)) : fmt::format("\\x{{{:X}}}", code);
}

}  // namespace

std::optional<CharacterSet> shorthand_set(char letter, bool unicode) {
  constexpr string_view letters = "dswhvDSWHV";
  constexpr std::array<string_view, 5> names = {"Digit", "Space", "Word", "Horizontal", "Vertical"};
  const std::size_t position = letters.find(letter);
  if (position == string_view::npos) return std::nullopt;
  std::optional<CharacterSet> set = named_set(names[position % names.size()], unicode);
  if (set && position >= names.size()) set->complement();
  return set;
}

std::optional<CharacterSet> property_set(string_view name, bool unicode) {
  if (name.find_first_of("[]:^\\") != string_view::npos) return std::nullopt;
  if (name.contains('=')) return parse_set(fmt::format("[:{}:]", name));
  if (name.starts_with("In")) return parse_set(fmt::format("[:Block={}:]", name.substr(2)));
  if (name.starts_with("Is")) {
    const auto set = named_set(name.substr(2), true);
    return set ? set : parse_set(fmt::format("[:{}:]", name.substr(2)));
  }
  if (auto set = named_set(name, unicode)) return set;
  const bool is_category = name == "LC" || (name.size() <= 2 && name.substr(0, 1) == ascii_upper(name.substr(0, 1)));
  return is_category ? parse_set(fmt::format("[:gc={}:]", name)) : std::nullopt;
}

void add_other_cases(CharacterSet& set, bool unicode) {
  if (unicode) {
    set.closeOver(USET_CASE_INSENSITIVE).removeAllStrings();
    return;
  }
  for (UChar32 upper = 'A'; upper <= 'Z'; ++upper) {
    if (set.contains(upper) != 0 || set.contains(upper | ' ') != 0) set.add(upper).add(upper | ' ');
  }
}

std::string to_pcre(CharacterSet set, bool ascii) {
  // PCRE2 runs a negated class of few ranges, or a property, faster than many ranges, and in less code.
  constexpr std::int32_t many_ranges = 32;
  const bool negated = !ascii && set.contains(UCHAR_MAX_VALUE) != 0;
  if (negated) set.complement();
  ascii ? set.retain(0, 0x7F) : set.remove(0xD800, 0xDFFF);
  std::string members;
  for (const string_view category : {"L", "Ll", "Lu", "Lo", "M", "Mn", "N", "Nd", "P", "S", "So"}) {
    if (set.getRangeCount() < many_ranges || ascii) break;
    const CharacterSet whole = parse_set(fmt::format("[:{}:]", category)).value_or(CharacterSet());
    if (set.containsAll(whole) == 0) continue;
    members += fmt::format("\\p{{{}}}", category);
    set.removeAll(whole);
  }
  for (std::int32_t i = 0; i < set.getRangeCount(); ++i) {
    append_code(members, set.getRangeStart(i));
    if (set.getRangeEnd(i) != set.getRangeStart(i)) append_code(members += '-', set.getRangeEnd(i));
  }
  if (members.empty()) return negated ? "[\\s\\S]" : "[^\\s\\S]";
  return set.size() == 1 && !negated && !members.contains("\\p") ? members
                                                                 : fmt::format("[{}{}]", negated ? "^" : "", members);
}

}  // namespace iskra::inline functions
