#include "test/known_differences.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <cctype>

#include "console.h"
#include "test/golden.h"
#include "types/number_text.h"

namespace iskra {
namespace {

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : trim_blanks(text)) {
    const bool is_space = std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

}  // namespace

bool KnownDifference::matches(std::string_view query) const { return on_one_line(query).starts_with(query_start); }

std::vector<KnownDifference> read_known_differences(const std::filesystem::path& list) {
  const std::string text = read_text(list);
  std::vector<KnownDifference> differences;
  std::string reason;
  std::size_t number = 0;
  for (const std::string_view written : split_text(text, '\n')) {
    ++number;
    const std::string line = on_one_line(written);
    const auto refuse = [&](std::string_view fault) {
      throw Error("FAILED_READ_FILE", fmt::format("{}:{}: {}.", list.native(), number, fault));
    };
    if (line.empty()) {
      reason.clear();
    } else if (line.starts_with('#')) {
      reason += line.substr(1);
    } else {
      const std::size_t colon = line.find(": ");
      if (colon == std::string::npos) refuse("an entry is a file, a colon, a space and the start of a query");
      if (reason.empty()) refuse("an entry needs a `# reason` above it");
      std::filesystem::path file = list.parent_path() / line.substr(0, colon);
      if (file.extension() != ".out") file += ".out";
      if (!std::filesystem::exists(file)) refuse(fmt::format("there is no file {}", file.native()));
      differences.push_back({std::filesystem::canonical(file), line.substr(colon + 2), on_one_line(reason), number});
    }
  }
  return differences;
}

}  // namespace iskra
