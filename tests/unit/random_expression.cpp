#include "random_expression.h"

#include <map>
#include <vector>

namespace iskra::testing {
namespace {

/// The forms of one type, which a letter names. In a form, `{a}` stands for an expression of type `a`, and `{a xi yd}`
/// for one that may also read the variables `x` of type `i` and `y` of type `d`.
struct Forms {
  std::vector<std::string_view> leaves;
  std::vector<std::string_view> calls;
};

const std::map<char, Forms>& forms() {
  static const std::map<char, Forms> table = {
      {'i',
       {{"i", "j", "1", "0", "-2", "st.p", "int(NULL)"},
        {"({i} + {i})",
         "({i} * {i})",
         "({i} % {i})",
         "-({i})",
         "size({a})",
         "size({m})",
         "array_max({a})",
         "array_min({a})",
         "element_at({a}, {i})",
         "get({a}, {i})",
         "{a}[{i}]",
         "{m}[{i}]",
         "{r}.p",
         "if({b}, {i}, {i})",
         "coalesce({i}, {i}, {i})",
         "nullif({i}, {i})",
         "greatest({i}, {i})",
         "int(array_position({a}, {i}))",
         "CASE {i} WHEN {i} THEN {i} WHEN {i} THEN {i} END",
         "aggregate({a}, {i}, (x, y) -> {i xi yi})",
         "aggregate({a}, {i}, (x, y) -> x + y)",
         "aggregate({n}, {r}, (x, y) -> {r xr ya}, z -> {i zr})",
         "try_cast({s} AS INT)"}}},
      {'d',
       {{"d", "0.5D", "double('NaN')"},
        {"({d} + {d})", "({d} / {i})", "array_max({f})", "array_min({f})", "get({f}, {i})", "least({d}, {d})",
         "double({i})", "aggregate({f}, {d}, (x, y) -> {d xd yd})", "aggregate({f}, {d}, (x, y) -> x + y)"}}},
      {'s',
       {{"s", "'a'", "st.q"},
        {"concat({s}, {s})", "array_join({t}, '-')", "array_max({t})", "get({t}, {i})", "string({a})", "reverse({s})",
         "if({b}, {s}, {s})", "aggregate({t}, {s}, (x, y) -> if({b xs ys}, x, y || '.'))"}}},
      {'b',
       {{"b", "true", "(i > 0)"},
        {"({i} < {i})", "({i} = {i})", "({d} >= {d})", "({s} <=> {s})", "({a} < {a})", "({r} = {r})", "({b} AND {b})",
         "({b} OR {b})", "(NOT {b})", "({a} IS NULL)", "({i} IN ({i}, {i}))", "({s} IN ('a', 'b', '', '1'))",
         "({i} BETWEEN {i} AND {i})", "exists({a}, x -> {b xi})", "forall({n}, y -> {b ya})",
         "array_contains({a}, {i})", "array_contains({f}, {d})", "arrays_overlap({a}, {a})"}}},
      {'a',
       {{"ai", "aj", "array(2, 1)"},
        {"transform({a}, x -> {i xi})",
         "transform({n}, (y, z) -> {i ya zi})",
         "filter({a}, (x, z) -> {b xi zi})",
         "zip_with({a}, {f}, (x, y) -> {i xi yd})",
         "array({i}, {i})",
         "concat({a}, {a})",
         "flatten({n})",
         "get({n}, {i})",
         "slice({a}, {i}, {i})",
         "reverse({a})",
         "sort_array({a}, false)",
         "array_sort({a}, (x, y) -> {i xi yi})",
         "array_sort({a}, (x, y) -> y - x)",
         "array_distinct({a})",
         "array_union({a}, {a})",
         "array_except({a}, {a})",
         "array_intersect({a}, {a})",
         "array_insert({a}, {i} % 9, {i})",
         "array_append({a}, {i})",
         "array_remove({a}, {i})",
         "array_compact({a})",
         "array_repeat({i}, {i} % 5)",
         "sequence({i} % 4, 3)",
         "map_values({m})",
         "{u}.p",
         "if({b}, {a}, {a})",
         "coalesce({a}, {a})",
         "CASE WHEN {b} THEN {a} WHEN {b} THEN {a} WHEN {b} THEN {a} END",
         "aggregate({a}, {a}, (x, y) -> slice({a xa yi}, 1, 9))"}}},
      {'f',
       {{"ad"},
        {"transform({a}, x -> {d xi})", "filter({f}, y -> {b yd})", "array_sort({f})", "array_distinct({f})",
         "CAST({a} AS ARRAY<DOUBLE>)"}}},
      {'t',
       {{"texts"},
        {"transform({a}, x -> {s xi})", "sort_array({t})", "array_union({t}, {t})", "{u}.q", "array({s}, {s})"}}},
      {'n',
       {{"aa"},
        {"transform({a}, x -> {a xi})", "filter({n}, y -> {b ya})", "array({a}, {a})", "sort_array({n})",
         "array_distinct({n})", "if({b}, {n}, {n})"}}},
      {'r', {{"st"}, {"struct({i} AS p, {s} AS q)", "get({u}, {i})", "array_max({u})", "coalesce({r}, {r})"}}},
      {'u',
       {{"sts"},
        {"transform({a}, x -> {r xi})", "filter({u}, y -> {b yr})", "array_sort({u})", "array_prepend({u}, {r})",
         "array_sort({u}, (x, y) -> CASE WHEN x.q < y.q THEN 1 WHEN x.q > y.q THEN -1 ELSE 0 END)"}}},
      {'m',
       {{"map(1, i, 2, j)"},
        {"map({i}, {i})", "map_from_entries(transform({a}, (x, z) -> (z, {i xi zi})))",
         "map_filter({m}, (x, y) -> {b xi yi})", "transform_keys({m}, (x, y) -> {i xi yi})",
         "transform_values({m}, (x, y) -> {i xi yi})", "map_zip_with({m}, {m}, (x, y, z) -> {i xi yi zi})",
         "map_concat({m}, {m})"}}},
  };
  return table;
}

using Pick = std::function<std::size_t(std::size_t)>;

std::string generate(const Pick& pick, char type, int depth, const std::map<char, char>& variables) {
  const Forms& own = forms().at(type);
  if (depth == 0 || pick(5) == 0) {
    std::string names;
    for (const auto& [name, variable_type] : variables) names.append(variable_type == type ? 1 : 0, name);
    return !names.empty() && pick(3) != 0 ? std::string(1, names[pick(names.size())])
                                          : std::string(own.leaves[pick(own.leaves.size())]);
  }
  std::string text;
  for (std::string_view form = own.calls[pick(own.calls.size())]; !form.empty(); form.remove_prefix(1)) {
    if (form.front() != '{') {
      text += form.front();
      continue;
    }
    const char wanted = form[1];
    std::map<char, char> inner = variables;
    for (form.remove_prefix(2); form.front() == ' '; form.remove_prefix(3)) inner[form[1]] = form[2];
    text += generate(pick, wanted, depth - 1, inner);
  }
  return text;
}

}  // namespace

std::string random_expression(const Pick& pick, int depth) {
  return generate(pick, std::next(forms().begin(), static_cast<std::ptrdiff_t>(pick(forms().size())))->first, depth,
                  {});
}

}  // namespace iskra::testing
