#include "functions/predicate/comparison.h"

#include "base/simd.h"
#include "expr/function.h"
#include "types/coercion.h"
#include "types/decimal.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// The six comparisons are these three and their negations.
enum class Relation : std::uint8_t { equal, less, greater };

struct Test {
  Relation relation;
  std::uint8_t negated = 0;
};

template <Relation relation, class T>
bool holds(const T& left, const T& right) {
  if constexpr (relation == Relation::equal) return equal_values(left, right);
  if constexpr (relation == Relation::less) return less_value(left, right);
  if constexpr (relation == Relation::greater) return less_value(right, left);
}

template <Relation relation, class T>
Mask compare_numbers(Arena& arena, const Vector& left, const Vector& right, std::uint8_t negated) {
  auto* out = arena.allocate<std::uint8_t>(left.size);
  const T* lefts = left.values<T>();
  const T* rights = right.values<T>();
  if (!right.constant)
    return tabulate(out, left.size, [=](Index row) { return holds<relation>(lefts[row], rights[row]) ^ negated; });
  const T bound = *rights;
  if constexpr (std::is_floating_point_v<T>) {
    // Against a number, one machine comparison already puts NaN last.
    const auto test = [=](Index row) {
      const T value = lefts[row];
      return (relation == Relation::equal  ? value == bound
              : relation == Relation::less ? value < bound
                                           : !(value <= bound)) ^
             negated;
    };
    return bound == bound ? tabulate<T>(out, left.size, test)
                          : compare_numbers<relation, T>(arena, left, expand(arena, right), negated);
  } else {
    return tabulate<T>(out, left.size, [=](Index row) { return holds<relation>(lefts[row], bound) ^ negated; });
  }
}

/// The slots alone decide most rows, in one pass. Only the others are compared in full.
template <Relation relation>
Mask compare_texts(Arena& arena, const Vector& left, const Vector& right, std::uint8_t negated, Mask rows) {
  const Index size = left.size;
  const TextView* lefts = expand(arena, left).values<TextView>();
  const TextView* rights = right.values<TextView>();
  auto* out = arena.allocate<std::uint8_t>(size);
  if (relation == Relation::equal && right.constant && rights->is_inline()) {
    return tabulate(out, size, [=, head = rights->head(), tail = rights->tail()](Index row) {
      return (((lefts[row].head() ^ head) | (lefts[row].tail() ^ tail)) == 0) ^ negated;
    });
  }
  auto* open = arena.allocate<std::uint8_t>(size);
  const auto decide = [=](auto right_at) {
    vectorized(size, [=] {
      ISKRA_INDEPENDENT
      for (Index row = 0; row < size; ++row) {
        const TextView one = lefts[row];
        const TextView other = right_at(row);
        if constexpr (relation == Relation::equal) {
          const bool same_head = one.head() == other.head();
          out[row] = (same_head & (one.tail() == other.tail())) ^ negated;
          open[row] = same_head & !one.is_inline();
        } else {
          out[row] = holds<relation>(one.first_four(), other.first_four()) ^ negated;
          open[row] = one.first_four() == other.first_four();
        }
      }
    });
  };
  if (right.constant) {
    decide([bound = *rights](Index) { return bound; });
  } else {
    decide([rights](Index row) { return rights[row]; });
  }
  const std::span<const Index> undecided = rows_in(arena, both(arena, open, rows, size), size);
  checked_loop(0, undecided.size(), [&](std::size_t i) {
    const Index row = undecided[i];
    out[row] = holds<relation>(lefts[row], rights[right.slot(row)]) ^ negated;
  });
  return out;
}

template <Relation relation>
Mask compare_by(Arena& arena, const Vector& left, const Vector& right, std::uint8_t negated, Mask rows) {
  if (is_number(left.storage)) {
    return with_flat_type(left.storage, [&]<class T>(T) -> Mask {
      if constexpr (std::is_class_v<T>) {
        return nullptr;
      } else {
        return compare_numbers<relation, T>(arena, left.constant ? expand(arena, left) : left, right, negated);
      }
    });
  }
  if (left.storage == Storage::text && left.size > 1) return compare_texts<relation>(arena, left, right, negated, rows);
  auto* out = arena.allocate_zeroed<std::uint8_t>(left.size);
  for (Index row = 0; row < left.size; ++row) {
    if (!is_set(rows, row)) continue;
    if (row % 64 == 63) check_interrupt();
    const Cell a = cell(left, row);
    const Cell b = cell(right, row);
    const bool result = left.storage == Storage::text ? holds<relation>(a.as<TextView>(), b.as<TextView>())
                        : relation == Relation::equal ? equal(a, b)
                                                      : holds<relation>(compare(a, b), 0);
    out[row] = static_cast<std::uint8_t>(result) ^ negated;
  }
  return out;
}

template <Relation relation>
Kernel comparison_kernel(std::uint8_t negated) {
  return [negated](Call& call) {
    const Mask rows = is_number(call[0].storage) ? nullptr : call.live();
    return flat_vector(compare_by<relation>(call.arena(), call[0], call[1], negated, rows), call.size());
  };
}

Vector null_safe_equal(Call& call) {
  Arena& arena = call.arena();
  const Index size = call.size();
  const Mask left = present_rows(arena, call[0]);
  const Mask right = present_rows(arena, call[1]);
  const Mask same = both(arena, equal_rows(arena, call[0], call[1], call.live()), both(arena, left, right, size), size);
  if (left == nullptr || right == nullptr) return flat_vector(same, size);
  return flat_vector(either(arena, same, without(arena, nullptr, either(arena, left, right, size), size), size), size);
}

