#include "vector/variant_cells.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "vector/builder.h"

namespace iskra::inline vector {
namespace {

std::optional<std::size_t> position_of(const Type& record, std::string_view name) {
  const auto found = std::ranges::find(record.fields(), name, &Field::name);
  return found == record.fields().end() ? std::nullopt : std::optional(found - record.fields().begin());
}

[[noreturn]] void refuse_shredding() {
  throw Error("MALFORMED_VARIANT", "A VARIANT is malformed: it breaks the rules of Parquet's shredding.");
}

/// A struct that holds a value in its encoding, in typed columns, or partly in each.
struct Shredding {
  explicit Shredding(const Type& record)
      : encoded(position_of(record, "value")), typed(position_of(record, "typed_value")) {
    if (!record.is(Kind::structure) || (encoded && !record.fields()[*encoded].type.is(Kind::binary))) {
      refuse_shredding();
    }
    if (typed) type = record.fields()[*typed].type;
    if (type.is(Kind::map)) refuse_shredding();
    for (const Field& field : type.fields()) parts.emplace_back(field.type);
  }

  static bool has(Cell record, std::optional<std::size_t> field) {
    return field && !record.is_null() && !record.field(*field).is_null();
  }
  [[nodiscard]] bool holds_value(Cell record) const { return has(record, encoded) || has(record, typed); }

  std::optional<std::size_t> encoded;
  std::optional<std::size_t> typed;
  Type type;
  std::vector<Shredding> parts;
};

class Assembler {
 public:
  Assembler(VariantBuilder& out, std::string_view metadata) : out_(out), metadata_(metadata), checker_(metadata) {}

  std::string_view assemble(Cell record, const Shredding& shredding) {
    if (!Shredding::has(record, shredding.typed) && Shredding::has(record, shredding.encoded)) {
      const Variant whole = encoded(record, shredding);
      if (checker_.all_are_usual()) return out_.extract(whole);
    }
    append(record, shredding);
    return out_.finish();
  }

 private:
  Variant encoded(Cell record, const Shredding& shredding) {
    const auto bytes = record.field(*shredding.encoded).as<std::string_view>();
    checker_.check(bytes);
    return {metadata_.data(), bytes.data()};
  }

  void append(Cell record, const Shredding& shredding) {
    if (!shredding.holds_value(record)) return out_.append_null();
    if (!Shredding::has(record, shredding.typed)) return out_.append(encoded(record, shredding));
    const Cell typed = record.field(*shredding.typed);
    if (shredding.type.is(Kind::structure)) return append_object(record, typed, shredding);
    if (!shredding.type.is(Kind::array)) return append_variant(out_, typed, shredding.type);
    const auto array = out_.open();
    checked_loop(0, typed.length(), [&](Index i) {
      out_.begin_element();
      append(typed.element(i), shredding.parts.front());
    });
    out_.close_array(array);
  }

  void append_object(Cell record, Cell members, const Shredding& shredding) {
    const auto object = out_.open();
    for (std::size_t i = 0; i < shredding.parts.size(); ++i) {
      if (!shredding.parts[i].holds_value(members.field(i))) continue;
      out_.begin_member(shredding.type.fields()[i].name);
      append(members.field(i), shredding.parts[i]);
    }
    if (Shredding::has(record, shredding.encoded)) {
      const Variant others = encoded(record, shredding);
      if (others.kind() != Kind::structure) refuse_shredding();
      checked_loop(0, others.count(), [&](std::size_t i) {
        out_.begin_member(others.key(i));
        out_.append(others.part(i));
      });
    }
    out_.close_object(object);
  }

  VariantBuilder& out_;
  std::string_view metadata_;
  VariantChecker checker_;
};

void append_parts(VariantBuilder& out, Cell value, const Type& type) {
  const auto mark = out.open();
  for (std::size_t i = 0; type.is(Kind::structure) && i < type.fields().size(); ++i) {
    out.begin_member(type.fields()[i].name);
    append_variant(out, value.field(i), type.fields()[i].type);
  }
  checked_loop(0, type.is(Kind::structure) ? 0 : value.length(), [&](Index i) {
    const Cell part = value.element(i);
    if (type.is(Kind::array)) {
      out.begin_element();
      append_variant(out, part, type.element());
    } else {
      out.begin_member(part.field(0).as<std::string_view>());
      append_variant(out, part.field(1), type.value());
    }
  });
  type.is(Kind::array) ? out.close_array(mark) : out.close_object(mark);
}

}  // namespace

void append_variant(VariantBuilder& out, Cell value, const Type& type) {
  if (value.is_null() || type.is(Kind::null)) return out.append_null();
  if (type.is_nested()) return append_parts(out, value, type);
  // clang-format off
  switch (type.kind()) {
    case Kind::boolean: return out.append(value.as<bool>());
    case Kind::int8: return out.append(std::int64_t{value.as<std::int8_t>()});
    case Kind::int16: return out.append(std::int64_t{value.as<std::int16_t>()});
    case Kind::int32: return out.append(std::int64_t{value.as<std::int32_t>()});
    case Kind::int64: return out.append(value.as<std::int64_t>());
    case Kind::float32: return out.append(value.as<float>());
    case Kind::float64: return out.append(value.as<double>());
    case Kind::decimal: return out.append(Decimal{value.as<Int128>(), type.scale()});
    case Kind::string: return out.append(value.as<std::string_view>());
    case Kind::binary: return out.append(Bytes{value.as<std::string_view>()});
    case Kind::date: return out.append(value.as<Date>());
    case Kind::timestamp: return out.append(value.as<Timestamp>());
    case Kind::timestamp_ntz: return out.append(value.as<TimestampNtz>());
    case Kind::variant: return out.append(variant_in(value));
    default: throw not_implemented(fmt::format("{} in a VARIANT", type.to_sql()));
  }
  // clang-format on
}

const Type& variant_storage_type() {
  static const Type type = Type::structure({{"metadata", Kind::binary}, {"value", Kind::binary}});
  return type;
}

Vector split_variants(Arena& arena, const Vector& variants) {
  Builder out(arena, variant_storage_type(), variants.size);
  for (Index row = 0; row < variants.size; ++row) {
    // Arrow wants both fields even under a NULL.
    const Cell value = cell(variants, row);
    out.field(0).append(value.is_null() ? "" : variant_in(value).metadata());
    out.field(1).append(value.is_null() ? "" : variant_in(value).bytes());
    out.close();
  }
  Vector records = out.finish();
  records.valid = variants.valid;
  return records;
}

bool stores_variant(const Type& type) {
  const auto is_part = [](const Field& field) {
    return field.name == "typed_value" ||
           (field.type.is(Kind::binary) && (field.name == "metadata" || field.name == "value"));
  };
  return type.is(Kind::structure) && type.fields().size() > 1 && position_of(type, "metadata") &&
         std::ranges::all_of(type.fields(), is_part);
}

Vector assemble_variants(Arena& arena, const Vector& records, const Type& type) {
  const Shredding shredding(type);
  const std::optional<std::size_t> metadata = position_of(type, "metadata");
  VariantBuilder variant(arena);
  Builder out(arena, Kind::variant, records.size);
  for (Index row = 0; row < records.size; ++row) {
    const Cell record = cell(records, row);
    // Under a NULL parent, a struct that is not NULL itself has no bytes.
    const auto keys = Shredding::has(record, metadata) ? record.field(*metadata).as<std::string_view>() : "";
    keys.empty() ? out.append_null() : out.append(Assembler(variant, keys).assemble(record, shredding));
  }
  return out.finish();
}

}  // namespace iskra::inline vector
