// Numbers to and from texts of a fixed format.
#include "base/names.h"
#include "expr/scalar.h"
#include "functions/string/number_picture.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

/// Nothing where the format is NULL.
std::optional<NumberPicture> take_picture(Binding& binding) {
  binding.expect_one_of(1, {Kind::string});
  const Cell format = binding.expect_constant(1);
  if (format.is_null()) return std::nullopt;
  NumberPicture picture(format.as<string_view>());
  binding.consume(1);
  return picture;
}

NodePtr bind_to_number(Binding& binding) {
  binding.expect_one_of(0, {Kind::string});
  const std::optional<NumberPicture> picture = take_picture(binding);
  if (!picture) return make_null(Kind::decimal);
  const auto read = [picture = *picture](Call& call, string_view text) {
    const std::optional<Int128> digits = picture.read(text);
    return digits ? digits : call.fail("INVALID_FORMAT.MISMATCH_INPUT", "{} does not fit the format.", excerpt(text));
  };
  return apply(binding, scalar(read), picture->type());
}

NodePtr binary_to_char(Binding& binding) {
  binding.expect_one_of(1, {Kind::string});
  const Cell given = binding.expect_constant(1, "NON_FOLDABLE_ARGUMENT");
  if (given.is_null()) binding.refuse("INVALID_PARAMETER_VALUE.NULL", "The format of a binary cannot be NULL.");
  const std::string format = ascii_lower(given.as<string_view>());
  const bool is_own_name = binding.name() == "to_char";  // Spark shows the function that it stands for
  if (format == "utf-8") {
    if (is_own_name) binding.display = fmt::format("decode({})", binding.displayed_arguments());
    return binding.call("decode", {binding[0], binding[1]});
  }
  if (format != "hex" && format != "base64") {
    binding.refuse("INVALID_PARAMETER_VALUE.BINARY_FORMAT",
                   fmt::format("The format of a binary is 'base64', 'hex' or 'utf-8', not {}.", excerpt(format)));
  }
  binding.display = fmt::format("{}({})", is_own_name ? format : binding.name(), binding.arguments[0].display);
  return binding.call(format, {binding[0]});
}

NodePtr bind_to_char(Binding& binding) {
  if (binding.type(0).is(Kind::binary)) return binary_to_char(binding);
  if (binding.type(0).is_datetime()) {
    binding.display = fmt::format("date_format({})", binding.displayed_arguments());
    return binding.call("date_format", {binding[0], binding[1]});
  }
  binding.display = fmt::format("to_char({})", binding.displayed_arguments());
  const int scale = binding.expect_one_of(0, {Kind::decimal}).scale();
  const std::optional<NumberPicture> picture = take_picture(binding);
  if (!picture) return make_null(Kind::string);
  return apply(binding, scalar([picture = *picture, scale](Int128 digits) { return picture.write({digits, scale}); }));
}

}  // namespace

void define_to_char(FunctionRegistry& registry) {
  registry.define("to_number", "The DECIMAL in a text of a format made of 0, 9, `,`, `.`, $, S, MI and PR.")
      .parameters("expr, fmt")
      .example("to_number('$1,250.50-', '$9,999.99S')", "-1250.50")
      .bind(bind_to_number);

  registry.define("try_to_number", "As `to_number`, but NULL where the text does not fit the format.")
      .parameters("expr, fmt")
      .example("try_to_number('12345', '999')", "NULL")
      .lenient()
      .bind(bind_to_number);

  registry.define("to_char", "A number in a format of `to_number`, a time by pattern letters, or a binary as text.")
      .alias("to_varchar")
      .parameters("expr, format")
      .example("to_char(1250.5, '$9,999.00')", "$1,250.50")
      .bind(bind_to_char);
}

}  // namespace iskra::inline functions
