#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "completion.h"

struct editline;
struct history;

namespace iskra {

/// Reads lines from a terminal, with editing, completion and a history that is kept in a file.
class Editor {
 public:
  using Completer = std::function<Completions(std::string_view before_cursor)>;

  /// Without a path, the history is not kept.
  Editor(Completer completer, std::string history_path);

  /// A line with its break. Nothing at the end of the input, or after Ctrl-C, which also raises SIGINT.
  std::optional<std::string> read(std::string prompt);
  /// Whether more input is waiting already.
  static bool is_pasting();
  void remember(std::string_view entry);

 private:
  static Editor& of(editline* line);
  unsigned char on_tab();

  Completer completer_;
  std::string history_path_;
  std::string prompt_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> line_;
};

}  // namespace iskra
