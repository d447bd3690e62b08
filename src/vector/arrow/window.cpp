#include "vector/arrow/window.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/simd.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "vector/digits.h"
#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/variant_cells.h"

namespace iskra::inline vector {
namespace {

using Form = ArrowLayout::Form;

/// No array is this long, and positions below it cannot overflow when they are multiplied by a width.
constexpr std::int64_t longest = std::int64_t{1} << 56;

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

float widen_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
  return bits >= 0x8000 ? -size : size;
}

/// A byte for each bit from `first` on.
Mask unpack_bits(Arena& arena, const char* bits, std::int64_t first, Index size) {
  static constexpr auto spread = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (unsigned bit = 0; bit < 256 * 8; ++bit) table[bit / 8][bit % 8] = ((bit / 8) >> (bit % 8)) & 1;
    return table;
  }();
  const auto bytes = static_cast<std::size_t>((first % 8 + size + 7) / 8);
  auto* out = arena.allocate<std::uint8_t>(bytes * 8);
  bits += first / 8;
  for (std::size_t i = 0; i < bytes; ++i) std::memcpy(out + i * 8, &spread[static_cast<std::uint8_t>(bits[i])], 8);
  return out + first % 8;
}

/// A producer may leave the count of NULLs unknown.
bool may_have_nulls(const ArrowArray& array) {
  if (array.null_count >= 0) return array.null_count > 0;
  return array.n_buffers > 0 && array.buffers != nullptr && array.buffers[0] != nullptr;
}

class Window {
 public:
  Window(Arena& arena, const ArrowLayout& layout, const ArrowArray& array, std::int64_t first, Index size)
      : arena_(arena), layout_(layout), array_(array), size_(size) {
    expect(array.release != nullptr, "is released");
    expect(array.offset >= 0 && array.offset < longest && array.length >= 0 && array.length < longest,
           "has an impossible length or offset");
    expect(first >= 0 && first <= array.length - size, "is shorter than its parent says");
    first_ = array.offset + first;
  }

  Vector read() {
    const Type& type = layout_.field.type;
    if (size_ == 0 || layout_.form == Form::null) return null_vector(arena_, type, size_);
    if (layout_.form == Form::dictionary) return dictionary();
    if (layout_.form == Form::run_ends) return runs();
    expect(array_.n_buffers > 0 && array_.buffers != nullptr, "lacks a buffer");
    if (may_have_nulls(array_)) valid_ = unpack_bits(arena_, buffer(0), first_, size_);
    Vector vector = values();
    if (layout_.form != Form::variant) vector.valid = valid_;
    return vector;
  }

 private:
  void expect(bool holds, std::string_view fault) const {
    if (!holds) refuse_arrow(layout_.field.name, fault);
  }

  [[nodiscard]] const char* buffer(std::int64_t position, bool may_be_null = false) const {
    expect(position < array_.n_buffers && (may_be_null || array_.buffers[position] != nullptr), "lacks a buffer");
    return static_cast<const char*>(array_.buffers[position]);
  }

  [[nodiscard]] const ArrowArray& child(std::size_t position) const {
    expect(std::cmp_equal(array_.n_children, layout_.children.size()) && array_.children != nullptr &&
               array_.children[position] != nullptr,
           "has other children than its schema");
    return *array_.children[position];
  }

  [[nodiscard]] Vector read_child(std::size_t position, std::int64_t first, std::int64_t size) const {
    return import_window(arena_, layout_.children[position], child(position), first, checked_count(size));
  }

  /// A buffer's values from the window's first row on. Arrow does not promise that they are aligned.
  template <class T>
  [[nodiscard]] const T* aligned(int position, std::size_t extra = 0) const {
    const void* start = buffer(position) + first_ * std::int64_t{sizeof(T)};
    if (reinterpret_cast<std::uintptr_t>(start) % alignof(T) == 0) return static_cast<const T*>(start);
    const std::size_t count = size_ + extra;
    return static_cast<T*>(std::memcpy(static_cast<void*>(arena_.allocate<T>(count)), start, count * sizeof(T)));
  }

  /// Makes each value that is not NULL from the address of its bytes.
  template <class T, class Convert>
  [[nodiscard]] Vector converted(Convert convert) const {
    const std::int64_t width = layout_.width;
    const char* bytes = width == 0 ? "" : buffer(1) + first_ * width;
    T* out = arena_.allocate<T>(size_);
    for (Index row = 0; row < size_; ++row) {
      out[row] = is_set(valid_, row) ? static_cast<T>(convert(bytes + row * width)) : T{};
    }
    return flat_vector(out, size_);
  }

