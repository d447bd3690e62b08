// Functions that choose among their arguments. Each computes an argument only for the rows that reach it.
#include "expr/call.h"
#include "expr/function.h"
#include "functions/predicate/comparison.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

/// Puts a result together from the values of several branches, each for rows of its own.
class Choice {
 public:
  explicit Choice(Call& call)
      : call_(call), open_(call.live()), branches_(call.arena().allocate<Branch>(call.count())) {}

  /// The rows that no branch has taken.
  [[nodiscard]] Mask open() const { return open_; }
  [[nodiscard]] bool is_done() const { return !any(open_, call_.size()); }

  void take(Mask rows, const Vector& value) {
    branches_[count_++] = {rows, value};
    open_ = without(call_.arena(), open_, rows, call_.size());
  }

  /// `rest` is the value of the rows that are still open.
  Vector finish(Vector rest) {
    // Selecting among lists copies their elements, so many of them are joined once instead.
    if (count_ > 2 && !is_flat(rest.storage)) return join(rest);
    while (count_-- > 0) rest = select(call_.arena(), branches_[count_].rows, branches_[count_].value, rest);
    return rest;
  }

  Vector finish() {
    return count_ > 0 && is_done() ? finish(branches_[--count_].value)
                                   : finish(null_vector(call_.arena(), call_.type(), call_.size()));
  }

 private:
  struct Branch {
    Mask rows;
    Vector value;
  };

  Vector join(const Vector& rest) {
    Arena& arena = call_.arena();
    const Index size = call_.size();
    Mask untaken = nullptr;
    for (std::size_t i = 0; i < count_; ++i) untaken = without(arena, untaken, branches_[i].rows, size);
    auto* pieces = arena.allocate<Vector>(count_ + 1);
    auto* sources = arena.allocate<Index>(size);
    Index next = 0;
    for (std::size_t i = 0; i <= count_; ++i) {
      const std::span<const Index> rows = rows_in(arena, i < count_ ? branches_[i].rows : untaken, size);
      pieces[i] = gather(arena, i < count_ ? branches_[i].value : rest, rows);
      for (const Index row : rows) sources[row] = next++;
    }
    return gather(arena, concatenate(arena, {pieces, count_ + 1}), {sources, static_cast<std::size_t>(size)});
  }

  Call& call_;
  Mask open_;
  Branch* branches_;
  std::size_t count_ = 0;
};

/// The arguments are pairs of a condition and a value, and perhaps a last value.
Vector choose_by_condition(Call& call) {
  Choice choice(call);
  for (std::size_t i = 0; i + 1 < call.count(); i += 2) {
    const Mask rows =
        both(call.arena(), choice.open(), true_rows(call.arena(), call.evaluate(i, choice.open())), call.size());
    if (!any(rows, call.size())) continue;
    choice.take(rows, call.evaluate(i + 1, rows));
    if (choice.is_done()) return choice.finish();
  }
  return call.count() % 2 == 0 ? choice.finish() : choice.finish(call.evaluate(call.count() - 1, choice.open()));
}

Vector choose_present(Call& call) {
  Choice choice(call);
  for (std::size_t i = 0;; ++i) {
    Vector value = call.evaluate(i, choice.open());
    const Mask present = present_rows(call.arena(), value);
    if (present == nullptr || i + 1 == call.count()) return choice.finish(value);
    value.valid = nullptr;
    choice.take(both(call.arena(), choice.open(), present, call.size()), value);
    if (choice.is_done()) return choice.finish();
  }
}

NodePtr bind_conditions(Binding& binding) {
  std::vector<std::size_t> values;
  for (std::size_t i = 0; i < binding.count(); ++i) {
    if (i % 2 == 1 || i + 1 == binding.count()) {
      values.push_back(i);
    } else if (!binding.type(i).is(Kind::boolean)) {
      if (!binding.type(i).is(Kind::null) || binding.name() != "if") binding.refuse_type(i, "BOOLEAN");
      binding.cast_argument(i, Kind::boolean);
    }
  }
  const Type type = binding.unify(values);
  binding.traits = {.lazy = true, .cheap = !type.is_nested(), .infallible = true};
  return binding.make(type, choose_by_condition);
}

/// `subject` is the name of the value that each condition is compared with, if any.
std::string display_case(std::span<const Bound> arguments, const std::string* subject) {
  std::string name = "CASE";
  for (; arguments.size() > 1; arguments = arguments.subspan(2)) {
    const std::string& condition = arguments[0].display;
    name +=
        fmt::format(" WHEN {} THEN {}", subject != nullptr ? fmt::format("({} = {})", *subject, condition) : condition,
                    arguments[1].display);
  }
  return name + (arguments.empty() ? "" : " ELSE " + arguments[0].display) + " END";
}

