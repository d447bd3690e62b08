#include "functions/builtins.h"

namespace iskra::inline functions {

// Each file of a family defines its functions in one of these.

// aggregate
void define_bitmaps(FunctionRegistry& registry);
void define_cardinality(FunctionRegistry& registry);
void define_choices(FunctionRegistry& registry);
void define_grouping(FunctionRegistry& registry);
void define_lists(FunctionRegistry& registry);
void define_percentiles(FunctionRegistry& registry);
void define_sketches(FunctionRegistry& registry);
void define_statistics(FunctionRegistry& registry);
void define_sums(FunctionRegistry& registry);

// array
void define_array_constructors(FunctionRegistry& registry);
void define_array_edits(FunctionRegistry& registry);
void define_array_orders(FunctionRegistry& registry);
void define_array_searches(FunctionRegistry& registry);
void define_array_sets(FunctionRegistry& registry);
void define_concat(FunctionRegistry& registry);
void define_lookups(FunctionRegistry& registry);
void define_sequence(FunctionRegistry& registry);

// bitwise
void define_bitwise(FunctionRegistry& registry);

// collation
void define_collate(FunctionRegistry& registry);
void define_collation_rules(FunctionRegistry& registry);

// conditional
void define_conditionals(FunctionRegistry& registry);

// conversion
void define_cast_functions(FunctionRegistry& registry);

// csv
void define_csv_conversions(FunctionRegistry& registry);

// datetime
void define_datetime_fields(FunctionRegistry& registry);
void define_date_arithmetic(FunctionRegistry& registry);
void define_datetime_makers(FunctionRegistry& registry);
void define_instants(FunctionRegistry& registry);
void define_datetime_formatting(FunctionRegistry& registry);
void define_times(FunctionRegistry& registry);

void define_time_windows(FunctionRegistry& registry);
// generator
void define_generators(FunctionRegistry& registry);

// hash
void define_hash(FunctionRegistry& registry);
void define_digest(FunctionRegistry& registry);

// json
void define_json_conversions(FunctionRegistry& registry);
void define_json_extraction(FunctionRegistry& registry);

// lambda
void define_array_lambdas(FunctionRegistry& registry);
void define_reduce(FunctionRegistry& registry);
void define_lambda_sort(FunctionRegistry& registry);
void define_map_lambdas(FunctionRegistry& registry);

// map
void define_str_to_map(FunctionRegistry& registry);
void define_maps(FunctionRegistry& registry);

// math
void define_real_functions(FunctionRegistry& registry);
void define_rounding(FunctionRegistry& registry);
void define_digit_functions(FunctionRegistry& registry);
void define_random_numbers(FunctionRegistry& registry);
void define_arithmetic(FunctionRegistry& registry);

// misc
void define_aes(FunctionRegistry& registry);
void define_environment(FunctionRegistry& registry);
void define_identifiers(FunctionRegistry& registry);
void define_raise(FunctionRegistry& registry);

// predicate
void define_like(FunctionRegistry& registry);
void define_rlike(FunctionRegistry& registry);
void define_comparisons(FunctionRegistry& registry);
void define_in(FunctionRegistry& registry);
void define_logic(FunctionRegistry& registry);

// string
void define_base64(FunctionRegistry& registry);
void define_case(FunctionRegistry& registry);
void define_charset(FunctionRegistry& registry);
void define_combine(FunctionRegistry& registry);
void define_format_number(FunctionRegistry& registry);
void define_format_string(FunctionRegistry& registry);
void define_pad(FunctionRegistry& registry);
void define_random_text(FunctionRegistry& registry);
void define_regexp(FunctionRegistry& registry);
void define_replace(FunctionRegistry& registry);
void define_sentences(FunctionRegistry& registry);
void define_split(FunctionRegistry& registry);
void define_substring(FunctionRegistry& registry);
void define_text_search(FunctionRegistry& registry);
void define_to_char(FunctionRegistry& registry);

// struct
void define_structs(FunctionRegistry& registry);

// url
void define_url(FunctionRegistry& registry);

// variant
void define_variants(FunctionRegistry& registry);
void define_variant_schemas(FunctionRegistry& registry);

// window
void define_windows(FunctionRegistry& registry);

// xml
void define_xml_conversions(FunctionRegistry& registry);
void define_xpath(FunctionRegistry& registry);

namespace {

FunctionRegistry make_registry() {
  FunctionRegistry registry;
  const auto add = [&registry](std::string_view family, std::initializer_list<void (*)(FunctionRegistry&)> files) {
    registry.begin_family(family);
    for (const auto define : files) define(registry);
  };

  add("aggregate", {define_bitmaps, define_cardinality, define_choices, define_grouping, define_lists,
                    define_percentiles, define_sketches, define_statistics, define_sums});

  add("array", {define_array_constructors, define_array_edits, define_array_orders, define_array_searches,
                define_array_sets, define_concat, define_lookups, define_sequence});

  add("bitwise", {define_bitwise});

  add("collation", {define_collate});

  add("conditional", {define_conditionals});

  add("conversion", {define_cast_functions});

  add("csv", {define_csv_conversions});

  add("datetime", {define_datetime_fields, define_date_arithmetic, define_datetime_makers, define_instants,
                   define_datetime_formatting, define_times, define_time_windows});

  add("generator", {define_generators});

  add("hash", {define_hash, define_digest});

  add("json", {define_json_conversions, define_json_extraction});

  add("lambda", {define_array_lambdas, define_reduce, define_lambda_sort, define_map_lambdas});

  add("map", {define_maps, define_str_to_map});

  add("math",
      {define_arithmetic, define_real_functions, define_rounding, define_digit_functions, define_random_numbers});

  add("misc", {define_aes, define_environment, define_identifiers, define_raise});

  add("predicate", {define_comparisons, define_in, define_logic, define_like, define_rlike});

  add("string", {define_base64, define_case, define_charset, define_combine, define_format_number, define_format_string,
                 define_pad, define_random_text, define_regexp, define_replace, define_sentences, define_split,
                 define_substring, define_text_search, define_to_char});

  add("struct", {define_structs});

  add("url", {define_url});

  add("variant", {define_variants, define_variant_schemas});

  add("window", {define_windows});

  add("xml", {define_xml_conversions, define_xpath});

  define_collation_rules(registry);
  registry.seal();
  return registry;
}

}  // namespace

const FunctionRegistry& builtins() {
  static const FunctionRegistry registry = make_registry();
  return registry;
}

}  // namespace iskra::inline functions
