// Bytes as Base64, and texts in any such format as bytes.
#include "base/hex.h"
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/attempt.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

constexpr string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto sextets = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::int8_t value = 0; const unsigned char c : alphabet) values[c] = value++;
  return values;
}();

bool is_in_alphabet(unsigned char c) { return sextets[c] >= 0; }

/// As in MIME, a line has 76 characters.
string_view to_base64(Arena& arena, string_view bytes) {
  constexpr std::size_t bytes_per_line = 57;
  if (bytes.empty()) return {};
  const std::size_t size = (bytes.size() + 2) / 3 * 4 + (bytes.size() - 1) / bytes_per_line * 2;
  char* const start = arena.allocate_text(size);
  char* out = start;
  const auto write_group = [&out](const char* three) {
    const auto byte = [three](int at) -> unsigned { return static_cast<unsigned char>(three[at]); };
    const unsigned bits = byte(0) << 16 | byte(1) << 8 | byte(2);
    const std::array group = {alphabet[bits >> 18], alphabet[bits >> 12 & 63], alphabet[bits >> 6 & 63],
                              alphabet[bits & 63]};
    out = copy_text({group.data(), group.size()}, out);
  };
  InterruptPoller poller;
  for (bool is_first = true; !bytes.empty(); is_first = false, poller.step()) {
    if (!is_first) out = copy_text("\r\n", out);
    string_view line = bytes.substr(0, bytes_per_line);
    bytes.remove_prefix(line.size());
    for (; line.size() >= 3; line.remove_prefix(3)) write_group(line.data());
    if (line.empty()) continue;
    write_group(std::array<char, 3>{line.front(), line.size() == 2 ? line.back() : '\0'}.data());
    std::fill(out - (3 - line.size()), out, '=');
  }
  return {start, size};
}

/// As Java reads MIME: what is not in the alphabet is skipped, but padding must be right and must come last.
std::optional<Bytes> from_base64(Arena& arena, string_view text) {
  char* const start = arena.allocate_text(text.size() * 3 / 4);
  char* out = start;
  const string_view padding = text.substr(std::min(text.size(), text.find('=')));
  unsigned bits = 0;
  int held = 0;
  checked_loop(0, text.size() - padding.size(), [&](std::size_t at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (!is_in_alphabet(c)) return;
    bits = bits << 6 | static_cast<unsigned>(sextets[c]);
    held += 6;
    if (held < 8) return;
    held -= 8;
    *out++ = static_cast<char>(bits >> held);
  });
  const bool ends_well = padding.empty() || held == 2 || (held == 4 && padding.starts_with("=="));
  if (held == 6 || !ends_well || std::ranges::any_of(padding, is_in_alphabet)) return std::nullopt;
  return Bytes{{start, static_cast<std::size_t>(out - start)}};
}

std::optional<Bytes> from_strict_base64(Arena& arena, string_view text) {
  const auto letters = std::ranges::count_if(text, is_in_alphabet);
  const auto pads = std::ranges::count(text, '=');
  const auto spaces = std::ranges::count_if(text, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  const bool is_clean =
      letters + pads + spaces == std::ssize(text) && (pads == 0 || (letters % 4 + pads == 4 && text.ends_with('=')));
  return is_clean ? from_base64(arena, text) : std::nullopt;
}

std::optional<Bytes> from_hex(Arena& arena, string_view digits) {
  char* start = arena.allocate_text((digits.size() + 1) / 2);
  const char* end = read_hex(start, digits);
  return end == nullptr ? std::nullopt : std::optional(Bytes{{start, static_cast<std::size_t>(end - start)}});
}

Overload reading(std::optional<Bytes> (*read)(Arena&, string_view), string_view format) {
  return scalar([read, format](Call& call, string_view text) {
    const std::optional<Bytes> bytes = read(call.arena(), text);
    return bytes ? bytes : call.fail("CONVERSION_INVALID_INPUT", "{} is not valid {}.", excerpt(text), format);
  });
}

NodePtr bind_to_binary(Binding& binding) {
  binding.expect_one_of(0, {Kind::string});
  std::string format = "hex";
  if (binding.count() == 2) {
    binding.expect_one_of(1, {Kind::string});
    const Cell given = binding.expect_constant(1);
    if (given.is_null()) return make_null(Kind::binary);
    format = ascii_lower(given.as<string_view>());
    binding.consume(1);
  }
  if (format == "hex") return apply(binding, reading(from_hex, "hex"));
  if (format == "base64") return apply(binding, reading(from_strict_base64, "Base64"));
  if (format == "utf-8" || format == "utf8")
    return binding.call("encode", {binding[0], make_literal(string_view("UTF-8"))});
  if (binding.traits.lenient) return make_null(Kind::binary);
  binding.refuse("DATATYPE_MISMATCH.INVALID_ARG_VALUE",
                 fmt::format("The format is 'hex', 'base64' or 'utf-8', not {}.", excerpt(format)));
}

}  // namespace

void define_base64(FunctionRegistry& registry) {
  registry.define("base64", "A binary as Base64, in lines of 76 characters.")
      .parameters("bin")
      .example("base64('iskra')", "aXNrcmE=")
      .overload(scalar([](Call& call, Bytes binary) { return to_base64(call.arena(), binary.bytes); }));

  registry.define("unbase64", "The binary in a Base64 text.")
      .parameters("str")
      .example("string(unbase64('aXNrcmE='))", "iskra")
      .overload(reading(from_base64, "Base64"));

  registry.define("to_binary", "The binary in a text whose format is 'hex' (the default), 'base64' or 'utf-8'.")
      .parameters("str, fmt?")
      .example("string(to_binary('6F6B'))", "ok")
      .bind(bind_to_binary);

  registry.define("try_to_binary", "As `to_binary`, but NULL for any error.")
      .parameters("str, fmt?")
      .example("try_to_binary('no hex')", "NULL")
      .lenient()
      .bind([](Binding& binding) { return null_on_failure(bind_to_binary(binding)); });
}

}  // namespace iskra::inline functions
