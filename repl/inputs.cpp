#include "inputs.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/names.h"
#include "expr/program.h"
#include "io/output_file.h"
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

void spool_pipes(std::vector<TableArgument>& tables) {
  for (TableArgument& table : tables) {
    std::error_code ignored;
    if (table.path != "-" && !std::filesystem::is_fifo(table.path, ignored)) continue;
    const int pipe = table.path == "-" ? STDIN_FILENO : ::open(table.path.c_str(), O_RDONLY);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
    std::vector<char> piece(1 << 16);
    for (ssize_t size = -1; size != 0;) {
      size = copy ? ::read(pipe, piece.data(), piece.size()) : -1;
      if (size < 0)
        throw Error("FAILED_READ_FILE",
                    "Cannot read " + table.path + ": " + std::generic_category().message(errno) + ".");
      write_fully(fileno(copy.get()), {piece.data(), static_cast<std::size_t>(size)}, "a temporary file");
    }
    // The copy takes the pipe's descriptor, and lives as long as the program.
    ::dup2(fileno(copy.get()), pipe);
    if (const std::string_view format = format_of_extension(table.path); !format.empty())
      table.options.insert(table.options.begin(), "format=" + std::string(format));
    table.path = pipe == STDIN_FILENO ? "/dev/stdin" : "/dev/fd/" + std::to_string(pipe);
  }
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
