#include "formats/xml/writer.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <utility>

#include "base/names.h"
#include "base/scratch_text.h"
#include "base/utf8.h"
#include "vector/value_text.h"
#include "vector/variant_cells.h"

namespace iskra::inline formats {
namespace {

[[noreturn]] void refuse(std::string_view what) {
  throw Error("CANNOT_WRITE_XML", fmt::format("XML cannot hold {}.", what));
}

bool is_name(std::string_view name) {
  const auto may_start = [](char c) {
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || c == ':' || (c & 0x80) != 0;
  };
  return !name.empty() && may_start(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return may_start(c) || is_digit(c) || c == '-' || c == '.'; });
}

void append_escaped(std::string& out, std::string_view text, bool is_attribute) {
  for (const char c : make_valid_utf8(text)) {
    const bool is_break = c == '\n' || c == '\t' || c == '\r';
    if (static_cast<unsigned char>(c) < ' ' && !is_break) refuse("a control character");
    if (c == '<' || c == '&' || (c == '"' && is_attribute) || (c == '>' && !is_attribute && out.ends_with(']'))) {
      out += c == '<' ? "&lt;" : c == '&' ? "&amp;" : c == '"' ? "&quot;" : "&gt;";
    } else if (c == '\r' || (is_break && is_attribute)) {
      out += fmt::format("&#x{:x};", static_cast<int>(c));
    } else {
      out += c;
    }
  }
}

}  // namespace

class XmlWriter::Pass {
 public:
  Pass(const XmlWriter& writer, std::string& out) : writer_(writer), dialect_(writer.dialect_), out_(out) {}

  /// An array repeats its name. One in an array has elements named by `arrayElementName`.
  void write_member(std::string_view name, Cell value, const Type& type, bool is_item = false) {
    if (value.is_null() && !dialect_.null_text) return;
    if (!value.is_null() && type.is(Kind::variant) && name != dialect_.value_tag) {
      return write_member(name, variant_in(value));
    }
    if (!value.is_null() && type.is(Kind::array) && !is_item) {
      checked_loop(0, value.length(), [&](Index i) { write_member(name, value.element(i), type.element(), true); });
      return;
    }
    if (name == dialect_.value_tag) return write_text(text_of(value, type));
    start(name);
    if (value.is_null() || !type.is_nested()) {
      write_text(text_of(value, type));
    } else if (type.is(Kind::array)) {
      write_member(writer_.item_tag_, value, type);
    } else {
      for (const bool attributes : {true, false}) write_fields(value, type, attributes);
    }
    end(name);
  }

 private:
  [[nodiscard]] bool is_attribute(std::string_view name) const {
    return name.starts_with(dialect_.attribute_prefix) && name != dialect_.value_tag;
  }

  void write_fields(Cell value, const Type& type, bool attributes) {
    const bool is_map = type.is(Kind::map);
    std::string key;
    for (Index i = 0; i < (is_map ? value.length() : std::ssize(type.fields())); ++i) {
      key = is_map ? text_of(value.element(i).field(0), type.key()) : type.fields()[i].name;
      const Cell member = is_map ? value.element(i).field(1) : value.field(i);
      const Type& member_type = is_map ? type.value() : type.fields()[i].type;
      if (is_attribute(key) != attributes || (member.is_null() && !dialect_.null_text)) continue;
      attributes ? write_attribute(key, text_of(member, member_type)) : write_member(key, member, member_type);
    }
  }

  void write_member(std::string_view name, Variant value) {
    if (value.kind() == Kind::array) {
      checked_loop(0, value.count(), [&](std::size_t i) {
        write_member(value.part(i).kind() == Kind::array ? writer_.item_tag_ : name, value.part(i));
      });
      return;
    }
    if (name == dialect_.value_tag) return write_text(text_of(value));
    start(name);
    if (!value.has_parts() && (value.kind() != Kind::null || dialect_.null_text)) write_text(text_of(value));
    for (const bool attributes : {true, false}) {
      for (std::size_t i = 0; value.has_parts() && i < value.count(); ++i) {
        if (is_attribute(value.key(i)) != attributes) continue;
        attributes ? write_attribute(value.key(i), text_of(value.part(i))) : write_member(value.key(i), value.part(i));
      }
    }
    end(name);
  }

