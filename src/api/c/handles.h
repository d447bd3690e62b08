// What the C API's handles hold, and the guard between it and exceptions.
#pragma once

#include <iskra/iskra.h>
#include <iskra/iskra_c.h>

#include <memory>
#include <string>
#include <vector>

struct iskra_error {
  std::string condition;
  std::string message;
};

struct iskra_value {
  iskra::Value held;
};

struct iskra_context {
  iskra::Context held;
};

struct iskra_call {
  iskra::CallLimits held;
};

struct iskra_expression {
  iskra::Expression held;
};

struct iskra_set {
  iskra::ExpressionSet held;
};

namespace iskra::c {

/// The exception that is being handled.
iskra_error* current_error() noexcept;

template <class T>
T* present(T* pointer) {
  if (pointer == nullptr) throw Error("INVALID_HANDLE", "A handle, a text or a place for a result is a null pointer.");
  return pointer;
}

template <class Handle>
auto& held_by(Handle* handle) {
  return present(handle)->held;
}

template <class Work>
iskra_error* guarded(Work work) noexcept try {
  work();
  return nullptr;
} catch (...) {
  return current_error();
}

/// Sets `out` to what `make()` gives, and to zeros where that fails.
template <class T, class Make>
iskra_error* give(T* out, Make make) noexcept {
  if (out != nullptr) *out = {};
  return guarded([&] {
    T& place = *present(out);
    place = make();
  });
}

/// The same with a new handle around it.
template <class Handle, class Make>
iskra_error* give_handle(Handle** out, Make make) noexcept {
  return give(out, [&] { return std::make_unique<Handle>(Handle{make()}).release(); });
}

template <class Handle>
void free_handle(Handle* handle) noexcept {
  const std::unique_ptr<Handle> owned(handle);
}

/// A pointer with a count may be null where the count is 0.
template <class T>
std::span<T> items(T* first, std::size_t count) {
  return {count == 0 ? first : present(first), count};
}

inline std::string_view bytes_at(const char* first, std::size_t size) { return {items(first, size).data(), size}; }
std::vector<Value> values_at(const iskra_value* const* values, std::size_t count);
/// For `iskra_text_free`.
char* new_text(std::string_view text);

}  // namespace iskra::c
