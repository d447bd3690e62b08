// The C API's errors, texts and values.
#include <new>

#include "api/c/handles.h"

namespace iskra::c {
namespace {

/// It needs no memory to be given out. Both texts are short enough to lie in their strings.
iskra_error out_of_memory{"OUT_OF_MEMORY", "No memory left."};

iskra_error* new_error(std::string_view condition, std::string_view message) noexcept try {
  return std::make_unique<iskra_error>(iskra_error{std::string(condition), std::string(message)}).release();
} catch (const std::bad_alloc&) {
  return &out_of_memory;
}

}  // namespace

iskra_error* current_error() noexcept try { throw; } catch (const Error& error) {
  return new_error(error.condition(), error.what());
} catch (const std::bad_alloc&) {
  return &out_of_memory;
} catch (const std::exception& error) {
  return new_error("INTERNAL_ERROR", error.what());
} catch (...) {
  return new_error("INTERNAL_ERROR", "An exception of no known type.");
}

std::vector<Value> values_at(const iskra_value* const* values, std::size_t count) {
  std::vector<Value> held;
  held.reserve(count);
  for (const iskra_value* value : items(values, count)) held.push_back(held_by(value));
  return held;
}

char* new_text(std::string_view text) {
  auto copy = std::make_unique<char[]>(text.size() + 1);
  text.copy(copy.get(), text.size());
  return copy.release();
}

}  // namespace iskra::c

using iskra::Value;
using namespace iskra::c;

int iskra_c_version() { return ISKRA_C_VERSION; }

void iskra_text_free(char* text) { const std::unique_ptr<char[]> owned(text); }

const char* iskra_error_condition(const iskra_error* error) { return error == nullptr ? "" : error->condition.c_str(); }

const char* iskra_error_message(const iskra_error* error) { return error == nullptr ? "" : error->message.c_str(); }

iskra_error* iskra_error_new(const char* message) {
  return new_error("FAILED_EXECUTE_UDF", message == nullptr ? "" : message);
}

void iskra_error_free(iskra_error* error) {
  if (error != &out_of_memory) free_handle(error);
}

iskra_error* iskra_value_null(iskra_value** out) {
  return give_handle(out, [] { return Value(); });
}

iskra_error* iskra_value_boolean(int value, iskra_value** out) {
  return give_handle(out, [=] { return Value(value != 0); });
}

iskra_error* iskra_value_integer(int64_t value, iskra_value** out) {
  return give_handle(out, [=] { return Value(value); });
}

iskra_error* iskra_value_double(double value, iskra_value** out) {
  return give_handle(out, [=] { return Value(value); });
}

iskra_error* iskra_value_string(const char* bytes, size_t size, iskra_value** out) {
  return give_handle(out, [=] { return Value::string(bytes_at(bytes, size)); });
}

iskra_error* iskra_value_binary(const char* bytes, size_t size, iskra_value** out) {
  return give_handle(out, [=] { return Value::binary(bytes_at(bytes, size)); });
}

iskra_error* iskra_value_array(const iskra_value* const* elements, size_t count, iskra_value** out) {
  return give_handle(out, [=] { return Value::array(values_at(elements, count)); });
}

iskra_error* iskra_value_struct(const char* const* names, const iskra_value* const* fields, size_t count,
                                iskra_value** out) {
  return give_handle(out, [=] {
    iskra::NamedValues named;
    for (const Value& field : values_at(fields, count))
      named.emplace_back(present(present(names)[named.size()]), field);
    return Value::structure(named);
  });
}

iskra_error* iskra_value_from_json(const char* type, const char* json, iskra_value** out) {
  return give_handle(out, [=] {
    // The first call shows that the text is one value, so that it cannot end the object around it.
    static_cast<void>(Value::variant(present(json)));
    const iskra::Expression read =
        iskra::Context().compile("v", iskra::Schema{{"v", iskra::type_from_sql(present(type))}});
    return read.evaluate_json(std::string(R"({"v":)") + json + "}");
  });
}

void iskra_value_free(iskra_value* value) { free_handle(value); }

iskra_error* iskra_value_is_null(const iskra_value* value, int* out) {
  return give(out, [=] { return held_by(value).is_null() ? 1 : 0; });
}

iskra_error* iskra_value_as_boolean(const iskra_value* value, int* out) {
  return give(out, [=] { return held_by(value).as<bool>() ? 1 : 0; });
}

iskra_error* iskra_value_as_integer(const iskra_value* value, int64_t* out) {
  return give(out, [=] { return held_by(value).as<int64_t>(); });
}

iskra_error* iskra_value_as_double(const iskra_value* value, double* out) {
  return give(out, [=] { return held_by(value).as<double>(); });
}

iskra_error* iskra_value_as_bytes(const iskra_value* value, const char** out, size_t* size) {
  return give(out, [=] {
    const auto bytes = held_by(value).as<std::string_view>();
    *present(size) = bytes.size();
    return bytes.data();
  });
}

iskra_error* iskra_value_size(const iskra_value* value, size_t* out) {
  return give(out, [=] { return held_by(value).size(); });
}

iskra_error* iskra_value_at(const iskra_value* value, size_t position, iskra_value** out) {
  return give_handle(out, [=] { return held_by(value)[position]; });
}

iskra_error* iskra_value_field(const iskra_value* value, const char* name, iskra_value** out) {
  return give_handle(out, [=] { return held_by(value)[std::string_view(present(name))]; });
}

iskra_error* iskra_value_type(const iskra_value* value, char** out) {
  return give(out, [=] { return new_text(held_by(value).type().to_sql()); });
}

iskra_error* iskra_value_to_json(const iskra_value* value, char** out) {
  return give(out, [=] { return new_text(held_by(value).to_json()); });
}
