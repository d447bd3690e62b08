/* The C API. docs/c-api.md is its guide.
 *
 * A function that can fail returns an error, which the caller frees, or NULL. It then sets its `out` pointers, which
 * are NULL after an error. A null handle is an error, but each `_free` takes one. Texts are UTF-8, and are copied where
 * they must last. Threads may share all handles, but a context only while none of them changes it.
 */
#pragma once

#include <iskra/arrow_abi.h>
#include <iskra/export.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add to earlier ones. */
#define ISKRA_C_VERSION 1

typedef struct iskra_error iskra_error;
typedef struct iskra_value iskra_value;
typedef struct iskra_context iskra_context;
typedef struct iskra_call iskra_call;
typedef struct iskra_expression iskra_expression;
typedef struct iskra_set iskra_set;

/* The version of the library that is loaded. */
ISKRA_API int iskra_c_version(void);

/* Frees a text that an `out` pointer was given. */
ISKRA_API void iskra_text_free(char* text);

/* Errors. The two texts belong to the error, and are empty for NULL. */

/* Spark's name for the error, such as "DIVIDE_BY_ZERO". */
ISKRA_API const char* iskra_error_condition(const iskra_error* error);
/* The condition, the cause, and the SQL at fault. */
ISKRA_API const char* iskra_error_message(const iskra_error* error);
/* For a host function to return. */
ISKRA_API iskra_error* iskra_error_new(const char* message);
ISKRA_API void iskra_error_free(iskra_error* error);

/* Values. The caller frees each `out`, in any order. */

ISKRA_API iskra_error* iskra_value_null(iskra_value** out);
ISKRA_API iskra_error* iskra_value_boolean(int value, iskra_value** out);
/* A BIGINT, which a column of any numeric type takes where it fits. */
ISKRA_API iskra_error* iskra_value_integer(int64_t value, iskra_value** out);
ISKRA_API iskra_error* iskra_value_double(double value, iskra_value** out);
ISKRA_API iskra_error* iskra_value_string(const char* bytes, size_t size, iskra_value** out);
ISKRA_API iskra_error* iskra_value_binary(const char* bytes, size_t size, iskra_value** out);
/* The parts stay the caller's. */
ISKRA_API iskra_error* iskra_value_array(const iskra_value* const* elements, size_t count, iskra_value** out);
ISKRA_API iskra_error* iskra_value_struct(const char* const* names, const iskra_value* const* fields, size_t count,
                                          iskra_value** out);
/* A value of any type, such as "DATE" or "MAP<STRING, INT>". A time without a zone is in UTC. */
ISKRA_API iskra_error* iskra_value_from_json(const char* type, const char* json, iskra_value** out);
ISKRA_API void iskra_value_free(iskra_value* value);

ISKRA_API iskra_error* iskra_value_is_null(const iskra_value* value, int* out);
ISKRA_API iskra_error* iskra_value_as_boolean(const iskra_value* value, int* out);
ISKRA_API iskra_error* iskra_value_as_integer(const iskra_value* value, int64_t* out);
ISKRA_API iskra_error* iskra_value_as_double(const iskra_value* value, double* out);
/* The bytes of a STRING or a BINARY. They belong to the value, and do not end in a zero. */
ISKRA_API iskra_error* iskra_value_as_bytes(const iskra_value* value, const char** out, size_t* size);
/* The number of an array's elements, a map's entries or a struct's fields. */
ISKRA_API iskra_error* iskra_value_size(const iskra_value* value, size_t* out);
/* One of them, counted from 0. The caller frees it. */
ISKRA_API iskra_error* iskra_value_at(const iskra_value* value, size_t position, iskra_value** out);
/* A struct's field, or the value of a map's STRING key. The caller frees it. */
ISKRA_API iskra_error* iskra_value_field(const iskra_value* value, const char* name, iskra_value** out);
/* The caller frees these texts. */
ISKRA_API iskra_error* iskra_value_type(const iskra_value* value, char** out);
ISKRA_API iskra_error* iskra_value_to_json(const iskra_value* value, char** out);

/* The limits of one call. Wherever one is taken, NULL means none. */

/* Its deadline is so many seconds from now; 0 sets none. The caller frees it once the call has returned. */
ISKRA_API iskra_error* iskra_call_new(double seconds, iskra_call** out);
/* Stops the call, from any thread. */
ISKRA_API iskra_error* iskra_call_cancel(const iskra_call* call);
ISKRA_API void iskra_call_free(iskra_call* call);

