#include "types/variant/builder.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <span>
#include <utility>

#include "base/hex.h"
#include "base/interrupt.h"
#include "base/names.h"
#include "base/text_bytes.h"

namespace iskra::inline types {
namespace {

using variant_encoding::Basic;
using variant_encoding::Primitive;

constexpr std::size_t largest = std::size_t{128} << 20;
constexpr std::size_t longest_short_string = 63;

void check_size(std::size_t size) {
  if (size > largest) throw Error("VARIANT_SIZE_LIMIT", "A VARIANT has at most 128 MiB.");
}

char header(Basic basic, std::size_t detail) { return static_cast<char>(detail << 2 | static_cast<unsigned>(basic)); }

std::size_t width_for(std::size_t most) { return most <= 0xFF ? 1 : most <= 0xFFFF ? 2 : most <= 0xFFFFFF ? 3 : 4; }

char* write_unsigned(char* out, std::size_t value, std::size_t width) {
  *out = static_cast<char>(value);
  for (std::size_t i = 1; i < width; ++i) out[i] = static_cast<char>(value >> 8 * i);
  return out + width;
}

}  // namespace

VariantBuilder::VariantBuilder(Arena& arena)
    : arena_(arena),
      value_(arena.tracker()),
      parts_(arena.tracker()),
      keys_(arena.tracker()),
      key_ends_(arena.tracker()),
      slots_(arena.tracker()) {}

char* VariantBuilder::append_header(Primitive type, std::size_t size) {
  char* out = value_.extend(1 + size);
  *out = header(Basic::primitive, static_cast<std::size_t>(type));
  return out + 1;
}

template <class T>
void VariantBuilder::append_primitive(Primitive type, T value) {
  std::memcpy(append_header(type, sizeof value), &value, sizeof value);
}

void VariantBuilder::append_with_length(Primitive type, std::string_view bytes) {
  check_size(bytes.size());
  bytes.copy(write_unsigned(append_header(type, 4 + bytes.size()), bytes.size(), 4), bytes.size());
}

void VariantBuilder::append_null() { append_header(Primitive::null, 0); }
void VariantBuilder::append(bool value) { append_header(value ? Primitive::is_true : Primitive::is_false, 0); }
void VariantBuilder::append(float value) { append_primitive(Primitive::float32, value); }
void VariantBuilder::append(double value) { append_primitive(Primitive::float64, value); }
void VariantBuilder::append(Date value) { append_primitive(Primitive::date, value); }
void VariantBuilder::append(Timestamp value) { append_primitive(Primitive::timestamp, value); }
void VariantBuilder::append(TimestampNtz value) { append_primitive(Primitive::timestamp_ntz, value); }
void VariantBuilder::append(Bytes value) { append_with_length(Primitive::binary, value.bytes); }

void VariantBuilder::append(std::int64_t value) {
  if (std::in_range<std::int8_t>(value)) return append_primitive(Primitive::int8, static_cast<std::int8_t>(value));
  if (std::in_range<std::int16_t>(value)) return append_primitive(Primitive::int16, static_cast<std::int16_t>(value));
  if (std::in_range<std::int32_t>(value)) return append_primitive(Primitive::int32, static_cast<std::int32_t>(value));
  append_primitive(Primitive::int64, value);
}

void VariantBuilder::append(Decimal value) {
  const auto has_at_most = [&](int digits) { return value.scale <= digits && fits_precision(value.digits, digits); };
  const std::size_t width = has_at_most(9) ? 4 : has_at_most(18) ? 8 : 16;
  const Primitive type = width == 4 ? Primitive::decimal4 : width == 8 ? Primitive::decimal8 : Primitive::decimal16;
  char* out = append_header(type, 1 + width);
  *out = static_cast<char>(value.scale);
  std::memcpy(out + 1, &value.digits, width);
}

void VariantBuilder::append(std::string_view text) {
  if (text.size() > longest_short_string) return append_with_length(Primitive::string, text);
  char* out = value_.extend(1 + text.size());
  *out = header(Basic::short_string, text.size());
  copy_text(text, out + 1);
}

void VariantBuilder::append(Variant value) {
  if (value.is_uuid()) {
    std::string text = encode_hex(value.bytes().substr(1), false);
    for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
    return append(std::string_view(text));
  }
  if (!value.has_parts()) {
    std::ranges::copy(value.bytes(), value_.extend(value.bytes().size()));
    return;
  }
  const bool is_array = value.kind() == Kind::array;
  const Mark mark = open();
  checked_loop(0, value.count(), [&](std::size_t i) {
    is_array ? begin_element() : begin_member(value.key(i));
    append(value.part(i));
  });
  is_array ? close_array(mark) : close_object(mark);
}

bool VariantBuilder::append_exact_number(std::string_view text) {
  std::int64_t integer = 0;
  const std::string_view digits = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), integer);
  if (error == std::errc() && end == digits.data() + digits.size()) {
    append(integer);
    return true;
  }
  const std::optional<DecimalText> number = parse_decimal(text);
  if (!number || number->scale() > max_decimal_precision) return false;
  const int scale = static_cast<int>(std::max<std::int64_t>(number->scale(), 0));
  const std::optional<Int128> scaled = number->digits(max_decimal_precision, scale);
  if (scaled) append(Decimal{*scaled, scale});
  return scaled.has_value();
}

VariantBuilder::Mark VariantBuilder::open() {
  if (++depth_ > variant_encoding::deepest) {
    throw Error("LIMIT_EXCEEDED.NESTING", fmt::format("A VARIANT has at most {} levels.", variant_encoding::deepest));
  }
  return {value_.size(), parts_.size()};
}

