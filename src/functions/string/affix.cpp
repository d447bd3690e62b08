#include "functions/string/affix.h"

#include <string_view>

#include "base/simd.h"
#include "base/text_bytes.h"
#include "base/utf8.h"
#include "expr/scalar.h"
#include "vector/gather.h"
#include "vector/text_search.h"

namespace iskra::inline functions {

Overload affix_test(Affix affix, std::string part) {
  if (affix == Affix::infix) {
    const auto in_all_rows = [part](Call& call) -> std::optional<Vector> {
      const Index* offsets = find_in_texts(call.arena(), expand(call.arena(), call[0]), part, call.live());
      if (offsets == nullptr) return std::nullopt;
      auto* found = call.arena().allocate<std::uint8_t>(call.size());
      return flat_vector(tabulate(found, call.size(), [offsets](Index row) { return offsets[row] >= 0; }), call.size());
    };
    return with_shortcut(
        scalar([part](std::string_view text) { return find_text(text, part) != std::string_view::npos; }), in_all_rows);
  }
  if (affix == Affix::suffix) {
    return scalar([part](std::string_view text) {
      return text.size() >= part.size() && same_bytes(part, text.data() + text.size() - part.size());
    });
  }
  const auto kernel = [part](Call& call) {
    return flat_vector(rows_starting_with(call.arena(), expand(call.arena(), call[0]), part, call.live()), call.size());
  };
  return {.parameters = {Kind::string}, .result = Kind::boolean, .kernel = kernel, .infallible = true};
}

}  // namespace iskra::inline functions
