// Summaries of how often values occur, with Spark's results.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include "expr/function.h"
#include "functions/aggregate/fold.h"
#include "functions/cast/caster.h"
#include "functions/hash/murmur.h"
#include "types/decimal.h"

namespace iskra::inline functions {
namespace {

/// The draws of java.util.Random.
class JavaRandom {
 public:
  explicit JavaRandom(std::int64_t seed) : engine_((static_cast<std::uint64_t>(seed) ^ multiplier) % modulus) {}

  std::int64_t next_below_int_max() {
    while (true) {
      const std::int64_t drawn = next_bits(31);
      if (drawn < std::numeric_limits<std::int32_t>::max()) return drawn;
    }
  }
  double next_double() {
    const std::int64_t high = next_bits(26);
    return static_cast<double>((high << 27) + next_bits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t multiplier = 0x5DEECE66D;
  static constexpr std::uint64_t modulus = std::uint64_t{1} << 48;

  std::int64_t next_bits(int count) { return static_cast<std::int64_t>(engine_() >> (48 - count)); }

  std::linear_congruential_engine<std::uint64_t, multiplier, 11, modulus> engine_;
};

template <class T>
T constant_argument(Binding& binding, std::size_t argument) {
  const Cell value = binding.expect_constant(argument);
  if (value.is_null()) {
    binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL",
                   fmt::format("Argument {} of `{}` cannot be NULL.", argument + 1, binding.name()));
  }
  return value.as<T>();
}

/// The streaming histogram of Ben-Haim and Tom-Tov: where there is a bin too many, the two nearest become one.
struct Histogram {
  struct Bin {
    double center;
    double height;
  };
  struct State {
    std::vector<Bin> bins;
    /// Chooses among pairs that are equally near. The seed is Spark's.
    JavaRandom random{31183};
  };

  static State start(Arena& /*arena*/) { return {}; }

  void add(State& state, Cell value) const {
    const double number = read(value);
    std::vector<Bin>& bins = state.bins;
    const auto place = std::ranges::partition_point(bins, [number](Bin bin) { return bin.center < number; });
    if (place != bins.end() && place->center == number) {
      ++place->height;
      return;
    }
    bins.insert(place, {number, 1});
    if (bins.size() <= most_bins) return;
    const auto gap = [&bins](std::size_t i) { return bins[i + 1].center - bins[i].center; };
    std::size_t nearest = 0;
    double ties = 1;
    for (std::size_t i = 1; i + 1 < bins.size(); ++i) {
      if (gap(i) < gap(nearest)) ties = 1;
      if (gap(i) < gap(nearest) || (gap(i) == gap(nearest) && state.random.next_double() <= 1 / ++ties)) nearest = i;
    }
    const auto [left, right] = std::pair(bins[nearest], bins[nearest + 1]);
    const double height = left.height + right.height;
    bins[nearest] = {left.center * (left.height / height) + right.center / height * right.height, height};
    bins.erase(bins.begin() + static_cast<std::ptrdiff_t>(nearest) + 1);
  }

  void finish(const State& state, Builder& out) const {
    if (state.bins.empty()) return out.append_null();
    for (const Bin& bin : state.bins) {
      write(out.elements().field(0), bin.center);
      out.elements().field(1).append(bin.height);
      out.elements().close();
    }
    out.close();
  }

  [[nodiscard]] double read(Cell value) const {
    if (type.is(Kind::decimal)) return to_double({value.as<Int128>(), type.scale()});
    return with_flat_type(value.vector->storage, [&]<class T>(T) {
      if constexpr (std::is_class_v<T>) {
        return 0.0;
      } else {
        return static_cast<double>(value.as<T>());
      }
    });
  }

  void write(Builder& out, double center) const {
    if (type.is(Kind::decimal)) {
      const std::optional<Int128> digits = rescale(to_decimal(center), type);
      return digits ? out.append(*digits) : out.append_null();
    }
    with_flat_type(storage_of(type), [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) out.append(static_cast<T>(center));
      if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) out.append(saturate<T>(center));
    });
  }

  Type type;
  std::size_t most_bins;
};

NodePtr bind_histogram(Binding& binding) {
  if (!binding.type(0).is_datetime() && !binding.type(0).is_ansi_interval()) binding.expect_numeric(0);
  binding.expect(1, Kind::int32);
  const auto bins = constant_argument<std::int32_t>(binding, 1);
  if (bins < 2) binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A histogram has at least 2 bins.");
  binding.consume(1);
  const Type type = binding.type(0);
  return fold(binding, Type::array(Type::structure({{"x", type}, {"y", Kind::float64}})),
              Histogram{type, static_cast<std::size_t>(bins)});
}

/// The sketch of Cormode and Muthukrishnan: a row of counters for each of some hashes.
struct CountMin {
  /// The number of values, and then the counters.
  using State = std::span<std::int64_t>;

