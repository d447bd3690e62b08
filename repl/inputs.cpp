#include "inputs.h"

#include "base/names.h"
#include "expr/program.h"
#include "syntax/parse.h"

namespace iskra {

std::shared_ptr<const TableFile> add_table(Session& session, const TableArgument& table) {
  FileSpec spec{.path = table.path, .friendly = true};
  for (const std::string& option : table.options) {
    const std::size_t equals = option.find('=');
    const std::string key = ascii_lower(option.substr(0, equals));
    const std::string value = option.substr(equals + 1);
    if (key == "format") {
      spec.format = value;
    } else if (key == "schema") {
      const Type columns = parse_type(value);
      if (!columns.is(Kind::structure)) throw Error("INVALID_SCHEMA", "A schema looks like `id INT, name STRING`.");
      spec.columns.emplace(columns.fields().begin(), columns.fields().end());
    } else {
      spec.options[key] = value;
    }
  }
  QueryContext context(session.options());
  const InterruptScope interrupts(context);
  auto file = open_file(spec, session.settings(), context);
  session.add_table(table.name, file);
  return file;
}

Parameters bind_parameters(const Session& session, const std::map<std::string, std::string>& literals) {
  QueryContext context(session.options());
  Parameters parameters;
  for (const auto& [name, text] : literals) {
    const NodePtr value = Binder(session.catalog(), context).bind(*parse_expression(text), {});
    if (!value->is_foldable()) throw Error("INVALID_SQL_ARG", "The value of `:" + name + "` is no literal.");
    parameters[ascii_lower(name)] = compute_constant(value, context);
  }
  return parameters;
}

}  // namespace iskra
