// Spark's hashes of values, bit for bit. Each part of a value is hashed with the hash so far as its seed.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <limits>

#include "base/utf8.h"
#include "expr/call.h"
#include "expr/function.h"
#include "functions/hash/murmur.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::int64_t;

struct XxHash64 {
  using Hash = std::uint64_t;
  using Result = int64_t;

  static Hash of(std::string_view bytes, Hash hash) { return XXH64(bytes.data(), bytes.size(), hash); }
  [[gnu::flatten]] static Hash of(int32_t word, Hash hash) { return XXH64(&word, sizeof word, hash); }
  [[gnu::flatten]] static Hash of(int64_t word, Hash hash) { return XXH64(&word, sizeof word, hash); }
};

template <class Hasher, class T>
auto hash_flat(T value, const Type& type, typename Hasher::Hash hash) {
  if constexpr (std::is_floating_point_v<T>) {
    const T normal = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + 0;
    return Hasher::of(std::bit_cast<std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>(normal), hash);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return Hasher::of(value.months, Hasher::of(value.micros, hash));  // Spark leaves the days out
  } else if constexpr (std::is_same_v<T, TextView>) {
    return Hasher::of(value.view(), hash);
  } else if constexpr (std::is_same_v<T, Int128>) {
    // Spark hashes a DECIMAL of up to 18 digits as a BIGINT, which is also how it is stored.
    // Java's BigInteger has the fewest big-endian bytes that keep the sign.
    std::array<char, sizeof value> bytes{};
    std::size_t first = bytes.size();
    do bytes[--first] = static_cast<char>(value);
    while ((value >>= 8) != (static_cast<std::int8_t>(bytes[first]) < 0 ? -1 : 0));
    return Hasher::of(std::string_view(bytes.data() + first, bytes.size() - first), hash);
  } else {
    if constexpr (std::is_same_v<T, int64_t>) {
      if (type.is(Kind::time)) value *= 1000;  // Spark counts nanoseconds
    }
    return Hasher::of(value, hash);
  }
}

template <class Hasher>
typename Hasher::Hash hash_cell(Cell value, const Type& type, typename Hasher::Hash hash, InterruptPoller& poller) {
  poller.step();
  if (value.is_null()) return hash;
  if (value.vector->storage == Storage::record) {
    for (std::size_t i = 0; i < type.fields().size(); ++i)
      hash = hash_cell<Hasher>(value.field(i), type.fields()[i].type, hash, poller);
  } else if (value.vector->storage == Storage::list) {
    for (Index i = 0; i < value.length(); ++i) hash = hash_cell<Hasher>(value.element(i), type.element(), hash, poller);
  } else {
    hash =
        with_flat_type(value.vector->storage, [&]<class T>(T) { return hash_flat<Hasher>(value.as<T>(), type, hash); });
  }
  return hash;
}

template <class Hasher>
Vector hash_arguments(Call& call) {
  constexpr int seed = 42;
  const Index size = call.size();
  auto* hashes = call.arena().allocate<typename Hasher::Hash>(size);
  std::fill_n(hashes, size, seed);
  for (std::size_t i = 0; i < call.count(); ++i) {
    const Vector& values = call[i];
    const Mask rows = both(call.arena(), call.live(), values.valid, size);
    if (!is_flat(values.storage)) {
      InterruptPoller poller;
      for (const Index row : rows_in(call.arena(), rows, size)) {
        hashes[row] = hash_cell<Hasher>({&values, row}, call.type(i), hashes[row], poller);
      }
      continue;
    }
    with_flat_type(values.storage, [&, &type = call.type(i)]<class T>(T) {
      for (Index row = 0; row < size; ++row) {
        if (is_set(rows, row)) hashes[row] = hash_flat<Hasher>(values.values<T>()[row], type, hashes[row]);
      }
    });
  }
  return flat_vector(hashes, size);
}

template <class Hasher>
NodePtr bind_hash(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) {
    if (binding.type(i).contains(Kind::variant)) {
      binding.refuse("DATATYPE_MISMATCH.HASH_VARIANT_TYPE",
                     "Equal VARIANT values may differ in their bytes, so they have no hash.");
    }
    if (!binding.type(i).contains(Kind::map)) continue;
    binding.refuse("DATATYPE_MISMATCH.HASH_MAP_TYPE", "Equal maps may differ in order, so they have no hash.");
  }
  return binding.make(kind_of<typename Hasher::Result>, hash_arguments<Hasher>);
}

}  // namespace

void define_hash(FunctionRegistry& registry) {
  registry.define("hash", "The 32-bit Murmur3 hash of the values, by which Spark buckets rows.")
      .parameters("expr, more...")
      .example("hash(1)", "-559580957")
      .accepts_null()
      .bind(bind_hash<Murmur3>);

  registry.define("xxhash64", "The 64-bit xxHash of the values.")
      .parameters("expr, more...")
      .example("xxhash64(1)", "-6698625589789238999")
      .accepts_null()
      .bind(bind_hash<XxHash64>);
}

}  // namespace iskra::inline functions
