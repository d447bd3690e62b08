// An array's maximum and its index: by a function of our own, and by the built-in recipe.
#include <iskra/iskra.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <optional>
#include <random>
#include <vector>

namespace {

struct Maximum {
  int val;
  int idx;
};

std::optional<Maximum> find_max(const std::vector<int>& values) {
  const auto best = std::ranges::max_element(values);
  if (best == values.end()) return std::nullopt;
  return Maximum{*best, static_cast<int>(best - values.begin())};
}

}  // namespace

template <>
struct iskra::Convert<Maximum> {
  static Type type() { return type_from_sql("STRUCT<val: INT, idx: INT>"); }
  static Value to_value(const Maximum& maximum) {
    return Value::structure({{"val", maximum.val}, {"idx", maximum.idx}});
  }
};

int main() {
  iskra::Table table("values ARRAY<INT>");
  std::minstd_rand random;
  for (int row = 0; row < 100'000; ++row) {
    std::vector<int> values(1 + random() % 20);
    std::ranges::generate(values, [&random] { return random() % 1000; });
    table.append({values});
  }

  iskra::Context context;
  context.define("find_max", find_max, iskra::Purity::pure);
  const auto timed = [&](const char* text) {
    const iskra::Expression expression = context.compile(text, table.schema());
    const auto start = std::chrono::steady_clock::now();
    const iskra::Column column = expression.evaluate(table);
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    std::cout << took.count() << " ms\t" << text << '\n';
    return column;
  };
  const iskra::Column own = timed("find_max(values)");
  const iskra::Column built_in =
      timed("struct(array_max(values) AS val, int(array_position(values, array_max(values))) - 1 AS idx)");

  for (std::size_t row = 0; row < table.size(); ++row) {
    if (own[row] != built_in[row]) return 1;
  }
}
