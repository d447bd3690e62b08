#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json/outline.h"

namespace iskra::inline formats {

/// A path such as `$.items[*]['unit price']`.
class JsonPath {
 public:
  /// A path that cannot be read finds nothing.
  explicit JsonPath(std::string_view path);

  /// What has been learnt from earlier texts, which must still be alive.
  struct Memory {
    JsonOutline outline;
    std::int64_t hits = 0;
    std::int64_t misses = 0;
  };

  /// A string's characters, or the JSON of anything else. They lie in `json` or in the arena.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view json, Arena& arena, Memory& memory) const;

  struct Step {
    enum class Form : std::uint8_t { name, index, every };
    Form form;
    std::string name = {};
    std::int64_t index = 0;
  };

 private:
  std::vector<Step> steps_;
  bool is_valid_;
  bool has_wildcard_ = false;
};

}  // namespace iskra::inline formats