  Vector values() {
    const bool narrow = layout_.width == 4;
    // clang-format off
    switch (layout_.form) {
      case Form::bits: return flat_vector(unpack_bits(arena_, buffer(1), first_, size_), size_);
      case Form::unsigned_integer: return widened();
      case Form::half_float: return converted<float>([](const char* at) { return widen_half(load<std::uint16_t>(at)); });
      case Form::decimal: return decimals();
      case Form::scaled: return scaled();
      case Form::interval: return intervals();
      case Form::text: return narrow ? texts<std::int32_t>() : texts<std::int64_t>();
      case Form::text_view: return converted<TextView>([this](const char* at) { return viewed_text(at); });
      case Form::fixed_text:
        return converted<TextView>([this](const char* at) { return std::string_view(at, layout_.width); });
      case Form::list: return narrow ? lists<std::int32_t>() : lists<std::int64_t>();
      case Form::list_view: return narrow ? viewed_lists<std::int32_t>() : viewed_lists<std::int64_t>();
      case Form::fixed_list: return fixed_lists();
      case Form::record: return records();
      case Form::variant: return variants();
      default:
        return with_flat_type(storage_of(layout_.field.type),
                              [this]<class T>(T) { return flat_vector(aligned<T>(1), size_); });
    }
    // clang-format on
  }

  [[nodiscard]] Vector widened() const {
    if (layout_.width == 1) return converted<std::int16_t>(load<std::uint8_t>);
    if (layout_.width == 2) return converted<std::int32_t>(load<std::uint16_t>);
    return layout_.width == 4 ? converted<std::int64_t>(load<std::uint32_t>) : converted<Int128>(load<std::uint64_t>);
  }

  [[nodiscard]] Vector decimals() const {
    constexpr std::string_view fault = "has a decimal with more digits than its precision";
    const auto checked = [&]<class Digits>(const Digits* digits) {
      expect(has_precision(arena_, flat_vector(digits, size_, valid_), layout_.field.type.precision()), fault);
      return with_digits_in(arena_, flat_vector(digits, size_), storage_of(layout_.field.type));
    };
    if (layout_.width == 8 && storage_of(layout_.field.type) == Storage::int64)
      return checked(aligned<std::int64_t>(1));
    if (layout_.width == 16) return checked(aligned<Int128>(1));
    const Vector wide = converted<Int128>([&](const char* at) -> Int128 {
      if (layout_.width < 16) return layout_.width == 4 ? load<std::int32_t>(at) : load<std::int64_t>(at);
      expect(load<Int128>(at + 16) == load<Int128>(at) >> 127, fault);
      return load<Int128>(at);
    });
    return checked(wide.values<Int128>());
  }

  [[nodiscard]] std::int64_t whole_micros(std::int64_t nanos) const {
    if (nanos % 1000 == 0) return nanos / 1000;
    throw Error(
        "DATETIME_OVERFLOW",
        fmt::format("`{}` has nanoseconds, and SQL's times hold microseconds. Round them first.", layout_.field.name));
  }

  [[nodiscard]] Vector scaled() const {
    constexpr std::string_view fault = "has a time outside SQL's range";
    const auto scale = [&](const char* at) {
      std::int64_t value = layout_.width == 4 ? load<std::int32_t>(at) : load<std::int64_t>(at);
      if (layout_.field.type.is(Kind::date)) return floor_div(value, -layout_.factor);
      if (layout_.factor < 0) return whole_micros(value);
      expect(!__builtin_mul_overflow(value, layout_.factor, &value), fault);
      return value;
    };
    if (layout_.field.type.is(Kind::time)) {
      return converted<std::int64_t>([&](const char* at) {
        const std::int64_t micros = scale(at);
        expect(micros >= 0 && micros < micros_per_day, fault);
        return micros;
      });
    }
    if (!layout_.field.type.is(Kind::date)) return converted<std::int64_t>(scale);
    return converted<std::int32_t>([&](const char* at) {
      expect(std::in_range<std::int32_t>(scale(at)), fault);
      return scale(at);
    });
  }

