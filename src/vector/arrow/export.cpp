#include "vector/arrow/export.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "base/simd.h"
#include "base/utf8.h"
#include "vector/arrow/layout.h"
#include "vector/digits.h"
#include "vector/gather.h"
#include "vector/mask.h"
#include "vector/texts.h"
#include "vector/variant_cells.h"

namespace iskra::inline vector {
namespace {

/// The children of an ArrowSchema or an ArrowArray. A consumer may move one out, so each is released on its own.
template <class Struct>
class Children {
 public:
  explicit Children(std::size_t count) : structs_(count) {
    for (Struct& child : structs_) pointers_.push_back(&child);
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Struct& child : structs_) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  Struct& operator[](std::size_t position) { return structs_[position]; }
  [[nodiscard]] std::int64_t size() const { return std::ssize(structs_); }
  Struct** pointers() { return pointers_.data(); }

 private:
  std::vector<Struct> structs_;
  std::vector<Struct*> pointers_;
};

template <class Parts, class Struct>
Struct owning(Struct result, std::unique_ptr<Parts> parts) {
  result.private_data = parts.release();
  result.release = [](Struct* released) {
    const std::unique_ptr<Parts> owned(static_cast<Parts*>(released->private_data));
    released->release = nullptr;
  };
  return result;
}

std::string format_of(const Type& type) {
  if (type.is(Kind::decimal)) return fmt::format("d:{},{}", type.precision(), type.scale());
  return std::string(properties_of(type.kind()).arrow_format);
}

/// A count of pairs, and then keys and values, each after its length.
std::string extension_metadata(std::string_view name) {
  std::string bytes;
  const auto add_size = [&bytes](std::size_t size) {
    const auto number = static_cast<std::int32_t>(size);
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  add_size(2);
  for (const std::string_view text :
       std::to_array<std::string_view>({"ARROW:extension:name", name, "ARROW:extension:metadata", ""})) {
    add_size(text.size());
    bytes += text;
  }
  return bytes;
}

struct SchemaParts {
  explicit SchemaParts(const Field& field)
      : format(format_of(field.type)), name(make_valid_utf8(field.name)), children(field.type.fields().size()) {}

  std::string format;
  std::string name;
  Children<ArrowSchema> children;
};

struct ArrayParts {
  ArrayParts(std::shared_ptr<const void> memory, std::size_t count) : memory(std::move(memory)), children(count) {}

  std::shared_ptr<const void> memory;
  std::array<const void*, 3> buffers{};
  Children<ArrowArray> children;
};

/// The memory of a whole tree of arrays.
struct Memory {
  Arena arena;
  std::shared_ptr<const void> source;
};

const void* pack_bits(Arena& arena, Mask bytes, Index size) {
  auto* bits = arena.allocate_zeroed<std::uint8_t>(size / 8 + 1);
  for (Index group = 0; group < size / 8; ++group) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, bytes + std::ptrdiff_t{group} * 8, sizeof eight);
    bits[group] = static_cast<std::uint8_t>((eight * 0x0102040810204080) >> 56);
  }
  for (Index row = size / 8 * 8; row < size; ++row) bits[row / 8] |= static_cast<std::uint8_t>(bytes[row] << (row % 8));
  return bits;
}

/// The offsets of values of these lengths, in which a NULL is empty.
template <class Length>
Index* offsets_for(Arena& arena, const Vector& vector, Length length) {
  auto* offsets = arena.allocate<Index>(std::size_t{1} + vector.size);
  std::int64_t total = offsets[0] = 0;
  for (Index row = 0; row < vector.size; ++row) {
    total += vector.is_null(row) ? 0 : static_cast<std::int64_t>(length(row));
    offsets[row + 1] = static_cast<Index>(total);
  }
  checked_count(total);
  return offsets;
}

/// Gives the bytes of all the texts.
std::string_view fill_texts(Arena& arena, const Vector& vector, ArrayParts& parts) {
  const auto* texts = vector.values<TextView>();
  const Index* offsets = offsets_for(arena, vector, [texts](Index row) { return texts[row].size(); });
  char* bytes = arena.allocate_padded<char>(offsets[vector.size]);
  for (Index row = 0; row < vector.size; ++row) {
    if (!vector.is_null(row)) texts[row].copy_padded(bytes + offsets[row]);
  }
  parts.buffers[1] = offsets;
  parts.buffers[2] = bytes;
  return {bytes, static_cast<std::size_t>(offsets[vector.size])};
}

/// A STRING may hold any bytes, but Arrow's must be UTF-8. As when Spark shows one, U+FFFD stands for the others.
void fill_strings(Arena& arena, const Vector& vector, ArrayParts& parts) {
  if (is_ascii(fill_texts(arena, vector, parts))) return;
  const std::span texts(vector.values<TextView>(), vector.size);
  if (std::ranges::all_of(texts, [](const TextView& text) { return is_valid_utf8(text.view()); })) return;
  auto* repaired = arena.allocate<std::string_view>(vector.size);
  std::ranges::transform(texts, repaired,
                         [&](const TextView& text) { return arena.keep(make_valid_utf8(text.view())); });
  fill_texts(arena, text_vector(repaired, vector.size, vector.valid), parts);
}

const void* intervals_in_nanoseconds(Arena& arena, const Vector& vector) {
  auto* out = arena.allocate_zeroed<Interval>(vector.size);
  for (Index row = 0; row < vector.size; ++row) {
    if (vector.is_null(row)) continue;
    out[row] = vector.values<Interval>()[row];
    if (__builtin_mul_overflow(out[row].micros, 1000, &out[row].micros)) {
      throw Error("ARITHMETIC_OVERFLOW", "An interval's time is too long for Arrow's nanoseconds.");
    }
  }
  return out;
}

/// The same lists, packed from 0 and with nothing under a NULL, which Arrow's Parquet writer insists on.
Vector tightened(Arena& arena, const Vector& list) {
  const Index* offsets = offsets_for(arena, list, [&](Index row) { return list.length(row); });
  const Index total = offsets[list.size];
  if (list.size > 0 && list.is_packed() && list.starts()[list.size] - list.starts()[0] == total) {
    return packed_list(arena, offsets, list.size, slice(arena, list.elements(), list.starts()[0], total));
  }
  const std::span<Index> rows(arena.allocate<Index>(total), total);
  for (Index row = 0; row < list.size; ++row) {
    std::iota(rows.begin() + offsets[row], rows.begin() + offsets[row + 1], list.starts()[row]);
  }
  return packed_list(arena, offsets, list.size, gather(arena, list.elements(), rows));
}

const void* flat_values(Memory& memory, const Vector& vector, const Type& type) {
  if (type.is(Kind::boolean)) return pack_bits(memory.arena, vector.values<bool>(), vector.size);
  if (type.is(Kind::interval)) return intervals_in_nanoseconds(memory.arena, vector);
  if (type.is(Kind::decimal) && vector.storage == Storage::int64) {
    return with_digits_in(memory.arena, vector, Storage::int128).data;
  }
  if (memory.source && vector.size > 0) return vector.data;
  const std::size_t bytes = vector.size * width_of(vector.storage);
  char* copy = memory.arena.allocate<char>(bytes);
  return bytes == 0 ? copy : std::memcpy(copy, vector.data, bytes);
}

ArrowArray make_array(const std::shared_ptr<Memory>& memory, const Vector& vector, const Type& type) {
  Arena& arena = memory->arena;
  if (type.is(Kind::variant)) return make_array(memory, split_variants(arena, vector), variant_storage_type());
  auto parts = std::make_unique<ArrayParts>(memory, type.fields().size());
  ArrowArray array{.length = vector.size,
                   .null_count = vector.size - count(vector.valid, vector.size),
                   .n_buffers = 2,
                   .n_children = parts->children.size(),
                   .buffers = parts->buffers.data(),
                   .children = parts->children.pointers()};
  if (array.null_count > 0) parts->buffers[0] = pack_bits(arena, vector.valid, vector.size);
  if (type.is(Kind::null)) {
    array.null_count = vector.size;
    array.n_buffers = 0;
  } else if (type.is(Kind::string)) {
    array.n_buffers = 3;
    fill_strings(arena, vector, *parts);
  } else if (type.is(Kind::binary)) {
    array.n_buffers = 3;
    fill_texts(arena, vector, *parts);
  } else if (vector.storage == Storage::list) {
    const Vector list = tightened(arena, vector);
    parts->buffers[1] = list.starts();
    parts->children[0] = make_array(memory, list.elements(), type.element());
  } else if (vector.storage == Storage::record) {
    array.n_buffers = 1;
    for (std::size_t i = 0; i < vector.child_count; ++i) {
      // The fields that store a VARIANT are never NULL.
      const Vector field = &type == &variant_storage_type() ? vector.field(i) : field_of(arena, vector, i);
      parts->children[i] = make_array(memory, field, type.fields()[i].type);
    }
  } else {
    parts->buffers[1] = flat_values(*memory, vector, type);
  }
  return owning(array, std::move(parts));
}

struct StreamParts {
  std::unique_ptr<BatchStream> stream;
  std::string error;
};

/// Runs `work(stream)` for a C caller, through which no exception may pass.
template <class Work>
int guarded(ArrowArrayStream* self, Work work) noexcept {
  auto& parts = *static_cast<StreamParts*>(self->private_data);
  try {
    work(*parts.stream);
    return 0;
  } catch (const std::exception& error) {
    parts.error = error.what();
    return EIO;
  }
}

}  // namespace

