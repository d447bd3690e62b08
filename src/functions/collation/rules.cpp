// What each function does where an argument has a collation. A function that is not named here ignores it: a text
// that it makes is a plain STRING, and a value that it passes on keeps its type.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "expr/collation.h"
#include "expr/scalar.h"
#include "functions/collation/strings.h"
#include "types/transform.h"
#include "vector/compare.h"

namespace iskra::inline functions {
namespace {

using Bind = Function::Bind;
using Names = std::initializer_list<std::string_view>;

Bind usual_binder(const Function& function) {
  if (function.binder) return function.binder;
  return [&function](Binding& binding) { return apply_best(binding, function.overloads); };
}

/// `group(position, count)` numbers the groups of arguments that share a collation: 0 or 1.
template <class Group>
std::function<void(Binding&)> unify_groups(Group group, bool renames = true) {
  return [=](Binding& binding) {
    std::array<std::vector<std::size_t>, 2> groups;
    for (std::size_t i = 0; i < binding.count(); ++i) groups.at(group(i, binding.count())).push_back(i);
    for (const auto& positions : groups) unify_collations(binding, positions, renames);
  };
}

std::size_t one_group(std::size_t /*position*/, std::size_t /*count*/) { return 0; }

void use_key(Binding& binding, std::size_t argument) {
  expect_determinate(binding.type(argument));
  binding.arguments[argument].node = collation_key(binding[argument]);
}

/// Values that can be compared have the same collations. For others, the usual binder finds Spark's error.
void use_keys(Binding& binding) {
  for (std::size_t i = 0; i < binding.count(); ++i) {
    if (!binding.type(i).contains(Kind::string) && !binding.type(i).is(Kind::null)) return;
  }
  for (std::size_t i = 0; i < binding.count(); ++i) use_key(binding, i);
}

/// Gives the strings of the result the collation of the first string among the arguments.
Bind keeping_collation(Bind bind) {
  return [bind = std::move(bind)](Binding& binding) {
    const auto first = std::ranges::find_if(binding.arguments, [](const Bound& argument) {
      return argument.node && argument.node->type.contains(Kind::string);
    });
    Type string = first->node->type;
    while (string.is_nested()) string = Type(string.fields().front().type);
    const NodePtr result = bind(binding);
    return result->type.has_collation() || !string.is(Kind::string)
               ? result
               : binding.cast(result, with_strings(result->type, string));
  };
}

/// For each of the keys in `picked`, the first of `values` that has it.
NodePtr values_with_keys(Binding& binding, const NodePtr& picked, const NodePtr& values) {
  const auto body = [](Call&, Builder& out, Cell wanted, Cell keys, Cell originals) {
    const auto less = [](Cell left, Cell right) { return compare(left, right) < 0; };
    std::map<Cell, Index, decltype(less)> firsts;
    checked_loop(0, keys.length(), [&](Index i) { firsts.emplace(keys.element(i), i); });
    for (Index i = 0; i < wanted.length(); ++i)
      out.elements().append_cell(originals.element(firsts.at(wanted.element(i))));
    out.close();
  };
  binding.arguments = {{picked}, {collation_key(values)}, {values}};
  return apply(binding, scalar(body), values->type);
}

/// A function that picks among the elements of arrays picks among their keys.
Bind picking_by_keys(Bind bind, bool gives_array) {
  return [=](Binding& binding) {
    if (!binding.type(0).is(Kind::array)) return bind(binding);
    binding.unify(false);
    return binding.let(binding.nodes(), [&](std::span<const NodePtr> arrays) {
      for (std::size_t i = 0; i < arrays.size(); ++i) binding.arguments[i].node = arrays[i];
      use_keys(binding);
      const NodePtr picked = bind(binding);
      const NodePtr all = arrays.size() == 1 ? arrays[0] : binding.call("concat", {arrays[0], arrays[1]});
      if (gives_array) return values_with_keys(binding, picked, all);
      const NodePtr listed = binding.call("array_compact", {binding.call("array", {picked})});
      return binding.call("get", {values_with_keys(binding, listed, all), make_literal(0)});
    });
  };
}

Bind searching(const SearchingFunction& function) {
  return keeping_collation([bind = function.bind](Binding& binding) {
    const auto first = std::ranges::find_if(binding.arguments,
                                            [](const Bound& argument) { return argument.node->type.has_collation(); });
    const Type string = first->node->type;
    expect_determinate(
        string, binding.name() == "split_part" ? "INDETERMINATE_COLLATION" : "INDETERMINATE_COLLATION_IN_EXPRESSION");
    const Collation& collation = Collation::of(string);
    // ICU's search cannot ignore accents and yet heed case.
    if (collation.rules().ignores_accents && !collation.rules().ignores_case && binding.name() != "find_in_set") {
      binding.refuse_type(first - binding.arguments.begin(), "a STRING that heeds accents or ignores case");
    }
    return bind(binding, collation);
  });
}

/// Patterns work under UTF8_LCASE, by ignoring case, and under no other collation.
Bind matching(Bind bind, bool is_regex) {
  return keeping_collation([=](Binding& binding) {
    for (std::size_t i = 0; i < 2; ++i) {
      expect_determinate(binding.type(i));
      const std::string name = binding.type(i).collation();
      if (name != "UTF8_BINARY" && name != "UTF8_LCASE")
        binding.refuse_type(i, "a STRING of UTF8_BINARY or UTF8_LCASE");
    }
    if (!binding.type(0).has_collation()) return bind(binding);
    for (std::size_t i = 0; i < binding.count(); ++i) {
      if (binding.type(i).is(Kind::string)) binding.cast_argument(i, Kind::string);
      const bool is_escape = i == 2 && binding.name() == "like";
      if (!is_regex && !is_escape) binding.arguments[i].node = binding.call("lower", {binding[i]});
    }
    if (is_regex)
      binding.arguments[1].node = binding.call("concat", {make_literal<std::string_view>("(?iu)"), binding[1]});
    return bind(binding);
  });
}

void define_unifying(FunctionRegistry& registry) {
  for (const auto name : Names{"=",
                               "<>",
                               "<",
                               ">",
                               "<=",
                               ">=",
                               "<=>",
                               "in",
                               "if",
                               "when",
                               "coalesce",
                               "greatest",
                               "least",
                               "array",
                               "concat",
                               "concat_ws",
                               "elt",
                               "lpad",
                               "rpad",
                               "overlay",
                               "mask",
                               "levenshtein",
                               "regexp_replace",
                               "lag",
                               "lead",
                               "array_join",
                               "array_append",
                               "array_insert",
                               "array_contains",
                               "array_position",
                               "array_remove",
                               "arrays_overlap",
                               "array_union",
                               "array_intersect",
                               "array_except",
                               "map_concat",
                               "to_number",
                               "try_to_number"}) {
    registry.defined(name).collated.unify = unify_groups(one_group);
  }
  for (const SearchingFunction& function : searching_functions()) {
    registry.defined(function.name).collated.unify = unify_groups(one_group);
  }
  // Spark names these before it rewrites them into the ones above.
  for (const auto name : Names{"equal_null", "nvl", "btrim", "array_prepend"}) {
    registry.defined(name).collated.unify = unify_groups(one_group, false);
  }
  // To Spark, even a literal in these two is as firm as a column.
  registry.defined("between").collated.unify = registry.defined("nullif").collated.unify = [](Binding& binding) {
    for (Bound& argument : binding.arguments) {
      argument.collation_strength = std::max(argument.collation_strength, CollationStrength::implicit);
    }
    unify_groups(one_group, false)(binding);
  };
  registry.defined("nvl2").collated.unify =
      unify_groups([](std::size_t i, std::size_t) { return i == 0 ? 0 : 1; }, false);
  registry.defined("map").collated.unify = unify_groups([](std::size_t i, std::size_t) { return i % 2; });
  // The subject and the keys are one group, and the values the other.
  registry.defined("case").collated.unify =
      unify_groups([](std::size_t i, std::size_t count) { return i == 0 || (i % 2 == 1 && i + 1 < count) ? 0 : 1; });
}

void define_comparing(FunctionRegistry& registry) {
  const auto amend = [&registry](Names names, const std::function<Bind(Bind)>& wrap) {
    for (const std::string_view name : names)
      registry.defined(name).collated.bind = wrap(usual_binder(registry.defined(name)));
  };
  const auto after = [](const std::function<void(Binding&)>& prepare) {
    return [prepare](const Bind& bind) -> Bind {
      return [=](Binding& binding) {
        prepare(binding);
        return bind(binding);
      };
    };
  };
  const auto instead = [&registry](std::string_view name, Bind bind) {
    registry.defined(name).collated.bind = std::move(bind);
  };
  const auto formula = [&](std::string_view name, std::string_view sql) {
    instead(name, [sql](Binding& binding) { return binding.formula(sql); });
  };

  amend({"=", "<>", "<", ">", "<=", ">=", "<=>", "equal_null", "in", "array_contains", "array_position",
         "arrays_overlap"},
        after(use_keys));
  amend({"approx_count_distinct"}, after([](Binding& binding) { use_key(binding, 0); }));
  amend({"min", "max"}, [](const Bind& bind) -> Bind {
    return [bind](Binding& binding) {
      // The values are chosen by their last argument.
      binding.arguments.push_back({binding[0]});
      use_key(binding, 1);
      return bind(binding);
    };
  });
  amend({"min_by", "max_by"}, after([](Binding& binding) { use_key(binding, 1); }));
  amend({"[]", "element_at", "try_element_at", "map_contains_key"}, after([](Binding& binding) {
          if (!binding.type(0).is(Kind::map) || !binding.type(0).key().has_collation()) return;
          // Only the subscript gives its key the map's collation.
          if (binding.name() == "[]") binding.expect(1, binding.type(0).key());
          if (!binding.type(1).same_shape(binding.type(0).key())) return;
          for (Bound& argument : binding.arguments) argument.node = collation_key(argument.node);
        }));
  amend({"array_distinct", "array_union", "array_intersect", "array_except"},
        [](Bind bind) { return picking_by_keys(std::move(bind), true); });
  amend({"array_min", "array_max"}, [](Bind bind) { return picking_by_keys(std::move(bind), false); });
  for (const auto& [name, extreme] : {std::pair("least", "array_min"), std::pair("greatest", "array_max")}) {
    instead(name, [extreme](Binding& binding) {
      binding.unify(false);
      return binding.call(extreme, {binding.call("array", binding.arguments)});
    });
  }
  formula("array_remove", "if(value IS NULL, NULL, filter(array, each -> NOT each <=> value))");
  formula("sort_array",
          "array_sort(array, (l, r) -> if(ascending, 1, -1) * "
          "CASE WHEN l <=> r THEN 0 WHEN l IS NULL THEN -1 WHEN r IS NULL THEN 1 WHEN l < r THEN -1 ELSE 1 END)");
  amend({"array_sort"}, [](const Bind& bind) -> Bind {
    return [bind](Binding& binding) {
      if (binding.count() > 1) return bind(binding);
      // The usual binder checks the argument, and names the call.
      bind(binding);
      return binding.formula(
          "array_sort(array, (l, r) -> "
          "CASE WHEN l <=> r THEN 0 WHEN l IS NULL THEN 1 WHEN r IS NULL THEN -1 WHEN l < r THEN -1 ELSE 1 END)");
    };
  });
  instead("map_zip_with", [bind = usual_binder(registry.defined("map_zip_with"))](Binding& binding) {
    if (binding.type(0).is(Kind::map) && binding.type(0).key().has_collation())
      throw not_implemented("`map_zip_with` on collated keys");
    return bind(binding);
  });

  amend({"like", "likeany", "likeall", "notlikeany", "notlikeall"},
        [](Bind bind) { return matching(std::move(bind), false); });
  amend({"rlike", "regexp_extract", "regexp_extract_all", "regexp_substr", "regexp_count", "regexp_instr",
         "regexp_replace", "split"},
        [](Bind bind) { return matching(std::move(bind), true); });
  for (const SearchingFunction& function : searching_functions()) instead(function.name, searching(function));
  amend({"concat",
         "concat_ws",
         "elt",
         "lpad",
         "rpad",
         "overlay",
         "mask",
         "array_join",
         "upper",
         "lower",
         "initcap",
         "substring",
         "left",
         "right",
         "repeat",
         "reverse",
         "hex",
         "conv",
         "format_string",
         "sentences",
         "make_valid_utf8",
         "validate_utf8",
         "try_validate_utf8"},
        keeping_collation);
}

}  // namespace

void define_collation_rules(FunctionRegistry& registry) {
  define_unifying(registry);
  define_comparing(registry);
}

}  // namespace iskra::inline functions
