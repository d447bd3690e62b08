#include "console.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/utf8.h"
#include "io/output_file.h"
#include "io/screen_text.h"

namespace iskra {
namespace {

[[noreturn]] void refuse_read(std::string_view name) {
  throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", name, std::generic_category().message(errno)));
}

void drop_byte_order_mark(std::string& text) {
  constexpr std::string_view mark = "\uFEFF";
  if (text.starts_with(mark)) text.erase(0, mark.size());
}

}  // namespace

void say(std::string_view text) { write_fully(STDOUT_FILENO, text, "to standard output"); }

void complain(std::string_view text) { std::fputs((printable_lines(text) + '\n').c_str(), stderr); }

std::string printable_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; (end = text.find_first_of("\n\t")) != std::string_view::npos; text.remove_prefix(end + 1)) {
    append_printable(out, text.substr(0, end));
    out += text[end];
  }
  append_printable(out, text);
  return out;
}

bool is_terminal(int descriptor) { return isatty(descriptor) == 1; }

bool wants_colour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return is_terminal(descriptor) && (refusal == nullptr || *refusal == '\0') && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

std::size_t terminal_width(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void expect_utf8(std::string_view script, std::string_view name, std::size_t lines_before) {
  // UTF-16 text in Latin letters is valid UTF-8, but half of it is zeros.
  if (is_valid_utf8(script) && script.substr(0, 2).find('\0') == std::string_view::npos) return;
  const std::string repaired = make_valid_utf8(script);
  const auto fault = repaired == script ? script.begin() : std::ranges::mismatch(script, repaired).in1;
  throw Error("INVALID_UTF8_STRING", fmt::format("{} is not UTF-8, in line {}. Save it with that encoding.", name,
                                                 lines_before + std::count(script.begin(), fault, '\n') + 1));
}

std::string read_text(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  std::array<char, 1 << 16> piece;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) refuse_read(path.native());
  drop_byte_order_mark(text);
  return text;
}

bool read_standard_input(std::string& text) {
  std::array<char, 1 << 16> piece;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  // Each call has the caller look through the whole text again, so a long one waits a moment for more.
  const auto patience = [&] { return static_cast<int>(std::min<std::size_t>(text.size() / piece.size(), 100)); };
  ssize_t size = 0;
  do {
    size = ::read(STDIN_FILENO, piece.data(), piece.size());
    if (size < 0 && errno != EINTR) refuse_read("standard input");
    text.append(piece.data(), std::max<ssize_t>(size, 0));
  } while (size != 0 && ::poll(&input, 1, patience()) > 0);
  drop_byte_order_mark(text);
  return size != 0;
}

}  // namespace iskra
