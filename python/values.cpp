#include "values.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <string>

namespace iskra::python {
namespace {

namespace nb = nanobind;
using std::chrono::microseconds;

/// Calls a function of iskra._scalars, which knows the standard library's classes.
template <class... Arguments>
nb::object scalars(const char* function, Arguments&&... arguments) {
  return nb::module_::import_("iskra._scalars").attr(function)(std::forward<Arguments>(arguments)...);
}

int lower(unsigned char c) { return std::tolower(c); }

using WallClock = std::chrono::local_time<microseconds>;

/// The first or the second instant at which a zone's clocks show a time. They differ where the clocks go back.
Value to_instant(WallClock time, bool is_second, const std::string& zone) {
  // The second one has the offset of the next day. Zones have Java's names, which only the engine knows.
  const auto compile = [&zone] {
    const std::string later = "timestamp_micros(unix_micros(timestamp(t + INTERVAL 1 DAY)) - 86400000000)";
    return Context({.time_zone = zone})
        .compile("if(is_second AND CAST(" + later + " AS TIMESTAMP_NTZ) = t, " + later + ", timestamp(t))",
                 "t TIMESTAMP_NTZ, is_second BOOLEAN");
  };
  static std::map<std::string, Expression> by_zone;  // the GIL guards it
  auto found = by_zone.find(zone);
  if (found == by_zone.end()) found = by_zone.emplace(zone, compile()).first;
  return found->second.evaluate({time, is_second});
}

class ObjectReader {
 public:
  explicit ObjectReader(const Conversion& rules) : rules_(rules) {}

  Value read(nb::handle object, const Type& wanted) {
    Value value = from_object(object, wanted, 0);
    // Where wall clocks stand beside instants, their common type is known only now.
    const bool widens = has_wall_clock_ && wanted.is(Kind::null) && value.type().contains(Kind::timestamp);
    return widens ? from_object(object, value.type(), 0) : value;
  }

 private:
  Value from_wall_clock(WallClock time, bool is_folded, const Type& wanted) {
    has_wall_clock_ = true;
    if (wanted.is(Kind::timestamp)) return to_instant(time, is_folded, rules_.time_zone);
    if (is_folded && wanted.is(Kind::null) &&
        !(to_instant(time, true, rules_.time_zone) == to_instant(time, false, rules_.time_zone))) {
      throw Error(
          "UNSUPPORTED_DATATYPE",
          "A datetime without a zone is a TIMESTAMP_NTZ, which has no fold. Give it a zone, or its column a type.");
    }
    return time;
  }

  Value from_sequence(nb::handle sequence, const Type& wanted, int depth) {
    if (wanted.is(Kind::structure) && nb::len(sequence) == wanted.fields().size()) {
      NamedValues fields;
      for (const nb::handle member : sequence) {
        const Field& field = wanted.fields()[fields.size()];
        fields.emplace_back(field.name, from_object(member, field.type, depth));
      }
      return Value::structure(fields);
    }
    const Type element = wanted.is(Kind::array) ? wanted.element() : Type();
    std::vector<Value> elements;
    elements.reserve(nb::len(sequence));
    for (const nb::handle member : sequence) elements.push_back(from_object(member, element, depth));
    return element.is(Kind::null) ? Value::array(elements) : Value::array(elements, element);
  }

  Value from_dict(const nb::dict& dict, const Type& wanted, int depth) {
    const bool is_map = wanted.is(Kind::map);
    bool has_names = !is_map && (dict.size() > 0 || wanted.is(Kind::structure));
    for (const auto [key, value] : dict) has_names = has_names && nb::isinstance<nb::str>(key);
    if (has_names) {
      NamedValues fields;
      for (const auto [key, value] : dict) {
        const auto name = nb::cast<std::string_view>(key);
        auto field = std::ranges::find(wanted.fields(), name, &Field::name);
        if (field == wanted.fields().end()) {
          field = std::ranges::find_if(wanted.fields(), [name](const Field& known) {
            return std::ranges::equal(known.name, name, {}, lower, lower);
          });
        }
        fields.emplace_back(name, from_object(value, field == wanted.fields().end() ? Type() : field->type, depth));
      }
      return Value::structure(fields);
    }
    std::vector<std::pair<Value, Value>> entries;
    for (const auto [key, value] : dict) {
      entries.emplace_back(from_object(key, is_map ? wanted.key() : Type(), depth),
                           from_object(value, is_map ? wanted.value() : Type(), depth));
    }
    return Value::map(entries);
  }

