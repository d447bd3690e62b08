#include "functions/regex/translate.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/hex.h"
#include "base/names.h"
#include "base/utf8.h"
#include "functions/regex/character_sets.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

/// Replaces each `\Q...\E` by escapes, as Java does before all else.
std::string without_quotes(string_view pattern) {
  std::string plain;
  bool quoted = false;
  while (!pattern.empty()) {
    if (pattern.starts_with(quoted ? "\\E" : "\\Q")) {
      quoted = !quoted;
      pattern.remove_prefix(2);
    } else if (quoted) {
      plain += fmt::format("\\x{{{:X}}}", static_cast<std::uint32_t>(take_code_point(pattern)));
    } else {
      const string_view taken = pattern.substr(0, pattern.front() == '\\' ? 2 : 1);
      plain += taken;
      pattern.remove_prefix(taken.size());
    }
  }
  return plain;
}

class Translator {
 public:
  Translator(string_view pattern, bool ascii) : plain_(without_quotes(pattern)), in_(plain_), ascii_(ascii) {}

  TranslatedPattern context() {
    read_alternatives();
    if (!in_.done()) refuse("a ) closes no group");
    // Java lets a reference to no group fail the match.
    const std::size_t missing = greatest_reference_ - std::min(greatest_reference_, result_.groups);
    if (missing > 0) result_.pattern = fmt::format("(?:{})(?:\\b{}){{0}}", result_.pattern, repeated("()", missing));
    // These shortcuts take it that a callout never fails.
    if (has_callout_) result_.pattern.insert(0, "(*NO_AUTO_POSSESS)(*NO_START_OPT)(*NO_DOTSTAR_ANCHOR)");
    return std::move(result_);
  }

 private:
  /// Counts the nesting, and restores the flags that a group changed.
  class Nested {
   public:
    explicit Nested(Translator& owner) : owner_(owner), flags_(owner.flags_) {
      constexpr int deepest = 100;
      if (++owner.depth_ > deepest) {
        throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("A pattern nests at most {} levels deep.", deepest));
      }
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() {
      --owner_.depth_;
      owner_.flags_ = flags_;
    }

   private:
    Translator& owner_;
    unsigned flags_;
  };

  static constexpr string_view flag_letters = "idmsuxU";

  static std::string repeated(string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  }

  [[noreturn]] static void refuse(string_view reason) { throw Error("INVALID_PARAMETER_VALUE.PATTERN", reason); }

  [[nodiscard]] bool flag(char letter) const { return (flags_ >> flag_letters.find(letter) & 1) != 0; }
  [[nodiscard]] bool next_is_one_of(string_view characters) const {
    return !in_.done() && characters.contains(in_.rest().front());
  }
  bool skip(string_view text) { return in_.rest().starts_with(text) && !in_.take(text.size()).empty(); }
  void emit(string_view text) { result_.pattern += text; }

  std::string one_of(const CharacterSet& set) {
    result_.is_only_ascii = result_.is_only_ascii && set.containsNone(0x80, UCHAR_MAX_VALUE) != 0;
    return to_pcre(set, ascii_);
  }

  void skip_comments() {
    while (flag('x') && next_is_one_of(" \t\n\v\f\r#")) {
      in_.take(in_.rest().front() == '#' ? in_.rest().find_first_of("\n\r") : 1);
    }
  }

  void read_alternatives() {
    constexpr std::size_t longest = std::size_t{1} << 20;
    for (skip_comments(); !in_.done() && !next_is_one_of(")"); skip_comments()) {
      if (in_.skip('|')) {
        emit("|");
        continue;
      }
      const std::size_t start = result_.pattern.size();
      const bool is_unit = read_atom();
      skip_comments();
      if (next_is_one_of("*+?{") && !is_unit) result_.pattern.insert(start, "(?:").append(")");
      read_quantifier();
      if (result_.pattern.size() > longest) throw Error("LIMIT_EXCEEDED.PATTERN", "The pattern is too large.");
    }
  }

  void read_quantifier() {
    if (!next_is_one_of("*+?{")) return;
    const string_view start = in_.rest();
    if (in_.take(1) == "{") {
      const auto least = in_.take_number(1, 10);
      const auto most = in_.skip(',') ? in_.take_number(1, 10) : least;
      if (!least || !in_.skip('}') || (most && most < least)) refuse("a { starts no count");
    }
    if (!in_.skip('?')) in_.skip('+');
    emit(start.substr(0, start.size() - in_.rest().size()));
  }

  /// Tells whether a quantifier can follow what it wrote.
  bool read_atom() {
    if (next_is_one_of("*+?")) refuse(fmt::format("a {} repeats nothing", in_.rest().front()));
    if (next_is_one_of("{")) return false;  // Java repeats the empty text
    if (in_.skip('(')) return read_group();
    if (const std::optional<std::string> anchor = read_anchor()) {
      emit(*anchor);
      return false;
    }
    if (read_reference()) return true;
    CharacterSet set;
    if (in_.skip('.')) {
      if (!flag('s')) set = line_ends();
      set.complement();
    } else {
      set = in_.skip('[') ? read_class() : read_member(false);
    }
    emit(one_of(set));
    return true;
  }