ArrowSchema export_field(const Field& field) {
  if (field.type.is(Kind::variant)) {
    static const std::string metadata = extension_metadata(variant_extension);
    ArrowSchema schema = export_field({field.name, variant_storage_type()});
    schema.metadata = metadata.data();
    schema.children[0]->flags = schema.children[1]->flags = 0;
    return schema;
  }
  auto parts = std::make_unique<SchemaParts>(field);
  for (std::size_t i = 0; i < field.type.fields().size(); ++i)
    parts->children[i] = export_field(field.type.fields()[i]);
  if (field.type.is(Kind::map)) parts->children[0].flags = parts->children[0].children[0]->flags = 0;
  const ArrowSchema schema{.format = parts->format.c_str(),
                           .name = parts->name.c_str(),
                           .flags = ARROW_FLAG_NULLABLE,
                           .n_children = parts->children.size(),
                           .children = parts->children.pointers()};
  return owning(schema, std::move(parts));
}

ArrowSchema export_schema(const Schema& schema) { return export_field({"", Type::structure(schema)}); }

ArrowArray export_vector(const Vector& vector, const Type& type, std::shared_ptr<const void> owner) {
  const auto memory = std::make_shared<Memory>();
  memory->source = std::move(owner);
  return make_array(memory, expand(memory->arena, vector), type);
}

ArrowArray export_batch(const Batch& batch, const Schema& schema) {
  return export_vector(record_vector(batch.columns.data(), batch.columns.size(), batch.rows), Type::structure(schema),
                       batch.owner);
}

ArrowArrayStream export_stream(std::unique_ptr<BatchStream> stream) {
  const ArrowArrayStream result{
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            return guarded(self, [out](BatchStream& source) { *out = export_schema(source.schema()); });
          },
      .get_next =
          [](ArrowArrayStream* self, ArrowArray* out) {
            return guarded(self, [out](BatchStream& source) {
              const std::optional<Batch> batch = source.next();
              *out = batch ? export_batch(*batch, source.schema()) : ArrowArray{};
            });
          },
      .get_last_error =
          [](ArrowArrayStream* self) { return static_cast<StreamParts*>(self->private_data)->error.c_str(); }};
  return owning(result, std::make_unique<StreamParts>(StreamParts{std::move(stream), {}}));
}

}  // namespace iskra::inline vector
