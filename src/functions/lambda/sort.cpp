#include <algorithm>
#include <limits>

#include "functions/array/order.h"
#include "functions/lambda/comparator.h"
#include "functions/lambda/lambda.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// How Spark shows the comparator that it supplies.
std::string default_comparator_name() {
  return fmt::format(
      "lambdafunction((IF((({0} IS NULL) AND ({0} IS NULL)), 0, (IF(({0} IS NULL), 1, (IF(({0} IS NULL), -1, "
      "(IF(({0} < {0}), -1, (IF(({0} > {0}), 1, 0)))))))))), {0}, {0})",
      "namedlambdavariable()");
}

bool differences_fit(const Vector& keys) {
  return with_flat_type(keys.storage, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, std::int32_t>) {
      const auto [least, greatest] = std::ranges::minmax(std::span(keys.values<T>(), keys.size));
      return std::int64_t{greatest} - least <= std::numeric_limits<T>::max();
    }
    return false;
  });
}

std::span<const Index> order_by_comparator(Call& call, const Flattened& lists, bool descending, bool subtracts) {
  const Index size = lists.elements.size;
  if (call.count() == 3 && size > 0 && all(lists.elements.valid, size)) {
    Elements elements(call, lists.segments, {&lists.elements, 1});
    const Vector keys = elements.evaluate(call.argument(2));
    if (elements.eval_context().failures == nullptr && all(keys.valid, size) && (!subtracts || differences_fit(keys))) {
      return sorted_order(call.arena(), {lists.segments, keys}, {.descending = descending});
    }
  }
  return order_by_calls(call, lists, call.argument(1));
}

template <class Order>
Kernel sorting_by(Order order) {
  return [order](Call& call) {
    const Flattened lists = flatten(call.arena(), call[0], call.live());
    return list_of(call.arena(), lists.segments, gather(call.arena(), lists.elements, order(call, lists)));
  };
}

NodePtr bind_sort(Binding& binding) {
  const Type array = binding.expect_kind(0, Kind::array);
  if (binding.count() == 1) {
    binding.expect_orderable(array);
    binding.display = fmt::format("array_sort({}, {})", binding.displayed_arguments(), default_comparator_name());
    return binding.make(array, sorting_by([](Call& call, const Flattened& lists) {
                          return sorted_order(call.arena(), lists, {.nulls_least = false});
                        }));
  }
  const Type variables[] = {array.element(), array.element()};
  if (const Type result = binding.bind_lambda(1, variables); !result.is(Kind::int32)) {
    binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE",
                   fmt::format("The comparator must give an INT, not {}.", result.to_sql()));
  }
  binding.display = fmt::format("array_sort({})", binding.displayed_arguments());
  const ComparatorKey key = find_sort_key(*binding[1]).value_or(ComparatorKey());
  if (key.key) binding.arguments.push_back({key.key});
  return binding.make(
      array, sorting_by([descending = key.descending, subtracts = key.subtracts](Call& call, const Flattened& lists) {
        return order_by_comparator(call, lists, descending, subtracts);
      }));
}

}  // namespace

void define_lambda_sort(FunctionRegistry& registry) {
  registry
      .define("array_sort",
              "The elements in ascending order with NULLs last, or in the order of a comparator that gives a negative "
              "number, 0 or a positive one.")
      .parameters("array, comparator?")
      .example("array_sort(array(3, NULL, 1))", "[1, 3, NULL]")
      .example("array_sort(array('ccc', 'a', 'bb'), (a, b) -> length(b) - length(a))", "[ccc, bb, a]")
      .bind(bind_sort);
}

}  // namespace iskra::inline functions
