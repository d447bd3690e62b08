#include "editor.h"

#include <histedit.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "base/names.h"
#include "console.h"
#include "io/screen_text.h"
#include "types/number_text.h"

namespace iskra {
namespace {

constexpr int entries_kept = 2000;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string common_start(const std::vector<std::string>& sorted) {
  const std::string& first = sorted.front();
  const std::string lower = ascii_lower(first);
  const std::string last = ascii_lower(sorted.back());
  auto size = static_cast<std::size_t>(std::ranges::mismatch(lower, last).in1 - lower.begin());
  while (size > 0 && continues_character(first[size])) --size;
  return first.substr(0, size);
}

void list(const std::vector<std::string>& names) {
  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, screen_width(name) + 2);
  const std::size_t across = std::max<std::size_t>(terminal_width(STDOUT_FILENO) / width, 1);
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    text.append(i % across == 0 ? "\n" : "").append(names[i]).append(width - screen_width(names[i]), ' ');
  }
  std::fputs(printable_lines(text + '\n').c_str(), stdout);
}

}  // namespace

Editor::Editor(Completer completer, std::string history_path)
    : completer_(std::move(completer)),
      history_path_(std::move(history_path)),
      history_(history_init(), history_end),
      line_(nullptr, el_end) {
  // SQL text is UTF-8 in any locale, and libedit drops the characters that its locale lacks.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  line_.reset(el_init("iskra", stdin, stdout, stderr));
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, entries_kept);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  history(history_.get(), &event, H_LOAD, history_path_.c_str());

  EditLine* line = line_.get();
  el_set(line, EL_CLIENTDATA, this);
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_SIGNAL, 1);
  el_set(line, EL_HIST, history, history_.get());
  el_set(line, EL_PROMPT, +[](EditLine* asking) { return of(asking).prompt_.c_str(); });
  // The narrow form of this call leaks its names.
  el_wset(
      line, EL_ADDFN, L"complete", L"Complete a name", +[](EditLine* asking, wint_t) { return of(asking).on_tab(); });
  el_wset(
      line, EL_ADDFN, L"interrupt", L"Drop the line", +[](EditLine*, wint_t) -> unsigned char {
        std::raise(SIGINT);
        return CC_EOF;
      });
  for (const auto& [key, action] : {std::pair{"^I", "complete"},
                                    {"^C", "interrupt"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\x1B[3~", "ed-delete-next-char"},
                                    {"\x1B[1;5C", "em-next-word"},
                                    {"\x1B[1;5D", "ed-prev-word"}}) {
    el_set(line, EL_BIND, key, action, nullptr);
  }
  el_source(line, nullptr);
}

std::optional<std::string> Editor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  // The terminal is made ready before the prompt shows, so that keys typed at once are not echoed twice. Ctrl-C is
  // read as a key, since a signal that comes between two reads would go unnoticed.
  el_set(line_.get(), EL_PREP_TERM, 1);
  termios modes{};
  tcgetattr(STDIN_FILENO, &modes);
  modes.c_cc[VINTR] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  int count = 0;
  const char* text = el_gets(line_.get(), &count);
  return text == nullptr || count <= 0 ? std::nullopt : std::optional<std::string>(text);
}

bool Editor::is_pasting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

void Editor::remember(std::string_view entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, std::string(entry).c_str());
  history(history_.get(), &event, H_SAVE, history_path_.c_str());
}

Editor& Editor::of(EditLine* line) {
  void* editor = nullptr;
  el_get(line, EL_CLIENTDATA, &editor);
  return *static_cast<Editor*>(editor);
}

unsigned char Editor::on_tab() {
  const LineInfo* info = el_line(line_.get());
  const std::string before(info->buffer, info->cursor);
  if (trim_blanks(before).empty() || is_pasting()) {
    el_insertstr(line_.get(), "\t");
    return CC_REFRESH;
  }
  const auto [typed, candidates] = completer_(before);
  if (candidates.empty()) return CC_ERROR;
  const std::string common = common_start(candidates);
  if (candidates.size() > 1 && common.size() <= typed) {
    list(candidates);
    return CC_REDISPLAY;
  }
  const std::string_view word = std::string_view(before).substr(before.size() - typed);
  el_deletestr(line_.get(), static_cast<int>(std::ssize(word) - std::ranges::count_if(word, continues_character)));
  el_insertstr(line_.get(), common.c_str());
  return CC_REFRESH;
}

}  // namespace iskra