  Value from_other(nb::handle object, const Type& wanted, int depth) {
    const nb::object described = scalars("describe", object);
    const auto kind = nb::cast<std::string>(described[0]);
    const nb::object content = described[1];
    if (kind == "plain") return from_object(content, wanted, depth);
    if (kind == "decimal") return Value::decimal(nb::cast<std::string_view>(content));
    if (kind == "variant") return Value::variant(nb::cast<std::string_view>(content));
    const auto count = nb::cast<std::int64_t>(content);
    if (kind == "time") return std::chrono::hh_mm_ss(microseconds(count));
    if (kind == "date") return std::chrono::sys_days(std::chrono::days(count));
    if (kind == "instant") return std::chrono::sys_time<microseconds>(microseconds(count));
    if (kind == "wall clock" || kind == "folded wall clock") {
      return from_wall_clock(WallClock(microseconds(count)), kind != "wall clock", wanted);
    }
    return microseconds(count);
  }

  Value from_object(nb::handle object, const Type& wanted, int depth) {
    if (object.is_none()) return {};
    if (nb::isinstance<nb::bool_>(object)) return object.ptr() == Py_True;
    if (std::int64_t number = 0; nb::isinstance<nb::int_>(object) && nb::try_cast(object, number)) {
      const bool may_be_int = wanted.is(Kind::int32) || (wanted.is(Kind::null) && rules_.integers_as_literals);
      const bool is_int = may_be_int && number == static_cast<std::int32_t>(number);
      return is_int ? Value(static_cast<std::int32_t>(number)) : Value(number);
    }
    if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
    if (std::string_view text; nb::isinstance<nb::str>(object) && nb::try_cast(object, text)) return text;
    if (nb::bytes bytes; nb::try_cast(object, bytes)) return Value::binary({bytes.c_str(), bytes.size()});
    if (++depth > Limits().nesting)
      throw Error("LIMIT_EXCEEDED.NESTING", "The value nests too deeply, or holds itself.");
    if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object))
      return from_sequence(object, wanted, depth);
    if (nb::isinstance<nb::dict>(object)) return from_dict(nb::borrow<nb::dict>(object), wanted, depth);
    return from_other(object, wanted, depth);
  }

  const Conversion& rules_;
  bool has_wall_clock_ = false;
};

nb::object to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::object to_list(const Value& array) {
  nb::list list;
  for (std::size_t i = 0, size = array.size(); i < size; ++i) list.append(to_object(array[i]));
  return list;
}

nb::object to_dict(const Value& value) {
  const Type type = value.type();
  // A list or a dict cannot be a key.
  if (type.is(Kind::map) && type.key().is_nested()) return to_list(value);
  nb::dict dict;
  for (std::size_t i = 0, size = value.size(); i < size; ++i) {
    const Value part = value[i];
    if (type.is(Kind::map)) {
      dict[to_object(part[0])] = to_object(part[1]);
    } else {
      dict[to_str(type.fields()[i].name)] = to_object(part);
    }
  }
  if (dict.size() != value.size()) {
    throw Error("AMBIGUOUS_REFERENCE",
                "A dict cannot hold this " + type.to_sql() + ", since two of its keys would be equal.");
  }
  return dict;
}

}  // namespace

Value to_value(nb::handle object, const Type& wanted, const Conversion& rules) {
  return ObjectReader(rules).read(object, wanted);
}

NamedValues to_named_values(const nb::dict& objects, const Conversion& rules) {
  NamedValues values;
  for (const auto [name, object] : objects) {
    values.emplace_back(nb::cast<std::string>(nb::str(name)), to_value(object, Type(), rules));
  }
  return values;
}

nb::object to_object(const Value& value) {
  switch (value.kind()) {
    case Kind::null:
      return nb::none();
    case Kind::boolean:
      return nb::bool_(value.as<bool>());
    case Kind::int8:
    case Kind::int16:
    case Kind::int32:
    case Kind::int64:
      return nb::int_(value.as<std::int64_t>());
    case Kind::float32:
    case Kind::float64:
      return nb::float_(value.as<double>());
    case Kind::decimal:
      return scalars("Decimal", value.to_string());
    case Kind::string:
      return to_str(value.as<std::string_view>());
    case Kind::binary:
      return nb::bytes(value.as<std::string_view>().data(), value.as<std::string_view>().size());
    case Kind::date:
      return scalars("to_date", value.as<std::chrono::sys_days>().time_since_epoch().count());
    case Kind::timestamp:
      return scalars("to_instant", value.as<std::chrono::sys_time<microseconds>>().time_since_epoch().count());
    case Kind::timestamp_ntz:
      return scalars("to_wall_clock", value.as<std::chrono::local_time<microseconds>>().time_since_epoch().count());
    case Kind::time:
      return scalars("to_time", value.as<std::chrono::hh_mm_ss<microseconds>>().to_duration().count());
    case Kind::variant:
      return scalars("Variant", to_str(value.to_string()));
    case Kind::day_time:
      return scalars("to_duration", value.as<microseconds>().count());
    case Kind::array:
      return to_list(value);
    case Kind::map:
    case Kind::structure:
      return to_dict(value);
    default:
      return to_str(value.to_string());
  }
}

}  // namespace iskra::python
