#include "functions/string/affix.h"

#include <string_view>

#include "base/text_bytes.h"
#include "base/utf8.h"
#include "expr/scalar.h"
#include "vector/gather.h"
#include "vector/texts.h"

namespace iskra::inline functions {

Overload affix_test(Affix affix, std::string part) {
  if (affix == Affix::infix) {
    return scalar([part](std::string_view text) { return find_text(text, part) != std::string_view::npos; });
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