void VariantBuilder::begin_element() {
  check_size(value_.size());
  parts_.push_back({0, static_cast<std::uint32_t>(value_.size())});
}

[[gnu::flatten]] void VariantBuilder::begin_member(std::string_view key) {
  check_size(value_.size());
  parts_.push_back({id_of(key), static_cast<std::uint32_t>(value_.size())});
}

void VariantBuilder::close_array(Mark mark) { close(mark, false); }

std::optional<std::string_view> VariantBuilder::try_close_object(Mark mark) {
  const std::span members(parts_.begin() + mark.first_part, parts_.end());
  std::sort(members.begin(), members.end(),
            [this](Part left, Part right) { return key_precedes(key(left.id), key(right.id)); });
  const auto repeated = std::ranges::adjacent_find(members, {}, &Part::id);
  const auto found = repeated == members.end() ? std::nullopt : std::optional(key(repeated->id));
  close(mark, true);
  return found;
}

void VariantBuilder::close_object(Mark mark) {
  if (const auto repeated = try_close_object(mark)) {
    throw Error("VARIANT_DUPLICATE_KEY", fmt::format("An object has the key {} twice.", excerpt(*repeated)));
  }
}

/// The size of the header is known only now, so the data moves to make room for it.
void VariantBuilder::close(Mark mark, bool is_object) {
  const std::span parts(parts_.begin() + mark.first_part, parts_.end());
  const std::size_t size = value_.size() - mark.start;
  const std::size_t large = parts.size() > 0xFF ? 1 : 0;
  const std::size_t offset_width = width_for(size);
  const std::size_t id_width = is_object ? width_for(key_ends_.size()) : 0;
  const std::size_t extent = 2 + 3 * large + parts.size() * (id_width + offset_width) + offset_width;
  value_.extend(extent);
  char* out = value_.data() + mark.start;
  std::memmove(out + extent, out, size);
  *out = is_object ? header(Basic::object, large << 4 | (id_width - 1) << 2 | (offset_width - 1))
                   : header(Basic::array, large << 2 | (offset_width - 1));
  out = write_unsigned(out + 1, parts.size(), 1 + 3 * large);
  for (const Part& part : parts.first(is_object ? parts.size() : 0)) out = write_unsigned(out, part.id, id_width);
  for (const Part& part : parts) out = write_unsigned(out, part.start - mark.start, offset_width);
  write_unsigned(out, size, offset_width);
  parts_.truncate(mark.first_part);
  --depth_;
}

std::string_view VariantBuilder::key(std::uint32_t id) const {
  return {keys_.data() + (id == 0 ? 0 : key_ends_[id - 1]), keys_.data() + key_ends_[id]};
}

VariantBuilder::Slot& VariantBuilder::slot_of(std::string_view key) {
  for (std::size_t place = std::hash<std::string_view>()(key);; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.generation != generation_ || this->key(slot.id) == key) return slot;
  }
}

std::uint32_t VariantBuilder::id_of(std::string_view key) {
  const auto count = static_cast<std::uint32_t>(key_ends_.size());
  if (count < variant_encoding::few_keys) {
    for (std::uint32_t id = 0; id < count; ++id) {
      if (variant_encoding::same_key(this->key(id), key)) return id;
    }
  } else {
    if (count == variant_encoding::few_keys || slots_.size() <= std::size_t{2} * count) {
      slots_.resize(std::max(slots_.size(), std::bit_ceil(std::size_t{4} * count)));
      ++generation_;
      for (std::uint32_t id = 0; id < count; ++id) slot_of(this->key(id)) = {id, generation_};
    }
    Slot& slot = slot_of(key);
    if (slot.generation == generation_) return slot.id;
    slot = {count, generation_};
  }
  check_size(keys_.size() + key.size());
  copy_text(key, keys_.extend(key.size()));
  key_ends_.push_back(static_cast<std::uint32_t>(keys_.size()));
  return count;
}

std::string_view VariantBuilder::finish() {
  check_size(value_.size());
  const std::size_t width = width_for(std::max(keys_.size(), key_ends_.size()));
  const std::size_t size = 1 + (key_ends_.size() + 2) * width + keys_.size() + value_.size();
  char* const start = arena_.allocate_text(size);
  *start = static_cast<char>(1 | (width - 1) << 6);
  char* out = write_unsigned(write_unsigned(start + 1, key_ends_.size(), width), 0, width);
  for (const std::uint32_t end : key_ends_) out = write_unsigned(out, end, width);
  std::copy(value_.begin(), value_.end(), std::copy(keys_.begin(), keys_.end(), out));
  clear();
  return {start, size};
}

void VariantBuilder::clear() {
  value_.truncate(0);
  parts_.truncate(0);
  keys_.truncate(0);
  key_ends_.truncate(0);
  depth_ = 0;
}

std::string_view VariantBuilder::extract(Variant part) {
  const std::string_view bytes = part.bytes();
  const std::string_view metadata = part.has_parts() ? part.metadata() : variant_encoding::no_keys;
  // If each small part of a large value took all of its keys along, the parts would need quadratic memory.
  constexpr std::size_t modest = 256;
  if (metadata.size() > modest + 2 * bytes.size()) {
    append(part);
    return finish();
  }
  char* const start = arena_.allocate_text(metadata.size() + bytes.size());
  copy_text(metadata, start);
  copy_text(bytes, start + metadata.size());
  return {start, metadata.size() + bytes.size()};
}

}  // namespace iskra::inline types
