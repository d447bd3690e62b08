// Functions that tell about the engine, a type or the user.
#include <pwd.h>
#include <unistd.h>

#include <array>

#include "expr/function.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

Function::Bind constant_text(string_view text, string_view shown_as = {}) {
  return [text, shown_as](Binding& binding) {
    if (!shown_as.empty()) binding.display = shown_as;
    return make_literal(text);
  };
}

NodePtr bind_user(Binding& /*binding*/) {
  std::array<char, 4096> texts{};
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &found);
  return make_literal<string_view>(found == nullptr ? std::to_string(geteuid()) : found->pw_name);
}

}  // namespace

void define_environment(FunctionRegistry& registry) {
  registry.define("typeof", "The name of a value's type. The value is not computed.")
      .parameters("expr")
      .example("typeof(array(1.5))", "array<decimal(2,1)>")
      .bind([](Binding& binding) { return make_literal<string_view>(binding.type(0).to_string()); });

  registry.define("version", "The version of Spark that iskra follows, a space, and `iskra`.")
      .parameters("")
      .example("version()", "4.1.2 iskra")
      .bind(constant_text("4.1.2 iskra"));

  registry.define("current_catalog", "The name of Spark's default catalog; iskra has no other.")
      .parameters("")
      .example("current_catalog()", "spark_catalog")
      .bind(constant_text("spark_catalog"));

  registry.define("current_schema", "The name of Spark's default database; iskra has no other.")
      .alias("current_database")
      .parameters("")
      .example("current_schema()", "default")
      .bind(constant_text("default", "current_schema()"));

  registry.define("current_user", "The name of the user who runs the process.")
      .alias("user")
      .alias("session_user")
      .parameters("")
      .example("length(current_user()) > 0", "true")
      .bind(bind_user);
}

}  // namespace iskra::inline functions
