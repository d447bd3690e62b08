// iskra._native: the C++ API, for the package beside it.
#include <iskra/iskra.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "interrupt.h"
#include "values.h"

namespace iskra::python {
namespace {

namespace nb = nanobind;

constexpr const char* stream_capsule = "arrow_array_stream";

template <class Struct>
Struct& in_capsule(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return *static_cast<Struct*>(pointer);
}

template <class Source>
nb::capsule export_stream(const Source& source, nb::handle /*requested_schema*/) {
  return {std::make_unique<ArrowArrayStream>(source.to_arrow()).release(), stream_capsule, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(pointer));
            if (stream->release != nullptr) stream->release(stream.get());
          }};
}

nb::object stream_of(nb::handle source) {
  if (!nb::hasattr(source, "__arrow_c_stream__")) {
    throw Error("UNSUPPORTED_DATATYPE",
                std::string("A table needs __arrow_c_stream__, which this lacks: ") + nb::inst_name(source).c_str());
  }
  return source.attr("__arrow_c_stream__")();
}

/// The rows of an iskra.Table, which need no conversion.
const Table* own_table(nb::handle source) {
  const nb::object native = nb::getattr(source, "_native", nb::none());
  return nb::isinstance<Table>(native) ? nb::cast<const Table*>(native) : nullptr;
}

void add_table(Context& context, std::string_view name, nb::handle source) {
  if (const Table* table = own_table(source)) return context.add_table(name, *table);
  const nb::object capsule = stream_of(source);
  auto& stream = in_capsule<ArrowArrayStream>(capsule, stream_capsule);
  const nb::gil_scoped_release release;  // the producer may need it on another thread
  context.add_table(name, stream);
}

Schema import_schema(nb::handle source) {
  if (!nb::hasattr(source, "__arrow_c_schema__")) return schema_from_sql(nb::str(source).c_str());
  return schema_from_arrow(in_capsule<ArrowSchema>(source.attr("__arrow_c_schema__")(), "arrow_schema"));
}

/// Reads an iskra.Context.
Options options_of(nb::handle context) {
  const std::string mode = nb::str(context.attr("mode")).c_str();
  if (mode != "standard" && mode != "ansi" && mode != "legacy") {
    throw Error("INVALID_CONF_VALUE", "The mode is 'standard', 'ansi' or 'legacy', not '" + mode + "'.");
  }
  Options options{.mode = mode == "standard" ? Mode::standard
                          : mode == "ansi"   ? Mode::ansi
                                             : Mode::legacy,
                  .time_zone = nb::str(context.attr("time_zone")).c_str(),
                  .threads = nb::cast<int>(context.attr("threads")),
                  .allow_files = nb::cast<bool>(context.attr("allow_files"))};
  const std::string dialect = nb::str(context.attr("dialect")).c_str();
  if (dialect != "spark" && dialect != "databricks") {
    throw Error("INVALID_CONF_VALUE", "The dialect is 'spark' or 'databricks', not '" + dialect + "'.");
  }
  options.dialect = dialect == "spark" ? Dialect::spark : Dialect::databricks;
  options.allow_writes = nb::cast<bool>(context.attr("allow_writes"));
  if (const nb::object variables = context.attr("variables"); !variables.is_none()) {
    for (const auto [name, value] : nb::cast<nb::dict>(variables))
      options.variables[nb::str(name).c_str()] = nb::str(value).c_str();
  }
  options.limits.memory = nb::cast<std::size_t>(context.attr("memory_limit"));
  if (const auto seconds = nb::cast<std::optional<double>>(context.attr("timeout")))
    options.limits.timeout.emplace(*seconds);
  if (const nb::object now = context.attr("now"); !now.is_none()) {
    options.now =
        to_value(now, Kind::timestamp, {options.time_zone}).as<std::chrono::sys_time<std::chrono::microseconds>>();
  }
  return options;
}

