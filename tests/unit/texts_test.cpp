// Texts in their slots must behave as std::string does, on both sides of the inline size.
#include "vector/texts.h"

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "functions/predicate/comparison.h"
#include "property.h"
#include "vector/compare.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/hash_table.h"
#include "vector/text_search.h"

namespace iskra::testing {
namespace {

/// Beginnings of one text, some with a byte changed, so that they share much. A zero byte looks like padding.
std::vector<std::string> similar_texts(std::size_t count, std::size_t longest) {
  constexpr std::string_view alphabet("a\0\xFF", 3);
  std::mt19937 random(pick(1000));
  std::string whole(longest, ' ');
  for (char& c : whole) c = alphabet[random() % alphabet.size()];
  std::vector<std::string> texts;
  while (texts.size() < count) {
    std::string& text = texts.emplace_back(whole, 0, random() % (longest + 1));
    if (!text.empty() && random() % 2 == 0) text[random() % text.size()] = alphabet[random() % alphabet.size()];
  }
  return texts;
}

Vector vector_of(Arena& arena, const std::vector<std::string>& texts) {
  auto* views = arena.allocate<std::string_view>(texts.size());
  std::ranges::copy(texts, views);
  return text_vector(views, static_cast<Index>(texts.size()));
}

TEST(Texts, CompareAsTheirBytesDo) {
  expect_property([] {
    const std::vector<std::string> texts = similar_texts(40, 1 + pick(40));
    Arena arena;
    const Vector original = vector_of(arena, texts);
    const Vector copy = deep_copy(arena, deep_copy(arena, original));
    const std::string& bound = texts.front();
    const Vector constant = repeat(arena, {&original, 0}, copy.size);
    const Mask same = equal_rows(arena, copy, constant, nullptr);
    const Mask less = less_rows(arena, copy, expand(arena, constant), nullptr);
    const Mask starts = rows_starting_with(arena, copy, bound, nullptr);
    const std::uint64_t* hashes = hash_rows(arena, copy);
    for (Index row = 0; row < copy.size; ++row) {
      const std::string& text = texts[row];
      std::string padded(text.size() + TextView::longest_inline, ' ');
      padded.resize(copy.values<TextView>()[row].copy_padded(padded.data()) - padded.data());
      RC_ASSERT(padded == text);
      RC_ASSERT(cell(copy, row).as<std::string_view>() == text);
      RC_ASSERT(is_set(same, row) == (text == bound));
      RC_ASSERT(is_set(less, row) == (text < bound));
      RC_ASSERT(is_set(starts, row) == text.starts_with(bound));
      RC_ASSERT(hashes[row] == hash_of({&original, row}));
    }
  });
}

TEST(Texts, AreSearchedAndJoinedAsTheirBytesAre) {
  expect_property([] {
    const std::vector<std::string> texts = similar_texts(300, 1 + pick(150));
    const std::string needle = (texts.front() + "a").substr(pick(texts.front().size() + 1), 1 + pick(16));
    Arena arena;
    const Vector scattered = vector_of(arena, texts);
    for (const Vector& vector : {scattered, deep_copy(arena, scattered)}) {
      const Index* offsets = find_in_texts(arena, vector, needle, nullptr);
      const Vector first = repeat(arena, {&vector, 0}, vector.size);
      const std::vector<TextPart> parts = {{&vector, nullptr}, {&first, nullptr}};
      const Vector joined = concatenate_texts(arena, parts, vector.size);
      RC_ASSERT(offsets != nullptr);
      for (Index row = 0; row < vector.size; ++row) {
        RC_ASSERT(offsets[row] == static_cast<Index>(texts[row].find(needle)));
        RC_ASSERT(cell(joined, row).as<std::string_view>() == texts[row] + texts.front());
      }
    }
  });
}

TEST(Texts, GroupAsTheirBytesDo) {
  expect_property([] {
    // Batches are long and groups few, and later batches bring new groups, as the shortcut for few groups must notice.
    constexpr Index rows = 300;
    const std::vector<std::string> texts = similar_texts(12, 1 + pick(30));
    std::mt19937 random(pick(1000));
    HashTable table({{"", Kind::string}, {"", Kind::int32}}, nullptr);
    std::map<std::pair<std::string, std::int32_t>, Index> expected;
    for (const std::size_t in_use : {3, 3, 12, 12}) {
      Arena arena;
      std::vector<std::string> names(rows);
      std::vector<std::int32_t> numbers(rows);
      std::ranges::generate(names, [&] { return texts[random() % in_use]; });
      std::ranges::generate(numbers, [&] { return static_cast<std::int32_t>(random() % 2) - 1; });
      const std::vector keys = {vector_of(arena, names), flat_vector(numbers.data(), rows)};
      const Index* groups = table.insert(arena, keys, rows);
      for (Index row = 0; row < rows; ++row) {
        const auto known = expected.try_emplace({names[row], numbers[row]}, static_cast<Index>(expected.size())).first;
        RC_ASSERT(groups[row] == known->second);
      }
    }
  });
}

}  // namespace
}  // namespace iskra::testing