  bool read_group() {
    const unsigned outer_flags = flags_;
    if (!in_.skip('?')) {
      ++result_.groups;
      emit("(");
    } else if (const string_view start = in_.rest(); skip("=") || skip("!") || skip(">") || skip("<=") || skip("<!")) {
      emit("(?");
      emit(start.substr(0, start.size() - in_.rest().size()));
    } else if (in_.skip('<')) {
      if (!result_.group_names.emplace(read_name(), ++result_.groups).second) refuse("two groups have one name");
      emit("(");
    } else {
      read_flags();
      if (in_.skip(')')) return next_is_one_of("*+?") ? read_atom() : false;
      if (!in_.skip(':')) refuse("a flag is unknown");
      emit("(?:");
    }
    const unsigned inner_flags = std::exchange(flags_, outer_flags);
    const Nested nested(*this);
    flags_ = inner_flags;
    read_alternatives();
    if (!in_.skip(')')) refuse("a ( is never closed");
    emit(")");
    return true;
  }

  void read_flags() {
    for (bool sets = true; next_is_one_of(flag_letters) || (sets && next_is_one_of("-"));) {
      const char letter = in_.take(1).front();
      sets = sets && letter != '-';
      unsigned bits = letter == '-' ? 0 : 1U << flag_letters.find(letter);
      if (letter == 'U') bits |= 1U << flag_letters.find('u');
      flags_ = sets ? flags_ | bits : flags_ & ~bits;
    }
    if (next_is_one_of("c")) throw not_implemented("the flag c in a pattern");
  }

  std::string read_name() {
    const string_view name = in_.take(in_.rest().find('>'));
    const bool is_word = std::ranges::all_of(name, [](char c) { return digit_value(c) < 36; });
    if (name.empty() || is_digit(name.front()) || !is_word || !in_.skip('>')) refuse("a group's name is faulty");
    return std::string(name);
  }

  [[nodiscard]] CharacterSet line_ends() const {
    CharacterSet ends('\n', '\n');
    return flag('d') ? ends : ends.add('\r').add(0x85).add(0x2028, 0x2029);
  }

  /// Nothing matches between the two characters of a CRLF.
  std::string line_end() {
    return flag('d') ? "\\n" : fmt::format("(?:\\r\\n|(?!(?<=\\r)\\n){})", one_of(line_ends()));
  }

  std::optional<std::string> read_anchor() {
    if (skip("\\A") || (!flag('m') && in_.skip('^'))) return "\\A";
    if (in_.skip('^')) {
      return fmt::format("(?!\\z)(?:\\A|(?<={}){})", one_of(line_ends()), flag('d') ? "" : "(?!(?<=\\r)\\n)");
    }
    if (skip("\\Z") || (!flag('m') && in_.skip('$'))) return fmt::format("(?=\\z|{}\\z)", line_end());
    if (in_.skip('$')) return fmt::format("(?=\\z|{})", line_end());
    if (skip("\\b{g}")) throw not_implemented("\\b{g} in a pattern");
    if (flag('U') || in_.rest().starts_with("\\X")) result_.is_only_ascii = false;
    for (const string_view same : {"\\z", "\\X"}) {
      if (skip(same)) return std::string(same);
    }
    if (skip("\\G")) {
      has_callout_ = true;
      return "(?C)";
    }
    if (skip("\\R")) return fmt::format("(?:\\r\\n|{})", one_of(*shorthand_set('v', false)));
    const bool at_boundary = skip("\\b");
    if (!at_boundary && !skip("\\B")) return std::nullopt;
    if (ascii_ || !flag('U')) return at_boundary ? "\\b" : "\\B";
    return fmt::format("(?(?<={0})(?{1}{0})|(?{2}{0}))", to_pcre(*shorthand_set('w', true), false),
                       at_boundary ? '!' : '=', at_boundary ? '=' : '!');
  }

  bool read_reference() {
    std::size_t group = 0;
    if (skip("\\k<")) {
      const auto found = result_.group_names.find(read_name());
      if (found == result_.group_names.end()) refuse("a reference names no earlier group");
      group = found->second;
    } else if (const string_view rest = in_.rest();
               rest.size() > 1 && rest[0] == '\\' && rest[1] > '0' && rest[1] <= '9') {
      group = in_.take(2).back() - '0';
      while (next_is_one_of("0123456789") && 10 * group + (in_.rest().front() - '0') <= result_.groups) {
        group = 10 * group + (in_.take(1).front() - '0');
      }
    } else {
      return false;
    }
    greatest_reference_ = std::max(greatest_reference_, group);
    emit(fmt::format("(?{}:\\g{{{}}})", flag('i') ? "i" : "", group));
    return true;
  }

