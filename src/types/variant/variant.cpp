#include "types/variant/variant.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/interrupt.h"
#include "base/json_text.h"
#include "base/scratch_text.h"
#include "base/utf8.h"
#include "types/datetime_text.h"
#include "types/number_text.h"

namespace iskra::inline types {
namespace {

using variant_encoding::Basic;
using variant_encoding::Directory;
using variant_encoding::Primitive;
using variant_encoding::read_unsigned;

struct PrimitiveForm {
  /// `variant` stands for a type that Spark does not know.
  Kind kind;
  /// The bytes after the header. For a text, those of its length.
  std::uint8_t size;
};

// clang-format off
constexpr auto primitives = std::to_array<PrimitiveForm>({
    {Kind::null, 0}, {Kind::boolean, 0}, {Kind::boolean, 0},
    {Kind::int64, 1}, {Kind::int64, 2}, {Kind::int64, 4}, {Kind::int64, 8}, {Kind::float64, 8},
    {Kind::decimal, 5}, {Kind::decimal, 9}, {Kind::decimal, 17},
    {Kind::date, 4}, {Kind::timestamp, 8}, {Kind::timestamp_ntz, 8}, {Kind::float32, 4},
    {Kind::binary, 4}, {Kind::string, 4},
    {Kind::variant, 8}, {Kind::variant, 8}, {Kind::variant, 8}, {Kind::string, 16}});
// clang-format on

bool has_length(std::size_t primitive) {
  return static_cast<Primitive>(primitive) == Primitive::binary ||
         static_cast<Primitive>(primitive) == Primitive::string;
}

std::int64_t read_signed(const char* at, std::size_t width) {
  if (width == 1) return load_word<std::int8_t>(at);
  if (width == 2) return load_word<std::int16_t>(at);
  return width == 4 ? load_word<std::int32_t>(at) : load_word<std::int64_t>(at);
}

std::string_view key_numbered(const Directory& keys, std::size_t id) { return {keys.data(id), keys.data(id + 1)}; }

const char* find_member(const Directory& keys, const Directory& members, std::string_view key) {
  const auto key_at = [&](std::size_t position) { return key_numbered(keys, members.id(position)); };
  std::size_t first = 0;
  std::size_t last = members.count();
  while (last - first > variant_encoding::few_keys) {
    const std::size_t middle = first + (last - first) / 2;
    (key_precedes(key, key_at(middle)) ? last : first) = middle;
  }
  for (; first < last; ++first) {
    if (variant_encoding::same_key(key_at(first), key)) return members.data(first);
  }
  return nullptr;
}

constexpr std::string_view cut_short = "it is cut short";

void expect(bool holds, std::string_view fault) {
  if (!holds) throw Error("MALFORMED_VARIANT", fmt::format("A VARIANT is malformed: {}.", fault));
}

void check_directory(const Directory& directory, std::string_view room) {
  expect(directory.count_width < room.size() && directory.extent() < room.size() &&
             directory.offset(directory.count()) < room.size() - directory.extent(),
         cut_short);
}

void append_datetime(std::string& out, Variant value, const TimeZone& zone) {
  std::array<char, max_datetime_size> text{};
  if (value.kind() == Kind::date) {
    out.append(text.data(), write_date(text.data(), {static_cast<std::int32_t>(value.integer())}));
    return;
  }
  const std::int32_t offset = value.kind() == Kind::timestamp ? zone.offset_at({value.integer()}) : 0;
  out.append(text.data(), write_wall_clock(text.data(), to_wall_clock(value.integer(), offset)));
  if (value.kind() != Kind::timestamp) return;
  out += fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 3600, std::abs(offset) / 60 % 60);
}

}  // namespace

Kind Variant::kind() const {
  if (basic() == Basic::primitive) return primitives[detail()].kind;
  return basic() == Basic::short_string ? Kind::string : basic() == Basic::array ? Kind::array : Kind::structure;
}

bool Variant::is_uuid() const {
  return basic() == Basic::primitive && static_cast<Primitive>(detail()) == Primitive::uuid;
}

std::string_view Variant::bytes() const {
  if (has_parts()) return {at_, parts().end()};
  if (basic() == Basic::short_string) return {at_, 1 + detail()};
  return {at_, std::size_t{1} + primitives[detail()].size + (has_length(detail()) ? read_unsigned(at_ + 1, 4) : 0)};
}

bool Variant::boolean() const { return static_cast<Primitive>(detail()) == Primitive::is_true; }

std::int64_t Variant::integer() const { return read_signed(at_ + 1, primitives[detail()].size); }

double Variant::real() const {
  return kind() == Kind::float32 ? load_word<float>(at_ + 1) : load_word<double>(at_ + 1);
}

Decimal Variant::decimal() const {
  const std::size_t width = primitives[detail()].size - 1;
  Decimal value{width == sizeof(Int128) ? load_word<Int128>(at_ + 2) : read_signed(at_ + 2, width),
                static_cast<std::uint8_t>(at_[1])};
  while (value.scale > 0 && value.digits % 10 == 0) value = {value.digits / 10, value.scale - 1};
  return value;
}

std::string_view Variant::text() const { return bytes().substr(basic() == Basic::short_string ? 1 : 5); }

