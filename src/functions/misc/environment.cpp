// Functions that tell about the engine, a type or the user.
#include <pwd.h>
#include <unistd.h>

#include <array>

#include "expr/scalar.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

NodePtr bind_current_schema(Binding& binding) {
  binding.display = "current_schema()";
  return make_literal<string_view>(binding.settings().current_schema);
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
      .bind([](Binding& /*binding*/) { return make_literal<string_view>("4.1.2 iskra"); });

  registry.define("current_catalog", "The catalog in which a name without one is looked for.")
      .parameters("")
      .example("current_catalog()", "spark_catalog")
      .bind([](Binding& binding) { return make_literal<string_view>(binding.settings().current_catalog); });

  registry.define("current_schema", "The schema that `USE` has chosen.")
      .alias("current_database")
      .parameters("")
      .example("current_schema()", "default")
      .bind(bind_current_schema);

  registry.define("input_file_name", "The URI of the file that the row comes from, or '' where it comes from none.")
      .means(Meaning::input_file_name)
      .volatility(Volatility::per_run)
      .parameters("")
      .example("input_file_name() = ''", "true")
      .overload(scalar([] { return string_view(); }));

  registry.define("current_user", "The name of the user who runs the process.")
      .alias("user")
      .alias("session_user")
      .parameters("")
      .example("length(current_user()) > 0", "true")
      .bind(bind_user);
}

}  // namespace iskra::inline functions
