#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

namespace iskra {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::size_t characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

/// The span's first line, cut to what is near the span, with carets under it.
std::string underline(const Span& span) {
  constexpr std::size_t context = 60;
  const std::string_view text = *span.source;
  const std::size_t begin = std::min(span.begin, text.size());
  const std::size_t line_start = text.substr(0, begin).rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  const auto boundary = [&](std::size_t at) {
    while (at < line_end && !starts_character(text[at])) ++at;
    return at;
  };
  const std::size_t end = boundary(std::clamp(span.end, begin, std::min(line_end, begin + 2 * context)));
  const std::size_t first = boundary(begin - std::min(context, begin - line_start));
  const std::size_t last = boundary(std::min(line_end, end + context));

  std::string shown(text.substr(first, last - first));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  const auto line = std::ranges::count(text.substr(0, begin), '\n') + 1;
  const std::string margin = fmt::format("line {}: {}", line, first > line_start ? "..." : "");
  return fmt::format("\n{}{}{}\n{}{}", margin, shown, last < line_end ? "..." : "",
                     std::string(margin.size() + characters(text.substr(first, begin - first)), ' '),
                     std::string(std::max<std::size_t>(1, characters(text.substr(begin, end - begin))), '^'));
}

}  // namespace

Error::Error(std::string_view condition, std::string_view message, Span span)
    : std::runtime_error(fmt::format("[{}] {}{}", condition, message, span.source ? underline(span) : "")),
      condition_(condition),
      message_(message),
      span_(std::move(span)) {}

Error Error::at(const Span& span) const { return span_.source ? *this : Error(condition_, message_, span); }

}  // namespace iskra