  [[nodiscard]] State start(Arena& arena) const {
    const std::size_t size = 1 + factors.size() * width;
    return {arena.allocate_zeroed<std::int64_t>(size), size};
  }

  void add(State counts, Cell value) const {
    ++counts[0];
    const bool is_text = value.vector->storage == Storage::text;
    const std::uint32_t first = is_text ? Murmur3::of(value.as<std::string_view>(), 0) : 0;
    const std::uint32_t step = is_text ? Murmur3::of(value.as<std::string_view>(), first) : 0;
    for (std::size_t row = 0; row < factors.size(); ++row) {
      std::int64_t hash = 0;
      if (is_text) {
        hash = std::abs(std::int64_t{static_cast<std::int32_t>(first + row * step)});
      } else {
        const std::uint64_t product = static_cast<std::uint64_t>(factors[row]) * value.as<std::int64_t>();
        hash = static_cast<std::int64_t>((product + (product >> 32)) & std::numeric_limits<std::int32_t>::max());
      }
      ++counts[1 + row * width + hash % width];
    }
  }

  /// The bytes that Spark's `CountMinSketch.readFrom` reads.
  void finish(State counts, Builder& out) const {
    const std::size_t size = 12 + 8 * (factors.size() + counts.size());
    char* const start = out.arena().allocate_text(size);
    char* at = start;
    const auto put = [&at](std::uint64_t number, int bytes) {
      while (bytes-- > 0) *at++ = static_cast<char>(number >> 8 * bytes);
    };
    constexpr int version = 1;
    put(version, 4);
    put(counts[0], 8);
    put(factors.size(), 4);
    put(width, 4);
    for (const std::int64_t factor : factors) put(factor, 8);
    for (const std::int64_t count : counts.subspan(1)) put(count, 8);
    out.append(std::string_view(start, size));
  }

  std::vector<std::int64_t> factors;
  std::int32_t width;
};

NodePtr bind_count_min(Binding& binding) {
  if (binding.type(0).is_integral()) binding.cast_argument(0, Kind::int64);
  if (!binding.type(0).is(Kind::int64) && !binding.type(0).is(Kind::string) && !binding.type(0).is(Kind::binary)) {
    binding.refuse_type(0, "an integer, a STRING or a BINARY");
  }
  binding.expect_kind(1, Kind::float64);
  binding.expect_kind(2, Kind::float64);
  if (!binding.type(3).is(Kind::int64)) binding.expect_kind(3, Kind::int32);
  binding.cast_argument(3, Kind::int64);
  const auto error = constant_argument<double>(binding, 1);
  const auto confidence = constant_argument<double>(binding, 2);
  JavaRandom random(static_cast<std::int32_t>(constant_argument<std::int64_t>(binding, 3)));
  if (!(error > 0 && std::isfinite(error) && confidence > 0 && confidence < 1)) {
    binding.refuse("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The error is above 0, and the confidence between 0 and 1.");
  }
  CountMin rule{.width = saturate<std::int32_t>(std::ceil(2 / error))};
  rule.factors.resize(static_cast<std::size_t>(std::ceil(-std::log1p(-confidence) / std::log(2.0))));
  for (std::int64_t& factor : rule.factors) factor = random.next_below_int_max();
  while (binding.count() > 1) binding.consume(1);
  return fold(binding, Kind::binary, std::move(rule));
}

}  // namespace

void define_sketches(FunctionRegistry& registry) {
  registry.define("histogram_numeric", "At most so many bins, each with its centre `x` and its number of values `y`.")
      .parameters("expr, bins")
      .example("SELECT histogram_numeric(n, 2) FROM VALUES (1), (3), (9) t(n)", "[{2, 2.0}, {9, 1.0}]")
      .bind(bind_histogram);
  registry
      .define("count_min_sketch", "The bytes of Spark's count-min sketch, which estimates how often a value occurs.")
      .parameters("column, epsilon, confidence, seed")
      .takes_names()
      .example("SELECT length(count_min_sketch(id, 0.5D, 0.5D, 1)) FROM range(9)", "60")
      .bind(bind_count_min);
}

}  // namespace iskra::inline functions
