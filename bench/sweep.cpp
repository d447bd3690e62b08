// Times every function in the registry, by row and by batch, on short and long values, with and without NULLs.
//
// The input comes from the function's first example: its first argument becomes a column, repeated to make the long
// values. Every row is the same, so this finds overheads and slow algorithms, not branch misses.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/simd.h"
#include "bind/binder.h"
#include "expr/program.h"
#include "functions/builtins.h"
#include "syntax/parse.h"
#include "types/time_zone.h"
#include "vector/copy.h"
#include "vector/gather.h"

namespace iskra {
namespace {

constexpr Index batch_rows = 1024;
constexpr int long_repeats = 20;

struct Case {
  NodePtr input;
  std::shared_ptr<const Program> program;
};

/// Points at the operand of an expression that is computed first.
ast::ExpressionPtr* first_operand(ast::Expression& expression) {
  if (auto* call = std::get_if<ast::Call>(&expression.form))
    return call->arguments.empty() ? nullptr : call->arguments.data();
  if (auto* chain = std::get_if<ast::Chain>(&expression.form)) return &chain->first;
  if (auto* cast = std::get_if<ast::Cast>(&expression.form)) return &cast->value;
  if (auto* member = std::get_if<ast::Member>(&expression.form)) return &member->base;
  if (auto* subscript = std::get_if<ast::Subscript>(&expression.form)) return &subscript->base;
  return nullptr;
}

/// Nothing where the example has no such form, or fails in it.
std::optional<Case> prepare(std::string_view example, bool is_long) try {
  const Options options;
  const Settings settings{Mode::ansi, TimeZone::utc()};
  Catalog catalog;
  catalog.settings = settings;
  QueryContext context(options);
  Binder binder(catalog, context);
  ast::Expression expression = *parse_expression(example);
  NodePtr input = make_null();
  if (ast::ExpressionPtr* operand = first_operand(expression)) {
    input = binder.bind(**operand, {});
    *operand = parse_expression("input");
  }
  if (is_long) {
    if (!input->type.is(Kind::array) && storage_of(input->type) != Storage::text) return std::nullopt;
    input = binder.call("concat", std::vector<Bound>(long_repeats, {input}), {});
  }
  input = compute_constant(input, context);
  const auto program = std::make_shared<const Program>(binder.bind(expression, scope_of({{"input", input->type}})));
  Arena arena;
  program->run(context, arena, {input->constant().vector, 1}, 1);
  return Case{input, program};
} catch (const Error&) {
  return std::nullopt;
}

void time_case(benchmark::State& state, const Case& timed, Index rows, bool with_nulls) {
  const Options options;
  QueryContext context(options);
  Arena data;
  Vector column = deep_copy(data, repeat(data, timed.input->constant(), rows));
  if (with_nulls)
    column.valid = tabulate(data.allocate<std::uint8_t>(rows), rows, [](Index row) { return row % 10 != 3; });
  Arena arena(&context.tracker());
  try {
    timed.program->run(context, arena, {&column, 1}, rows);
  } catch (const Error& error) {
    return state.SkipWithError(error.what());  // a map's key, for one, cannot be NULL
  }
  for ([[maybe_unused]] auto iteration : state) {
    arena.reset();
    benchmark::DoNotOptimize(timed.program->run(context, arena, {&column, 1}, rows));
  }
  const Cell value = timed.input->constant();
  const Storage storage = value.vector->storage;
  const double elements = storage == Storage::list   ? value.length()
                          : storage == Storage::text ? static_cast<double>(value.as<std::string_view>().size())
                                                     : 1;
  const auto time_per = [](double count) {
    return benchmark::Counter(count, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
  };
  state.counters["per_row"] = time_per(rows);
  state.counters["per_element"] = time_per(rows * std::max(1.0, elements));
}

void register_function(const Function& function) {
  for (const bool is_long : {false, true}) {
    const std::optional<Case> timed =
        function.examples.empty() ? std::nullopt : prepare(function.examples.front().expression, is_long);
    if (!timed) continue;
    const auto add = [&](std::string_view path, Index rows, bool with_nulls) {
      const std::string name =
          fmt::format("{}/{}/{}/{}", function.family, function.name, is_long ? "long" : "short", path);
      benchmark::RegisterBenchmark(name.c_str(), time_case, *timed, rows, with_nulls)->MinTime(0.005);
    };
    add("row", 1, false);
    add("batch", batch_rows, false);
    add("batch_with_nulls", batch_rows, true);
  }
}

}  // namespace
}  // namespace iskra

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::ranges::for_each(iskra::builtins().functions(), iskra::register_function);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