NodePtr bind_case(Binding& binding) {
  binding.display = display_case(std::span(binding.arguments).subspan(1), &binding.arguments[0].display);
  return binding.let({binding[0]}, [&](std::span<const NodePtr> subject) {
    std::vector<Bound> branches(binding.arguments.begin() + 1, binding.arguments.end());
    for (std::size_t i = 0; i + 1 < branches.size(); i += 2)
      branches[i].node = binding.call("=", {subject[0], binding[i + 1]});
    return binding.call("when", std::move(branches));
  });
}

NodePtr bind_coalesce(Binding& binding) {
  const Type type = binding.unify();
  binding.traits = {.lazy = true, .cheap = !type.is_nested(), .infallible = true};
  return binding.make(type, choose_present);
}

Function::Bind bind_extreme(bool greatest) {
  return [greatest](Binding& binding) {
    const Type type = binding.unify(false);
    binding.expect_orderable(type);
    binding.traits.cheap = is_number(storage_of(type));
    return binding.make(type, [greatest](Call& call) {
      Arena& arena = call.arena();
      Vector best = call[0];
      for (const Vector& next : call.arguments().subspan(1)) {
        Mask wins = less_rows(arena, greatest ? best : next, greatest ? next : best, call.live());
        if (best.valid != nullptr)
          wins = either(arena, wins, without(arena, nullptr, best.valid, best.size), best.size);
        best = select(arena, both(arena, wins, next.valid, best.size), next, best);
      }
      return best;
    });
  };
}

}  // namespace

void define_conditionals(FunctionRegistry& registry) {
  registry.define("if", "`then` where the condition is true, otherwise `otherwise`.")
      .parameters("condition, then, otherwise")
      .example("if(NULL, 'yes', 'no')", "no")
      .display("(IF({*}))")
      .bind(bind_conditions);

  registry
      .define("when", "`CASE WHEN condition THEN value ... [ELSE value] END`: the value of the first true condition.")
      .parameters("condition, value, more...")
      .example("CASE WHEN 2 > 3 THEN 'a' WHEN 2 > 1 THEN 'b' END", "b")
      .bind([](Binding& binding) {
        binding.display = display_case(binding.arguments, nullptr);
        return bind_conditions(binding);
      });

  registry.define("case", "`CASE subject WHEN key THEN value ... [ELSE value] END`: the value of the first equal key.")
      .parameters("subject, key, value, more...")
      .example("CASE 2 WHEN 1 THEN 'one' ELSE 'many' END", "many")
      .bind(bind_case);

  registry.define("coalesce", "The first value that is not NULL.")
      .parameters("value, more...")
      .example("coalesce(NULL, 4, 5)", "4")
      .bind(bind_coalesce);

  registry.define("nvl", "The value, or `fallback` where it is NULL.")
      .alias("ifnull")
      .parameters("value, fallback")
      .example("nvl(NULL, 'none')", "none")
      .bind(bind_coalesce);

  registry.define("nvl2", "`present` where the value is not NULL, otherwise `absent`.")
      .parameters("value, present, absent")
      .example("nvl2(0, 'some', 'none')", "some")
      .formula("if(value IS NOT NULL, present, absent)");

  registry.define("nullif", "The value, or NULL where it equals `other`.")
      .parameters("value, other")
      .example("nullif('', '')", "NULL")
      .formula("if(value = other, NULL, value)");

  registry.define("nullifzero", "The value, or NULL where it is 0.")
      .parameters("value")
      .example("nullifzero(0.0)", "NULL")
      .formula("nullif(value, 0)");

  registry.define("zeroifnull", "The value, or 0 where it is NULL.")
      .parameters("value")
      .example("zeroifnull(NULL)", "0")
      .formula("coalesce(value, 0)");

  registry.define("nanvl", "The value, or `fallback` where it is NaN.")
      .parameters("value, fallback")
      .example("nanvl(double('NaN'), 0)", "0.0")
      .bind([](Binding& binding) {
        if (binding.type(1).is(Kind::null) && binding.type(0).is(Kind::float32))
          binding.cast_argument(1, Kind::float32);
        binding.expect_one_of(0, {Kind::float64, Kind::float32});
        binding.expect_one_of(1, {Kind::float64, Kind::float32});
        return binding.formula("if(isnan(value), fallback, value)");
      });

  registry.define("greatest", "The greatest of the values, leaving out NULLs.")
      .parameters("first, second, more...")
      .example("greatest(3, NULL, 8)", "8")
      .accepts_null()
      .bind(bind_extreme(true));

  registry.define("least", "The least of the values, leaving out NULLs.")
      .parameters("first, second, more...")
      .example("least('b', 'a')", "a")
      .accepts_null()
      .bind(bind_extreme(false));
}

}  // namespace iskra::inline functions
