#include <gtest/gtest.h>
#include <iskra/type.h>

#include <array>

namespace iskra {
namespace {

// Compiled programs hold these numbers, so a new kind goes at the end.
TEST(Kind, KeepsItsNumbers) {
  constexpr std::array kinds = {Kind::null,     Kind::boolean,  Kind::int8,      Kind::int16,         Kind::int32,
                                Kind::int64,    Kind::float32,  Kind::float64,   Kind::decimal,       Kind::string,
                                Kind::binary,   Kind::date,     Kind::timestamp, Kind::timestamp_ntz, Kind::year_month,
                                Kind::day_time, Kind::interval, Kind::array,     Kind::map,           Kind::structure};
  for (std::size_t number = 0; number < kinds.size(); ++number)
    EXPECT_EQ(static_cast<std::size_t>(kinds[number]), number);
}

}  // namespace
}  // namespace iskra
