#include "formats/csv/splitter.h"

#include <iskra/error.h>

#include "formats/scan.h"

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

  [[nodiscard]] bool ends_field(const char* at) const {
    return at == end_ || is_separator(at) || (rules_.breaks_ != Breaks::none && (*at == '\n' || *at == '\r'));
  }

  /// The first line break or one of two other bytes.
  [[nodiscard]] const char* find(const char* at, unsigned char one, unsigned char other) const {
    return find_byte(start_, at, end_, [=](auto c) { return (c == one) | (c == other) | (c == '\n') | (c == '\r'); });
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
      const bool is_open = at_ == end_ || (rules_.breaks_ == Breaks::anywhere && (*at_ == '\n' || *at_ == '\r'));
      const char next = is_open || at_ + 1 == end_ ? '\0' : at_[1];
      if (!is_open && *at_ == rules_.escape_ && next != '\0' && (next == rules_.quote_ || next == rules_.escape_)) {
        unescaped_.append(piece, at_);
        piece = at_ + 1;
        at_ += 2;
      } else if (is_open || *at_ == rules_.quote_) {
        return closed(opening, {piece, at_}, is_open);
      } else {
        ++at_;
      }
    }
  }

  /// Where a field goes on after its closing quote, Spark keeps the quotes and reads on to the separator.
  std::string_view closed(const char* opening, std::string_view last_piece, bool is_open) {
    const char* after = is_open ? at_ : after_blanks(at_ + 1);
    const bool goes_on = !ends_field(after);
    if ((is_open || goes_on) && stray_quote_ == nullptr) stray_quote_ = opening;
    if (goes_on) return arena_.keep(rules_.quote_ + unescaped_.append(last_piece).append(bare()));
    at_ = after;
    if (at_ == opening + 1) return {opening, 1};
    return last_piece.data() == opening + 1 ? last_piece : arena_.keep(unescaped_.append(last_piece));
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
      breaks_(breaks) {
  options.allow_only("unescapedQuoteHandling", {"STOP_AT_DELIMITER"});
  options.allow_only("charToEscapeQuoteEscaping", {{&escape_, 1}});
  options.allow_only("singleVariantColumn", {});
  if (escape_ == '\0') escape_ = quote_;
}

CsvSplitter::Record CsvSplitter::split(std::string_view text, Arena& arena, std::vector<CsvField>& fields) const {
  return Pass(*this, text, arena).split(fields);
}

}  // namespace iskra::inline formats
