// Joining and reversing, which work on texts as on arrays.
#include <algorithm>
#include <bit>

#include "base/utf8.h"
#include "expr/scalar.h"
#include "functions/array/arguments.h"
#include "functions/array/duplicates.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/texts.h"

namespace iskra::inline functions {
namespace {

std::size_t bytes_in(const Vector& texts) {
  if (texts.constant) return texts.values<TextView>()->size() * texts.size;
  return text_bytes(texts.values<TextView>(), texts.size);
}

Vector concat_texts(Call& call) {
  auto* parts = call.arena().allocate<TextPart>(call.count());
  for (std::size_t i = 0; i < call.count(); ++i) parts[i] = {&call[i], call.live()};
  return concatenate_texts(call.arena(), {parts, call.count()}, call.size());
}

NodePtr bind_concat(Binding& binding) {
  const auto all_are = [&](Kind kind) {
    return binding.count() > 0 && std::ranges::all_of(binding.arguments, [&](const Bound& bound) {
             return bound.node && bound.node->type.is(kind);
           });
  };
  binding.traits.evaluates_all = true;
  if (all_are(Kind::array)) {
    return binding.make(binding.unify(), [](Call& call) {
      const Joined joined = join_lists(call.arena(), call.arguments(), call.live());
      return list_of(call.arena(), joined.segments, joined.elements);
    });
  }
  const Kind kind = all_are(Kind::binary) ? Kind::binary : Kind::string;
  for (std::size_t i = 0; i < binding.count(); ++i) binding.expect(i, kind);
  binding.traits.takes_constants = true;
  NodePtr whole = binding.make(kind, concat_texts);
  if (binding.count() == 0) return whole;
  // A chain of `||` is one call, so that each text is copied once.
  const Node& first = *whole->arguments.front();
  if (first.meaning() != Meaning::concatenation || first.type != whole->type) return whole;
  std::vector<NodePtr> parts = first.arguments;
  parts.insert(parts.end(), whole->arguments.begin() + 1, whole->arguments.end());
  return with_arguments(*whole, std::move(parts));
}

/// Writes all the elements in one loop, each with the separator after it, and then cuts the rows out.
Vector join_texts(Call& call) {
  Arena& arena = call.arena();
  Flattened lists = flatten(arena, expand(arena, call[0]), call.live());
  if (const Mask valid = lists.elements.valid; valid != nullptr && call.count() > 2) {
    lists.elements = select(arena, valid, lists.elements, spread(arena, call[2], lists.segments));
  } else if (valid != nullptr) {
    const Vector present = keep_elements(arena, lists, valid);
    lists = {{present.starts(), present.size}, present.elements()};
  }
  const Vector separators = spread(arena, call[1], lists.segments);
  const auto* texts = lists.elements.values<TextView>();
  const Index total = lists.segments.total();
  auto* starts = arena.allocate<const char*>(total + 1);
  char* next = arena.allocate_text(bytes_in(lists.elements) + bytes_in(separators) + TextView::longest_inline);
  const auto write_all = [&](auto write_separator) {
    checked_loop(0, total, [=, end = next](Index i) mutable {
      starts[i + 1] = end = write_separator(i, texts[i].copy_padded(end));
    });
  };
  starts[0] = next;
  const auto* between = separators.values<TextView>();
  if (separators.constant && between->size() == 1) {
    write_all([byte = between->view().front()](Index, char* out) { return std::fill_n(out, 1, byte); });
  } else {
    write_all([&](Index i, char* out) { return between[separators.slot(i)].copy_padded(out); });
  }
  auto* out = arena.allocate<std::string_view>(call.size());
  for (Index row = 0; row < call.size(); ++row) {
    const char* start = starts[lists.segments.offsets[row]];
    const auto size = static_cast<std::size_t>(starts[lists.segments.offsets[row + 1]] - start);
    out[row] = {start, size - std::min(size, cell(call[1], row).as<std::string_view>().size())};
  }
  return padded_text_vector(out, call.size());
}

Vector reverse_lists(Call& call) {
  Arena& arena = call.arena();
  const Flattened lists = flatten(arena, call[0], call.live());
  const Index size = lists.elements.size;
  // Reversing all the elements at once reverses each list, and the order of the lists.
  const Index* sources = tabulate(arena.allocate<Index>(size), size, [size](Index i) { return size - 1 - i; });
  const Index* bounds = tabulate(arena.allocate<Index>(call.size() + 1), call.size() + 1,
                                 [size, offsets = lists.segments.offsets](Index row) { return size - offsets[row]; });
  return list_vector(arena, bounds + 1, bounds, call.size(),
                     gather(arena, lists.elements, {sources, static_cast<std::size_t>(size)}));
}

std::string_view reverse_text(Call& call, std::string_view text) {
  char* const start = call.arena().allocate_text(text.size());
  std::size_t at = 0;
  InterruptPoller poller;
  if (text.size() >= sizeof(std::uint64_t) && is_ascii(text)) {
    // The last word overlaps the one before it.
    for (const std::size_t last = text.size() - 8; at < text.size(); at += 8, poller.step()) {
      const std::uint64_t word = std::byteswap(load_word<std::uint64_t>(text.data() + std::min(at, last)));
      std::memcpy(start + last - std::min(at, last), &word, sizeof word);
    }
  }
  for (; at < text.size(); poller.step()) {
    const std::string_view character = text.substr(at, character_size(text[at]));
    at += character.size();
    copy_text(character, start + text.size() - at);
  }
  return {start, text.size()};
}

}  // namespace

void define_concat(FunctionRegistry& registry) {
  registry.define("concat", "Strings, binaries or arrays joined end to end; NULL if one is NULL.")
      .means(Meaning::concatenation)
      .alias("||")
      .parameters("value...")
      .example("concat('row ', 7)", "row 7")
      .example("array(1) || array(2)", "[1, 2]")
      .display("concat({*})")
      .bind(bind_concat);

  registry
      .define("array_join", "The elements with a separator between them. NULLs are left out, or written as `for_null`.")
      .parameters("array, separator, for_null?")
      .example("array_join(array('a', NULL, 'c'), '/', '?')", "a/?/c")
      .bind([](Binding& binding) {
        binding.expect_kind(0, Kind::array);
        binding.expect(0, Type::array(Kind::string));
        for (std::size_t i = 1; i < binding.count(); ++i) expect_exactly(binding, i, Kind::string);
        binding.traits.takes_constants = true;
        return binding.make(Kind::string, join_texts);
      });

  registry.define("reverse", "An array's elements or a string's characters in the opposite order.")
      .parameters("value")
      .example("reverse(array(1, 2, 3))", "[3, 2, 1]")
      .example("reverse('żółw')", "włóż")
      .bind([](Binding& binding) {
        if (binding.type(0).is(Kind::array)) return binding.make(binding.type(0), reverse_lists);
        return apply(binding, scalar([](Call& call, std::string_view text) { return reverse_text(call, text); }));
      });
}

}  // namespace iskra::inline functions
