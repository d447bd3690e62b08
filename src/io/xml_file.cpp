// Files of XML, in which each element named by the option `rowTag` is a record. As in Spark, what lies between the
// records is skipped unchecked.
#include <fmt/format.h>
#include <iskra/error.h>

#include <array>

#include "formats/xml/inference.h"
#include "formats/xml/reader.h"
#include "io/record_reader.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t npos = std::string_view::npos;

/// The size of the tag, comment, CDATA or instruction at the start of the text, or npos where it is cut short.
std::size_t markup_size(std::string_view text) {
  constexpr auto brackets = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}});
  for (const auto& [opener, closer] : brackets) {
    if (!text.starts_with(opener)) continue;
    const std::size_t end = text.find(closer, opener.size());
    return end == npos ? npos : end + closer.size();
  }
  for (std::size_t at = 1; at < text.size(); ++at) {
    // A stray `<` ends a broken tag, and so does not hide the records after it.
    if (text[at] == '>' || text[at] == '<') return text[at] == '>' ? at + 1 : at;
    if (text[at] == '"' || text[at] == '\'') {
      const std::array stops = {text[at], '<'};
      at = text.find_first_of({stops.data(), stops.size()}, at + 1);
      if (at == npos || text[at] == '<') return at;
    }
  }
  return npos;
}

/// Takes the next record from the window. At the end of the file, one that is not closed is the rest of the text.
std::optional<std::string_view> take_record(TextInput& input, std::string_view row_tag) {
  const std::string_view window = input.window();
  const auto names_row = [row_tag](std::string_view name) {
    return name.starts_with(row_tag) && name.substr(row_tag.size(), 1).find_first_of(" \t\r\n/>") == 0;
  };
  std::size_t start = npos;
  std::size_t at = 0;
  for (int depth = 0; (at = window.find('<', at)) != npos;) {
    const std::size_t size = markup_size(window.substr(at));
    if (size == npos) break;
    const std::string_view tag = window.substr(at, size);
    const bool opens = names_row(tag.substr(1));
    if (opens && depth++ == 0) start = at;
    at += size;
    const bool closes = opens ? tag.ends_with("/>") : depth > 0 && tag.starts_with("</") && names_row(tag.substr(2));
    if (!closes || --depth > 0) continue;
    input.consume(at);
    return window.substr(start, at - start);
  }
  start = std::min({start, at, window.size()});
  const bool is_cut_short = input.is_last() && start < window.size();
  input.consume(is_cut_short ? window.size() : start);
  return is_cut_short ? std::optional(window.substr(start)) : std::nullopt;
}

class XmlPartReader final : public RecordReader {
 public:
  XmlPartReader(const fs::path& path, const Type& type, const FormatOptions& options, const Settings& settings,
                QueryContext& context)
      : RecordReader(path, options, type, context),
        row_tag_(XmlDialect(options).row_tag),
        reader_(type, options, settings, options.find("singleVariantColumn").has_value()) {}

 private:
  bool read_record(Builder& out) override {
    const std::optional<std::string_view> record = take_record(input_, row_tag_);
    if (!record) return false;
    if (const auto fault = reader_.read(out, *record)) treat_malformed(out, record->data(), *fault);
    return true;
  }

  std::string row_tag_;
  XmlReader reader_;
};

class XmlFormat final : public TextFormat {
 public:
  explicit XmlFormat(const PartRequest& request) : options_(request.options), settings_(request.settings) {}

  [[nodiscard]] std::unique_ptr<PartReader> read(const fs::path& part, std::span<const Index> positions,
                                                 QueryContext& context) const override {
    return std::make_unique<XmlPartReader>(part, Type::structure(columns_at(positions)), options_, settings_, context);
  }

 private:
  FormatOptions options_;
  Settings settings_;
};

Schema infer_xml_columns(const PartRequest& request) {
  const std::string row_tag = XmlDialect(request.options).row_tag;
  XmlInference inference(request.options, request.settings);
  for (const fs::path& part : request.parts) {
    TextInput input(part, request.options, request.context);
    do {
      while (const std::optional<std::string_view> record = take_record(input, row_tag)) {
        const auto fault = inference.add(*record);
        if (fault && request.options.mode() == ParseMode::fail_fast) refuse_record(input, record->data(), *fault);
      }
      report_progress(request.context, part, input.share_done());
    } while (input.extend());
  }
  const Type type = inference.type();
  return {type.fields().begin(), type.fields().end()};
}

}  // namespace

std::unique_ptr<PartFormat> open_xml(const PartRequest& request) {
  if (!request.options.find("rowTag")) {
    throw Error("XML_ROW_TAG_MISSING",
                "An XML file needs the option `rowTag`, the name of the elements that are its rows.");
  }
  check_xml_options(request.options);
  auto format = std::make_unique<XmlFormat>(request);
  const std::optional<Schema> stated = stated_columns(request);
  format->columns = stated ? *stated : infer_xml_columns(request);
  return format;
}

}  // namespace iskra::inline io
