// Derives a function's signature, NULL handling and batch loop from a plain C++ body.
//
// A body may take `Call&` first, to fail a row or allocate. Its other parameters are types from scalars.h, `Cell` for
// a value of any type, or `std::optional` of one where it wants to see NULLs. It may leave trailing arguments out
// and read them by `call.at(i)`. It returns a type from scalars.h or `std::string`, in `std::optional` if it may be
// NULL. A returned `std::string_view` points into an argument, the arena or static memory. An Int128 stands for
// the digits of any DECIMAL, however they are stored.
//
// For a nested result, the body takes `Builder&` after `Call&`, and appends one value to it or none for NULL.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "expr/call.h"
#include "expr/function.h"
#include "vector/builder.h"
#include "vector/texts.h"

namespace iskra::inline expr {
namespace scalar_detail {

template <class T>
struct Unwrap {
  using Plain = T;
  static constexpr bool optional = false;
};
template <class T>
struct Unwrap<std::optional<T>> {
  using Plain = T;
  static constexpr bool optional = true;
};

template <class T>
class Reader {
 public:
  using Plain = typename Unwrap<T>::Plain;

  explicit Reader(const Vector& vector)
      : vector_(&vector), data_(vector.data), storage_(vector.storage), step_(vector.constant ? 0 : ~0) {}

  T operator[](Index row) const {
    const Index slot = row & step_;
    if constexpr (Unwrap<T>::optional) {
      if (vector_->is_null(slot)) return std::nullopt;
    }
    if constexpr (std::is_same_v<Plain, Cell>) {
      return Cell{vector_, slot};
    } else {
      return read_slot<Plain>(data_, storage_, slot);
    }
  }

 private:
  const Vector* vector_;
  const void* data_;
  Storage storage_;
  /// All ones, or zero for a constant, whose one slot stands for every row.
  Index step_;
};

template <class T>
using Viewed = std::conditional_t<std::is_same_v<T, std::string>, std::string_view, T>;

/// A row's body may be slow, so the limits are checked this often.
inline constexpr Index rows_between_checks = 64;

template <class Result, class Body, class... Readers>
Vector compute_rows(Call& call, const Body& body, Readers... readers) {
  using Plain = typename Unwrap<Result>::Plain;
  // Texts go into their slots afterwards, since reading bytes that were just written stalls the processor.
  using Slot = std::conditional_t<is_text<Viewed<Plain>>, std::string_view, Stored<Plain>>;
  const auto store = [&](const Plain& value) -> Slot {
    if constexpr (std::is_same_v<Plain, std::string>) {
      return call.arena().keep(value);
    } else if constexpr (std::is_same_v<Plain, Bytes>) {
      return value.bytes;
    } else {
      return value;
    }
  };
  const Index size = call.size();
  const Mask live = call.live();
  auto* out = call.arena().allocate<Slot>(size);
  for (Index row = 0; row < size; ++row) {
    out[row] = Slot{};
    if (!is_set(live, row)) continue;
    if (row % rows_between_checks == rows_between_checks - 1) check_interrupt();
    call.row = row;
    if constexpr (Unwrap<Result>::optional) {
      if (Result value = body(call, readers[row]...)) {
        out[row] = store(*value);
      } else {
        call.give_null();
      }
    } else {
      out[row] = store(body(call, readers[row]...));
    }
  }
  if constexpr (is_text<Slot>) {
    return text_vector(out, size);
  } else {
    return result_vector(call, out);
  }
}

template <class Body, class... Readers>
Vector build_rows(Call& call, const Body& body, Readers... readers) {
  Builder out(call.arena(), call.type(), call.size());
  const Mask live = call.live();
  for (Index row = 0; row < call.size(); ++row) {
    if (row % rows_between_checks == rows_between_checks - 1) check_interrupt();
    call.row = row;
    if (is_set(live, row)) body(call, out, readers[row]...);
    if (out.size() == row) {
      out.truncate(row);
      out.append_null();
    }
  }
  return out.finish();
}

template <class Result, class... Parameters, class Body, std::size_t... position>
Overload derive(Body body, std::index_sequence<position...> /*positions*/) {
  Overload overload{.parameters = {kind_of<typename Unwrap<Parameters>::Plain>...},
                    .accepts_null = (0U | ... | (Unwrap<Parameters>::optional ? 1U << position : 0U))};
  if constexpr (std::is_void_v<Result>) {
    overload.kernel = [body](Call& call) { return build_rows(call, body, Reader<Parameters>(call[position])...); };
  } else {
    overload.result = kind_of<Viewed<typename Unwrap<Result>::Plain>>;
    overload.kernel = [body](Call& call) {
      return compute_rows<Result>(call, body, Reader<Parameters>(call[position])...);
    };
  }
  return overload;
}

template <class Body, class Result, class... Parameters>
Overload inspect(Body body, Result (Body::* /*signature*/)(Parameters...) const) {
  Overload overload = derive<Result, Parameters...>([body](Call&, Parameters... values) { return body(values...); },
                                                    std::index_sequence_for<Parameters...>());
  // Only `Call` can fail a row.
  overload.infallible = true;
  return overload;
}

template <class Body, class Result, class... Parameters>
Overload inspect(Body body, Result (Body::* /*signature*/)(Call&, Parameters...) const) {
  return derive<Result, Parameters...>(std::move(body), std::index_sequence_for<Parameters...>());
}

template <class Body, class... Parameters>
Overload inspect(Body body, void (Body::* /*signature*/)(Call&, Builder&, Parameters...) const) {
  return derive<void, Parameters...>(std::move(body), std::index_sequence_for<Parameters...>());
}

}  // namespace scalar_detail

/// The overload that runs `body`, a lambda, on each live row. Threads share its captures.
template <class Body>
Overload scalar(Body body) {
  return scalar_detail::inspect(std::move(body), &Body::operator());
}

}  // namespace iskra::inline expr
