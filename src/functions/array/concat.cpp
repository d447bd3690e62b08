// Joining and reversing, which work on texts as on arrays.
#include <algorithm>

#include "column/gather.h"
#include "eval/scalar.h"
#include "functions/array/arguments.h"
#include "functions/array/duplicates.h"
#include "types/text_bytes.h"

namespace iskra {
namespace {

Vector concat_texts(Call& call) {
  const Mask live = call.live();
  auto* out = call.arena().allocate<std::string_view>(call.size());
  for (Index row = 0; row < call.size(); ++row) {
    out[row] = {};
    if (!is_set(live, row)) continue;
    std::size_t size = 0;
    for (const Vector& texts : call.arguments()) size += cell(texts, row).as<std::string_view>().size();
    char* next = call.arena().allocate_text(size);
    out[row] = {next, size};
    for (const Vector& texts : call.arguments()) next = copy_text(cell(texts, row).as<std::string_view>(), next);
  }
  return flat_vector(out, call.size());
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
  return binding.make(kind, concat_texts);
}

std::string_view join_texts(Call& call, Cell array, std::string_view separator) {
  const std::string_view* texts = array.vector->elements().values<std::string_view>() + array.element(0).slot;
  const Index length = array.length();
  const bool has_nulls = array.vector->elements().valid != nullptr;
  const std::string_view for_null = call.count() > 2 ? call.at(2).as<std::string_view>() : "";
  const auto for_each_text = [&](auto take) {
    for (Index i = 0; i < length; ++i) {
      const bool is_null = has_nulls && array.element(i).is_null();
      if (!is_null || call.count() > 2) take(is_null ? for_null : texts[i]);
    }
  };
  std::size_t size = 0;
  for_each_text([&](std::string_view text) { size += text.size() + separator.size(); });
  char* const start = call.arena().allocate_text(size);
  char* next = start;
  for_each_text([&](std::string_view text) { next = copy_text(separator, copy_text(text, next)); });
  return {start, size - std::min(size, separator.size())};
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
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view character = text.substr(at, character_size(text[at]));
    at += character.size();
    copy_text(character, start + text.size() - at);
  }
  return {start, text.size()};
}

}  // namespace

void define_concat(Library& library) {
  library.define("concat", "Strings, binaries or arrays joined end to end; NULL if one is NULL.")
      .alias("||")
      .parameters("value...")
      .example("concat('row ', 7)", "row 7")
      .example("array(1) || array(2)", "[1, 2]")
      .display("concat({*})")
      .bind(bind_concat);

  library
      .define("array_join", "The elements with a separator between them. NULLs are left out, or written as `for_null`.")
      .parameters("array, separator, for_null?")
      .example("array_join(array('a', NULL, 'c'), '/', '?')", "a/?/c")
      .bind([](Binding& binding) {
        expect_collection(binding, 0);
        binding.expect(0, Type::array(Kind::string));
        if (binding.count() > 2) binding.expect(2, Kind::string);
        return apply(binding, scalar([](Call& call, Cell array, std::string_view separator) {
                       return join_texts(call, array, separator);
                     }));
      });

  library.define("reverse", "An array's elements or a string's characters in the opposite order.")
      .parameters("value")
      .example("reverse(array(1, 2, 3))", "[3, 2, 1]")
      .example("reverse('żółw')", "włóż")
      .bind([](Binding& binding) {
        if (binding.type(0).is(Kind::array)) return binding.make(binding.type(0), reverse_lists);
        return apply(binding, scalar([](Call& call, std::string_view text) { return reverse_text(call, text); }));
      });
}

}  // namespace iskra
