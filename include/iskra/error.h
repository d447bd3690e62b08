#pragma once

#include <iskra/export.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace iskra {

/// The bytes [begin, end) of a SQL text. `source` is null where no text is at fault.
struct Span {
  std::shared_ptr<const std::string> source;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The one exception type. `what()` is the condition, the message, and the text with carets under the span.
class ISKRA_API Error : public std::runtime_error {
 public:
  Error(std::string_view condition, std::string_view message, Span span = {});

  /// Spark's name for the error, such as `DIVIDE_BY_ZERO` or `UNRESOLVED_COLUMN.WITH_SUGGESTION`.
  [[nodiscard]] std::string_view condition() const noexcept { return condition_; }
  [[nodiscard]] std::string_view message() const noexcept { return message_; }
  [[nodiscard]] const Span& span() const noexcept { return span_; }

  /// This error, pointing at `span` unless it already points somewhere.
  [[nodiscard]] Error at(const Span& span) const;

 private:
  std::string condition_;
  std::string message_;
  Span span_;
};

}  // namespace iskra
