// Spark's collations: the rules by which strings are compared and searched.
#pragma once

#include <iskra/type.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct UCollator;

namespace iskra::inline types {

/// It is immutable and lasts as long as the process, so threads share it.
class Collation {
 public:
  enum class Family : std::uint8_t {
    binary,         // UTF8_BINARY
    lower_case,     // UTF8_LCASE
    icu,            // UNICODE and the languages
    indeterminate,  // of a string made from strings of different collations, which cannot be compared
  };

  /// What a name says.
  struct Rules {
    Family family = Family::binary;
    /// The name without its modifiers, such as `sr_Cyrl_SRB`, and ICU's name for that locale.
    std::string base;
    std::string locale;
    bool ignores_case = false;
    bool ignores_accents = false;
    bool ignores_trailing_spaces = false;

    [[nodiscard]] std::string name() const;
  };

  /// Spark's name for the indeterminate collation.
  static constexpr std::string_view indeterminate_name = "null";

  /// Throws for a name that Spark does not know. Case and the order of the modifiers do not matter.
  static const Collation& named(std::string_view name);
  static const Collation& of(const Type& string) { return named(string.collation()); }
  /// UTF8_BINARY has the number 0. The others' numbers hold only within a process.
  static const Collation& numbered(std::uint16_t number);
  static std::vector<Rules> all();

  Collation(Rules rules, std::uint16_t number);

  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] Family family() const { return rules_.family; }
  [[nodiscard]] std::uint16_t number() const { return number_; }
  [[nodiscard]] const UCollator* collator() const { return collator_.get(); }

  /// The text without the spaces that the collation ignores.
  [[nodiscard]] std::string_view trimmed(std::string_view text) const;
  /// Appends bytes that compare as the collation compares the text.
  void append_key(std::string& out, std::string_view text) const;

 private:
  Rules rules_;
  std::uint16_t number_;
  std::shared_ptr<UCollator> collator_;
};

/// Appends a character as UTF8_LCASE sees it.
void append_lower_case(std::string& out, char32_t code);

/// Whether a string at any depth of the type has the indeterminate collation.
bool is_indeterminate(const Type& type);

}  // namespace iskra::inline types
