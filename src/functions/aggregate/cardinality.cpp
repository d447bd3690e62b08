// approx_count_distinct: HyperLogLog over Spark's hash, so that the estimates are Spark's.
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "expr/call.h"
#include "expr/function.h"
#include "functions/aggregate/collect.h"
#include "vector/compare.h"

namespace iskra::inline functions {
namespace {

/// A hash is kept as a code: its register, which its first bits choose, times this, plus the place of its next set bit.
constexpr int ranks = 64;
constexpr int least_bits = 4;
constexpr int most_bits = 24;

/// By the bits of a register, from 4: the counts up to which HyperLogLog++ trusts the number of empty registers.
constexpr std::array<double, 15> sparse_limits = {10,   20,   40,    80,    220,   400,    900,   1800,
                                                  3100, 6500, 15500, 20000, 50000, 120000, 350000};

/// `filled[r]` registers have rank r.
std::int64_t estimate(const std::array<Index, ranks>& filled, int bits) {
  const double registers = std::ldexp(1.0, bits);
  double empty = filled[0] / registers;
  const double by_empty = -registers * std::log(empty);
  double sum = 0;
  for (int rank = 1; rank < ranks; ++rank) sum += std::ldexp(filled[rank], -rank);
  const double alpha = bits == 4 ? 0.673 : bits == 5 ? 0.697 : bits == 6 ? 0.709 : 0.7213 / (1 + 1.079 / registers);
  const double raw = alpha * registers * registers / (filled[0] + sum);
  const bool has_limit = bits - least_bits < std::ssize(sparse_limits);
  const bool is_sparse = raw <= 2.5 * registers || (has_limit && by_empty <= sparse_limits[bits - least_bits]);
  if (filled[0] > 0 && is_sparse) return std::llround(by_empty);
  if (raw >= 5 * registers || !has_limit) return std::llround(raw);
  // Here Spark subtracts a bias from a measured table. Ertl's series for the empty registers does the same job.
  sum += registers * empty;
  for (int term = 0; term < 40; ++term) sum += std::ldexp(registers * (empty *= empty), term);
  return std::llround(alpha * registers * registers / sum);
}

Vector estimate_frames(const Collected& rows, int bits) {
  const auto* codes = rows.inputs[0].values<std::int32_t>();
  auto* counts = rows.arena.allocate_zeroed<Index>(std::size_t{ranks} << bits);
  // For each register, the ranks that are in the frame.
  auto* present = rows.arena.allocate_zeroed<std::uint64_t>(std::size_t{1} << bits);
  std::array<Index, ranks> filled{1 << bits};
  const auto toggle = [&](std::int32_t code) {
    std::uint64_t& seen = present[code / ranks];
    --filled[std::bit_width(seen >> 1)];
    seen ^= std::uint64_t{1} << (code % ranks);
    ++filled[std::bit_width(seen >> 1)];
  };
  auto* estimates = rows.arena.allocate<std::int64_t>(rows.frames.size);
  slide(
      rows,
      [&](Index row) {
        if (counts[codes[row]]++ == 0) toggle(codes[row]);
      },
      [&](Index row) {
        if (--counts[codes[row]] == 0) toggle(codes[row]);
      },
      [&, next = estimates]() mutable { *next++ = estimate(filled, bits); });
  return flat_vector(estimates, rows.frames.size);
}

/// The code of a value, or NULL for NULL.
NodePtr bind_code(Binding& binding, int bits) {
  return binding.let({binding[0]}, [&](std::span<const NodePtr> values) {
    const NodePtr& value = values.front();
    std::vector<NodePtr> arguments = {value};
    // Spark's hash takes no maps.
    if (!value->type.contains(Kind::map)) arguments.push_back(binding.call("xxhash64", {value}));
    const auto kernel = [bits](Call& call) {
      const auto* hashes = call.count() > 1 ? call[1].values<std::uint64_t>() : hash_rows(call.arena(), call[0]);
      const auto code_of = [=](Index row) {
        const int rank = std::countl_zero(hashes[row] << bits | std::uint64_t{1} << (bits - 1)) + 1;
        return static_cast<std::int32_t>(hashes[row] >> (64 - bits)) * ranks + rank;
      };
      return flat_vector(tabulate(call.arena().allocate<std::int32_t>(call.size()), call.size(), code_of), call.size());
    };
    return make_call(fmt::format("register of {} bits", bits), Kind::int32, std::move(arguments), kernel);
  });
}

NodePtr bind_approximate_count(Binding& binding) {
  double deviation = 0.05;
  if (binding.count() > 1) {
    if (!binding.type(1).is(Kind::decimal) && !binding.type(1).is(Kind::float64)) binding.refuse_type(1, "DOUBLE");
    binding.cast_argument(1, Kind::float64);
    const Cell given = binding.expect_constant(1);
    deviation = given.is_null() ? 0 : given.as<double>();
    binding.consume(1);
  }
  const double wanted = std::ceil(2 * std::log(1.106 / deviation) / std::log(2.0));
  if (!(wanted >= least_bits && wanted <= most_bits)) {
    binding.refuse("FAILED_FUNCTION_CALL", "The relative deviation lies between 0.0003 and 0.39.");
  }
  const int bits = static_cast<int>(wanted);
  binding.arguments[0].node = bind_code(binding, bits);
  const auto aggregate = collecting([bits](const Collected& rows) { return estimate_frames(rows, bits); });
  aggregate->ignores_duplicates = true;
  return make_aggregate(binding, Kind::int64, aggregate);
}

}  // namespace

void define_cardinality(FunctionRegistry& registry) {
  registry.define("approx_count_distinct", "An estimate of the number of distinct values, by default within about 5%.")
      .parameters("expr, relative_deviation?")
      .display("approx_count_distinct({0})")
      .example("SELECT approx_count_distinct(id % 4) FROM range(100)", "4")
      .bind(bind_approximate_count);
}

}  // namespace iskra::inline functions