bool is_short_text(const Node& node) {
  return node.is_constant() && storage_of(node.type) == Storage::text && node.constant().as<TextView>().is_inline();
}

/// Whether a side is a constant that the other's DECIMAL type holds exactly, so that the other needs no cast.
bool fits_other_side(const Binding& binding, std::size_t side, const Type& common) {
  const Type& other = binding.type(1 - side);
  if (!common.is(Kind::decimal) || !other.is(Kind::decimal) || common.scale() != other.scale()) return false;
  const Node& node = *binding[side];
  if (!node.is_constant() || node.is_null()) return false;
  if (node.type.is(Kind::int32)) return rescale({node.constant().as<std::int32_t>(), 0}, other).has_value();
  if (!node.type.is(Kind::int64) && !node.type.is(Kind::decimal)) return false;
  return node.type.scale() <= other.scale() &&
         rescale({node.constant().as<Int128>(), node.type.scale()}, other).has_value();
}

void unify_sides(Binding& binding, bool is_equality) {
  const Type left = binding.type(0);
  const Type right = binding.type(1);
  std::optional<Type> common = comparison_type(left, right, binding.mode());
  // The legacy rules let a BOOLEAN equal 1 or 0.
  if (!common && is_equality && binding.settings().is_legacy()) {
    if (left.is(Kind::boolean) && right.is_numeric()) common = right;
    if (right.is(Kind::boolean) && left.is_numeric()) common = left;
  }
  if (!common && left.same_shape(right)) common = left;
  if (!common) {
    binding.refuse("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
                   fmt::format("{} cannot be compared with {}.", left.to_sql(), right.to_sql()));
  }
  if (fits_other_side(binding, 1, *common)) {
    common = left;
  } else if (fits_other_side(binding, 0, *common)) {
    common = right;
  }
  binding.expect_orderable(*common);
  binding.cast_argument(0, *common);
  binding.cast_argument(1, *common);
  binding.traits.takes_constants = true;
  binding.traits.infallible = true;
  binding.traits.cheap = is_number(storage_of(*common)) || (is_equality && is_short_text(*binding[1]));
}

Function::Bind bind_comparison(Test test) {
  return [test](Binding& binding) {
    unify_sides(binding, test.relation == Relation::equal);
    if (test.relation == Relation::equal)
      return binding.make(Kind::boolean, comparison_kernel<Relation::equal>(test.negated));
    if (test.relation == Relation::less)
      return binding.make(Kind::boolean, comparison_kernel<Relation::less>(test.negated));
    return binding.make(Kind::boolean, comparison_kernel<Relation::greater>(test.negated));
  };
}

NodePtr bind_null_safe(Binding& binding) {
  unify_sides(binding, true);
  binding.traits.accepts_null = Traits::every_argument;
  return binding.make(Kind::boolean, null_safe_equal);
}

}  // namespace

Mask equal_rows(Arena& arena, const Vector& left, const Vector& right, Mask rows) {
  return compare_by<Relation::equal>(arena, left, right, 0, rows);
}

Mask less_rows(Arena& arena, const Vector& left, const Vector& right, Mask rows) {
  return compare_by<Relation::less>(arena, left, right, 0, rows);
}

void define_comparisons(FunctionRegistry& registry) {
  const auto define = [&registry](std::string_view name, std::string_view description, std::string_view display,
                                  Test test) -> Function& {
    return registry.define(name, description).parameters("left, right").display(display).bind(bind_comparison(test));
  };
  define("=", "Whether the values are equal. NaN equals NaN.", "({0} = {1})", {Relation::equal})
      .means(Meaning::equal)
      .commutative()
      .alias("==")
      .example("2 = 2.0", "true");
  define("<>", "Whether the values differ.", "(NOT ({0} = {1}))", {Relation::equal, 1})
      .means(Meaning::not_equal)
      .commutative()
      .alias("!=")
      .example("'a' <> 'A'", "true");
  define("<", "Whether the left value is less.", "({0} < {1})", {Relation::less})
      .means(Meaning::less)
      .example("array(1, 2) < array(1, 3)", "true");
  define(">", "Whether the left value is greater.", "({0} > {1})", {Relation::greater})
      .means(Meaning::greater)
      .example("double('NaN') > 1E308", "true");
  define("<=", "Whether the left value is less or equal.", "({0} <= {1})", {Relation::greater, 1})
      .means(Meaning::less_or_equal)
      .example("3 <= 2", "false");
  define(">=", "Whether the left value is greater or equal.", "({0} >= {1})", {Relation::less, 1})
      .means(Meaning::greater_or_equal)
      .example("3 >= NULL", "NULL");

  registry.define("<=>", "As `=`, but NULL equals NULL and the result is never NULL.")
      .means(Meaning::null_safe_equal)
      .commutative()
      .parameters("left, right")
      .example("NULL <=> NULL", "true")
      .display("({0} <=> {1})")
      .bind(bind_null_safe);

  registry.define("equal_null", "The same as `<=>`.")
      .means(Meaning::null_safe_equal)
      .commutative()
      .parameters("left, right")
      .example("equal_null(1, NULL)", "false")
      .bind(bind_null_safe);

  registry.define("between", "`value BETWEEN low AND high`: whether the value lies in the range, ends included.")
      .parameters("value, low, high")
      .example("5 BETWEEN 1 AND 5", "true")
      .formula("value >= low AND value <= high");
}

}  // namespace iskra::inline functions