std::vector<std::pair<std::string, std::string>> described(const Schema& schema) {
  std::vector<std::pair<std::string, std::string>> columns;
  for (const Field& field : schema) columns.emplace_back(field.name, field.type.to_sql());
  return columns;
}

/// Threads of the engine call it and drop it, so each takes the GIL first.
HostFunction host_function(nb::handle definition, const Conversion& conversion) {
  const std::shared_ptr<nb::object> callable(std::make_unique<nb::object>(definition.attr("function")).release(),
                                             [](nb::object* own) {
                                               const nb::gil_scoped_acquire gil;
                                               const std::unique_ptr<nb::object> dropped(own);
                                             });
  HostFunction function{.result = type_from_sql(nb::str(definition.attr("returns")).c_str()),
                        .purity = nb::cast<bool>(definition.attr("pure")) ? Purity::pure : Purity::impure};
  for (const Field& parameter : import_schema(definition.attr("parameters")))
    function.parameters.push_back({parameter.type, true});
  function.body = [callable, conversion, result = function.result](std::span<const Value> arguments) {
    const nb::gil_scoped_acquire gil;
    try {
      nb::list objects;
      for (const Value& argument : arguments) objects.append(to_object(argument));
      return to_value((*callable)(*objects), result, conversion);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_KeyboardInterrupt)) throw std::runtime_error(error.what());
      PyErr_SetInterrupt();
      throw Error("QUERY_CANCELLED", "The work was cancelled.");
    }
  };
  return function;
}

/// A context with the functions of an iskra.Context.
Context context_of(nb::handle settings, const Options& options) {
  Context context(options);
  for (const auto [name, definition] : nb::cast<nb::dict>(settings.attr("_defined")()))
    context.define(nb::str(name).c_str(), host_function(definition, {options.time_zone}));
  return context;
}

CallLimits limits_of(std::optional<double> timeout) {
  using Clock = std::chrono::steady_clock;
  constexpr double most_seconds = 1e9;
  if (!timeout) return {};
  if (!(*timeout >= 0)) throw Error("INVALID_CONF_VALUE", "A timeout is a number of seconds.");
  const std::chrono::duration<double> seconds(std::min(*timeout, most_seconds));
  return {.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(seconds)};
}

/// An Expression or an ExpressionSet, and the means to give it Python's data.
template <class Native>
struct Compiled {
  Compiled(CancelToken token, Conversion rules, const Native& compiled)
      : cancel(std::move(token)), conversion(std::move(rules)), native(compiled) {
    const Schema inputs = native.inputs();
    for (const Field& column : native.schema()) {
      keys.push_back(std::ranges::contains(inputs, column) ? nb::str(column.name.c_str()) : nb::object());
    }
  }

  /// Gives `work(values)` for a dict.
  template <class Work>
  auto on_row(const nb::dict& objects, Work work) const {
    std::vector<Value> values(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!keys[i].is_valid()) continue;
      const Field& column = native.schema()[i];
      const nb::object object = nb::borrow(PyDict_GetItem(objects.ptr(), keys[i].ptr()));
      if (!object.is_valid()) throw Error("UNRESOLVED_COLUMN", "The row has no `" + column.name + "`.");
      values[i] = to_value(object, column.type, conversion);
    }
    return interruptibly(cancel, [&] { return work(std::span<const Value>(values)); });
  }

  /// Gives `work(table)` or `work(stream)`.
  template <class Work>
  auto on_table(nb::handle source, Work work) const {
    if (const Table* table = own_table(source)) return interruptibly(cancel, [&] { return work(*table); });
    const nb::object capsule = stream_of(source);
    auto& stream = in_capsule<ArrowArrayStream>(capsule, stream_capsule);
    return interruptibly(cancel, [&] { return work(stream); });
  }

  /// For a dict, a JSON text or a table.
  [[nodiscard]] nb::object evaluate(nb::handle data, std::optional<double> timeout) const {
    const CallLimits limits = limits_of(timeout);
    const auto work = [&](auto&& rows) { return native.evaluate(rows, limits); };
    if (nb::isinstance<nb::dict>(data)) return to_object(on_row(nb::borrow<nb::dict>(data), work));
    if (!nb::isinstance<nb::str>(data)) return nb::cast(on_table(data, work));
    return to_object(interruptibly(
        cancel, [&, text = nb::cast<std::string_view>(data)] { return native.evaluate_json(text, limits); }));
  }

  CancelToken cancel;
  Conversion conversion;
  Native native;
  /// By column, its name if that is read.
  std::vector<nb::object> keys;
};

