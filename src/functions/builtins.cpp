#include "functions/builtins.h"

namespace iskra {

// Each file of a family defines its functions in one of these.

// aggregate

// array
void define_array_constructors(Library& library);
void define_array_edits(Library& library);
void define_array_orders(Library& library);
void define_array_searches(Library& library);
void define_array_sets(Library& library);
void define_concat(Library& library);
void define_lookups(Library& library);
void define_sequence(Library& library);

// bitwise
void define_bitwise(Library& library);

// conditional
void define_conditionals(Library& library);

// conversion
void define_cast_shorthands(Library& library);

// csv
void define_csv_conversions(Library& library);

// datetime
void define_datetime_fields(Library& library);
void define_date_arithmetic(Library& library);
void define_datetime_makers(Library& library);
void define_instants(Library& library);
void define_datetime_formatting(Library& library);

// generator
void define_generators(Library& library);

// hash

// json
void define_json_conversions(Library& library);
void define_json_extraction(Library& library);

// lambda
void define_array_lambdas(Library& library);
void define_fold(Library& library);
void define_lambda_sort(Library& library);
void define_map_lambdas(Library& library);

// map
void define_maps(Library& library);

// math
void define_real_functions(Library& library);
void define_rounding(Library& library);
void define_digit_functions(Library& library);
void define_random_numbers(Library& library);
void define_arithmetic(Library& library);

// misc

// predicate
void define_comparisons(Library& library);
void define_in(Library& library);
void define_logic(Library& library);

// string

// struct
void define_structs(Library& library);

// url

// window

namespace {

Library make_library() {
  Library library;
  const auto add = [&library](std::string_view family, std::initializer_list<void (*)(Library&)> files) {
    library.begin_family(family);
    for (const auto define : files) define(library);
  };

  add("aggregate", {});

  add("array", {define_array_constructors, define_array_edits, define_array_orders, define_array_searches,
                define_array_sets, define_concat, define_lookups, define_sequence});

  add("bitwise", {define_bitwise});

  add("conditional", {define_conditionals});

  add("conversion", {define_cast_shorthands});

  add("csv", {define_csv_conversions});

  add("datetime", {define_datetime_fields, define_date_arithmetic, define_datetime_makers, define_instants,
                   define_datetime_formatting});

  add("generator", {define_generators});

  add("hash", {});

  add("json", {define_json_conversions, define_json_extraction});

  add("lambda", {define_array_lambdas, define_fold, define_lambda_sort, define_map_lambdas});

  add("map", {define_maps});

  add("math",
      {define_arithmetic, define_real_functions, define_rounding, define_digit_functions, define_random_numbers});

  add("misc", {});

  add("predicate", {define_comparisons, define_in, define_logic});

  add("string", {});

  add("struct", {define_structs});

  add("url", {});

  add("window", {});

  library.seal();
  return library;
}

}  // namespace

const Library& builtins() {
  static const Library library = make_library();
  return library;
}

}  // namespace iskra
