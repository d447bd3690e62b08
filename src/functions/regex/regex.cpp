#include "functions/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>

#include "base/error.h"
#include "base/hex.h"
#include "base/names.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

std::optional<std::string> literal_of(string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      if (++at == pattern.size() || digit_value(pattern[at]) < 36) return std::nullopt;
    } else if (string_view("^$.|?*+()[{").contains(pattern[at])) {
      return std::nullopt;
    }
    text += pattern[at];
  }
  return text.empty() ? std::nullopt : std::optional(make_valid_utf8(text));
}

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* made, void (*release)(T*)) {
  if (made == nullptr) throw std::bad_alloc();
  return {made, release};
}

template <class T>
using Owned = decltype(owned<T>(nullptr, nullptr));

}  // namespace

Regex::Regex(string_view pattern) : pattern_(pattern), literal_(literal_of(pattern)) {
  if (literal_) return;
  try {
    translated_ = translate_pattern(pattern, true);
    ascii_code_ = compile(translated_.pattern, true);
    is_bytewise_ = translated_.is_only_ascii && !ascii_code_.can_match_nothing;
  } catch (const Error& error) {
    check_interrupt();  // a timeout is no fault of the pattern, which may be cached
    fault_ = error;
  }
}

Regex::Code Regex::compile(const std::string& pattern, bool ascii) {
  int status = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                   PCRE2_USE_OFFSET_LIMIT | (ascii ? 0 : PCRE2_UTF), &status, &offset, nullptr);
  if (code == nullptr) {
    std::array<PCRE2_UCHAR, 200> reason{};
    pcre2_get_error_message(status, reason.data(), reason.size());
    throw not_implemented(
        fmt::format("a pattern that PCRE2 cannot run ({})", reinterpret_cast<const char*>(reason.data())));
  }
  std::uint32_t matches_empty = 1;
  pcre2_pattern_info(code, PCRE2_INFO_MATCHEMPTY, &matches_empty);
  return {{code, pcre2_code_free}, pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0, matches_empty != 0};
}

bool Regex::fail(Call& call) const {
  if (stops_the_query(*fault_) || fault_->condition() == not_implemented_condition) throw Error(*fault_);
  call.fail_always(fault_->condition(), "In the pattern {}, {}.", excerpt(pattern_), fault_->message());
  return false;
}

const Regex::Code& Regex::unicode_code() const {
  if (!has_unicode_code_) {
    const std::lock_guard lock(mutex_);
    if (!has_unicode_code_) unicode_code_ = compile(translate_pattern(pattern_, false).pattern, false);
    has_unicode_code_ = true;
  }
  return unicode_code_;
}

std::optional<std::size_t> Regex::group_named(string_view name) const {
  const auto found = translated_.group_names.find(name);
  return found == translated_.group_names.end() ? std::nullopt : std::optional(found->second);
}

/// What PCRE2 needs on each thread.
struct Matcher::Workspace {
  static constexpr std::size_t most_stack = std::size_t{32} << 20;
  /// Steps of backtracking from one start: some tens of milliseconds.
  static constexpr std::uint32_t most_steps = 10'000'000;

  Workspace() {
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
    pcre2_set_match_limit(context.get(), most_steps);
    pcre2_set_heap_limit(context.get(), most_stack >> 10);
    const auto fails_elsewhere = [](pcre2_callout_block* place, void* wanted) {
      return place->current_position == *static_cast<const std::size_t*>(wanted) ? 0 : 1;
    };
    pcre2_set_callout(context.get(), fails_elsewhere, &last_end);
  }

  void reserve(std::size_t pairs) {
    if (pairs <= capacity) return;
    data = owned(pcre2_match_data_create(pairs, nullptr), pcre2_match_data_free);
    offsets = pcre2_get_ovector_pointer(data.get());
    capacity = pairs;
  }

  Owned<pcre2_jit_stack> stack = owned(pcre2_jit_stack_create(32 << 10, most_stack, nullptr), pcre2_jit_stack_free);
  Owned<pcre2_match_context> context = owned(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  Owned<pcre2_match_data> data = {nullptr, pcre2_match_data_free};
  std::size_t* offsets = nullptr;
  std::size_t capacity = 0;
  std::size_t last_end = 0;
};

Matcher::Matcher(Call& call, const Regex& regex, string_view text)
    : context_(call.context()), regex_(regex), code_(&regex.ascii_code_), text_(text.empty() ? "" : text) {
  if (regex.is_bytewise_ || is_ascii(text)) return;
  text_ = valid_text(call.arena(), text);
  if (!regex.literal_) code_ = &regex.unicode_code();
}

[[gnu::flatten]] bool Matcher::find() {
  // A long text is searched in stretches, so that a slow pattern can be stopped.
  constexpr std::size_t stretch = 1024;
  if (++count_ % stretch == 0) check_interrupt();
  if (regex_.literal_) return find_literal();
  for (std::size_t first = next_; first <= text_.size();) {
    if (first != next_) check_interrupt();
    std::size_t after = first + stretch;
    while (after < text_.size() && (static_cast<unsigned char>(text_[after]) & 0xC0) == 0x80) ++after;
    if (find_between(first, after - 1)) {
      last_end_ = end();
      next_ = end() > begin() ? end() : end() + (end() < text_.size() ? character_size(text_[end()]) : 1);
      return true;
    }
    first = after;
  }
  return false;
}

bool Matcher::find_literal() {
  literal_match_[0] = find_text(text_, *regex_.literal_, next_);
  if (literal_match_[0] == string_view::npos) return false;
  next_ = literal_match_[1] = begin() + regex_.literal_->size();
  return true;
}

bool Matcher::find_between(std::size_t first, std::size_t last) {
  thread_local Workspace workspace;
  workspace.reserve(regex_.groups() + 1);
  workspace.last_end = last_end_;
  pcre2_set_offset_limit(workspace.context.get(), last < text_.size() ? last : PCRE2_UNSET);
  const auto match = code_->is_native ? pcre2_jit_match : pcre2_match;
  const int pairs = match(code_->compiled.get(), reinterpret_cast<PCRE2_SPTR>(text_.data()), text_.size(), first,
                          PCRE2_NO_UTF_CHECK, workspace.data.get(), workspace.context.get());
  if (pairs == PCRE2_ERROR_NOMATCH) return false;
  if (pairs < 0) {
    throw Error("LIMIT_EXCEEDED.PATTERN", fmt::format("The pattern {} backtracks too much on the text {}.",
                                                      excerpt(regex_.pattern_), excerpt(text_)));
  }
  found_ = workspace.offsets;
  return true;
}

}  // namespace iskra::inline functions