  [[nodiscard]] std::string text_of(Cell value, const Type& type) const {
    if (value.is_null()) return dialect_.null_text.value_or("");
    if (type.is(Kind::variant)) return text_of(variant_in(value));
    if (type.is_nested() || type.is_ansi_interval() || type.is(Kind::interval) || type.is(Kind::time)) {
      refuse(fmt::format("{} as a text", type.to_sql()));
    }
    std::string text;
    if (type.is_datetime()) {
      writer_.times_.append(text, value, type.kind());
    } else {
      append_text(text, value, type, TextStyle::legacy_cast, writer_.times_.zone());
    }
    return text;
  }

  [[nodiscard]] std::string text_of(Variant value) const {
    const Type type = value.kind();
    if (type.is(Kind::null)) return dialect_.null_text.value_or("");
    if (type.is(Kind::string) || type.is(Kind::binary)) return std::string(value.text());
    if (type.is_datetime()) {
      const std::int64_t count = value.integer();
      const auto days = static_cast<std::int32_t>(count);
      const Vector one = type.is(Kind::date) ? flat_vector(&days, 1) : flat_vector(&count, 1);
      return text_of({&one, 0}, type);
    }
    std::string text;
    append_json(text, value, writer_.times_.zone());
    if (type.is_floating()) std::erase(text, '"');
    return text;
  }

  void write_name(std::string_view name) {
    if (writer_.checks_names_ && !is_name(name)) refuse(fmt::format("the name {}", excerpt(name)));
    out_ += name;
  }

  void write_attribute(std::string_view name, std::string_view text) {
    out_ += ' ';
    write_name(name.substr(dialect_.attribute_prefix.size()));
    append_escaped(out_ += "=\"", text, true);
    out_ += '"';
  }

  void write_text(std::string_view text) {
    if (std::exchange(is_tag_open_, false)) out_ += '>';
    append_escaped(out_, text, false);
  }

  void break_line() {
    if (writer_.indent_.empty()) return;
    out_ += '\n';
    for (int level = 0; level < depth_; ++level) out_ += writer_.indent_;
  }

  void start(std::string_view name) {
    check_growth(out_);
    if (std::exchange(is_tag_open_, true)) out_ += '>';
    if (depth_ > 0) break_line();
    out_ += '<';
    write_name(name);
    ++depth_;
    has_children_ = false;
  }

  void end(std::string_view name) {
    --depth_;
    if (has_children_) break_line();
    has_children_ = true;
    out_ += std::exchange(is_tag_open_, false) ? "/>" : fmt::format("</{}>", name);
  }

  const XmlWriter& writer_;
  const XmlDialect& dialect_;
  std::string& out_;
  bool is_tag_open_ = false;
  /// Whether the innermost open element has an element in it.
  bool has_children_ = false;
  int depth_ = 0;
};

XmlWriter::XmlWriter(const FormatOptions& options, const Settings& settings)
    : dialect_(options),
      times_(options, settings, false),
      indent_(options.text("indent", "    ")),
      item_tag_(options.text("arrayElementName", "item")),
      checks_names_(options.flag("validateName", true)) {
  if (dialect_.attribute_prefix.empty()) {
    throw Error("INVALID_OPTIONS.VALUE", "The option `attributePrefix` cannot be empty for writing.");
  }
}

void XmlWriter::append(std::string& out, Cell value, const Type& type) const {
  Pass(*this, out).write_member(dialect_.row_tag, value, type);
  // Spark keeps each record on a line of its own.
  if (indent_.empty()) out += '\n';
}

}  // namespace iskra::inline formats
