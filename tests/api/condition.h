#pragma once

#include <iskra/error.h>

#include <string>

namespace iskra::testing {

/// The condition of the error that `work` throws, or "none".
template <class Work>
std::string condition_of(Work work) {
  try {
    static_cast<void>(work());
  } catch (const Error& error) {
    return std::string(error.condition());
  }
  return "none";
}

}  // namespace iskra::testing

#define EXPECT_CONDITION(condition, ...) EXPECT_EQ(iskra::testing::condition_of([&] { return __VA_ARGS__; }), condition)
