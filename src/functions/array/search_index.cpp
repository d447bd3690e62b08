#include "functions/array/search_index.h"

#include <algorithm>
#include <bit>

#include "base/interrupt.h"
#include "expr/lambda_capture.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/segments.h"

namespace iskra::inline functions {
namespace {

/// A shorter list is scanned as quickly.
constexpr Index least_indexed = 48;

/// The place of a value in a table of positions, or the empty one that it would take.
Index place_in(std::span<const Index> table, Cell first, Cell value, std::uint64_t hash) {
  const std::size_t mask = table.size() - 1;
  std::size_t place = mix_hash(hash, 0) & mask;
  while (table[place] >= 0 && !equal({first.vector, first.slot + table[place]}, value)) place = (place + 1) & mask;
  return static_cast<Index>(place);
}

/// For each list, a hash table of its elements' first positions, with -1 where it is empty.
Vector build_index(Call& call) {
  Arena& arena = call.arena();
  const auto [segments, all] = flatten(arena, call[0], call.live());
  const Vector& keys = call.type(0).is(Kind::map) ? all.field(0) : all;
  const Segments tables = make_segments(arena, call.size(), [&segments](Index row) {
    return static_cast<std::int64_t>(std::bit_ceil(2 * static_cast<std::uint64_t>(segments.length(row)) + 1));
  });
  auto* places = arena.allocate<Index>(tables.total());
  std::fill_n(places, tables.total(), -1);
  const std::uint64_t* hashes = hash_rows(arena, keys);
  for (Index row = 0; row < call.size(); ++row) {
    const std::span table(places + tables.offsets[row], tables.length(row));
    const Index first = segments.offsets[row];
    checked_loop(first, segments.offsets[row + 1], [&](Index slot) {
      Index& entry = table[place_in(table, {&keys, first}, {&keys, slot}, hashes[slot])];
      if (entry < 0) entry = slot - first;
    });
  }
  return list_of(arena, tables, flat_vector(places, tables.total()));
}

}  // namespace

bool add_search_index(Binding& binding, std::size_t collection, std::size_t sought) {
  const NodePtr lists = binding[collection];
  const std::vector<ScopeId>& scopes = binding[sought]->scopes;
  // An inner scope has a greater id.
  const bool varies_less = !scopes.empty() && (lists->scopes.empty() || lists->scopes.back() < scopes.back());
  if (!varies_less || lists->volatility == Volatility::per_call || lists->relational) return false;
  if (lists->is_constant() && (lists->is_null() || lists->constant().length() < least_indexed)) return false;

  binding.arguments.push_back(
      {make_call("search index", Type::array(Kind::int32), {lists}, build_index, {.infallible = true})});
  if (lists->is_constant()) binding.expect_constant(binding.count() - 1);
  binding.traits.has_helper = true;
  return true;
}

std::optional<Vector> search_index(Call& call, const Vector& lists, Index searches) {
  if (!call.node().as<FunctionCall>()->traits.has_helper) return std::nullopt;
  if (!call.last_argument().is_constant()) {
    // Indexing an element costs as much as scanning it some dozens of times.
    constexpr std::int64_t least_searches = 48;
    std::int64_t distinct_lists = 0;
    std::int64_t elements = 0;
    for (Index row = 0; row < lists.size; ++row) {
      const bool is_new = row == 0 || lists.starts()[row] != lists.starts()[row - 1];
      distinct_lists += is_new ? 1 : 0;
      elements += is_new ? lists.length(row) : 0;
    }
    // A lambda that runs in steps searches a few times in each, and keeps its index.
    const LambdaCapture* capture = call.eval_context().capture;
    const std::int64_t steps = capture == nullptr ? 1 : capture->steps_sharing(call.last_argument());
    if (searches * steps < least_searches * distinct_lists || elements < 4 * least_indexed * distinct_lists)
      return std::nullopt;
  }
  return expand(call.arena(), call.evaluate(call.count() - 1, call.live()));
}

const Index* look_up(Arena& arena, const Vector& lists, const Vector& index, const Vector& values, Mask rows) {
  const std::uint64_t* hashes = hash_rows(arena, values);
  auto* positions = arena.allocate<Index>(values.size);
  checked_loop(0, values.size, [&](Index row) {
    const std::span table(index.elements().values<Index>() + index.starts()[row], index.length(row));
    const bool is_sought = is_set(rows, row) && !table.empty();
    positions[row] =
        is_sought ? table[place_in(table, {lists.children, lists.starts()[row]}, {&values, row}, hashes[row])] : -1;
  });
  return positions;
}

}  // namespace iskra::inline functions
