// Numbers and booleans to and from text, as Spark's casts read and write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iskra {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without the bytes up to the space at either end, as Java's `trim`. `trim_controls` also drops DEL.
std::string_view trim_blanks(std::string_view text);
std::string_view trim_controls(std::string_view text);

/// Room for any text that the `write_` functions make.
inline constexpr std::size_t max_number_size = 32;

/// Each writes at `out` and returns the end. Floats look as in Java: `1.0`, `1.0E7`, `NaN`, `-Infinity`.
char* write_number(char* out, std::int64_t value);
char* write_number(char* out, double value);
char* write_number(char* out, float value);
/// At least `width` digits, with leading zeros.
char* write_padded(char* out, std::uint64_t value, int width);

void append_number(std::string& out, std::int64_t value);
void append_number(std::string& out, double value);
void append_number(std::string& out, float value);

/// With `drop_fraction`, as in the legacy mode, `12.9` is 12.
std::optional<std::int64_t> parse_integer(std::string_view text, bool drop_fraction = false);

/// Java's syntax (`1e3`, `1.5d`, `0x1p3`), and `inf`, `infinity` and `nan` in any case.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

/// `t`, `true`, `y`, `yes`, `1` and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace iskra
