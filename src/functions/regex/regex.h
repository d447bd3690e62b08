// Java's regular expressions, run by PCRE2.
#pragma once

#include <iskra/error.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "expr/call.h"
#include "functions/regex/translate.h"

struct pcre2_real_code_8;

namespace iskra::inline functions {

/// A compiled pattern, which threads share. A faulty one fails only the rows that use it.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  /// Fails the current row, and gives false, where the pattern is faulty.
  [[nodiscard]] bool check(Call& call) const { return !fault_ || fail(call); }

  [[nodiscard]] std::size_t groups() const { return translated_.groups; }
  [[nodiscard]] std::optional<std::size_t> group_named(std::string_view name) const;
  /// The one text that the pattern matches, if it is that simple.
  [[nodiscard]] const std::optional<std::string>& literal() const { return literal_; }

 private:
  friend class Matcher;

  struct Code {
    std::shared_ptr<const pcre2_real_code_8> compiled;
    bool is_native = false;
    bool can_match_nothing = true;
  };

  static Code compile(const std::string& pattern, bool ascii);
  [[nodiscard]] bool fail(Call& call) const;
  [[nodiscard]] const Code& unicode_code() const;

  std::string pattern_;
  std::optional<Error> fault_;
  std::optional<std::string> literal_;
  TranslatedPattern translated_;
  Code ascii_code_;
  /// Whether every match is ASCII and not empty, so that the ASCII code serves every text.
  bool is_bytewise_ = false;
  // Most texts are ASCII, so the other code waits for one that is not.
  mutable std::mutex mutex_;
  mutable std::atomic<bool> has_unicode_code_ = false;
  mutable Code unicode_code_;
};

/// Finds the matches of a sound pattern in one text, from left to right. A match is valid until this thread next
/// calls `find` on any Matcher.
class Matcher {
 public:
  /// An invalid text is repaired first, as Java does, unless no match could show the difference.
  Matcher(Call& call, const Regex& regex, std::string_view text);

  /// Finds the next match. Throws where matching runs away.
  bool find();

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t begin() const { return found_[0]; }
  [[nodiscard]] std::size_t end() const { return found_[1]; }
  /// Empty where the group took no part. Group 0 is the whole match.
  [[nodiscard]] std::string_view group(std::size_t number) const {
    const std::size_t start = found_[2 * number];
    return start > text_.size() ? std::string_view() : text_.substr(start, found_[2 * number + 1] - start);
  }

 private:
  struct Workspace;

  bool find_literal();
  bool find_between(std::size_t first, std::size_t last);

  QueryContext& context_;
  const Regex& regex_;
  const Regex::Code* code_;
  std::string_view text_;
  std::size_t next_ = 0;
  std::size_t last_end_ = 0;
  std::size_t count_ = 0;
  std::size_t literal_match_[2] = {};
  const std::size_t* found_ = literal_match_;
};

}  // namespace iskra::inline functions
