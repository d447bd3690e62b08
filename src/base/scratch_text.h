// A text that is spelled out in a std::string, outside the arena, and so needs a guard of its own.
#pragma once

#include <string>
#include <utility>

#include "base/arena.h"
#include "base/query_context.h"

namespace iskra::inline base {

/// A text up to this size needs no check, and its memory is kept for the next one.
inline constexpr std::size_t modest_text = std::size_t{4} << 20;

/// Throws where the text, which doubles as it grows, has outgrown the memory limit of this thread's work.
inline void check_growth(const std::string& text) {
  if (text.size() <= modest_text) [[likely]]
    return;
  if (QueryContext* context = InterruptScope::current()) context->tracker().require(2 * text.size());
}

/// An empty string, on loan from the thread.
class ScratchText {
 public:
  ScratchText() { text_.clear(); }
  ScratchText(const ScratchText&) = delete;
  ScratchText& operator=(const ScratchText&) = delete;
  ~ScratchText() {
    if (text_.capacity() > modest_text) std::string().swap(text_);
  }

  /// Only one is in use at a time.
  std::string& operator*() const { return text_; }

 private:
  static std::string& thread_text() {
    thread_local std::string text;
    return text;
  }

  std::string& text_ = thread_text();
};

}  // namespace iskra::inline base
