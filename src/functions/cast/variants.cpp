// Casts to and from VARIANT. A scalar in a VARIANT is cast by the ordinary cast from its own type.
#include "functions/cast/variants.h"

#include <array>

#include "base/names.h"
#include "functions/cast/caster.h"
#include "types/coercion.h"
#include "vector/gather.h"

namespace iskra::inline functions {
namespace {

constexpr auto scalar_kinds = std::to_array({Kind::int64, Kind::string, Kind::float64, Kind::boolean, Kind::float32,
                                             Kind::binary, Kind::date, Kind::timestamp, Kind::timestamp_ntz});

void fail_cast(Call& call, Variant value, const TimeZone& zone) {
  if (call.is_lenient()) {
    call.give_null();
    return;
  }
  std::string json;
  append_json(json, value, zone);
  call.fail("INVALID_VARIANT_CAST", "The VARIANT {} cannot be cast to {}. `try_variant_get` gives NULL instead.",
            excerpt(json), call.type().to_sql());
}

/// Casts a batch to a type that is not nested. The rows are sorted into a vector for each kind of scalar.
class ScalarCast {
 public:
  /// For each of `scalar_kinds`, the attempt to cast it, if there is one; and last the cast that changes nothing.
  using Conversions = std::array<NodePtr, scalar_kinds.size() + 1>;

  ScalarCast(Call& call, const Conversions& conversions, const TimeZone& zone)
      : call_(call), type_(call.type()), conversions_(conversions), zone_(zone) {}

  Vector run() {
    const Mask live = call_.live();
    auto* sources = call_.arena().allocate<std::uint8_t>(call_.size());
    for (call_.row = 0; call_.row < call_.size(); ++call_.row) {
      source_ = nowhere;
      if (is_set(live, call_.row)) take(variant_in(call_.at(0)));
      sources[call_.row] = static_cast<std::uint8_t>(source_);
    }
    std::array<Vector, std::tuple_size_v<Conversions>> results;
    std::size_t used = 0;
    for (std::size_t source = 0; source < results.size(); ++source) {
      if (!values_[source]) continue;
      ++used;
      source_ = source;
      results[source] = convert(source);
    }
    for (call_.row = 0; call_.row < call_.size(); ++call_.row) {
      if (sources[call_.row] == nowhere || !results[sources[call_.row]].is_null(call_.row)) continue;
      fail_cast(call_, variant_in(call_.at(0)), zone_);
    }
    if (used == 1) return results[source_];
    Builder out(call_.arena(), type_, call_.size());
    for (Index row = 0; row < call_.size(); ++row) {
      sources[row] == nowhere ? out.append_null() : out.append_cell({&results[sources[row]], row});
    }
    return out.finish();
  }

 private:
  static constexpr std::size_t finished = scalar_kinds.size();
  static constexpr std::size_t nowhere = finished + 1;

  void take(Variant value) {
    const Kind kind = value.kind();
    // clang-format off
    switch (kind) {
      case Kind::null: return;
      case Kind::boolean: return put(value.boolean());
      case Kind::int64: return take_integer(value);
      case Kind::float32: return take_real(static_cast<float>(value.real()));
      case Kind::float64: return take_real(value.real());
      case Kind::decimal: return take_decimal(value);
      case Kind::string: return put(value.text());
      case Kind::binary: return put(Bytes{value.text()});
      case Kind::date: return put(Date{static_cast<std::int32_t>(value.integer())});
      case Kind::timestamp: return put(Timestamp{value.integer()});
      case Kind::timestamp_ntz: return put(TimestampNtz{value.integer()});
      default: return type_.is(Kind::string) ? put_json(value) : refuse();
    }
    // clang-format on
  }

  /// The ordinary casts to TIMESTAMP give the nearest one for what is out of range.
  [[nodiscard]] bool overflows(double seconds) const {
    return type_.is(Kind::timestamp) && !whole_part_fits<std::int64_t>(seconds * micros_per_second);
  }
  void take_integer(Variant value) {
    overflows(static_cast<double>(value.integer())) ? refuse() : put(value.integer());
  }
  template <class Real>
  void take_real(Real real) {
    overflows(real) ? refuse() : put(real);
  }

