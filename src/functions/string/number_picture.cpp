#include "functions/string/number_picture.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

#include "base/names.h"
#include "functions/string/digits.h"
#include "types/number_text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

char take_sign(Scanner& scanner) {
  if (scanner.skip('S')) return 'S';
  return scanner.skip_word("mi") ? 'M' : scanner.skip_word("pr") ? 'P' : 0;
}

/// Skips a sign of this form, and tells whether it is a minus.
bool take_minus(Scanner& scanner, char form) {
  return form == 'S' ? scanner.take_minus() : form == 'M' && scanner.skip('-');
}

/// Digits and commas, without the white space among them.
std::string take_digits(Scanner& scanner) {
  std::string digits(scanner.take(scanner.rest().find_first_not_of("0123456789, \t\n\v\f\r")));
  std::erase_if(digits, [](char c) { return c <= ' '; });
  return digits;
}

/// A leading sign stays next to the number.
void append_blank(std::string& out) {
  const bool after_sign = !out.empty() && string_view("+-<").contains(out.back());
  out.insert(out.size() - (after_sign ? 1 : 0), 1, ' ');
}

void append_sign(std::string& out, char form, bool negative) {
  if (form == 0) return;
  const string_view sign = form == 'P' ? (negative ? ">" : "  ") : negative ? "-" : form == 'S' ? "+" : " ";
  out.insert(out.find_last_not_of(' ') + 1, sign);
}

}  // namespace

NumberPicture::NumberPicture(string_view format) {
  std::string symbols = ascii_upper(format);
  std::ranges::replace(symbols, 'G', ',');
  std::ranges::replace(symbols, 'D', '.');
  Scanner scanner(symbols);
  leading_sign_ = take_sign(scanner);
  has_dollar_ = scanner.skip('$');
  whole_ = scanner.take(scanner.rest().find_first_not_of("09,"));
  has_point_ = scanner.skip('.');
  fraction_digits_ = static_cast<int>(scanner.take(scanner.rest().find_first_not_of("09")).size());
  trailing_sign_ = take_sign(scanner);
  whole_digits_ = static_cast<int>(std::ssize(whole_) - std::ranges::count(whole_, ','));
  // A group's first digit speaks for all of it.
  for (std::size_t i = 1; i < whole_.size(); ++i) {
    if (whole_[i] != ',' && whole_[i - 1] != ',') whole_[i] = whole_[i - 1];
  }
  const bool commas_fit = !whole_.starts_with(',') && !whole_.ends_with(',') && !whole_.contains(",,");
  const bool signs_fit = leading_sign_ != 'P' && (leading_sign_ == 0 || leading_sign_ != trailing_sign_);
  if (scanner.done() && commas_fit && signs_fit && whole_digits_ + fraction_digits_ > 0) return;
  throw Error("INVALID_FORMAT.UNEXPECTED_TOKEN",
              fmt::format("{} is no number format. One has, in order: S or MI, $, digits (0 or 9) with commas between "
                          "them, a point and more digits, and S, MI or PR.",
                          excerpt(format)));
}

bool NumberPicture::fits_groups(string_view digits) const {
  const auto take_last_group = [](string_view& groups) {
    const std::size_t comma = groups.rfind(',');
    const string_view group = groups.substr(comma + 1);
    groups = groups.substr(0, comma == string_view::npos ? 0 : comma);
    return group;
  };
  if (std::ranges::count(digits, ',') > std::ranges::count(whole_, ',')) return false;
  if (digits.ends_with(',')) digits.remove_suffix(1);
  for (string_view picture = whole_; !picture.empty();) {
    const string_view wanted = take_last_group(picture);
    const std::size_t size = take_last_group(digits).size();
    if (size > wanted.size() || (size < wanted.size() && wanted.front() == '0')) return false;
  }
  return true;
}

std::optional<Int128> NumberPicture::read(string_view text) const {
  Scanner scanner(text);
  const bool in_brackets = trailing_sign_ == 'P' && scanner.skip('<');
  bool negative = in_brackets != take_minus(scanner, leading_sign_);
  if (has_dollar_ && !scanner.skip('$')) return std::nullopt;
  std::string digits = whole_.empty() ? "" : take_digits(scanner);
  std::string fraction = has_point_ && scanner.skip('.') && fraction_digits_ > 0 ? take_digits(scanner) : "";
  negative = negative != take_minus(scanner, trailing_sign_);
  if ((in_brackets && !scanner.skip('>')) || !scanner.done() || !fits_groups(digits) ||
      std::ssize(fraction) > fraction_digits_ || fraction.contains(',')) {
    return std::nullopt;
  }
  std::erase(digits, ',');
  if (digits.empty() && fraction.empty()) return std::nullopt;
  fraction.resize(fraction_digits_, '0');
  Int128 number = 0;
  for (const char digit : digits + fraction) number = 10 * number + (digit - '0');
  return negative ? -number : number;
}

std::string NumberPicture::write(Decimal value) const {
  const Digits number(value);
  std::string whole = number.whole();
  std::string fraction = number.fraction();
  if (std::ssize(whole) > whole_digits_ || std::ssize(fraction) > fraction_digits_) {
    whole.assign(whole_digits_, '#');
    fraction.assign(fraction_digits_, '#');
  }
  whole.insert(0, whole_digits_ - whole.size(), ' ');
  fraction.resize(fraction_digits_, '0');

  std::string out = trailing_sign_ == 'P' && number.is_negative() ? "<" : "";
  append_sign(out, leading_sign_, number.is_negative());
  if (has_dollar_) out += '$';
  for (std::size_t next = 0; const char symbol : whole_) {
    const char digit = symbol == ',' ? (is_digit(out.back()) ? ',' : ' ') : whole[next++];
    if (digit != ' ' || symbol == '0') {
      out += digit == ' ' ? '0' : digit;
    } else {
      append_blank(out);
    }
  }
  if (has_point_ && out.ends_with(' ')) out.back() = '0';
  if (has_point_) out.append(fraction.empty() ? " " : ".").append(fraction);
  append_sign(out, trailing_sign_, number.is_negative());
  return out;
}

}  // namespace iskra::inline functions
