#include "targets.h"

#include <iskra/iskra.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "vector/builder.h"
#include "vector/variant_cells.h"

namespace iskra::testing {
namespace {

Options small_limits() {
  Options options;
  options.time_zone = "America/Los_Angeles";
  options.limits.memory = std::size_t{32} << 20;
  options.limits.timeout = std::chrono::milliseconds(300);
  return options;
}

template <class Work>
void attempt(Work work) {
  try {
    work();
  } catch (const Error& error) {
    static_cast<void>(error.what());
  }
}

void run_statements(std::string_view text) {
  Context context(small_limits());
  Table table("i INT, s STRING, a ARRAY<INT>");
  table.append({1, "one", Value::array({3, nullptr, 1})});
  table.append({nullptr, nullptr, nullptr});
  table.append({-2147483647 - 1, "", Value::array({})});
  context.add_table("t", table);
  attempt([&] { static_cast<void>(context.sql(text).to_string(10)); });
}

void read_file(std::string_view format, std::string_view bytes) {
  const auto path = std::filesystem::temp_directory_path() / ("iskra-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << bytes;
  Options options = small_limits();
  options.allow_files = true;
  const std::string statements =
      "CREATE TEMP VIEW v USING " + std::string(format) + " OPTIONS (path '" + path.string() +
      (format == "csv" ? "', header true, inferSchema true, multiLine true" : "', rowTag 'r'") + "); SELECT * FROM v";
  attempt([&] { static_cast<void>(Context(options).sql(statements)); });
  std::filesystem::remove(path);
}

/// The input is a VARIANT's metadata and then its value, as a file could hold them.
void read_variant_bytes(std::string_view input) {
  Arena arena;
  attempt([&] {
    static_cast<void>(VariantChecker(input));
    const std::string_view metadata = Variant(input).metadata();
    Builder stored(arena, variant_storage_type());
    stored.field(0).append(metadata);
    stored.field(1).append(input.substr(metadata.size()));
    stored.close();
    const Vector variants = assemble_variants(arena, stored.finish(), variant_storage_type());
    std::string json;
    append_json(json, variant_in({&variants, 0}), *TimeZone::utc());
  });
}

/// Expressions over `a`, the input's first line, and `b`, its rest. As `:b`, the rest is a constant.
const std::map<std::string_view, std::vector<std::string_view>>& expressions() {
  static const std::map<std::string_view, std::vector<std::string_view>> table = {
      {"casts",
       {"array(try_cast(a AS TINYINT), try_cast(a AS BIGINT), try_cast(a AS FLOAT), try_cast(a AS DOUBLE))",
        "string(struct(try_cast(a AS DECIMAL(38, 0)), try_cast(a AS DECIMAL(20, 19)), try_cast(a AS BOOLEAN)))",
        "string(struct(try_cast(a AS DATE), try_cast(a AS TIMESTAMP), try_cast(a AS TIMESTAMP_NTZ)))",
        "try_cast(a AS TIME)", "string(struct(try_cast(a AS INTERVAL), try_cast(a AS INTERVAL YEAR TO MONTH)))",
        "string(struct(try_cast(a AS INTERVAL DAY TO SECOND), try_cast(a AS INTERVAL MINUTE)))",
        "from_utc_timestamp(TIMESTAMP '2024-03-10', a)"}},
      {"date_patterns",
       {"to_timestamp(a, b)", "to_timestamp_ntz(a, b)", "to_time(a, b)",
        "date_format(timestamp_micros(xxhash64(a) div 4000), b)"}},
      {"number_formats",
       {"to_number(a, :b)", "to_char(try_cast(a AS DECIMAL(20, 5)), :b)", "format_number(try_cast(a AS DOUBLE), b)",
        "format_string(b, a, length(a), 2.5D)"}},
      {"json",
       {"get_json_object(a, b)", "json_object_keys(a)", "json_array_length(a)",
        "to_json(from_json(a, 'a INT, b ARRAY<STRING>, c MAP<STRING, DECIMAL(9, 2)>'))",
        "to_json(from_json(a, 'd STRUCT<e: TIMESTAMP, f: BINARY>'))"}},
      {"csv", {"to_csv(from_csv(a, 'a INT, b STRING, c DATE, d DECIMAL(9, 2)'))", "schema_of_csv(:b)"}},
      {"variant",
       {"to_json(variant_get(parse_json(a), b))", "schema_of_variant(parse_json(a))", "to_xml(parse_json(a))",
        "try_cast(parse_json(a) AS STRUCT<a: ARRAY<DECIMAL(9, 2)>, b: TIMESTAMP, c: MAP<STRING, INT>>)"}},
      {"xml",
       {"to_xml(from_xml(a, '_a INT, b ARRAY<STRUCT<_k: STRING, _VALUE: DOUBLE>>, c MAP<STRING, DATE>, e STRING'))",
        "from_xml(a, 'VARIANT')", "schema_of_xml(:b)"}},
      {"xpath", {"xpath(a, :b)", "xpath_string(a, :b)"}},
      {"collations",
       {"collate(a, :b) < b", "replace(a COLLATE UTF8_LCASE, b COLLATE UTF8_LCASE, '-')",
        "btrim(a COLLATE UTF8_LCASE_RTRIM, b)", "substring_index(a COLLATE UNICODE_CI_AI, b, -1)",
        "translate(a COLLATE de_CI, b, 'xy')", "sentences(a)"}},
      {"regex",
       {"regexp_replace(a, b, a)", "regexp_extract_all(a, b, 0)", "split(a, b)", "a ILIKE b",
        "parse_url(a, 'QUERY', b)"}},
  };
  return table;
}

}  // namespace

void fuzz(std::string_view target, std::string_view input) {
  if (target == "sql") return run_statements(input);
  if (target == "variant_bytes") return read_variant_bytes(input);
  const std::string a(input.substr(0, input.find('\n')));
  const std::string b(input.substr(std::min(input.size(), a.size() + 1)));
  static const Context context(small_limits());
  static std::map<std::string_view, Expression> compiled;
  for (const std::string_view text : expressions().at(target)) {
    const auto compile = [&] { return context.compile(text, "a STRING, b STRING", {{"b", b}}); };
    if (text.contains(":b")) {
      attempt([&] { static_cast<void>(compile().evaluate({a, b})); });
      continue;
    }
    if (!compiled.contains(text)) compiled.emplace(text, compile());
    attempt([&] { static_cast<void>(compiled.at(text).evaluate({a, b})); });
  }
  if (target == "csv" || target == "json" || target == "xml") read_file(target, input);
}

}  // namespace iskra::testing