  [[nodiscard]] Vector intervals() const {
    return converted<Interval>([this](const char* at) {
      const auto first = load<std::int32_t>(at);
      const auto second = load<std::int32_t>(at + 4);
      if (layout_.width == 8) return Interval{0, first, second * std::int64_t{1000}};
      return Interval{first, second, whole_micros(load<std::int64_t>(at + 8))};
    });
  }

  /// The window's `size + 1` offsets. The array's last offset is the only word on how long a buffer is.
  template <class Offset>
  [[nodiscard]] const Offset* offsets() const {
    const Offset* offsets = aligned<Offset>(1, 1);
    const bool descends = vectorized(size_, [offsets, size = size_] {
      Offset found = 0;
      for (Index row = 0; row < size; ++row) found |= offsets[row] > offsets[row + 1] ? -1 : 0;
      return found != 0;
    });
    const auto last = load<Offset>(buffer(1) + (array_.offset + array_.length) * std::int64_t{sizeof(Offset)});
    expect(!descends && offsets[0] >= 0 && offsets[size_] <= last, "has offsets that do not ascend from 0");
    return offsets;
  }

  template <class Offset>
  [[nodiscard]] Vector texts() const {
    const Offset* ends = offsets<Offset>();
    const char* bytes = ends[size_] == 0 ? "" : buffer(2);
    auto* out = arena_.allocate<TextView>(size_);
    for (Index row = 0; row < size_; ++row) {
      out[row] = TextView(std::string_view(bytes + ends[row], bytes + ends[row + 1]));
    }
    return flat_vector(out, size_);
  }

  [[nodiscard]] std::string_view viewed_text(const char* view) const {
    constexpr std::uint32_t inline_bytes = 12;
    constexpr std::string_view fault = "has a view outside its buffers";
    const auto length = load<std::uint32_t>(view);
    if (length <= inline_bytes) return {view + 4, length};
    const std::int64_t which = load<std::uint32_t>(view + 8);
    const std::int64_t start = load<std::uint32_t>(view + 12);
    expect(which < array_.n_buffers - 3, fault);
    expect(start + length <= load<std::int64_t>(buffer(array_.n_buffers - 1) + which * 8), fault);
    return {buffer(2 + which) + start, length};
  }

  template <class Offset>
  [[nodiscard]] Vector lists() const {
    const Offset* given = offsets<Offset>();
    if constexpr (std::is_same_v<Offset, Index>) {
      // Elements before the window cost nothing to include only where they need no conversion.
      if (given[0] == 0 || (layout_.children[0].form == Form::plain && !may_have_nulls(child(0)))) {
        return with_keys_checked(packed_list(arena_, given, size_, read_child(0, 0, given[size_])));
      }
    }
    const Vector elements = read_child(0, given[0], given[size_] - given[0]);
    const Index* rebased = tabulate(arena_.allocate<Index>(std::size_t{1} + size_), checked_count(size_ + 1LL),
                                    [given, base = given[0]](Index row) { return given[row] - base; });
    return with_keys_checked(packed_list(arena_, rebased, size_, elements));
  }

  [[nodiscard]] Vector with_keys_checked(const Vector& list) const {
    if (!layout_.field.type.is(Kind::map)) return list;
    const Vector keys = field_of(arena_, list.elements(), 0);
    if (keys.valid == nullptr) return list;
    for (Index row = 0; row < size_; ++row) {
      expect(!is_set(valid_, row) || all(keys.valid + list.starts()[row], list.length(row)), "has a NULL key");
    }
    return list;
  }

  template <class Offset>
  [[nodiscard]] Vector viewed_lists() const {
    const Vector elements = read_child(0, 0, std::max<std::int64_t>(child(0).length, 0));
    const auto* given = aligned<Offset>(1);
    const auto* lengths = aligned<Offset>(2);
    auto* starts = arena_.allocate_zeroed<Index>(size_);
    auto* ends = arena_.allocate_zeroed<Index>(size_);
    for (Index row = 0; row < size_; ++row) {
      if (!is_set(valid_, row)) continue;
      expect(given[row] >= 0 && lengths[row] >= 0 && given[row] <= elements.size - lengths[row],
             "has a view outside its elements");
      starts[row] = static_cast<Index>(given[row]);
      ends[row] = static_cast<Index>(given[row] + lengths[row]);
    }
    return list_vector(arena_, starts, ends, size_, elements);
  }

