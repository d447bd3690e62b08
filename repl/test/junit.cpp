#include "test/junit.h"

#include <fmt/format.h>

#include <algorithm>

#include "console.h"
#include "io/output_file.h"
#include "io/screen_text.h"

namespace iskra {
namespace {

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "<>&\"\n";
  std::string out;
  for (const char c : printable_lines(text)) {
    out += special.contains(c) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  // XML forbids these two characters, even as references.
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = out.find(forbidden, at)) != std::string::npos;)
      out.replace(at, forbidden.size(), "\uFFFD");
  }
  return out;
}

std::string first_line(std::string_view text) { return cut_to_width(text.substr(0, text.find('\n')), 100); }

}  // namespace

std::size_t Report::failures() const {
  return std::ranges::count_if(outcomes, [](const Outcome& outcome) { return outcome.fault.has_value(); });
}

void write_junit(const std::filesystem::path& path, std::span<const Report> reports) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Report& report : reports) {
    xml += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\">\n", escaped(report.name),
                       report.outcomes.size(), report.failures());
    for (const Outcome& outcome : report.outcomes) {
      xml += fmt::format(R"(    <testcase classname="{}" name="line {}: {}" time="{:.6f}">)", escaped(report.name),
                         outcome.line, escaped(first_line(outcome.query)), outcome.seconds);
      if (outcome.fault) {
        xml += fmt::format(R"(<failure message="{}">{}</failure>)", escaped(first_line(*outcome.fault)),
                           escaped(outcome.query + "\n" + *outcome.fault));
      }
      if (outcome.excuse) xml += fmt::format(R"(<skipped message="{}"/>)", escaped(*outcome.excuse));
      xml += "</testcase>\n";
    }
    xml += "  </testsuite>\n";
  }
  OutputFile file(path);
  file.write(xml + "</testsuites>\n");
  file.commit();
}

}  // namespace iskra