/* Contexts. `parameters` is a struct with the values of the `:name` markers, or NULL. It stays the caller's. */

/* Each option is "key=value". The caller frees the context. */
ISKRA_API iskra_error* iskra_context_new(const char* const* options, size_t count, iskra_context** out);
ISKRA_API void iskra_context_free(iskra_context* context);

/* Runs statements, and gives the rows of the last as an array of structs, which the caller frees. */
ISKRA_API iskra_error* iskra_context_sql(iskra_context* context, const char* statements, const iskra_value* parameters,
                                         const iskra_call* call, iskra_value** out);
/* The same as record batches, which are computed as they are read. The caller releases the stream. */
ISKRA_API iskra_error* iskra_context_stream(iskra_context* context, const char* statements,
                                            const iskra_value* parameters, const iskra_call* call,
                                            struct ArrowArrayStream* out);
/* Takes over the stream, also where it fails. */
ISKRA_API iskra_error* iskra_context_add_table(iskra_context* context, const char* name, struct ArrowArrayStream* rows);

/* The arguments, which may be NULL values, belong to iskra. iskra frees the result or the error. */
typedef iskra_error* (*iskra_function)(void* data, const iskra_value* const* arguments, size_t count,
                                       iskra_value** out);
/* Adds a function with parameters such as "a INT, b STRING". Only a pure one may be called less often than it is
 * written. `release`, unless NULL, gets `data` once nothing can call the function, also where this fails. */
ISKRA_API iskra_error* iskra_context_define(iskra_context* context, const char* name, const char* parameters,
                                            const char* result, int is_pure, iskra_function function, void* data,
                                            void (*release)(void* data));

/* Expressions. Each outlives its context. A row has a value for each column, and stays the caller's. The caller frees
 * or releases each `out`. A stream of rows is taken over, also where the call fails. */

ISKRA_API iskra_error* iskra_expression_compile(const iskra_context* context, const char* text, const char* schema,
                                                const iskra_value* parameters, iskra_expression** out);
ISKRA_API void iskra_expression_free(iskra_expression* expression);
ISKRA_API iskra_error* iskra_expression_type(const iskra_expression* expression, char** out);
ISKRA_API iskra_error* iskra_expression_evaluate(const iskra_expression* expression, const iskra_value* const* row,
                                                 size_t count, const iskra_call* call, iskra_value** out);
ISKRA_API iskra_error* iskra_expression_evaluate_json(const iskra_expression* expression, const char* object,
                                                      size_t size, const iskra_call* call, iskra_value** out);
/* Gives a stream of plain arrays. */
ISKRA_API iskra_error* iskra_expression_evaluate_stream(const iskra_expression* expression,
                                                        struct ArrowArrayStream* rows, const iskra_call* call,
                                                        struct ArrowArrayStream* out);

/* Sets, with the same rules. A row gives a struct of the members. Where `errors` is NULL, a member's failure fails the
 * call. Otherwise that member is NULL, and `errors` gets an array of structs (name, row, condition, message), which the
 * caller frees. */

ISKRA_API iskra_error* iskra_set_compile(const iskra_context* context, const char* const* names,
                                         const char* const* texts, size_t count, const char* schema,
                                         const iskra_value* parameters, iskra_set** out);
/* The same for a select list such as "price * qty AS net, net / 4 AS tax". */
ISKRA_API iskra_error* iskra_set_compile_list(const iskra_context* context, const char* list, const char* schema,
                                              const iskra_value* parameters, iskra_set** out);
/* The set of these members, which computes only what they need. */
ISKRA_API iskra_error* iskra_set_select(const iskra_set* set, const char* const* names, size_t count, iskra_set** out);
ISKRA_API void iskra_set_free(iskra_set* set);
ISKRA_API iskra_error* iskra_set_type(const iskra_set* set, char** out);
ISKRA_API iskra_error* iskra_set_evaluate(const iskra_set* set, const iskra_value* const* row, size_t count,
                                          const iskra_call* call, iskra_value** out, iskra_value** errors);
ISKRA_API iskra_error* iskra_set_evaluate_json(const iskra_set* set, const char* object, size_t size,
                                               const iskra_call* call, iskra_value** out, iskra_value** errors);
/* Gives a stream of record batches. */
ISKRA_API iskra_error* iskra_set_evaluate_stream(const iskra_set* set, struct ArrowArrayStream* rows,
                                                 const iskra_call* call, struct ArrowArrayStream* out,
                                                 iskra_value** errors);

#ifdef __cplusplus
}
#endif
