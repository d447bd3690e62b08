#include <algorithm>
#include <bit>

#include "base/simd.h"
#include "expr/function.h"
#include "functions/predicate/comparison.h"
#include "vector/compare.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// A long list of constants, as a hash set.
class ConstantSet {
 public:
  explicit ConstantSet(std::span<const NodePtr> constants)
      : entries_(std::bit_ceil(std::max<std::size_t>(256, 4 * constants.size()))) {
    for (const NodePtr& constant : constants) {
      has_null_ = has_null_ || constant->is_null();
      const std::uint64_t hash = hash_of(constant->constant());
      if (!constant->is_null()) entries_[place_of(constant->constant(), hash)] = {hash, constant};
    }
  }

  Vector find(Call& call) const {
    const std::uint64_t* hashes = hash_rows(call.arena(), call[0]);
    // In a sparse table, most absent values show by their first place, with no branch.
    auto* found = tabulate(call.arena().allocate<std::uint8_t>(call.size()), call.size(),
                           [hashes, entries = entries_.data(), mask = entries_.size() - 1](Index row) {
                             return entries[hashes[row] & mask].constant != nullptr;
                           });
    for (const Index row : rows_in(call.arena(), found, call.size()))
      found[row] = entries_[place_of({&call[0], row}, hashes[row])].constant ? 1 : 0;
    return flat_vector(found, call.size(), has_null_ ? found : nullptr);
  }

 private:
  struct Entry {
    std::uint64_t hash = 0;
    NodePtr constant;
  };

  [[nodiscard]] std::size_t place_of(Cell value, std::uint64_t hash) const {
    for (std::size_t place = hash;; ++place) {
      place &= entries_.size() - 1;
      const Entry& entry = entries_[place];
      if (!entry.constant || (entry.hash == hash && equal(entry.constant->constant(), value))) return place;
    }
  }

  std::vector<Entry> entries_;
  bool has_null_ = false;
};

Vector find_in_turn(Call& call) {
  Arena& arena = call.arena();
  const Index size = call.size();
  const Vector value = expand(arena, call.evaluate(0, call.live()));
  Mask found = filled_mask(arena, size, false);
  Mask known = nullptr;
  for (std::size_t i = 1; i < call.count(); ++i) {
    Mask open = call.live();
    if (!call.argument(i).cheap) open = without(arena, both(arena, open, value.valid, size), found, size);
    const Vector candidate = call.evaluate(i, open);
    const Mask present = present_rows(arena, candidate);
    found = either(arena, found, both(arena, equal_rows(arena, value, candidate, open), present, size), size);
    known = both(arena, known, present, size);
  }
  return flat_vector(found, size, both(arena, value.valid, either(arena, found, known, size), size));
}

NodePtr bind_in(Binding& binding) {
  const auto has_first_shape = [&](const Bound& bound) {
    return bound.node && bound.node->type.same_shape(binding.type(0));
  };
  binding.expect_orderable(std::ranges::all_of(binding.arguments, has_first_shape) ? binding.type(0) : binding.unify());
  const std::vector<NodePtr> all = binding.nodes();
  const std::span<const NodePtr> candidates = std::span(all).subspan(1);
  const std::string display = binding.displayed_arguments(1);
  binding.display = fmt::format("({} IN ({}))", binding.arguments[0].display, display);
  const Storage storage = storage_of(binding.type(0));
  const bool compares_slowly = !is_number(storage);
  // Up to this many candidates, a pass for each is quicker than hashing the values.
  const std::size_t few = is_number(storage) ? 12 : storage == Storage::text ? 4 : 2;
  if (candidates.size() > few && std::ranges::all_of(candidates, &Node::is_constant)) {
    binding.traits.infallible = true;
    while (binding.count() > 1) binding.consume(binding.count() - 1);
    return binding.make(
        Kind::boolean, [set = std::make_shared<const ConstantSet>(candidates)](Call& call) { return set->find(call); });
  }
  binding.traits = {.lazy = true, .cheap = !compares_slowly, .infallible = true};
  return binding.make(Kind::boolean, find_in_turn);
}

}  // namespace

void define_in(FunctionRegistry& registry) {
  registry.define("in", "`value IN (a, b ...)`: whether it equals one of them; NULL if only a NULL might match.")
      .means(Meaning::membership)
      .parameters("value, candidate...")
      .example("3 IN (1, 2, NULL)", "NULL")
      .bind(bind_in);
}

}  // namespace iskra::inline functions
