#include "expr/binding.h"

#include <fmt/format.h>

#include <numeric>

#include "expr/function.h"
#include "types/coercion.h"

namespace iskra::inline expr {
namespace {

/// The type of this kind to which Spark casts an argument.
Type target_of_kind(const Type& argument, Kind kind) {
  if (kind != Kind::decimal) return kind;
  return argument.is_numeric() ? decimal_type_for(argument) : Type::decimal(38, 18);
}

std::string kind_name(Kind kind) {
  const std::string name = Type(kind).to_sql();
  return name.substr(0, name.find_first_of("(<"));
}

}  // namespace

Binding::Binding(const Function& function, std::string name, const Settings& settings, Span span)
    : traits(function.traits),
      function_(function),
      name_(std::move(name)),
      settings_(settings),
      span_(std::move(span)) {
  traits.lenient = traits.lenient || (function.is_lenient_in_legacy && settings.is_legacy());
}

const NodePtr& Binding::operator[](std::size_t argument) const {
  expect_count(argument + 1, many);
  if (!arguments[argument].node) {
    refuse("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
           fmt::format("`{}` takes no lambda as argument {}.", name_, argument + 1));
  }
  return arguments[argument].node;
}

void Binding::expect_count(std::size_t least, std::size_t most) const {
  if (count() >= least && count() <= most) return;
  const std::string wanted = least == most  ? fmt::format("{}", least)
                             : most == many ? fmt::format("at least {}", least)
                                            : fmt::format("{} to {}", least, most);
  const bool is_one = least == 1 && (most == 1 || most == many);
  const std::string usage = function_.parameter_list ? fmt::format(": {}({})", name_, *function_.parameter_list) : "";
  refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
         fmt::format("`{}` takes {} argument{}, not {}{}.", name_, wanted, is_one ? "" : "s", count(), usage));
}

void Binding::expect(std::size_t argument, const Type& type) {
  if (this->type(argument) == type) return;
  if (!can_cast_implicitly(this->type(argument), type, mode())) refuse_type(argument, type.to_sql());
  cast_argument(argument, type);
}

const Type& Binding::expect_one_of(std::size_t argument, std::initializer_list<Kind> kinds) {
  const Type& actual = type(argument);
  for (const Kind kind : kinds) {
    if (actual.is(kind)) return actual;
  }
  std::string expected;
  for (const Kind kind : kinds) {
    const Type target = target_of_kind(actual, kind);
    if (can_cast_implicitly(actual, target, mode())) {
      cast_argument(argument, target);
      return type(argument);
    }
    expected += (expected.empty() ? "" : " or ") + kind_name(kind);
  }
  refuse_type(argument, expected);
}

const Type& Binding::expect_numeric(std::size_t argument) {
  if (type(argument).is(Kind::string) || type(argument).is(Kind::null)) cast_argument(argument, Kind::float64);
  if (!type(argument).is_numeric()) refuse_type(argument, "a number");
  return type(argument);
}

const Type& Binding::expect_kind(std::size_t argument, Kind kind) const {
  if (!type(argument).is(kind)) refuse_type(argument, kind_name(kind));
  return type(argument);
}

void Binding::expect_orderable(const Type& type) const {
  if (type.is_orderable()) return;
  refuse("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
         fmt::format("`{}` compares values, and {} values cannot be compared.", name_, type.to_sql()));
}

Type Binding::unify(std::span<const std::size_t> positions, bool promote_strings) {
  std::vector<Type> types;
  types.reserve(positions.size());
  for (const std::size_t position : positions) types.push_back(type(position));
  if (types.empty()) return Kind::null;
  const std::optional<Type> common = wider_type(types, mode(), promote_strings);
  if (!common) {
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(types.size(), 10); ++i)
      list += (i == 0 ? "" : ", ") + types[i].to_sql();
    refuse("DATATYPE_MISMATCH.DATA_DIFF_TYPES",
           fmt::format("The values of `{}` have no common type: {}.", name_, list));
  }
  for (const std::size_t position : positions) cast_argument(position, *common);
  return *common;
}

Type Binding::unify(bool promote_strings) {
  std::vector<std::size_t> positions(count());
  std::ranges::iota(positions, 0);
  return unify(positions, promote_strings);
}

void Binding::refuse(std::string_view condition, std::string_view message) const {
  throw Error(condition, message, span_);
}

void Binding::refuse_type(std::size_t argument, std::string_view expected) const {
  const std::string_view text =
      span_.source ? std::string_view(*span_.source).substr(span_.begin, span_.end - span_.begin) : "";
  const bool may_mean_column = arguments[argument].is_literal && type(argument).is(Kind::string) && text.contains('"');
  refuse(
      "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
      fmt::format("Argument {} of `{}` must be {}, not {}.{}", argument + 1, name_, expected, type(argument).to_sql(),
                  may_mean_column ? " Double quotes make a string; a column's name takes `backticks` or none." : ""));
}

Cell Binding::expect_constant(std::size_t argument, std::string_view condition) {
  if (!(*this)[argument]->is_foldable()) {
    refuse(condition, fmt::format("Argument {} of `{}` must be a constant.", argument + 1, name_));
  }
  arguments[argument].node = compute(arguments[argument].node);
  return arguments[argument].node->constant();
}

void Binding::consume(std::size_t argument) {
  consumed_.push_back((*this)[argument]);
  arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(argument));
}

std::vector<NodePtr> Binding::nodes() const {
  std::vector<NodePtr> nodes;
  nodes.reserve(count());
  for (std::size_t i = 0; i < count(); ++i) nodes.push_back((*this)[i]);
  return nodes;
}

Node Binding::draft(decltype(Node::form) form, Type type) const {
  return {.form = std::move(form),
          .arguments = nodes(),
          .type = std::move(type),
          .name = function_.name,
          .consumed = consumed_,
          .span = span_};
}

NodePtr Binding::make(Type type, Kernel kernel) const {
  return finish(
      draft(FunctionCall{std::move(kernel), traits, function_.meaning, function_.is_commutative}, std::move(type)));
}

NodePtr Binding::call(std::string_view function, std::initializer_list<NodePtr> operands) {
  std::vector<Bound> bound;
  for (const NodePtr& operand : operands) bound.push_back({operand});
  return call(function, std::move(bound));
}

void Binding::cast_argument(std::size_t argument, const Type& type) {
  if (this->type(argument) != type) arguments[argument].node = cast(arguments[argument].node, type);
}

std::string Binding::displayed_arguments(std::size_t first) const {
  std::string list;
  for (std::size_t i = first; i < count(); ++i) list.append(i == first ? "" : ", ").append(arguments[i].display);
  return list;
}

}  // namespace iskra::inline expr
