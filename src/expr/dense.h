// Vectorised loops for cheap functions of fixed-width values. They compute every row, live or not, so a body must
// be harmless for any input, and free of branches that the compiler cannot turn into selects.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/simd.h"
#include "expr/call.h"
#include "expr/function.h"
#include "vector/gather.h"

namespace iskra::inline expr {
namespace dense_detail {

/// An argument in slots of the type that the body takes.
template <class T>
decltype(auto) argument(Call& call, std::size_t position) {
  if constexpr (std::is_same_v<T, Int128>) {
    return with_digits_in(call.arena(), call[position], Storage::int128);
  } else {
    return call[position];
  }
}

template <class T>
struct ArrayReader {
  using Value = Stored<T>;
  static constexpr bool is_constant = false;

  T operator()(Index row) const { return static_cast<T>(values[row]); }

  const Value* values;
};

template <class T>
struct ConstantReader {
  static constexpr bool is_constant = true;

  T operator()(Index /*row*/) const { return value; }

  T value;
};

template <class T>
ArrayReader<T> by_row(Call& call, const Vector& vector) {
  return {expand(call.arena(), vector).values<T>()};
}

/// Calls `loop` with a reader for each argument. Only a constant on the right has a loop of its own.
template <class Only, class Loop>
Vector with_readers(Call& call, Loop loop) {
  return loop(by_row<Only>(call, argument<Only>(call, 0)));
}

template <class Left, class Right, class Loop>
Vector with_readers(Call& call, Loop loop) {
  const auto left = by_row<Left>(call, argument<Left>(call, 0));
  if (!call[1].constant) return loop(left, by_row<Right>(call, argument<Right>(call, 1)));
  return loop(left, ConstantReader<Right>{cell(call[1], 0).as<Right>()});
}

/// The type of the one array that these readers read, or void where they read two.
template <class Left, class... Others>
struct OnlyArray : std::conditional<(Others::is_constant && ...), typename Left::Value, void> {};

template <class Body, class Result, class... Parameters>
Overload total(Body body, Result (Body::* /*signature*/)(Parameters...) const) {
  const auto kernel = [body](Call& call) {
    return with_readers<Parameters...>(call, [&](auto... read) {
      auto* out = call.arena().allocate<Stored<Result>>(call.size());
      const auto value = [=](Index row) { return body(read(row)...); };
      return result_vector(call, tabulate<typename OnlyArray<decltype(read)...>::type>(out, call.size(), value));
    });
  };
  return {.parameters = {kind_of<Parameters>...}, .result = kind_of<Result>, .kernel = kernel, .cheap = true};
}

template <class Body, class Faulty, class Report, class Result, class... Parameters>
Overload checked(Body body, Faulty faulty, Report report, Result (Body::* /*signature*/)(Parameters...) const) {
  const auto kernel = [=](Call& call) {
    return with_readers<Parameters...>(call, [&](auto... read) {
      const Index size = call.size();
      auto* out = call.arena().allocate<Stored<Result>>(size);
      const bool suspect = vectorized(size, [=] {
        // A flag as wide as the values saves narrowing it in the loop.
        std::conditional_t<sizeof(Result) == 8, std::int64_t, std::int32_t> faults = 0;
        for_each_index<typename OnlyArray<decltype(read)...>::type>(size, [&](Index row) {
          faults |= faulty(read(row)...) ? -1 : 0;
          out[row] = body(read(row)...);
        });
        return faults != 0;
      });
      if (suspect) {
        const Mask faults =
            tabulate(call.arena().allocate<std::uint8_t>(size), size, [=](Index row) { return faulty(read(row)...); });
        for (const Index row : rows_in(call.arena(), both(call.arena(), faults, call.live(), size), size)) {
          call.row = row;
          report(call, read(row)...);
        }
      }
      return result_vector(call, out);
    });
  };
  return {.parameters = {kind_of<Parameters>...}, .result = kind_of<Result>, .kernel = kernel};
}

}  // namespace dense_detail

/// The overload for a body of one or two parameters that cannot fail.
template <class Body>
Overload dense(Body body) {
  return dense_detail::total(body, &Body::operator());
}

/// The same where `faulty(values...)` tells the inputs that may have no result. A rare second pass calls
/// `report(call, values...)` for each such live row, to fail it.
template <class Body, class Faulty, class Report>
Overload dense(Body body, Faulty faulty, Report report) {
  return dense_detail::checked(body, faulty, report, &Body::operator());
}

}  // namespace iskra::inline expr
