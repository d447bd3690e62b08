#include "formats/csv/splitter.h"

#include <iskra/error.h>

#include <algorithm>
#include <utility>
#include "base/scan.h"

#include "base/utf8.h"
#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

constexpr std::size_t most_fields = 1'000'000;

unsigned char byte(char c) { return static_cast<unsigned char>(c); }

}  // namespace

std::optional<std::string> find_separator(const FormatOptions& options) {
  auto written = options.find("sep");
  if (!written) written = options.find("delimiter");
  if (!written) return std::nullopt;
  constexpr std::string_view letters = "trbf\"'\\";
  constexpr std::string_view meanings = "\t\r\b\f\"'\\";
  std::string separator;
  for (std::size_t at = 0; at < written->size(); ++at) {
    const bool is_escape = (*written)[at] == '\\';
    const std::size_t letter = is_escape ? letters.find((*written)[++at]) : 0;
    if (letter == std::string_view::npos) {
      throw Error("INVALID_DELIMITER_VALUE",
                  R"(A backslash in the separator must start \t, \r, \b, \f, \", \' or \\.)");
    }
    separator += is_escape ? meanings[letter] : (*written)[at];
  }
  if (separator.empty()) throw Error("INVALID_DELIMITER_VALUE", "The separator is empty.");
  return separator;
}

class CsvSplitter::Pass {
 public:
  Pass(const CsvSplitter& rules, std::string_view text, Arena& arena)
      : rules_(rules), start_(text.data()), at_(start_), end_(start_ + text.size()), arena_(arena) {}

  Record split(std::vector<CsvField>& fields) {
    fields.clear();
    while (true) {
      if (rules_.trims_left_) at_ = after_blanks(at_);
      const bool is_quoted = at_ != end_ && *at_ == rules_.quote_ && rules_.quote_ != '\0';
      const std::string_view text = is_quoted ? quoted() : bare();
      fields.emplace_back() = {text, is_quoted};
      if (!is_separator(at_)) return {static_cast<std::size_t>(at_ - start_), stray_quote_};
      at_ += rules_.separator_.size();
      if (fields.size() == most_fields)
        throw Error("LIMIT_EXCEEDED.COLUMNS", "A CSV record has at most 1,000,000 fields.");
    }
  }

 private:
  [[nodiscard]] bool is_separator(const char* at) const {
    const std::string& separator = rules_.separator_;
    return at != end_ && *at == separator.front() &&
           (separator.size() == 1 || std::string_view(at, end_).starts_with(separator));
  }

  [[nodiscard]] bool is_break(char c) const { return c == rules_.ends_[0] || c == rules_.ends_[1]; }

  [[nodiscard]] bool ends_field(const char* at) const {
    return at == end_ || is_separator(at) || (rules_.breaks_ != Breaks::none && is_break(*at));
  }

  /// Inside quotes.
  [[nodiscard]] bool ends_record(const char* at) const {
    return at == end_ || (rules_.breaks_ == Breaks::anywhere && is_break(*at));
  }

  /// The first line break or one of two other bytes.
  [[nodiscard]] const char* find(const char* at, unsigned char one, unsigned char other) const {
    return find_byte(start_, at, end_, [=, feed = byte(rules_.ends_[0]), back = byte(rules_.ends_[1])](auto c) {
      return (c == one) | (c == other) | (c == feed) | (c == back);
    });
  }

  [[nodiscard]] const char* after_blanks(const char* at) const {
    while (!ends_field(at) && byte(*at) <= ' ') ++at;
    return at;
  }

  [[gnu::always_inline]] std::string_view bare() {
    const char* first = at_;
    const char* last = find(first, rules_.separator_.front(), '\n');
    while (!ends_field(last)) last = find(last + 1, rules_.separator_.front(), '\n');
    at_ = last;
    while (rules_.trims_right_ && last != first && byte(last[-1]) <= ' ') --last;
    return {first, last};
  }

  std::string_view quoted() {
    const char* opening = at_++;
    unescaped_.clear();
    for (const char* piece = at_;;) {
      at_ = find(at_, rules_.quote_, rules_.escape_);
      const bool is_open = ends_record(at_);
      const char next = is_open || at_ + 1 == end_ ? '\0' : at_[1];
      if (!is_open && *at_ == rules_.escape_ && next != '\0' && (next == rules_.quote_ || next == rules_.escape_)) {
        unescaped_.append(piece, at_);
        piece = at_ + 1;
        at_ += 2;
      } else if (is_open) {
        return unclosed(opening, {piece, at_});
      } else if (*at_ == rules_.quote_) {
        return closed(opening, piece);
      } else if (*at_ == rules_.escape_ && ends_record(at_ + 1)) {
        // Spark drops an escape that has nothing after it.
        return unclosed(opening, {piece, at_++});
      } else {
        ++at_;
      }
    }
  }

