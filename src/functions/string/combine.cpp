// One text from several arguments.
#include "base/simd.h"
#include "expr/scalar.h"
#include "functions/string/text.h"
#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/texts.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

string_view join_present(Call& call, string_view separator) {
  TextBuilder out(call.arena());
  string_view before;
  const auto add = [&](Cell text) {
    if (text.is_null()) return;
    out.append(std::exchange(before, separator));
    out.append(text.as<string_view>());
  };
  for (std::size_t argument = 1; argument < call.count(); ++argument) {
    const Cell value = call.at(argument);
    if (value.vector->storage == Storage::text) {
      add(value);
    } else if (!value.is_null()) {
      for (Index i = 0; i < value.length(); ++i) add(value.element(i));
    }
  }
  return out.finish();
}

std::optional<Vector> join_columns(Call& call) {
  if (std::ranges::any_of(call.arguments(), [](const Vector& value) { return value.storage != Storage::text; }))
    return std::nullopt;
  Arena& arena = call.arena();
  const Index size = call.size();
  std::vector<TextPart> parts;
  Mask has_text = nullptr;
  for (const Vector& texts : call.arguments().subspan(1)) {
    const Mask rows = both(arena, call.live(), present_rows(arena, texts), size);
    if (!parts.empty()) parts.push_back({&call[0], both(arena, has_text, rows, size)});
    has_text = parts.empty() ? rows : either(arena, has_text, rows, size);
    parts.push_back({&texts, rows});
  }
  return concatenate_texts(arena, parts, size);
}

NodePtr bind_concat_ws(Binding& binding) {
  for (std::size_t i = 1; i < binding.count(); ++i) {
    binding.expect(i, binding.type(i).is(Kind::array) ? Type::array(Kind::string) : Kind::string);
  }
  const Overload by_row = scalar([](Call& call, string_view separator) { return join_present(call, separator); });
  return apply(binding, with_shortcut(by_row, join_columns));
}

/// Only the chosen argument is evaluated.
Vector choose(Call& call) {
  Arena& arena = call.arena();
  const Index size = call.size();
  const Vector numbers = expand(arena, call.evaluate(0, call.live()));
  const Mask asking = both(arena, call.live(), numbers.valid, size);
  const auto* number = numbers.values<std::int32_t>();
  const auto choices = static_cast<std::int32_t>(call.count() - 1);
  for (call.row = 0; call.row < size; ++call.row) {
    if (!is_set(asking, call.row) || (number[call.row] >= 1 && number[call.row] <= choices)) continue;
    call.fail("INVALID_ARRAY_INDEX", "There is no input {} among {}.", number[call.row], choices);
  }
  auto* texts = arena.allocate_zeroed<TextView>(size);
  std::uint8_t* valid = filled_mask(arena, size, false);
  for (std::int32_t choice = 1; choice <= choices; ++choice) {
    const Mask rows = tabulate(arena.allocate<std::uint8_t>(size), size,
                               [=](Index row) { return is_set(asking, row) && number[row] == choice; });
    if (!any(rows, size)) continue;
    const Vector chosen = call.evaluate(choice, rows);
    for (const Index row : rows_in(arena, rows, size)) {
      texts[row] = cell(chosen, row).as<TextView>();
      valid[row] = cell(chosen, row).is_null() ? 0 : 1;
    }
  }
  return flat_vector(texts, size, valid);
}

NodePtr bind_elt(Binding& binding) {
  binding.expect_one_of(0, {Kind::int32});
  bool all_binary = true;
  for (std::size_t i = 1; i < binding.count(); ++i) all_binary = all_binary && binding.type(i).is(Kind::binary);
  const Kind kind = all_binary ? Kind::binary : Kind::string;
  for (std::size_t i = 1; i < binding.count(); ++i) binding.expect_one_of(i, {kind});
  binding.traits.lazy = true;
  return binding.make(kind, choose);
}

}  // namespace

void define_combine(FunctionRegistry& registry) {
  registry.define("concat_ws", "Texts and arrays of texts joined by a separator; NULLs are left out.")
      .parameters("sep, value...")
      .example("concat_ws('-', 'a', NULL, array('b', 'c'))", "a-b-c")
      .accepts_null(~std::uint32_t{1})
      .bind(bind_concat_ws);

  registry.define("elt", "The `n`th input, counted from 1.")
      .parameters("n, input, more...")
      .example("elt(2, 'low', 'high')", "high")
      .lenient_in_legacy()
      .bind(bind_elt);
}

}  // namespace iskra::inline functions
