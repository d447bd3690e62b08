// Files of JSON objects: a line each, one after the other, or in an array.
#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

#include "formats/corrupt.h"
#include "formats/json/inference.h"
#include "formats/json/reader.h"
#include "io/record_reader.h"

namespace iskra::inline io {
namespace {

namespace fs = std::filesystem;

bool is_well_formed(JsonCursor json) {
  json.finish(json.value());
  return !json.failed();
}

/// Finds the records. Only where each is a line can reading go on after a syntax error, so line breaks matter only
/// in the modes that do.
class JsonRecords {
 public:
  JsonRecords(TextInput& input, const FormatOptions& options)
      : input_(input),
        dialect_(JsonDialect::of(options)),
        separator_(options.record_separator()),
        by_lines_((separator_ || options.mode() != ParseMode::fail_fast) && !options.flag("multiLine", false)) {}

  /// Calls `take(json, line)` for the next record, where `line` is its text if it is a line. Returns false where the
  /// window ends first; `take` may then have seen a part of the record.
  template <class Take>
  bool next(Take take) {
    if (by_lines_ && place_ == Place::outside) return next_line(take);
    const std::string_view window = input_.window();
    JsonCursor json(window, dialect_);
    if (json.at_end() && !json.failed() && (place_ == Place::outside || !input_.is_last())) return false;
    const Place place = step(json, take);
    // A word or an escape that the window cuts short fails a little before the end.
    constexpr std::ptrdiff_t longest_token = 10;
    if (!input_.is_last() && window.data() + window.size() - json.position() < longest_token) return false;
    if (json.failed()) refuse_syntax(json);
    place_ = place;
    input_.consume(static_cast<std::size_t>(json.position() - window.data()));
    return true;
  }

 private:
  enum class Place : std::uint8_t { outside, array_start, after_element };

  template <class Take>
  Place step(JsonCursor& json, Take take) const {
    if (place_ == Place::outside && json.take('[')) return Place::array_start;
    if (place_ != Place::outside && json.take(']')) return Place::outside;
    if (place_ == Place::after_element && !json.take(',')) json.fail("a comma or ]");
    take(json, std::string_view());
    return place_ == Place::outside ? Place::outside : Place::after_element;
  }

  template <class Take>
  bool next_line(Take take) {
    const std::string_view window = input_.window();
    const auto is_break = [](auto c) { return (c == '\n') | (c == '\r'); };
    const std::string_view line =
        separator_ ? window.substr(0, window.find(*separator_))
                   : std::string_view(window.data(),
                                      find_byte(window.data(), window.data(), window.data() + window.size(), is_break));
    if (window.empty() || (line.size() == window.size() && !input_.is_last())) return false;
    JsonCursor json(line, dialect_);
    if (json.peek() == '[' && is_well_formed(json)) {
      place_ = Place::array_start;
      input_.consume(static_cast<std::size_t>(json.position() - window.data()) + 1);
      return true;
    }
    if (!json.at_end()) take(json, line);
    input_.consume(std::min(line.size() + (separator_ ? separator_->size() : 1), window.size()));
    return true;
  }

  [[noreturn]] void refuse_syntax(const JsonCursor& json) const {
    const std::string_view window = input_.window();
    const char* start = window.data() + std::min(window.find_first_not_of(" \t\r\n,"), window.size());
    const bool is_comment = std::string_view(json.position(), window.data() + window.size()).starts_with('/');
    const bool is_later = input_.line_of(start) != input_.line_of(json.position());
    input_.refuse(
        json.position(),
        fmt::format("expected {}{}. {}In a file of a record a line, the option mode=PERMISSIVE keeps such "
                    "records, and DROPMALFORMED drops them.",
                    json.expected(), is_later ? fmt::format(" in the record from line {}", input_.line_of(start)) : "",
                    is_comment ? "The option allowComments=true reads comments. " : ""));
  }

  TextInput& input_;
  JsonDialect dialect_;
  std::optional<std::string> separator_;
  bool by_lines_;
  Place place_ = Place::outside;
};

class JsonPartReader final : public RecordReader {
 public:
  JsonPartReader(const fs::path& path, const Type& type, const FormatOptions& options, const Settings& settings,
                 QueryContext& context)
      : RecordReader(path, options, type, context), records_(input_, options), reader_(type, options, settings, true) {}

 private:
  bool read_record(Builder& out) override {
    const Index size = out.size();
    std::optional<JsonFault> fault;
    if (!records_.next([&](JsonCursor& json, std::string_view line) { fault = reader_.read(out, json, line); })) {
      out.truncate(size);
      return false;
    }
    if (fault) treat_malformed(out, fault->position, fault->message);
    return true;
  }

  JsonRecords records_;
  JsonReader reader_;
};

class JsonFormat final : public TextFormat {
 public:
  explicit JsonFormat(const PartRequest& request) : options_(request.options), settings_(request.settings) {}

  [[nodiscard]] std::unique_ptr<PartReader> read(const fs::path& part, std::span<const Index> positions,
                                                 QueryContext& context) const override {
    return std::make_unique<JsonPartReader>(part, Type::structure(columns_at(positions)), options_, settings_, context);
  }

 private:
  FormatOptions options_;
  Settings settings_;
};

/// Returns whether the part has a malformed record.
bool infer_from(const fs::path& part, const PartRequest& request, JsonInference& inference) {
  TextInput input(part, request.options, request.context);
  JsonRecords records(input, request.options);
  const char* malformed = nullptr;
  const auto take = [&](JsonCursor& json, std::string_view line) {
    if (json.peek() == '{' && (line.empty() || is_well_formed(json))) return inference.add(json);
    malformed = json.position();
    json.finish(json.value());
  };
  bool has_malformed = false;
  do {
    for (malformed = nullptr; records.next(take); malformed = nullptr) {
      if (malformed == nullptr) continue;
      if (request.options.mode() == ParseMode::fail_fast) refuse_record(input, malformed, "expected an object");
      has_malformed = true;
    }
    report_progress(request.context, part, input.share_done());
  } while (input.extend());
  return has_malformed;
}

Schema infer_json_columns(const PartRequest& request) {
  JsonInference inference(request.options, request.settings, request.friendly);
  bool has_malformed = false;
  for (const fs::path& part : request.parts) has_malformed |= infer_from(part, request, inference);
  const Type type = inference.type();
  Schema columns(type.fields().begin(), type.fields().end());
  if (has_malformed && request.options.mode() == ParseMode::permissive &&
      !find_corrupt_field(columns, request.options)) {
    const std::string name = corrupt_field_name(request.options);
    const auto place = request.friendly ? columns.end() : std::ranges::lower_bound(columns, name, {}, &Field::name);
    columns.insert(place, {name, Kind::string});
  }
  return columns;
}

}  // namespace

std::unique_ptr<PartFormat> open_json(const PartRequest& request) {
  check_json_options(request.options);
  auto format = std::make_unique<JsonFormat>(request);
  const std::optional<Schema> stated = stated_columns(request);
  format->columns = stated ? *stated : infer_json_columns(request);
  return format;
}

}  // namespace iskra::inline io
