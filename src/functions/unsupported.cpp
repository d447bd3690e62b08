#include <algorithm>
#include <array>

#include "functions/builtins.h"

namespace iskra::inline functions {

bool is_unsupported_function(std::string_view name) {
  // clang-format off
  static constexpr auto names = std::to_array<std::string_view>({
      "approx_top_k", "approx_top_k_accumulate", "approx_top_k_combine", "approx_top_k_estimate", "from_avro",
      "from_protobuf", "hll_sketch_agg", "hll_sketch_estimate", "hll_union", "hll_union_agg",
      "input_file_block_length", "input_file_block_start", "java_method", "kll_merge_agg_bigint",
      "kll_merge_agg_double", "kll_merge_agg_float", "kll_sketch_agg_bigint", "kll_sketch_agg_double",
      "kll_sketch_agg_float", "kll_sketch_get_n_bigint", "kll_sketch_get_n_double", "kll_sketch_get_n_float",
      "kll_sketch_get_quantile_bigint", "kll_sketch_get_quantile_double", "kll_sketch_get_quantile_float",
      "kll_sketch_get_rank_bigint", "kll_sketch_get_rank_double", "kll_sketch_get_rank_float",
      "kll_sketch_merge_bigint", "kll_sketch_merge_double", "kll_sketch_merge_float", "kll_sketch_to_string_bigint",
      "kll_sketch_to_string_double", "kll_sketch_to_string_float", "python_worker_logs", "reflect",
      "schema_of_avro", "spark_partition_id", "sql_keywords", "st_asbinary", "st_geogfromwkb", "st_geomfromwkb",
      "st_setsrid", "st_srid", "theta_difference", "theta_intersection", "theta_intersection_agg",
      "theta_sketch_agg", "theta_sketch_estimate", "theta_union", "theta_union_agg", "to_avro", "to_protobuf",
      "try_reflect"});
  // clang-format on
  return std::ranges::contains(names, name);
}

}  // namespace iskra::inline functions
