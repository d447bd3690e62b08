#include "io/text_input.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <simdjson.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstring>

#include "base/simd.h"

namespace iskra::inline io {
namespace {

constexpr std::size_t first_size = 256 << 10;
constexpr std::string_view byte_order_mark = "\uFEFF";

/// Decoding UTF-8 as UTF-8 replaces the bytes that are not valid.
std::string encoding_of(const FormatOptions& options) {
  return options.text("encoding", options.text("charset", options.mode() == ParseMode::fail_fast ? "" : "UTF-8"));
}

template <class Test>
std::size_t count_bytes(std::string_view text, Test test) {
  constexpr std::size_t piece = 224;  // its count fits a byte, which vectorises best
  return vectorized(piece, [=] {
    std::size_t total = 0;
    for (std::size_t start = 0; start < text.size(); start += piece) {
      std::uint8_t count = 0;
      for (const char c : text.substr(start, piece)) count += test(c) ? 1 : 0;
      total += count;
    }
    return total;
  });
}

}  // namespace

TextInput::TextInput(std::filesystem::path path, const FormatOptions& options, QueryContext& context)
    : path_(std::move(path)), context_(context), bytes_(path_, encoding_of(options)) {
  extend();
  const std::string_view text = window();
  if (!text.contains('\n') && text.contains('\r')) line_break_ = '\r';
  // UTF-16 text in Latin letters is valid UTF-8, but half of it is zeros.
  if (text.substr(0, 2).contains('\0')) {
    refuse(start_, "The file is not UTF-8. Name its encoding in the option `encoding`, such as UTF-16LE.");
  }
  if (!text.starts_with(byte_order_mark)) return;
  consume(byte_order_mark.size());
  first_.column = 0;
}

bool TextInput::extend() {
  if (is_last_) return false;
  check_interrupt();
  first_ = position_of(start_);
  const std::size_t checked = window().size();
  const std::size_t kept = checked + held_back_;
  if (2 * kept >= buffer_.size()) {
    grow();
  } else {
    std::memmove(buffer_.data(), start_, kept);
  }
  const std::size_t filled = kept + bytes_.read(buffer_.subspan(kept));
  is_last_ = filled < buffer_.size();
  held_back_ = is_last_ ? 0 : 1;
  while (!is_last_ && held_back_ < U8_MAX_LENGTH && U8_IS_TRAIL(buffer_[filled - held_back_])) ++held_back_;
  start_ = buffer_.data();
  end_ = start_ + filled - held_back_;
  check_encoding(window().substr(checked));
  return true;
}

void TextInput::grow() {
  auto larger = std::make_unique<Arena>(&context_.tracker());
  const std::size_t size = std::max(2 * buffer_.size(), std::min(first_size, context_.tracker().limit() / 8 + 64));
  try {
    buffer_ = {larger->allocate<char>(size), size};
  } catch (const Error& error) {
    throw Error(error.condition(), fmt::format("{}, line {}: the record is too long, or lacks a closing quote. {}",
                                               path_.native(), first_.line, error.message()));
  }
  std::copy(start_, end_ + held_back_, buffer_.begin());
  memory_ = std::move(larger);
}

void TextInput::check_encoding(std::string_view text) const {
  if (simdjson::validate_utf8(text.data(), text.size())) return;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::ptrdiff_t fault = 0;
  UChar32 character = 0;
  for (std::ptrdiff_t next = 0; character >= 0 && next < std::ssize(text);) {
    fault = next;
    U8_NEXT(bytes, next, std::ssize(text), character);
  }
  refuse(text.data() + fault,
         fmt::format("The byte 0x{:02X} is not UTF-8. Name the file's encoding in the option `encoding`, such as "
                     "windows-1252 or UTF-16.",
                     bytes[fault]));
}

TextInput::Position TextInput::position_of(const char* place) const {
  const std::string_view before(buffer_.data(), place);
  const std::size_t breaks = count_bytes(before, [wanted = line_break_](char c) { return c == wanted; });
  const std::string_view line = before.substr(breaks == 0 ? 0 : before.rfind(line_break_) + 1);
  return {first_.line + breaks,
          (breaks == 0 ? first_.column : 1) + count_bytes(line, [](char c) { return !U8_IS_TRAIL(c); })};
}

void TextInput::refuse(const char* place, std::string_view message) const {
  const auto [line, column] = position_of(place);
  throw Error("MALFORMED_RECORD_IN_PARSING",
              fmt::format("{}, line {}, column {}: {}", path_.native(), line, column, message));
}

}  // namespace iskra::inline io