  [[nodiscard]] Vector fixed_lists() const {
    const Index width = layout_.width;
    expect(first_ <= longest / std::max(width, 1), "is longer than its elements");
    const Vector elements = read_child(0, first_ * width, std::int64_t{size_} * width);
    const Index* offsets = tabulate(arena_.allocate<Index>(std::size_t{1} + size_), checked_count(size_ + 1LL),
                                    [width](Index row) { return row * width; });
    return packed_list(arena_, offsets, size_, elements);
  }

  [[nodiscard]] Vector records() const {
    const std::size_t count = layout_.children.size();
    auto* fields = arena_.allocate<Vector>(count);
    for (std::size_t i = 0; i < count; ++i) fields[i] = read_child(i, first_, size_);
    return record_vector(fields, count, size_);
  }

  [[nodiscard]] Vector variants() const {
    Vector stored = records();
    stored.valid = valid_;
    return assemble_variants(arena_, stored, layout_.storage);
  }

  static Int128 integer_at(const Vector& vector, Index row) {
    return with_flat_type(vector.storage, [&]<class T>(T) -> Int128 {
      if constexpr (std::is_class_v<T> || std::is_floating_point_v<T>) {
        return 0;
      } else {
        return vector.values<T>()[row];
      }
    });
  }

  [[nodiscard]] Vector dictionary() const {
    expect(array_.dictionary != nullptr && array_.dictionary->length >= 0, "lacks its dictionary");
    const Vector indices = import_window(arena_, layout_.children[0], array_, first_ - array_.offset, size_);
    const Vector values = layout_.entries != nullptr ? *layout_.entries
                                                     : import_window(arena_, layout_.children[1], *array_.dictionary, 0,
                                                                     checked_count(array_.dictionary->length));
    const std::span<const Index> rows(positions_in(indices, values.size), size_);
    if (values.size == 0) return null_vector(arena_, layout_.field.type, size_);
    if (layout_.keeps_dictionary && values.storage == Storage::text)
      return dictionary_vector(arena_, values, rows, indices.valid);
    return gather(arena_, values, rows, indices.valid);
  }

  /// A dictionary's indices, checked, and 0 under a NULL.
  [[nodiscard]] const Index* positions_in(const Vector& indices, Index entries) const {
    if (indices.storage == Storage::int32 && indices.valid == nullptr) {
      // A negative index wraps to a huge one.
      const auto* given = indices.values<std::uint32_t>();
      const std::uint32_t greatest = vectorized(size_, [given, size = size_] {
        std::uint32_t most = 0;
        for (Index row = 0; row < size; ++row) most = std::max(most, given[row]);
        return most;
      });
      if (std::cmp_less(greatest, entries)) return indices.values<Index>();
    }
    auto* rows = arena_.allocate_zeroed<Index>(size_);
    for (const Index row : rows_in(arena_, indices.valid, size_)) {
      const Int128 index = integer_at(indices, row);
      expect(index >= 0 && index < entries, "has an index outside its dictionary");
      rows[row] = static_cast<Index>(index);
    }
    return rows;
  }

  [[nodiscard]] Vector runs() const {
    const Vector ends = read_child(0, 0, std::max<std::int64_t>(child(0).length, 0));
    auto* rows = arena_.allocate<Index>(size_);
    Index run = 0;
    for (Index row = 0; row < size_; ++row) {
      while (run < ends.size && integer_at(ends, run) <= first_ + row) ++run;
      expect(run < ends.size, "is longer than its runs");
      rows[row] = run;
    }
    return gather(arena_, read_child(1, 0, ends.size), {rows, static_cast<std::size_t>(size_)});
  }

  Arena& arena_;
  const ArrowLayout& layout_;
  const ArrowArray& array_;
  std::int64_t first_ = 0;  // counted from the start of the buffers
  Index size_;
  Mask valid_ = nullptr;
};

}  // namespace

Vector import_window(Arena& arena, const ArrowLayout& layout, const ArrowArray& array, std::int64_t first, Index size) {
  try {
    return Window(arena, layout, array, first, size).read();
  } catch (const Error& error) {
    if (layout.fault == nullptr) throw;
    *layout.fault = error;
    return null_vector(arena, layout.field.type, size);
  }
}

bool is_scattered(const ArrowLayout& layout) {
  return layout.form == Form::dictionary || layout.form == Form::run_ends || layout.form == Form::list_view ||
         std::ranges::any_of(layout.children, is_scattered);
}

}  // namespace iskra::inline vector
