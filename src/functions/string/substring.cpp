// Lengths, and parts of a text by position.
#include <limits>

#include "base/simd.h"
#include "expr/scalar.h"
#include "functions/string/text.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

using std::int32_t;
using std::int64_t;
using std::string_view;

constexpr int32_t to_the_end = std::numeric_limits<int32_t>::max();

/// Positions count from 1, or back from the end where they are negative; 0 is 1.
template <class Text>
[[gnu::always_inline]] inline string_view part_of(string_view text, int64_t position, int64_t length) {
  int64_t start = position > 0 ? position - 1 : 0;
  if (position < 0) start = static_cast<int64_t>(Units<Text>::count(text)) + position;
  length = std::max<int64_t>(length + std::min<int64_t>(start, 0), 0);
  text.remove_prefix(Units<Text>::prefix(text, std::max<int64_t>(start, 0)));
  return {text.data(), Units<Text>::prefix(text, length)};
}

template <class Text>
Overload substring() {
  return scalar([](Text text, int32_t position, int32_t length) {
    return Text{part_of<Text>(Units<Text>::bytes(text), position, length)};
  });
}

template <class Text>
Overload left() {
  return scalar([](Text text, int32_t length) { return Text{part_of<Text>(Units<Text>::bytes(text), 1, length)}; });
}

template <class Text>
Overload right() {
  return scalar([](Text text, int32_t length) {
    return Text{length <= 0 ? string_view() : part_of<Text>(Units<Text>::bytes(text), -length, to_the_end)};
  });
}

template <class Text>
Overload overlay() {
  return scalar([](Call& call, Text input, Text replacement, int32_t position, int32_t length) {
    const string_view text = Units<Text>::bytes(input);
    const string_view middle = Units<Text>::bytes(replacement);
    const int64_t skipped = length >= 0 ? length : static_cast<int64_t>(Units<Text>::count(middle));
    // Spark's sums wrap.
    const string_view before = part_of<Text>(text, 1, static_cast<int32_t>(int64_t{position} - 1));
    const string_view after = part_of<Text>(text, static_cast<int32_t>(position + skipped), to_the_end);
    return Text{join_texts(call.arena(), {before, middle, after})};
  });
}

Overload byte_count(Kind kind, int32_t factor) {
  const auto kernel = [factor](Call& call) {
    const auto* texts = expand(call.arena(), call[0]).values<TextView>();
    auto* sizes = call.arena().allocate<int32_t>(call.size());
    return flat_vector(tabulate(sizes, call.size(), [=](Index row) { return texts[row].size() * factor; }),
                       call.size());
  };
  return {.parameters = {kind}, .result = Kind::int32, .kernel = kernel, .cheap = true};
}

/// A function of characters, which runs as the same function of bytes where the texts are ASCII.
Overload or_by_bytes(Overload by_characters, Overload by_bytes) {
  return with_shortcut(std::move(by_characters), [kernel = std::move(by_bytes.kernel)](Call& call) {
    return is_ascii_argument(call, 0) ? std::optional(kernel(call)) : std::nullopt;
  });
}

string_view up_to_delimiter(string_view text, string_view delimiter, int32_t count) {
  if (delimiter.empty() || count == 0) return {};
  // Occurrences may overlap.
  std::size_t at = count > 0 ? string_view::npos : text.size() - std::min(text.size(), delimiter.size() - 1);
  for (int64_t left = std::abs(int64_t{count}); left > 0; --left) {
    if (count < 0 && at == 0) return text;
    at = count > 0 ? find_text(text, delimiter, at + 1) : text.rfind(delimiter, at - 1);
    if (at == string_view::npos) return text;
  }
  return count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
}

std::optional<string_view> nth_part(Call& call, string_view text, string_view delimiter, int32_t number) {
  if (number == 0) return call.fail_always("INVALID_INDEX_OF_ZERO", "Parts count from 1, or back from -1.");
  const auto end_of_part = [&](std::size_t start) {
    return delimiter.empty() ? string_view::npos : find_text(text, delimiter, start);
  };
  // A delimiter of one byte cannot overlap another, so a search from the end finds the same ones.
  if (number == -1 && delimiter.size() == 1) return text.substr(text.rfind(delimiter.front()) + 1);
  int64_t before = number - int64_t{1};
  if (number < 0) {
    before = int64_t{number} + 1;
    for (auto at = end_of_part(0); at != string_view::npos; at = end_of_part(at + delimiter.size())) ++before;
  }
  std::size_t start = 0;
  for (; before > 0; --before) {
    const std::size_t end = end_of_part(start);
    if (end == string_view::npos) break;
    start = end + delimiter.size();
  }
  return before == 0 ? text.substr(start, end_of_part(start) - start) : string_view();
}

}  // namespace

void define_substring(FunctionRegistry& registry) {
  registry.define("length", "The characters in a text, or the bytes in a binary.")
      .alias("len")
      .alias("char_length")
      .alias("character_length")
      .parameters("expr")
      .example("length('naïve')", "5")
      .overload(or_by_bytes(scalar([](string_view text) { return static_cast<int32_t>(character_count(text)); }),
                            byte_count(Kind::string, 1)))
      .overload(byte_count(Kind::binary, 1));

  registry.define("octet_length", "The bytes in a text or a binary.")
      .parameters("expr")
      .example("octet_length('naïve')", "6")
      .overload(byte_count(Kind::string, 1))
      .overload(byte_count(Kind::binary, 1));

  registry.define("bit_length", "The bits in a text or a binary.")
      .parameters("expr")
      .example("bit_length('ab')", "16")
      .overload(byte_count(Kind::string, 8))
      .overload(byte_count(Kind::binary, 8));

  registry.define("substring", "`len` characters or bytes from `pos`, which counts from 1, or back from -1.")
      .alias("substr")
      .parameters("str, pos, len = 2147483647")
      .example("substring('lambda', 2, 3)", "amb")
      .example("substring('lambda' FROM -2)", "da")
      .overload(or_by_bytes(substring<string_view>(), substring<Bytes>()))
      .overload(substring<Bytes>());

  registry.define("left", "The first `len` characters or bytes.")
      .parameters("str, len")
      .example("left('lambda', 4)", "lamb")
      .overload(or_by_bytes(left<string_view>(), left<Bytes>()))
      .overload(left<Bytes>());

  registry.define("right", "The last `len` characters.")
      .parameters("str, len")
      .example("right('lambda', 2)", "da")
      .overload(or_by_bytes(right<string_view>(), right<Bytes>()));

  registry.define("overlay", "The input with `len` characters from `pos` replaced; by default as many as are put in.")
      .parameters("input, replace, pos, len = -1")
      .example("overlay('2024-01-31' PLACING '12' FROM 6)", "2024-12-31")
      .overload(overlay<string_view>())
      .overload(overlay<Bytes>());

  registry.define("substring_index", "The text before the `count`th delimiter, or after it counting from the end.")
      .parameters("str, delim, count")
      .example("substring_index('usr/local/bin', '/', 2)", "usr/local")
      .overload(scalar([](string_view text, string_view delimiter, int32_t count) {
        return up_to_delimiter(text, delimiter, count);
      }));

  registry.define("split_part", "One of the parts between delimiters, counted from 1 or back from -1; '' if none.")
      .parameters("str, delimiter, partNum")
      .example("split_part('usr/local/bin', '/', -1)", "bin")
      .overload(scalar([](Call& call, string_view text, string_view delimiter, int32_t number) {
        return nth_part(call, text, delimiter, number);
      }));
}

}  // namespace iskra::inline functions