std::string_view Variant::key(std::size_t position) const {
  return key_numbered(Directory::of_keys(metadata_), parts().id(position));
}

[[gnu::flatten]] bool Variant::enter_member(std::string_view key) {
  if (basic() != Basic::object) return false;
  // Most objects are small. With each width known to be one byte, the search has no loops over bytes.
  const bool is_small = detail() == 0 && Directory::of_keys(metadata_).offset_width == 1;
  const char* found = is_small ? find_member({metadata_ + 1, 1, 0, 1}, {at_ + 1, 1, 1, 1}, key)
                               : find_member(Directory::of_keys(metadata_), parts(), key);
  if (found == nullptr) return false;
  at_ = found;
  return true;
}

bool Variant::enter_element(std::size_t position) {
  if (basic() != Basic::array || position >= count()) return false;
  at_ = parts().data(position);
  return true;
}

bool key_precedes(std::string_view left, std::string_view right) {
  const auto [one, other] = std::ranges::mismatch(left, right);
  if (one == left.end() || other == right.end()) return other != right.end();
  // In UTF-16, the characters from U+E000 to U+FFFF, which start with these bytes, follow those beyond U+FFFF.
  const auto weight = [](std::uint8_t byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte; };
  return weight(*one) < weight(*other);
}

VariantChecker::VariantChecker(std::string_view metadata) : metadata_(metadata.data()) {
  expect(!metadata.empty() && (metadata.front() & 15) == 1, "its metadata is not of version 1");
  const Directory keys = Directory::of_keys(metadata_);
  check_directory(keys, metadata);
  key_count_ = keys.count();
  for (std::size_t id = 0; id < key_count_; ++id) {
    expect(keys.offset(id) <= keys.offset(id + 1), "its keys are out of order");
  }
}

std::size_t VariantChecker::check(std::string_view room, int depth) {
  expect(!room.empty(), cut_short);
  const Variant value(metadata_, room.data());
  if (value.has_parts()) return check_parts(room, depth);
  const std::size_t primitive = static_cast<std::uint8_t>(room.front()) >> 2;
  if (static_cast<Basic>(room.front() & 3) == Basic::primitive) {
    if (primitive >= primitives.size() || primitives[primitive].kind == Kind::variant) {
      throw Error("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT",
                  fmt::format("A VARIANT holds a value of the type {}, which Spark does not know.", primitive));
    }
    expect(primitives[primitive].size < room.size(), cut_short);
  }
  expect(value.bytes().size() <= room.size(), cut_short);
  if (value.kind() == Kind::decimal) {
    expect(static_cast<std::uint8_t>(room[1]) <= max_decimal_precision &&
               fits_precision(value.decimal().digits, max_decimal_precision),
           "a decimal has too many digits");
  }
  all_are_usual_ = all_are_usual_ && !value.is_uuid();
  return value.bytes().size();
}

std::size_t VariantChecker::check_parts(std::string_view room, int depth) {
  const Variant value(metadata_, room.data());
  expect(depth < variant_encoding::deepest, "it nests too deeply");
  const Directory parts = Directory::of_parts(room.data());
  check_directory(parts, room);
  const std::size_t size = parts.offset(parts.count());
  // Parts that share their bytes could stand for exponentially many values.
  std::size_t used = 0;
  for (std::size_t i = 0; i < parts.count(); ++i, poller_.step()) {
    expect(parts.offset(i) < size, cut_short);
    used += check({parts.data(i), parts.end()}, depth + 1);
    expect(used <= size, "its parts overlap");
    if (parts.id_width == 0) continue;
    expect(parts.id(i) < key_count_, "it lacks a key");
    all_are_usual_ = all_are_usual_ && (i == 0 || key_precedes(value.key(i - 1), value.key(i)));
  }
  return value.bytes().size();
}

void append_json(std::string& out, Variant value, const TimeZone& zone) {
  const Kind kind = value.kind();
  if (value.has_parts()) {
    out += kind == Kind::array ? '[' : '{';
    checked_loop(0, value.count(), [&](std::size_t i) {
      check_growth(out);
      if (i > 0) out += ',';
      if (kind == Kind::structure) append_json_string(out, value.key(i));
      if (kind == Kind::structure) out += ':';
      append_json(out, value.part(i), zone);
    });
    out += kind == Kind::array ? ']' : '}';
    return;
  }
  if (kind == Kind::string) return append_json_string(out, value.text());
  if (kind == Kind::int64) return append_number(out, value.integer());
  if (kind == Kind::decimal) return append_decimal(out, value.decimal());
  if (kind == Kind::null || kind == Kind::boolean) {
    out += kind == Kind::null ? "null" : value.boolean() ? "true" : "false";
    return;
  }
  const bool is_real = kind == Kind::float32 || kind == Kind::float64;
  const std::string_view quote = is_real && std::isfinite(value.real()) ? "" : "\"";
  out += quote;
  if (kind == Kind::float32) append_number(out, static_cast<float>(value.real()));
  if (kind == Kind::float64) append_number(out, value.real());
  if (kind == Kind::binary) append_base64(out, value.text());
  if (!is_real && kind != Kind::binary) append_datetime(out, value, zone);
  out += quote;
}

}  // namespace iskra::inline types