  std::string_view unclosed(const char* opening, std::string_view last_piece) {
    note_stray(opening);
    return at_ == opening + 1 ? std::string_view(opening, 1) : joined(opening, last_piece);
  }

  /// Where a field goes on after its closing quote, Spark keeps the quotes and reads on to the separator.
  std::string_view closed(const char* opening, const char* piece) {
    // Of several quotes that nothing escapes, the last one closes the field.
    for (; at_ + 1 != end_ && at_[1] == rules_.quote_; ++at_) note_stray(opening);
    const std::string_view last_piece(piece, at_);
    if (const char* after = after_blanks(at_ + 1); ends_field(after)) {
      at_ = after;
      return joined(opening, last_piece);
    }
    note_stray(opening);
    unescaped_.append(last_piece);
    if (at_[1] != rules_.escape_) return arena_.keep(rules_.quote_ + unescaped_.append(bare()));
    const std::string_view rest = bare();
    unescaped_.append(rest.substr(0, 2));
    append_loose(rest.substr(std::min<std::size_t>(rest.size(), 2)));
    return arena_.keep(unescaped_);
  }

  /// After a closing quote and an escape, a quote or an escape shows only together with the next character.
  void append_loose(std::string_view rest) {
    char pending = '\0';
    for (const char c : rest) {
      const bool is_special = c == rules_.quote_ || c == rules_.escape_;
      if (is_special && pending == '\0') {
        pending = c;
        continue;
      }
      if (pending == rules_.quote_ && c != rules_.quote_) unescaped_ += pending;
      unescaped_ += c;
      if (c != rules_.quote_ || pending != rules_.quote_) pending = '\0';
    }
  }

  std::string_view joined(const char* opening, std::string_view last_piece) {
    return last_piece.data() == opening + 1 ? last_piece : arena_.keep(unescaped_.append(last_piece));
  }

  void note_stray(const char* opening) {
    if (stray_quote_ == nullptr) stray_quote_ = opening;
  }

  const CsvSplitter& rules_;
  const char* start_;
  const char* at_;
  const char* end_;
  Arena& arena_;
  const char* stray_quote_ = nullptr;
  std::string unescaped_;
};

CsvSplitter::CsvSplitter(const FormatOptions& options, Breaks breaks)
    : separator_(find_separator(options).value_or(",")),
      quote_(options.character("quote", '"')),
      escape_(options.character("escape", '\\')),
      trims_left_(options.flag("ignoreLeadingWhiteSpace", false)),
      trims_right_(options.flag("ignoreTrailingWhiteSpace", false)),
      breaks_(breaks),
      most_columns_(parse_integer(options.text("maxColumns", ""))),
      most_characters_(parse_integer(options.text("maxCharsPerColumn", ""))) {
  if (most_characters_ == -1) most_characters_.reset();
  options.allow_only("unescapedQuoteHandling", {"STOP_AT_DELIMITER"});
  options.allow_only("charToEscapeQuoteEscaping", {{&escape_, 1}});
  options.allow_only("singleVariantColumn", {});
  if (escape_ == '\0') escape_ = quote_;
  if (breaks != Breaks::none && options.record_separator()) ends_.fill(options.character("lineSep", '\n'));
}

CsvSplitter::Record CsvSplitter::split(std::string_view text, Arena& arena, std::vector<CsvField>& fields) const {
  const Record record = Pass(*this, text, arena).split(fields);
  if (most_columns_ && std::ssize(fields) > *most_columns_) {
    throw Error("MALFORMED_CSV_RECORD", "A CSV record has more fields than the option maxColumns allows.");
  }
  const auto is_long = [this](CsvField field) { return std::cmp_greater(utf16_length(field.text), *most_characters_); };
  if (most_characters_ && std::ranges::any_of(fields, is_long)) {
    throw Error("MALFORMED_CSV_RECORD", "A CSV field is longer than the option maxCharsPerColumn allows.");
  }
  return record;
}

}  // namespace iskra::inline formats
