// The ways in which rows reach compiled expressions: as values, as JSON, and as batches.
#pragma once

#include <iskra/arrow_abi.h>
#include <iskra/options.h>

#include <functional>
#include <mutex>

#include "api/value_access.h"
#include "expr/call.h"
#include "formats/json/reader.h"
#include "types/settings.h"
#include "vector/batch.h"

namespace iskra {

/// All that expressions were compiled against.
struct Environment {
  Schema schema;
  Options options;
  Settings settings;
};

/// The columns that some expressions read. Each way gives a vector for each column of the schema, of which only these
/// are set.
class InputColumns {
 public:
  InputColumns(std::span<const NodePtr> expressions, Environment given);

  [[nodiscard]] Schema columns() const;

  /// The vectors lie in the values and the arena.
  [[gnu::always_inline]] const Vector* of_row(Arena& arena, std::span<const Value> row) const {
    if (row.size() != environment.schema.size()) check_width(row.size(), environment.schema);
    auto* vectors = arena.allocate<Vector>(row.size());
    for (const auto& [position, blank] : read_) {
      const Value& value = row[position];
      if (!ValueAccess::has_type(value, environment.schema[position].type)) {
        new (vectors + position) Vector(converted(arena, value, position));
      } else if (is_flat(blank.storage)) {
        ValueAccess::place_view(arena, value, blank, vectors + position);
      } else {
        new (vectors + position) Vector(ValueAccess::view(arena, value, blank.storage));
      }
    }
    return vectors;
  }

  /// The row of these values, which need name only the inputs.
  [[nodiscard]] std::vector<Value> arrange(const NamedValues& row) const;

  /// The vectors lie in the text and the arena.
  const Vector* of_json(Arena& arena, std::string_view object) const;

  /// Takes over a stream of record batches, and converts only the inputs.
  [[nodiscard]] std::unique_ptr<BatchStream> import(ArrowArrayStream& stream) const;

  /// Calls `compute` for a few rows at a time, and again for fewer where they pass the memory limit. Then it calls
  /// `keep` with the same frame.
  void for_each_frame(BatchStream& batches, QueryContext& context, const std::function<void(EvalContext&)>& compute,
                      const std::function<void(EvalContext&)>& keep) const;

  const Environment environment;

 private:
  struct Read {
    std::size_t position;
    /// One row of its storage, without data.
    Vector blank;
  };

  [[gnu::noinline]] Vector converted(Arena& arena, const Value& value, std::size_t position) const;
  Vector converted(Arena& arena, const Vector& given, const Type& type, std::size_t position) const;

  std::vector<Read> read_;
  mutable std::once_flag has_reader_;
  mutable std::unique_ptr<const JsonReader> reader_;
};

}  // namespace iskra
