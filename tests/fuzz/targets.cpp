#include "targets.h"

#include <iskra/iskra.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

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
      (format == "csv" ? "', header true, inferSchema true, multiLine true" : "'") + "); SELECT * FROM v";
  attempt([&] { static_cast<void>(Context(options).sql(statements)); });
  std::filesystem::remove(path);
}

/// Expressions over `a`, the input's first line, and `b`, its rest. As `:b`, the rest is a constant.
const std::map<std::string_view, std::vector<std::string_view>>& expressions() {
  static const std::map<std::string_view, std::vector<std::string_view>> table = {
      {"casts",
       {"array(try_cast(a AS TINYINT), try_cast(a AS BIGINT), try_cast(a AS FLOAT), try_cast(a AS DOUBLE))",
        "string(struct(try_cast(a AS DECIMAL(38, 0)), try_cast(a AS DECIMAL(20, 19)), try_cast(a AS BOOLEAN)))",
        "string(struct(try_cast(a AS DATE), try_cast(a AS TIMESTAMP), try_cast(a AS TIMESTAMP_NTZ)))",
        "string(struct(try_cast(a AS INTERVAL), try_cast(a AS INTERVAL YEAR TO MONTH)))",
        "string(struct(try_cast(a AS INTERVAL DAY TO SECOND), try_cast(a AS INTERVAL MINUTE)))",
        "from_utc_timestamp(TIMESTAMP '2024-03-10', a)"}},
      {"date_patterns",
       {"to_timestamp(a, b)", "to_timestamp_ntz(a, b)", "date_format(timestamp_micros(xxhash64(a) div 4000), b)"}},
      {"number_formats",
       {"to_number(a, :b)", "to_char(try_cast(a AS DECIMAL(20, 5)), :b)", "format_number(try_cast(a AS DOUBLE), b)",
        "format_string(b, a, length(a), 2.5D)"}},
      {"json",
       {"get_json_object(a, b)", "json_object_keys(a)", "json_array_length(a)",
        "to_json(from_json(a, 'a INT, b ARRAY<STRING>, c MAP<STRING, DECIMAL(9, 2)>'))",
        "to_json(from_json(a, 'd STRUCT<e: TIMESTAMP, f: BINARY>'))"}},
      {"csv", {"to_csv(from_csv(a, 'a INT, b STRING, c DATE, d DECIMAL(9, 2)'))", "schema_of_csv(:b)"}},
      {"regex",
       {"regexp_replace(a, b, a)", "regexp_extract_all(a, b, 0)", "split(a, b)", "a ILIKE b",
        "parse_url(a, 'QUERY', b)"}},
  };
  return table;
}

}  // namespace

void fuzz(std::string_view target, std::string_view input) {
  if (target == "sql") return run_statements(input);
  const std::string a(input.substr(0, input.find('\n')));
  const std::string b(input.substr(std::min(input.size(), a.size() + 1)));
  static const Context context(small_limits());
  static std::map<std::string_view, Expression> compiled;
  for (const std::string_view text : expressions().at(target)) {
    const auto compile = [&] { return context.compile(text, "a STRING, b STRING", {{"b", b}}); };
    if (text.find(":b") != std::string_view::npos) {
      attempt([&] { static_cast<void>(compile().evaluate({a, b})); });
      continue;
    }
    if (!compiled.contains(text)) compiled.emplace(text, compile());
    attempt([&] { static_cast<void>(compiled.at(text).evaluate({a, b})); });
  }
  if (target == "csv" || target == "json") read_file(target, input);
}

}  // namespace iskra::testing