  /// Each decimal has a scale of its own, so they cannot share a vector.
  void take_decimal(Variant value) {
    const Decimal decimal = value.decimal();
    if (type_.is(Kind::string)) return put_json(value);
    if (type_.is(Kind::boolean)) return put(decimal.digits != 0);
    if (type_.is(Kind::float64)) return put(to_double(decimal));
    if (type_.is(Kind::float32)) return put(to_float(decimal));
    if (type_.is(Kind::decimal)) {
      std::optional<Int128> digits = rescale(decimal, type_);
      return digits ? builder(finished).append(*digits) : refuse();
    }
    const bool is_instant = type_.is(Kind::timestamp);
    auto whole = rescale(decimal, max_decimal_precision, is_instant ? 6 : 0, Rounding::toward_zero);
    if (!whole || *whole != static_cast<std::int64_t>(*whole)) return refuse();
    is_instant ? put(Timestamp{static_cast<std::int64_t>(*whole)}) : put(static_cast<std::int64_t>(*whole));
  }

  void put_json(Variant value) {
    json_.clear();
    append_json(json_, value, zone_);
    put(call_.arena().keep(json_));
  }

  template <class T>
  void put(T value) {
    constexpr std::size_t source = std::ranges::find(scalar_kinds, kind_of<T>) - scalar_kinds.begin();
    conversions_[source] ? builder(source).append(value) : refuse();
  }

  void refuse() { fail_cast(call_, variant_in(call_.at(0)), zone_); }

  /// The builder of a source, filled with NULLs up to the current row.
  Builder& builder(std::size_t source) {
    std::optional<Builder>& values = values_[source_ = source];
    if (!values) values.emplace(call_.arena(), source == finished ? type_ : scalar_kinds[source], call_.size());
    while (values->size() < call_.row) values->append_null();
    return *values;
  }

  Vector convert(std::size_t source) {
    const Vector values = builder(source).finish();
    EvalContext eval{call_.context(), call_.arena(), call_.size(), &values};
    return expand(call_.arena(), evaluate(*conversions_[source], eval, values.valid));
  }

  Call& call_;
  const Type& type_;
  const Conversions& conversions_;
  const TimeZone& zone_;
  std::array<std::optional<Builder>, std::tuple_size_v<Conversions>> values_;
  std::size_t source_ = nowhere;
  std::string json_;
};

/// The nested type with VARIANT for each of its parts.
Type of_variants(const Type& type) {
  if (type.is(Kind::array)) return Type::array(Kind::variant);
  if (type.is(Kind::map)) return Type::map(type.key(), Kind::variant);
  Schema fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, Kind::variant});
  return Type::structure(std::move(fields));
}

void open_one_level(Builder& out, Variant value, const Type& type, VariantBuilder& parts) {
  for (std::size_t i = 0; type.is(Kind::structure) && i < type.fields().size(); ++i) {
    Variant part = value;
    part.enter_member(type.fields()[i].name) ? out.field(i).append(parts.extract(part)) : out.field(i).append_null();
  }
  for (std::size_t i = 0; !type.is(Kind::structure) && i < value.count(); ++i) {
    if (type.is(Kind::array)) {
      out.elements().append(parts.extract(value.part(i)));
      continue;
    }
    out.elements().field(0).append(value.key(i));
    out.elements().field(1).append(parts.extract(value.part(i)));
    out.elements().close();
  }
  out.close();
}

}  // namespace

Overload variant_maker() {
  return with_variant_builder([](VariantBuilder& builder) {
    return [&builder](Call& call, Cell value) -> std::optional<std::string_view> {
      try {
        append_variant(builder, value, call.type(0));
        return builder.finish();
      } catch (const Error& error) {
        if (stops_the_query(error)) throw;
        builder.clear();
        return call.fail_always(error.condition(), "{}", error.message());
      }
    };
  });
}

NodePtr Caster::from_variant(const NodePtr& value, const Type& type) const {
  if (is_legacy()) return never_legacy().from_variant(value, type);
  if (type.is_nested()) {
    const auto open = [zone = settings_.zone](VariantBuilder& parts) {
      return [&parts, zone = zone.get()](Call& call, Builder& out, Cell cell) {
        const Variant whole = variant_in(cell);
        if (whole.kind() == (call.type().is(Kind::array) ? Kind::array : Kind::structure)) {
          open_one_level(out, whole, call.type(), parts);
        } else if (whole.kind() != Kind::null) {
          fail_cast(call, whole, *zone);
        }
      };
    };
    return cast(step(value, of_variants(type), with_variant_builder(open)), type);
  }
  ScalarCast::Conversions conversions;
  for (std::size_t source = 0; source < conversions.size(); ++source) {
    const Type from = source < scalar_kinds.size() ? scalar_kinds[source] : type;
    if (!can_cast(from, type, Mode::ansi)) continue;
    conversions[source] =
        Caster(CastStyle::attempt, settings_, span_).cast(make_variable(row_scope, 0, {"", from}), type);
  }
  return step(value, type, {.kernel = [conversions, zone = settings_.zone](Call& call) {
                return ScalarCast(call, conversions, *zone).run();
              }});
}

}  // namespace iskra::inline functions