nb::object to_error(const Error& error) {
  return nb::module_::import_("iskra").attr("Error")(to_object(error.what()), error.condition());
}

nb::tuple try_evaluate(const Compiled<ExpressionSet>& set, nb::handle data, std::optional<double> timeout) {
  const CallLimits limits = limits_of(timeout);
  const auto work = [&](auto&& rows) { return set.native.try_evaluate(rows, limits); };
  const auto with_errors = [](const nb::object& values, std::span<const MemberError> errors) {
    nb::list listed;
    for (const auto& [name, error, row] : errors) listed.append(nb::make_tuple(name, row, to_error(error)));
    return nb::make_tuple(values, listed);
  };
  if (!nb::isinstance<nb::dict>(data) && !nb::isinstance<nb::str>(data)) {
    const PartialTable table = set.on_table(data, work);
    return with_errors(nb::cast(table.values), table.errors);
  }
  const PartialRow row = nb::isinstance<nb::dict>(data)
                             ? set.on_row(nb::borrow<nb::dict>(data), work)
                             : interruptibly(set.cancel, [&, text = nb::cast<std::string_view>(data)] {
                                 return set.native.try_evaluate_json(text, limits);
                               });
  return with_errors(to_object(row.values), row.errors);
}

/// `compile(context, schema, parameters)` gives what is compiled.
template <class Compile>
auto compiled(nb::handle settings, nb::handle schema, const nb::dict& parameters, bool integers_as_literals,
              Compile compile) {
  const Options options = options_of(settings);
  const Context context = context_of(settings, options);
  const Schema columns = import_schema(schema);
  const NamedValues values = to_named_values(parameters, {options.time_zone, integers_as_literals});
  return Compiled(options.cancel, {options.time_zone},
                  interruptibly(options.cancel, [&] { return compile(context, columns, values); }));
}

Compiled<Expression> compile_expression(nb::handle settings, std::string_view text, nb::handle schema,
                                        const nb::dict& parameters, bool integers_as_literals) {
  return compiled(settings, schema, parameters, integers_as_literals,
                  [text](const Context& context, const Schema& columns, const NamedValues& values) {
                    return context.compile(text, columns, values);
                  });
}

Compiled<ExpressionSet> compile_set(nb::handle settings, const std::vector<std::pair<std::string, std::string>>& texts,
                                    nb::handle schema, const nb::dict& parameters) {
  std::vector<NamedExpression> members;
  for (const auto& [name, text] : texts) members.push_back({name, text});
  return compiled(settings, schema, parameters, true,
                  [&](const Context& context, const Schema& columns, const NamedValues& values) {
                    return context.compile_set(members, columns, values);
                  });
}

template <class Native>
auto declare_compiled(nb::module_& module, const char* name) {
  using namespace nb::literals;
  return nb::class_<Compiled<Native>>(module, name)
      .def_prop_ro("type", [](const Compiled<Native>& self) { return self.native.type().to_sql(); })
      .def_prop_ro("schema",
                   [](const Compiled<Native>& self) { return Type::structure(self.native.schema()).to_sql(); })
      .def_prop_ro("inputs", [](const Compiled<Native>& self) { return described(self.native.inputs()); })
      .def("evaluate", &Compiled<Native>::evaluate, "data"_a.none(), "timeout"_a.none());
}

