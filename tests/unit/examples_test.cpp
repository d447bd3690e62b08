// Runs the examples in every function's declaration.
#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include "functions/builtins.h"

namespace iskra {
namespace {

std::string result_of(std::string_view example) {
  const Table table = Context().sql(example);
  std::string text;
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t column = 0; column < table.schema().size(); ++column) {
      text.append(column > 0 ? ", " : row > 0 ? "; " : "").append(table.column(column)[row].to_string());
    }
  }
  return text;
}

TEST(Functions, GiveWhatTheirExamplesSay) {
  for (const Function& function : builtins().functions()) {
    for (const auto& [expression, result] : function.examples) {
      try {
        EXPECT_EQ(result_of(expression), result) << expression;
      } catch (const Error& error) {
        ADD_FAILURE() << expression << '\n' << error.what();
      }
    }
  }
}

}  // namespace
}  // namespace iskra
