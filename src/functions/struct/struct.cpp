// Makes structs and reads their fields.
#include <algorithm>

#include "base/names.h"
#include "expr/call.h"
#include "expr/function.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

NodePtr make_struct(Binding& binding, std::vector<Field> fields) {
  const auto kernel = [](Call& call) { return record_vector(call.arguments().data(), call.count(), call.size()); };
  const Traits traits{.accepts_null = Traits::every_argument, .cheap = true};
  Node node =
      binding.draft(FunctionCall{kernel, traits, Meaning::struct_constructor}, Type::structure(std::move(fields)));
  // The fields' names are in the type, so `struct` and `named_struct` give the same node.
  node.name = "struct";
  node.consumed.clear();
  return finish(std::move(node));
}

NodePtr bind_struct(Binding& binding) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < binding.count(); ++i) {
    const std::string& label = binding.arguments[i].label;
    fields.push_back({label.empty() ? fmt::format("col{}", i + 1) : label, binding.type(i)});
  }
  return make_struct(binding, std::move(fields));
}

NodePtr bind_named_struct(Binding& binding) {
  if (binding.count() % 2 != 0) {
    binding.refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`named_struct` takes pairs of a name and a value.");
  }
  std::vector<Field> fields;
  std::vector<Bound> values;
  for (std::size_t i = 0; i < binding.count(); i += 2) {
    constexpr std::string_view condition = "DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING";
    const Cell name = binding.expect_constant(i, condition);
    if (!binding.type(i).is(Kind::string) || name.is_null())
      binding.refuse(condition, "A field's name must be a string.");
    fields.push_back({std::string(name.as<std::string_view>()), binding.type(i + 1)});
    values.push_back(binding.arguments[i + 1]);
  }
  binding.arguments = std::move(values);
  return make_struct(binding, std::move(fields));
}

std::size_t find_field(const Binding& binding, std::span<const Field> fields, std::string_view name) {
  const auto is_meant = [&](const Field& field) { return binding.settings().names_match(field.name, name); };
  const auto found = std::ranges::find_if(fields, is_meant);
  if (found == fields.end()) {
    std::vector<std::string> names(fields.size());
    std::ranges::transform(fields, names.begin(), &Field::name);
    binding.refuse("FIELD_NOT_FOUND",
                   fmt::format("{} has no field `{}`.{}", binding.type(0).to_sql(), name, suggestion(name, names)));
  }
  if (std::any_of(found + 1, fields.end(), is_meant)) {
    binding.refuse("AMBIGUOUS_REFERENCE_TO_FIELDS", fmt::format("More than one field is named `{}`.", name));
  }
  return static_cast<std::size_t>(found - fields.begin());
}

NodePtr bind_field(Binding& binding) {
  const Type base = binding.type(0);
  const std::string name(binding.expect_constant(1).as<std::string_view>());
  const bool through_array = base.is(Kind::array) && base.element().is(Kind::structure);

  if (base.is(Kind::array) && !through_array) {
    binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                   fmt::format("The elements of {} have no field `{}`.", base.to_sql(), name));
  }
  if (!through_array && !base.is(Kind::structure)) {
    binding.refuse("INVALID_EXTRACT_BASE_FIELD_TYPE",
                   fmt::format("A value of type {} has no field `{}`.", base.to_sql(), name));
  }
  const std::span<const Field> fields = (through_array ? base.element() : base).fields();
  const std::size_t position = find_field(binding, fields, name);
  // As in Spark, the other fields of a struct that is made on the spot are not computed, so they cannot fail.
  const Node& made = *binding[0];
  if (made.meaning() == Meaning::struct_constructor && !made.relational) return made.arguments[position];

  binding.arguments[1].node = make_literal(static_cast<std::int32_t>(position));
  binding.consume(1);
  binding.traits = {.accepts_null = Traits::every_argument, .takes_constants = true, .cheap = true};
  if (!through_array) {
    return binding.make(fields[position].type,
                        [position](Call& call) { return field_of(call.arena(), call[0], position); });
  }
  return binding.make(Type::array(fields[position].type), [position](Call& call) {
    Vector lists = call[0];
    lists.children = new (call.arena().allocate<Vector>(1)) Vector(field_of(call.arena(), lists.elements(), position));
    return lists;
  });
}

}  // namespace

void define_structs(FunctionRegistry& registry) {
  registry
      .define("struct", "A struct of the values. A field is named after its alias or column, or else col1, col2 ...")
      .parameters("value...")
      .example("struct(0 AS idx, 'a' AS val).val", "a")
      .bind(bind_struct);

  registry.define("named_struct", "A struct from pairs of a constant name and a value.")
      .parameters("name_and_value...")
      .example("named_struct('x', 3, 'y', 4)", "{3, 4}")
      .bind(bind_named_struct);

  registry.define(".", "A struct's field, or that field of each struct in an array.")
      .means(Meaning::field)
      .parameters("struct, field")
      .example("array(struct(1 AS x), struct(5 AS x)).x", "[1, 5]")
      .display("{0}.{1}")
      .bind(bind_field);
}

}  // namespace iskra::inline functions
