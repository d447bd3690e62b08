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

struct Compiled {
  Compiled(Options options, std::string_view text, Schema schema, const NamedValues& parameters)
      : cancel(options.cancel), conversion{options.time_zone}, expression(interruptibly(cancel, [&] {
          return Context(std::move(options)).compile(text, std::move(schema), parameters);
        })) {
    const Schema inputs = expression.inputs();
    for (const Field& column : expression.schema()) {
      keys.push_back(std::ranges::find(inputs, column) == inputs.end() ? nb::object() : nb::str(column.name.c_str()));
    }
  }

  [[nodiscard]] nb::object row(const nb::dict& objects) const {
    std::vector<Value> values(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!keys[i].is_valid()) continue;
      const Field& column = expression.schema()[i];
      const nb::object object = nb::borrow(PyDict_GetItem(objects.ptr(), keys[i].ptr()));
      if (!object.is_valid()) throw Error("UNRESOLVED_COLUMN", "The row has no `" + column.name + "`.");
      values[i] = to_value(object, column.type, conversion);
    }
    return to_object(interruptibly(cancel, [&] { return expression.evaluate(values); }));
  }

  [[nodiscard]] Column batch(nb::handle source) const {
    if (const Table* table = own_table(source))
      return interruptibly(cancel, [&] { return expression.evaluate(*table); });
    const nb::object capsule = stream_of(source);
    auto& stream = in_capsule<ArrowArrayStream>(capsule, stream_capsule);
    return interruptibly(cancel, [&] { return expression.evaluate(stream); });
  }

  CancelToken cancel;
  Conversion conversion;
  Expression expression;
  /// By column, its name if the expression reads it.
  std::vector<nb::object> keys;
};

nb::object evaluate_once(nb::handle context, std::string_view text, const nb::dict& objects) {
  const Options options = options_of(context);
  const NamedValues row = to_named_values(objects, {options.time_zone});
  return to_object(interruptibly(options.cancel, [&] { return evaluate(text, row, options); }));
}

/// The tables and settings of an iskra.Context, whose lock keeps threads apart.
struct Session {
  explicit Session(nb::handle settings) : options(options_of(settings)), context(options) {}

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
    const nb::object type = nb::module_::import_("iskra").attr("Error");
    PyErr_SetObject(type.ptr(), type(to_object(error.what()), error.condition()).ptr());
  }
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's macro
  using namespace nb::literals;
  nb::register_exception_translator(translate_error);
  module.def("set_main_thread", &CancelOnInterrupt::set_main_thread);
  module.def("evaluate", evaluate_once);

  module.def("tokens", sql_tokens);

  nb::class_<Session>(module, "Session")
      .def(nb::init<nb::handle>())
      .def("sql", &Session::sql)
      .def("add_rows", &Session::add_rows)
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

  nb::class_<Compiled>(module, "Compiled")
      .def("__init__",
           [](Compiled* self, nb::handle context, std::string_view text, nb::handle schema, const nb::dict& parameters,
              bool integers_as_literals) {
             const Options options = options_of(context);
             new (self) Compiled(options, text, import_schema(schema),
                                 to_named_values(parameters, {options.time_zone, integers_as_literals}));
           })
      .def_prop_ro("type", [](const Compiled& compiled) { return compiled.expression.type().to_sql(); })
      .def_prop_ro("schema",
                   [](const Compiled& compiled) { return Type::structure(compiled.expression.schema()).to_sql(); })
      .def_prop_ro("inputs", [](const Compiled& compiled) { return described(compiled.expression.inputs()); })
      .def("row", &Compiled::row)
      .def("batch", &Compiled::batch);
}

}  // namespace iskra::python
