// Moments of one variable, and the correlation and regression of two. All are updated row by row from running means,
// which keeps their precision where the values are large and near one another.
#include <cmath>
#include <optional>

#include "expr/function.h"
#include "functions/aggregate/accumulate.h"

namespace iskra::inline functions {
namespace {

using Statistic = std::optional<double>;

void append(Builder& out, Statistic value) { value ? out.append(*value) : out.append_null(); }

Statistic ratio(double dividend, double divisor) { return divisor == 0 ? Statistic() : dividend / divisor; }
Statistic root(Statistic value) { return value ? std::sqrt(*value) : value; }

/// The count, the mean, and the sums of the powers of the distances from it.
struct Moments {
  double n = 0;
  double mean = 0;
  double m2 = 0;
  double m3 = 0;
  double m4 = 0;
};

template <bool past_variance>
struct OneVariable {
  using State = Moments;
  static constexpr bool is_exact = false;

  static void add(Moments& s, double x) {
    s.n += 1;
    const double delta = x - s.mean;
    const double step = delta / s.n;
    s.mean += step;
    s.m2 += delta * (delta - step);
    if constexpr (past_variance) {
      s.m3 = s.m3 - 3 * step * s.m2 + delta * (delta * delta - step * step);
      s.m4 =
          s.m4 - 4 * step * s.m3 - 6 * (step * step) * s.m2 + delta * (delta * (delta * delta) - step * (step * step));
    }
  }

  static void merge(Moments& a, const Moments& b) {
    if (a.n == 0 || b.n == 0) {
      a = a.n == 0 ? b : a;
      return;
    }
    const double delta = b.mean - a.mean;
    const double step = delta / (a.n + b.n);
    const double between = delta * step * a.n * b.n;
    a.m4 += b.m4 + between * step * step * (a.n * a.n - a.n * b.n + b.n * b.n) +
            6 * step * step * (a.n * a.n * b.m2 + b.n * b.n * a.m2) + 4 * step * (a.n * b.m3 - b.n * a.m3);
    a.m3 += b.m3 + between * step * (a.n - b.n) + 3 * step * (a.n * b.m2 - b.n * a.m2);
    a.m2 += b.m2 + between;
    a.mean += step * b.n;
    a.n += b.n;
  }

  void finish(const Moments& moments, Builder& out) const {
    append(out, moments.n == 0 ? Statistic() : statistic(moments));
  }

  Statistic (*statistic)(const Moments&);
};

/// The count, the means, and the sums of the products of the distances from them.
struct Comoments {
  double n = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

struct TwoVariables {
  using State = Comoments;
  static constexpr bool is_exact = false;

  void add(Comoments& s, double x, double y) const {
    s.n += 1;
    const double dx = x - s.mean_x;
    const double dy = y - s.mean_y;
    s.mean_x += dx / s.n;
    s.mean_y += dy / s.n;
    s.xy += dx * (y - s.mean_y);
    s.xx += dx * (regresses ? dx - dx / s.n : x - s.mean_x);
    s.yy += dy * (y - s.mean_y);
  }

  static void merge(Comoments& a, const Comoments& b) {
    if (a.n == 0 || b.n == 0) {
      a = a.n == 0 ? b : a;
      return;
    }
    const double dx = b.mean_x - a.mean_x;
    const double dy = b.mean_y - a.mean_y;
    const double share = b.n / (a.n + b.n);
    a = {a.n + b.n,
         a.mean_x + dx * share,
         a.mean_y + dy * share,
         a.xx + b.xx + dx * dx * share * a.n,
         a.xy + b.xy + dx * dy * share * a.n,
         a.yy + b.yy + dy * dy * share * a.n};
  }

  void finish(const Comoments& moments, Builder& out) const {
    append(out, moments.n == 0 ? Statistic() : statistic(moments));
  }

