// The options that Spark's CSV, JSON and XML functions share with its file readers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace iskra::inline formats {

/// What becomes of a record that does not fit its schema.
enum class ParseMode : std::uint8_t { permissive, drop_malformed, fail_fast };

/// Keys ignore case. As in Spark, a key that means nothing is ignored.
class FormatOptions {
 public:
  FormatOptions() = default;
  FormatOptions(std::initializer_list<std::pair<std::string_view, std::string_view>> options);

  void set(std::string_view key, std::string_view value);
  void set_default(std::string_view key, std::string_view value);

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key, std::string_view fallback) const;
  [[nodiscard]] bool flag(std::string_view key, bool fallback) const;
  /// One ASCII character, or 0 where the value is empty.
  [[nodiscard]] char character(std::string_view key, char fallback) const;
  [[nodiscard]] ParseMode mode() const;
  /// The option `lineSep`, unless it is a line break, which is found without being told.
  [[nodiscard]] std::optional<std::string> record_separator() const;

  /// Refuses an option of Spark's that iskra lacks, unless it has one of the values that change nothing.
  void allow_only(std::string_view key, std::initializer_list<std::string_view> values) const;

 private:
  std::map<std::string, std::string> values_;
};

/// Spark checks all of a format's options, also those that a function or a reader does not use.
void check_shared_options(const FormatOptions& options);
void check_csv_options(const FormatOptions& options);
void check_json_options(const FormatOptions& options);

}  // namespace iskra::inline formats
