#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "types/variant/variant.h"

namespace iskra::inline types {

/// Makes VARIANT values, one after the other. Each takes one `append`, or an array or an object:
///
///     const auto object = builder.open();
///     builder.begin_member("id");
///     builder.append(std::int64_t{7});
///     builder.close_object(object);
class VariantBuilder {
 public:
  struct Mark {
    std::size_t start;
    std::size_t first_part;
  };

  explicit VariantBuilder(Arena& arena);

  void append_null();
  void append(bool value);
  void append(std::int64_t value);
  void append(float value);
  void append(double value);
  /// Its scale is from 0 to 38.
  void append(Decimal value);
  void append(Date value);
  void append(Timestamp value);
  void append(TimestampNtz value);
  void append(Bytes value);
  void append(std::string_view text);
  void append(Variant value);
  /// A number's text as an integer, or else as a DECIMAL. Returns false, and appends nothing, where neither holds it.
  bool append_exact_number(std::string_view text);

  Mark open();
  void begin_element();
  void begin_member(std::string_view key);
  void close_array(Mark mark);
  /// Gives a key that occurs twice, which lasts until the next call. The value is then of no use.
  [[nodiscard]] std::optional<std::string_view> try_close_object(Mark mark);
  /// Throws for a key that occurs twice.
  void close_object(Mark mark);

  /// The value as a vector holds it, in the arena. The builder is then empty.
  std::string_view finish();
  void clear();

  /// A part of another value, as a value of its own. The builder must be empty.
  std::string_view extract(Variant part);

 private:
  struct Part {
    std::uint32_t id;
    std::uint32_t start;
  };
  /// A place in the hash table of keys. It is taken if it has the current generation, so clearing costs nothing.
  struct Slot {
    std::uint32_t id;
    std::uint32_t generation;
  };

  char* append_header(variant_encoding::Primitive type, std::size_t size);
  template <class T>
  void append_primitive(variant_encoding::Primitive type, T value);
  void append_with_length(variant_encoding::Primitive type, std::string_view bytes);
  void close(Mark mark, bool is_object);
  [[nodiscard]] std::string_view key(std::uint32_t id) const;
  Slot& slot_of(std::string_view key);
  std::uint32_t id_of(std::string_view key);

  Arena& arena_;
  Buffer<char> value_;
  /// Those of the arrays and objects that are open.
  Buffer<Part> parts_;
  Buffer<char> keys_;
  Buffer<std::uint32_t> key_ends_;
  Buffer<Slot> slots_;
  std::uint32_t generation_ = 1;
  int depth_ = 0;
};

}  // namespace iskra::inline types