nb::object evaluate_once(nb::handle settings, std::string_view text, const nb::dict& objects) {
  const Options options = options_of(settings);
  const Context context = context_of(settings, options);
  Schema schema;
  std::vector<Value> row;
  for (const auto& [name, value] : to_named_values(objects, {options.time_zone})) {
    schema.push_back({name, value.type()});
    row.push_back(value);
  }
  return to_object(interruptibly(options.cancel, [&] { return context.compile(text, schema).evaluate(row); }));
}

/// The tables and settings of an iskra.Context, whose lock keeps threads apart.
struct Session {
  explicit Session(nb::handle settings) : options(options_of(settings)), context(context_of(settings, options)) {}

  Table sql(std::string_view script, const nb::dict& parameters) {
    const NamedValues values = to_named_values(parameters, {options.time_zone, true});
    return interruptibly(options.cancel, [&] { return context.sql(script, values); });
  }

  void add_rows(std::string_view name, const nb::list& rows, std::string_view schema) {
    const Type stated = schema.empty() ? Type() : Type::array(Type::structure(schema_from_sql(schema)));
    const NamedValues values = {{"rows", to_value(rows, stated, {options.time_zone})}};
    const std::string array = schema.empty() ? ":rows" : "CAST(:rows AS " + stated.to_sql() + ")";
    context.add_table(name, interruptibly(options.cancel, [&] {
                        return Context(options).sql("SELECT inline(" + array + ")", values);
                      }));
  }

  Options options;
  Context context;
};

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (PyErr_CheckSignals() != 0) return;  // KeyboardInterrupt
    const nb::object raised = to_error(error);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's macro
  using namespace nb::literals;
  nb::register_exception_translator(translate_error);
  module.def("set_main_thread", &CancelOnInterrupt::set_main_thread);
  module.def("evaluate", evaluate_once);

  module.def("tokens", sql_tokens);
  module.def("compile", compile_expression);
  module.def("compile_set", compile_set);
  module.def("select_list", [](std::string_view text) {
    std::vector<std::pair<std::string, std::string>> members;
    for (const NamedExpression& member : select_list(text)) members.emplace_back(member.name, member.text);
    return members;
  });
  // A function that refers to its own context keeps both alive until the process ends.
  nb::set_leak_warnings(false);

  nb::class_<Session>(module, "Session")
      .def(nb::init<nb::handle>())
      .def("sql", &Session::sql)
      .def("add_rows", &Session::add_rows)
      .def("define",
           [](Session& session, std::string_view name, nb::handle definition) {
             session.context.define(name, host_function(definition, {session.options.time_zone}));
           })
      .def("add_table", [](Session& session, std::string_view name, nb::handle source) {
        add_table(session.context, name, source);
      });

  nb::class_<Column>(module, "Column")
      .def_prop_ro("type", [](const Column& column) { return column.type().to_sql(); })
      .def("__len__", &Column::size)
      .def("value", [](const Column& column, std::size_t row) { return to_object(column[row]); })
      .def("text", [](const Column& column, std::size_t row,
                      std::string_view zone) { return to_object(column[row].to_string(zone)); })
      .def("__arrow_c_stream__", export_stream<Column>, "requested_schema"_a = nb::none());

  nb::class_<Table>(module, "Table")
      .def_prop_ro("schema", [](const Table& table) { return described(table.schema()); })
      .def("__len__", &Table::size)
      .def("column", nb::overload_cast<std::size_t>(&Table::column, nb::const_))
      .def("text", [](const Table& table, std::size_t rows,
                      std::string_view zone) { return to_object(table.to_string(rows, zone)); })
      .def("__arrow_c_stream__", export_stream<Table>, "requested_schema"_a = nb::none());

  declare_compiled<Expression>(module, "Compiled");
  declare_compiled<ExpressionSet>(module, "CompiledSet")
      .def("try_evaluate", try_evaluate, "data"_a.none(), "timeout"_a.none())
      .def("select", [](const Compiled<ExpressionSet>& set, const std::vector<std::string>& names) {
        return Compiled(set.cancel, set.conversion, set.native.select(names));
      });
}

}  // namespace iskra::python
