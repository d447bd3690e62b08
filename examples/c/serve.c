/* Computes three features for the JSON request in its argument. */
#include <iskra/iskra_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* const schema = "cart ARRAY<STRUCT<price: DOUBLE, qty: INT>>, visits INT";
static const char* const list =
    "aggregate(cart, 0D, (sum, item) -> sum + item.price * item.qty) AS total, "
    "total / visits AS per_visit, "
    "total > 5 AS is_large";

static void check(iskra_error* error) {
  if (error == nullptr) return;
  fprintf(stderr, "%s\n", iskra_error_message(error));
  iskra_error_free(error);
  exit(EXIT_FAILURE);
}

static void print_field(const iskra_value* record, const char* name, const char* after) {
  iskra_value* field;
  const char* text;
  size_t size;
  check(iskra_value_field(record, name, &field));
  check(iskra_value_as_bytes(field, &text, &size));
  printf("%.*s%s", (int)size, text, after);
  iskra_value_free(field);
}

static void serve(const iskra_set* features, const char* request) {
  iskra_call* call;
  iskra_value* values;
  iskra_value* errors;
  char* json;
  size_t failed;
  check(iskra_call_new(5.0, &call));
  check(iskra_set_evaluate_json(features, request, strlen(request), call, &values, &errors));
  check(iskra_value_to_json(values, &json));
  puts(json);

  check(iskra_value_size(errors, &failed));
  for (size_t i = 0; i < failed; ++i) {
    iskra_value* error;
    check(iskra_value_at(errors, i, &error));
    print_field(error, "name", ": ");
    print_field(error, "condition", "\n");
    iskra_value_free(error);
  }
  iskra_text_free(json);
  iskra_value_free(errors);
  iskra_value_free(values);
  iskra_call_free(call);
}

int main(int count, char** arguments) {
  const char* const options[] = {"mode=ansi"};
  iskra_context* context;
  iskra_set* features;
  check(iskra_context_new(options, 1, &context));
  check(iskra_set_compile_list(context, list, schema, nullptr, &features));
  iskra_context_free(context);

  for (int i = 1; i < count; ++i) serve(features, arguments[i]);
  iskra_set_free(features);
  return EXIT_SUCCESS;
}
