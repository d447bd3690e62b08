#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "targets.h"

namespace iskra::testing {
namespace {

TEST(FuzzInputs, EndInAValueOrAnError) {
  int replayed = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(ISKRA_TESTS "/fuzz/inputs")) {
    if (!file.is_regular_file()) continue;
    std::ifstream in(file.path(), std::ios::binary);
    const std::string input(std::istreambuf_iterator<char>(in), {});
    EXPECT_NO_THROW(fuzz(file.path().parent_path().filename().string(), input)) << file.path();
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace iskra::testing
