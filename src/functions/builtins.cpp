#include "functions/builtins.h"

namespace iskra {

// Each file of a family defines its functions in one of these.

// aggregate
void define_cardinality(Library& library);
void define_choices(Library& library);
void define_lists(Library& library);
void define_percentiles(Library& library);
void define_statistics(Library& library);
void define_sums(Library& library);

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
void define_cast_functions(Library& library);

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
void define_hash(Library& library);
void define_digest(Library& library);

// json
void define_json_conversions(Library& library);
void define_json_extraction(Library& library);

// lambda
void define_array_lambdas(Library& library);
void define_fold(Library& library);
void define_lambda_sort(Library& library);
void define_map_lambdas(Library& library);

// map
void define_str_to_map(Library& library);
void define_maps(Library& library);

// math
void define_real_functions(Library& library);
void define_rounding(Library& library);
void define_digit_functions(Library& library);
void define_random_numbers(Library& library);
void define_arithmetic(Library& library);

// misc
void define_aes(Library& library);
void define_bitmap(Library& library);
void define_environment(Library& library);
void define_identifiers(Library& library);
void define_raise(Library& library);

// predicate
void define_like(Library& library);
void define_rlike(Library& library);
void define_comparisons(Library& library);
void define_in(Library& library);
void define_logic(Library& library);

// string
void define_base64(Library& library);
void define_case(Library& library);
void define_charset(Library& library);
void define_combine(Library& library);
void define_format_number(Library& library);
void define_format_string(Library& library);
void define_pad(Library& library);
void define_random_text(Library& library);
void define_regexp(Library& library);
void define_replace(Library& library);
void define_split(Library& library);
void define_substring(Library& library);
void define_text_search(Library& library);
void define_to_char(Library& library);

// struct
void define_structs(Library& library);

// url
void define_url(Library& library);

// window
void define_windows(Library& library);

namespace {

Library make_library() {
  Library library;
  const auto add = [&library](std::string_view family, std::initializer_list<void (*)(Library&)> files) {
    library.begin_family(family);
    for (const auto define : files) define(library);
  };

  add("aggregate",
      {define_cardinality, define_choices, define_lists, define_percentiles, define_statistics, define_sums});

  add("array", {define_array_constructors, define_array_edits, define_array_orders, define_array_searches,
                define_array_sets, define_concat, define_lookups, define_sequence});

  add("bitwise", {define_bitwise});

  add("conditional", {define_conditionals});

  add("conversion", {define_cast_functions});

  add("csv", {define_csv_conversions});

  add("datetime", {define_datetime_fields, define_date_arithmetic, define_datetime_makers, define_instants,
                   define_datetime_formatting});

  add("generator", {define_generators});

  add("hash", {define_hash, define_digest});

  add("json", {define_json_conversions, define_json_extraction});

  add("lambda", {define_array_lambdas, define_fold, define_lambda_sort, define_map_lambdas});

  add("map", {define_maps, define_str_to_map});

  add("math",
      {define_arithmetic, define_real_functions, define_rounding, define_digit_functions, define_random_numbers});

  add("misc", {define_aes, define_bitmap, define_environment, define_identifiers, define_raise});

  add("predicate", {define_comparisons, define_in, define_logic, define_like, define_rlike});

  add("string", {define_base64, define_case, define_charset, define_combine, define_format_number, define_format_string,
                 define_pad, define_random_text, define_regexp, define_replace, define_split, define_substring,
                 define_text_search, define_to_char});

  add("struct", {define_structs});

  add("url", {define_url});

  add("window", {define_windows});

  library.seal();
  return library;
}

}  // namespace

const Library& builtins() {
  static const Library library = make_library();
  return library;
}

}  // namespace iskra
