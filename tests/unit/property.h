// Runs RapidCheck properties under GoogleTest.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace iskra::testing {

/// The seed is fixed unless RC_PARAMS is set, for example to "seed=7 max_success=100000" for a long search.
template <class Property>
void expect_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=400", 0);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  EXPECT_TRUE(rc::check(property));
}

/// Within a property, a number below `count` that shrinks towards 0.
inline std::size_t pick(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

}  // namespace iskra::testing
