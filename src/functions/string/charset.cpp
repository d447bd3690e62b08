// Characters to and from their codes and bytes.
#include <unicode/utf16.h>

#include "base/names.h"
#include "expr/scalar.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

struct Charset {
  string_view name;
  /// The bytes in a code unit; 0 for UTF-8.
  std::size_t width;
  char32_t greatest = 0x10FFFF;
  bool little_endian = false;
  bool reads_mark = false;
  bool writes_mark = false;
};

constexpr char32_t byte_order_mark = 0xFEFF;

constexpr auto charsets = std::to_array<Charset>({
    {"UTF-8", 0},
    {"US-ASCII", 1, 0x7F},
    {"ISO-8859-1", 1, 0xFF},
    {.name = "UTF-16", .width = 2, .reads_mark = true, .writes_mark = true},
    {"UTF-16BE", 2},
    {.name = "UTF-16LE", .width = 2, .little_endian = true},
    {.name = "UTF-32", .width = 4, .reads_mark = true},
});

const Charset* find_charset(Call& call, string_view name) {
  const auto* found = std::ranges::find_if(charsets, [name](const Charset& set) { return same_name(set.name, name); });
  if (found != charsets.end()) return found;
  call.fail_always("INVALID_PARAMETER_VALUE.CHARSET",
                   "The charset is US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32, not {}.",
                   excerpt(name));
  return nullptr;
}

std::nullopt_t fail_coding(Call& call, const Charset& charset) {
  return call.fail_always("MALFORMED_CHARACTER_CODING", "The input holds something that {} has not.", charset.name);
}

void append_unit(TextBuilder& out, char32_t unit, const Charset& charset) {
  for (std::size_t i = 0; i < charset.width; ++i) {
    out.append(static_cast<char>(unit >> 8 * (charset.little_endian ? i : charset.width - 1 - i)));
  }
}

char32_t take_unit(string_view& bytes, const Charset& charset) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < charset.width; ++i) {
    unit = unit << 8 | static_cast<unsigned char>(bytes[charset.little_endian ? charset.width - 1 - i : i]);
  }
  bytes.remove_prefix(charset.width);
  return unit;
}

std::optional<Bytes> encode(Call& call, string_view text, const Charset& charset) {
  if (charset.width == 0 || text.empty()) return Bytes{valid_text(call.arena(), text)};
  TextBuilder out(call.arena());
  if (charset.writes_mark) append_unit(out, byte_order_mark, charset);
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (code > charset.greatest) return fail_coding(call, charset);
    const bool is_pair = charset.width == 2 && code > 0xFFFF;
    if (is_pair) append_unit(out, U16_LEAD(code), charset);
    append_unit(out, is_pair ? U16_TRAIL(code) : code, charset);
  }
  return Bytes{out.finish()};
}

std::optional<string_view> decode(Call& call, string_view bytes, Charset charset) {
  if (charset.width == 0) return is_valid_utf8(bytes) ? std::optional(bytes) : fail_coding(call, charset);
  if (bytes.size() % charset.width != 0) return fail_coding(call, charset);
  if (charset.reads_mark && !bytes.empty()) {
    charset.little_endian = bytes.starts_with("\xFF\xFE");
    if (string_view rest = bytes; take_unit(rest, charset) == byte_order_mark) bytes = rest;
  }
  TextBuilder out(call.arena());
  while (!bytes.empty()) {
    char32_t code = take_unit(bytes, charset);
    if (charset.width == 2 && U16_IS_LEAD(code) && !bytes.empty()) {
      if (const char32_t trail = take_unit(bytes, charset); U16_IS_TRAIL(trail))
        code = U16_GET_SUPPLEMENTARY(code, trail);
    }
    if (code > charset.greatest || U_IS_SURROGATE(code)) return fail_coding(call, charset);
    out.append(encode_code_point(code));
  }
  return out.finish();
}

/// With more than two arguments, `decode` is a CASE in which NULL matches NULL.
NodePtr bind_decode(Binding& binding) {
  if (binding.count() == 2) {
    return apply(binding, scalar([](Call& call, Bytes binary, string_view name) {
                   const Charset* charset = find_charset(call, name);
                   return charset == nullptr ? std::nullopt : decode(call, binary.bytes, *charset);
                 }));
  }
  return binding.let({binding[0]}, [&](std::span<const NodePtr> subject) {
    std::vector<Bound> branches;
    for (std::size_t i = 1; i < binding.count(); ++i) {
      const bool is_key = i % 2 == 1 && i + 1 < binding.count();
      branches.push_back({binding[i], {}, {}, binding.arguments[i].is_literal});
      if (is_key) branches.back() = {binding.call("<=>", std::vector<Bound>{{subject[0]}, branches.back()})};
    }
    if (binding.count() % 2 == 1) branches.push_back({make_null(Kind::string)});
    return binding.call("when", std::move(branches));
  });
}

Function::Bind bind_validate(bool fails) {
  return [fails](Binding& binding) {
    binding.traits.lenient = !fails;
    return apply(binding, scalar([](Call& call, string_view text) -> std::optional<string_view> {
                   if (is_valid_utf8(text)) return text;
                   return call.fail("INVALID_UTF8_STRING", "{} is not valid UTF-8.", excerpt(make_valid_utf8(text)));
                 }));
  };
}

}  // namespace

void define_charset(FunctionRegistry& registry) {
  registry.define("ascii", "The code point of the first character; 0 for the empty text.")
      .parameters("str")
      .example("ascii('é')", "233")
      .overload(
          scalar([](string_view text) { return text.empty() ? 0 : static_cast<std::int32_t>(take_code_point(text)); }));

  registry.define("chr", "The character whose code is `n` modulo 256; '' where `n` is negative.")
      .alias("char")
      .parameters("n")
      .example("chr(97)", "a")
      .overload(scalar([](std::int64_t n) { return n < 0 ? std::string() : encode_code_point(n & 0xFF); }));

  registry.define("encode", "A text's bytes in a charset.")
      .parameters("str, charset")
      .example("hex(encode('é', 'ISO-8859-1'))", "E9")
      .overload(scalar([](Call& call, string_view text, string_view name) {
        const Charset* charset = find_charset(call, name);
        return charset == nullptr ? std::nullopt : encode(call, text, *charset);
      }));

  registry
      .define("decode",
              "The text of bytes in a charset; or, given pairs of a key and a result, the result for a value.")
      .parameters("value, charsetOrKey, more...")
      .example("decode(X'E9', 'ISO-8859-1')", "é")
      .example("decode(2, 1, 'one', 2, 'two', 'many')", "two")
      .bind(bind_decode);

  registry.define("is_valid_utf8", "Whether a text is valid UTF-8.")
      .parameters("str")
      .example("is_valid_utf8(X'C3')", "false")
      .overload(scalar([](string_view text) { return is_valid_utf8(text); }));

  registry.define("make_valid_utf8", "The text with U+FFFD for each sequence that is not UTF-8.")
      .parameters("str")
      .example("hex(make_valid_utf8(X'41C3'))", "41EFBFBD")
      .overload(scalar([](Call& call, string_view text) { return valid_text(call.arena(), text); }));

  registry.define("validate_utf8", "The text, or an error where it is not valid UTF-8.")
      .parameters("str")
      .example("validate_utf8(X'C3A9')", "é")
      .bind(bind_validate(true));

  registry.define("try_validate_utf8", "The text, or NULL where it is not valid UTF-8.")
      .parameters("str")
      .example("try_validate_utf8(X'C3')", "NULL")
      .bind(bind_validate(false));
}

}  // namespace iskra::inline functions