  /// After its `[`. Members are joined, `&&` intersects them, and a leading `^` negates the whole.
  CharacterSet read_class() {
    const Nested nested(*this);
    const bool negated = in_.skip('^');
    CharacterSet set(0, UCHAR_MAX_VALUE);
    std::optional<CharacterSet> members;
    for (bool is_first = true; skip_comments(), is_first || !in_.skip(']'); is_first = false) {
      if (in_.done()) refuse("a [ is never closed");
      if (skip("&&")) {
        if (members) set.retainAll(*std::exchange(members, std::nullopt));
      } else {
        members = (in_.skip('[') ? read_class() : read_member(true)).addAll(members.value_or(CharacterSet()));
      }
    }
    if (members) set.retainAll(*members);
    return negated ? set.complement() : set;
  }

  /// A character, a named set or, in a class, a range.
  CharacterSet read_member(bool in_class) {
    const string_view rest = in_.rest();
    const char letter = rest.size() > 1 && rest[0] == '\\' ? rest[1] : '\0';
    if (const auto shorthand = shorthand_set(letter, flag('U'))) {
      in_.take(2);
      return *shorthand;
    }
    CharacterSet set = letter == 'p' || letter == 'P' ? read_property() : read_range(in_class);
    if (flag('i')) add_other_cases(set, flag('u'));
    return letter == 'P' ? set.complement() : set;
  }

  CharacterSet read_property() {
    in_.take(2);
    const bool braced = in_.skip('{');
    const string_view name = in_.take(braced ? in_.rest().find('}') : 1);
    // In any case, each of the three categories of cased letters stands for them all.
    const bool widens = flag('i') && (name == "Lu" || name == "Ll" || name == "Lt");
    const auto set = property_set(widens ? "LC" : name, flag('U'));
    if (!set || (braced && !in_.skip('}'))) refuse(fmt::format("there is no property {}", excerpt(name)));
    return *set;
  }

  CharacterSet read_range(bool in_class) {
    const UChar32 first = read_character();
    const string_view rest = in_.rest();
    if (!in_class || rest.size() < 2 || rest[0] != '-' || rest[1] == ']' || rest[1] == '[') return {first, first};
    in_.take(1);
    const UChar32 last = read_character();
    if (last < first) refuse("a range runs backwards");
    return {first, last};
  }

  UChar32 take_plain() {
    if (in_.done()) refuse("it ends in a backslash");
    string_view rest = in_.rest();
    const auto code = static_cast<UChar32>(take_code_point(rest));
    in_ = Scanner(rest);
    return code;
  }

  UChar32 take_code(int radix, std::size_t least, std::size_t most, UChar32 greatest = UCHAR_MAX_VALUE) {
    UChar32 code = 0;
    std::size_t count = 0;
    for (; count < most && !in_.done(); ++count, in_.take(1)) {
      const int digit = digit_value(in_.rest().front());
      if (digit >= radix || code * radix + digit > greatest) break;
      code = code * radix + digit;
    }
    if (count < least) refuse("an escape lacks digits");
    return code;
  }

  UChar32 read_character() {
    if (!in_.skip('\\')) return take_plain();
    if (in_.skip('0')) return take_code(8, 1, 3, 0xFF);
    if (in_.skip('c')) return take_plain() ^ 64;
    if (skip("x{")) {
      const UChar32 code = take_code(16, 1, string_view::npos);
      return in_.skip('}') ? code : (refuse("an escape lacks its }"), 0);
    }
    if (in_.skip('x')) return take_code(16, 2, 2);
    if (in_.skip('u')) return read_utf16();
    if (skip("N{")) return read_named_character();
    constexpr string_view letters = "tnrfae";
    if (next_is_one_of(letters)) return "\t\n\r\f\a\x1B"[letters.find(in_.take(1).front())];
    if (!in_.done() && digit_value(in_.rest().front()) < 36)
      refuse(fmt::format("\\{} means nothing here", in_.take(1)));
    return take_plain();
  }

  UChar32 read_utf16() {
    const UChar32 unit = take_code(16, 4, 4);
    const Scanner before = in_;
    const UChar32 trail = U16_IS_LEAD(unit) && skip("\\u") ? take_code(16, 4, 4) : 0;
    if (U16_IS_TRAIL(trail)) return U16_GET_SUPPLEMENTARY(unit, trail);
    in_ = before;
    return unit;
  }

  UChar32 read_named_character() {
    UErrorCode status = U_ZERO_ERROR;
    const UChar32 code =
        u_charFromName(U_UNICODE_CHAR_NAME, std::string(in_.take(in_.rest().find('}'))).c_str(), &status);
    if (U_FAILURE(status) || !in_.skip('}')) refuse("no character has that name");
    return code;
  }

  std::string plain_;
  Scanner in_;
  bool ascii_;
  bool has_callout_ = false;
  unsigned flags_ = 0;
  int depth_ = 0;
  std::size_t greatest_reference_ = 0;
  TranslatedPattern result_;
};

}  // namespace

TranslatedPattern translate_pattern(string_view pattern, bool ascii) { return Translator(pattern, ascii).context(); }

}  // namespace iskra::inline functions
