#pragma once

#include <iskra/export.h>
#include <iskra/type.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace iskra {

/// How a C++ type maps to SQL. convert.h has the standard library's types; specialise it for your own, with
/// `static Type type()`, `static Value to_value(const T&)` and `static T from_value(const Value&)`.
template <class T>
struct Convert;

class Value;
using NamedValue = std::pair<std::string, Value>;
using NamedValues = std::vector<NamedValue>;

/// An immutable SQL value that owns its data. Copies share it, so they are cheap, and threads may share them.
/// Asking a value for what it does not hold throws an Error.
class ISKRA_API Value {
 public:
  /// NULL.
  Value() = default;
  Value(std::nullptr_t /*null*/) {}
  /// A STRING, or NULL for a null pointer.
  Value(const char* text);
  template <class T>
    requires requires { &Convert<T>::to_value; }
  Value(const T& value) : Value(Convert<T>::to_value(value)) {}

  Value(const Value&) = default;
  Value& operator=(const Value&) = default;
  /// The source becomes NULL.
  Value(Value&& other) noexcept
      : bits_(other.bits_), tag_(std::exchange(other.tag_, {})), owner_(std::move(other.owner_)) {}
  Value& operator=(Value&& other) noexcept {
    bits_ = other.bits_;
    tag_ = std::exchange(other.tag_, {});
    owner_ = std::move(other.owner_);
    return *this;
  }
  ~Value() = default;

  static Value string(std::string_view text);
  static Value binary(std::string_view bytes);
  /// A DECIMAL with the precision and the scale of a text such as "-12.50".
  static Value decimal(std::string_view text);
  /// The VARIANT that `parse_json` makes of a text. `to_string` gives a VARIANT's JSON.
  static Value variant(std::string_view json);
  /// The elements are converted to their common type, or to the given one.
  static Value array(std::initializer_list<Value> elements) { return array(std::span(elements)); }
  static Value array(std::span<const Value> elements);
  static Value array(std::span<const Value> elements, const Type& element);
  /// Keys are distinct and not NULL.
  static Value map(const std::vector<std::pair<Value, Value>>& entries);
  static Value structure(const NamedValues& fields);

  [[nodiscard]] bool is_null() const { return tag_.kind == Kind::null; }
  /// A NULL has no type of its own, so its kind is `null`.
  [[nodiscard]] Kind kind() const { return tag_.kind; }
  [[nodiscard]] Type type() const;

  /// The value as a C++ type that holds it: `as<std::int64_t>()`, `as<std::vector<std::optional<double>>>()`.
  template <class T>
  [[nodiscard]] T as() const {
    return Convert<T>::from_value(*this);
  }

  /// The number of an array's elements, a map's entries or a struct's fields.
  [[nodiscard]] std::size_t size() const;
  /// One of them, counted from 0. A map's entry is a struct of `key` and `value`.
  template <std::integral Position>
  [[nodiscard]] Value operator[](Position position) const {
    return part(static_cast<std::size_t>(position));
  }
  /// A struct's field, or the value of a map's STRING key.
  [[nodiscard]] Value operator[](std::string_view name) const;

  /// As Spark's `show` prints it: `[{1, a}, NULL]`.
  [[nodiscard]] std::string to_string(std::string_view time_zone = "UTC") const;

  /// As JSON, with its NULL fields and all digits of its times.
  [[nodiscard]] std::string to_json(std::string_view time_zone = "UTC") const;

  /// Whether both are NULL, or are equal once they are converted to a common type. Maps compare in order.
  [[nodiscard]] bool operator==(const Value& other) const;

 private:
  template <class T>
  friend struct Convert;
  friend struct ValueAccess;

  struct Tag {
    Kind kind = Kind::null;
    // A DECIMAL's precision and scale, or an interval's units.
    std::uint8_t first = 0;
    std::uint8_t second = 0;
    std::int32_t slot = 0;
  };

  template <class Bits>
  Value(Tag tag, Bits bits) : tag_(tag) {
    std::memcpy(bits_.data(), &bits, sizeof bits);
  }

  template <class Bits>
  [[nodiscard]] Bits bits() const {
    Bits bits;
    std::memcpy(static_cast<void*>(&bits), bits_.data(), sizeof bits);
    return bits;
  }

  /// The bits of a value of this kind.
  template <class Bits>
  [[nodiscard]] Bits bits(Kind kind) const {
    if (tag_.kind != kind) refuse(Type(kind).to_sql());
    return bits<Bits>();
  }

  [[nodiscard]] Value part(std::size_t position) const;
  [[nodiscard]] std::int64_t to_integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double to_double() const;
  [[nodiscard]] std::string_view to_text() const;
  [[noreturn]] void refuse(std::string_view wanted) const;

  /// A flat value as a column holds it. A nested value is a slot of a column, which `owner_` keeps.
  alignas(16) std::array<std::byte, 16> bits_ = {};
  Tag tag_;
  std::shared_ptr<const void> owner_;
};

}  // namespace iskra
