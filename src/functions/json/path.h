#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "column/arena.h"

namespace iskra {

/// A path such as `$.items[*]['unit price']`.
class JsonPath {
 public:
  /// A path that cannot be read finds nothing.
  explicit JsonPath(std::string_view path);

  /// A string's characters, or the JSON of anything else. They lie in `json` or in the arena.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view json, Arena& arena) const;

  struct Step {
    enum class Form : std::uint8_t { name, index, every };
    Form form;
    std::string name = {};
    std::int64_t index = 0;
  };

 private:
  std::vector<Step> steps_;
  bool is_valid_;
};

}  // namespace iskra