  Statistic (*statistic)(const Comoments&);
  /// A regression takes y first, and Spark rounds its `xx` as it does a variance.
  bool regresses = false;
};

template <bool past_variance = false>
Function::Bind of_one(Statistic (*statistic)(const Moments&)) {
  return [statistic](Binding& binding) {
    for (std::size_t i = 0; i < binding.count(); ++i) binding.expect(i, Kind::float64);
    return accumulate<double>(binding, Kind::float64, OneVariable<past_variance>{statistic});
  };
}

NodePtr bind_two(Binding& binding, TwoVariables rule) {
  binding.expect(0, Kind::float64);
  binding.expect(1, Kind::float64);
  if (rule.regresses) std::swap(binding.arguments[0], binding.arguments[1]);
  return accumulate<double, double>(binding, Kind::float64, rule);
}

Function::Bind of_two(Statistic (*statistic)(const Comoments&), bool regresses = false) {
  return [=](Binding& binding) { return bind_two(binding, {statistic, regresses}); };
}

Statistic correlation(const Comoments& s) { return s.n == 1 ? Statistic() : ratio(s.xy, std::sqrt(s.xx * s.yy)); }

Statistic strict_correlation(const Comoments& s) {
  const Statistic value = correlation(s);
  if (value || s.n == 1) return value;
  throw Error("DIVIDE_BY_ZERO", "A variable that never changes has no correlation.");
}

void define_moments(FunctionRegistry& registry) {
  registry.define("var_samp", "The sample variance; NULL for one value.")
      .alias("variance")
      .parameters("expr")
      .example("SELECT var_samp(id) FROM range(5)", "2.5")
      .bind(of_one([](const Moments& s) { return ratio(s.m2, s.n - 1); }));
  registry.define("var_pop", "The population variance.")
      .parameters("expr")
      .example("SELECT var_pop(id) FROM range(5)", "2.0")
      .bind(of_one([](const Moments& s) { return ratio(s.m2, s.n); }));
  registry.define("stddev_samp", "The sample standard deviation; NULL for one value.")
      .alias("stddev")
      .alias("std")
      .parameters("expr")
      .example("SELECT stddev_samp(id * 4) FROM range(3)", "4.0")
      .bind(of_one([](const Moments& s) { return root(ratio(s.m2, s.n - 1)); }));
  registry.define("stddev_pop", "The population standard deviation.")
      .parameters("expr")
      .example("SELECT stddev_pop(id) FROM range(7)", "2.0")
      .bind(of_one([](const Moments& s) { return root(ratio(s.m2, s.n)); }));
  registry.define("skewness", "The third standardised moment; NULL where all values are equal.")
      .parameters("expr")
      .example("SELECT skewness(id) FROM range(3)", "0.0")
      .bind(of_one<true>([](const Moments& s) { return ratio(std::sqrt(s.n) * s.m3, std::sqrt(s.m2 * s.m2 * s.m2)); }));
  registry.define("kurtosis", "The fourth standardised moment minus 3; NULL where all values are equal.")
      .parameters("expr")
      .example("SELECT kurtosis(id) FROM range(3)", "-1.5")
      .bind(of_one<true>([](const Moments& s) { return s.m2 == 0 ? Statistic() : s.n * s.m4 / (s.m2 * s.m2) - 3; }));
}

void define_correlations(FunctionRegistry& registry) {
  registry.define("corr", "Pearson's correlation coefficient.")
      .parameters("x, y")
      .example("SELECT corr(id, -2 * id) FROM range(3)", "-1.0")
      .bind([](Binding& binding) {
        return bind_two(binding, {binding.settings().is_legacy() ? correlation : strict_correlation});
      });
  registry.define("covar_pop", "The population covariance.")
      .parameters("x, y")
      .example("SELECT covar_pop(id, 3 * id) FROM range(3)", "2.0")
      .bind(of_two([](const Comoments& s) { return ratio(s.xy, s.n); }));
  registry.define("covar_samp", "The sample covariance; NULL for one pair.")
      .parameters("x, y")
      .example("SELECT covar_samp(id, 3 * id) FROM range(3)", "3.0")
      .bind(of_two([](const Comoments& s) { return ratio(s.xy, s.n - 1); }));
}

void define_regressions(FunctionRegistry& registry) {
  registry.define("regr_slope", "The slope of the least-squares line.")
      .parameters("y, x")
      .example("SELECT regr_slope(3 * id + 5, id) FROM range(3)", "3.0")
      .bind(of_two([](const Comoments& s) { return ratio(s.xy, s.xx); }, true));
  registry.define("regr_intercept", "The value of the least-squares line at x = 0.")
      .parameters("y, x")
      .example("SELECT regr_intercept(3 * id + 5, id) FROM range(3)", "5.0")
      .bind(
          of_two([](const Comoments& s) { return s.xx == 0 ? Statistic() : s.mean_y - s.xy / s.xx * s.mean_x; }, true));
  registry.define("regr_r2", "The share of the variance that the least-squares line explains.")
      .parameters("y, x")
      .example("SELECT regr_r2(3 * id + 5, id) FROM range(3)", "1.0")
      .bind(of_two([](const Comoments& s) -> Statistic {
        // The arguments are in their written order, so `yy` is that of x.
        if (s.xx == 0 || s.yy == 0) return s.yy == 0 ? Statistic() : 1.0;
        const double r = s.xy / std::sqrt(s.xx * s.yy);
        return r * r;
      }));
  registry.define("regr_sxx", "The sum of the squared distances of x from its mean, over pairs without NULL.")
      .parameters("y, x")
      .example("SELECT regr_sxx(3 * id, id) FROM range(3)", "2.0")
      .bind(of_two([](const Comoments& s) { return Statistic(s.xx); }, true));
  registry.define("regr_syy", "The sum of the squared distances of y from its mean, over pairs without NULL.")
      .parameters("y, x")
      .example("SELECT regr_syy(3 * id, id) FROM range(3)", "18.0")
      .bind(of_one([](const Moments& s) { return Statistic(s.m2); }));
  registry.define("regr_sxy", "The sum of the products of the distances of x and y from their means.")
      .parameters("y, x")
      .example("SELECT regr_sxy(3 * id, id) FROM range(3)", "6.0")
      .bind(of_two([](const Comoments& s) { return Statistic(s.xy); }));
}

}  // namespace

void define_statistics(FunctionRegistry& registry) {
  define_moments(registry);
  define_correlations(registry);
  define_regressions(registry);
}

}  // namespace iskra::inline functions
