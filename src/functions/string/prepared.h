#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "expr/binding.h"

namespace iskra::inline functions {

/// A STRING argument, such as a pattern, that is compiled into a `Compiled`: once where it is a constant, and
/// otherwise through a small cache of the thread's own.
template <class Compiled>
class Prepared {
 public:
  Prepared(Binding& binding, std::size_t argument) {
    binding.expect_one_of(argument, {Kind::string});
    if (const auto text = binding.constant<std::string_view>(argument)) constant_ = std::make_shared<Compiled>(*text);
  }

  /// Null unless the argument is a constant.
  [[nodiscard]] const Compiled* constant() const { return constant_.get(); }

  /// For a caller that holds two at a time.
  std::shared_ptr<const Compiled> shared(std::string_view text) const { return constant_ ? constant_ : cached(text); }

  /// The result is valid until this thread next asks for a `Compiled`.
  const Compiled& operator()(std::string_view text) const { return constant_ ? *constant_ : *cached(text); }

  static const std::shared_ptr<const Compiled>& cached(std::string_view text) {
    constexpr std::size_t most_bytes = std::size_t{1} << 18;
    constexpr std::size_t bytes_per_entry = 256;
    thread_local std::map<std::string, std::shared_ptr<const Compiled>, std::less<>> cache;
    thread_local std::size_t bytes = 0;
    if (const auto found = cache.find(text); found != cache.end()) return found->second;
    if (bytes > most_bytes) {
      cache.clear();
      bytes = 0;
    }
    bytes += bytes_per_entry + text.size();
    return cache.emplace(text, std::make_shared<Compiled>(text)).first->second;
  }

 private:
  std::shared_ptr<const Compiled> constant_;
};

}  // namespace iskra::inline functions
