#include "vector/value_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <vector>

#include "base/interrupt.h"
#include "types/datetime_text.h"
#include "types/decimal.h"
#include "types/interval_text.h"
#include "types/number_text.h"
#include "vector/variant_cells.h"

namespace iskra::inline vector {
namespace {

class Printer {
 public:
  Printer(std::string& out, TextStyle style, const TimeZone& zone) : out_(out), style_(style), zone_(zone) {}

  void print(Cell value, const Type& type, bool nested) {
    poller_.step();
    if (value.is_null() || type.is(Kind::null)) {
      out_ += style_ == TextStyle::show || !nested ? "NULL" : "null";
    } else if (type.is(Kind::structure)) {
      print_record(value, type);
    } else if (type.is_nested()) {
      print_list(value, type);
    } else if (type.is(Kind::string) && nested && is_golden()) {
      out_.append("\"").append(value.as<std::string_view>()).append("\"");
    } else {
      print_flat(value, type);
    }
  }

 private:
  [[nodiscard]] bool is_golden() const { return style_ == TextStyle::golden; }

  void separate(std::size_t position) {
    if (position > 0) out_ += is_golden() ? "," : ", ";
  }

  void print_record(Cell record, const Type& type) {
    out_ += '{';
    for (std::size_t i = 0; i < type.fields().size(); ++i) {
      separate(i);
      if (is_golden()) out_.append("\"").append(type.fields()[i].name).append("\":");
      print(record.field(i), type.fields()[i].type, true);
    }
    out_ += '}';
  }

  void print_list(Cell list, const Type& type) {
    const bool is_map = type.is(Kind::map);
    const std::size_t start = out_.size() + 1;
    std::vector<std::string> entries;
    std::set<std::string> keys;
    out_ += is_map ? '{' : '[';
    for (Index i = 0; i < list.length(); ++i) {
      if (!is_map) {
        separate(i);
        print(list.element(i), type.element(), true);
      } else if (is_golden()) {
        // Only `from_json` repeats a key, and a test file shows its last value.
        const Cell entry = list.element(list.length() - 1 - i);
        print(entry.field(0), type.key(), true);
        const bool is_new = !type.key().is(Kind::string) || keys.insert(out_.substr(start)).second;
        out_ += ':';
        print(entry.field(1), type.value(), true);
        if (is_new) entries.push_back(out_.substr(start));
        out_.resize(start);
      } else {
        separate(i);
        print_entry(list.element(i), type);
      }
    }
    // A test file has a map's entries in the order of their text.
    std::ranges::sort(entries);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      separate(i);
      out_ += entries[i];
    }
    out_ += is_map ? '}' : ']';
  }

  void print_entry(Cell entry, const Type& map) {
    print(entry.field(0), map.key(), true);
    out_ += " -> ";
    print(entry.field(1), map.value(), true);
  }

  void print_bytes(std::string_view bytes) {
    if (style_ != TextStyle::show) {
      out_ += bytes;
      return;
    }
    out_ += '[';
    for (const char& byte : bytes) {
      fmt::format_to(std::back_inserter(out_), "{}{:02X}", &byte == bytes.data() ? "" : " ",
                     static_cast<std::uint8_t>(byte));
    }
    out_ += ']';
  }

  void print_interval(std::int64_t count, const Type& type) {
    is_golden() ? append_hive_interval(out_, count, type) : append_interval(out_, count, type);
  }

  void print_flat(Cell value, const Type& type) {
    std::array<char, max_datetime_size> buffer;  // NOLINT(*-member-init)
    char* const text = buffer.data();
    const auto add = [&](const char* end) { out_.append(text, static_cast<std::size_t>(end - text)); };
    // clang-format off
    switch (type.kind()) {
      case Kind::boolean: out_ += value.as<bool>() ? "true" : "false"; return;
      case Kind::int8: return add(write_number(text, std::int64_t{value.as<std::int8_t>()}));
      case Kind::int16: return add(write_number(text, std::int64_t{value.as<std::int16_t>()}));
      case Kind::int32: return add(write_number(text, std::int64_t{value.as<std::int32_t>()}));
      case Kind::int64: return add(write_number(text, value.as<std::int64_t>()));
      case Kind::float32: return add(write_number(text, value.as<float>()));
      case Kind::float64: return add(write_number(text, value.as<double>()));
      case Kind::decimal: return append_decimal(out_, {value.as<Int128>(), type.scale()}, style_ == TextStyle::legacy_cast);
      case Kind::binary: return print_bytes(value.as<std::string_view>());
      case Kind::date: return add(write_date(text, {value.as<std::int32_t>()}));
      case Kind::timestamp: return add(write_wall_clock(text, zone_.to_wall_clock({value.as<std::int64_t>()})));
      case Kind::timestamp_ntz: return add(write_wall_clock(text, to_wall_clock(value.as<std::int64_t>())));
      case Kind::time: return add(write_time(text, value.as<Time>()));
      case Kind::variant: return append_json(out_, variant_in(value), *TimeZone::utc());
      case Kind::year_month: return print_interval(value.as<std::int32_t>(), type);
      case Kind::day_time: return print_interval(value.as<std::int64_t>(), type);
      case Kind::interval: return append_interval(out_, value.as<Interval>());
      default: out_ += value.as<std::string_view>();
    }
    // clang-format on
  }

  std::string& out_;
  TextStyle style_;
  const TimeZone& zone_;
  InterruptPoller poller_;
};

}  // namespace

void append_text(std::string& out, Cell value, const Type& type, TextStyle style, const TimeZone& zone) {
  Printer(out, style, zone).print(value, type, false);
}

}  // namespace iskra::inline vector
