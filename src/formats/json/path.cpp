#include "formats/json/path.h"

#include <algorithm>
#include <bit>
#include <span>

#include "base/pattern_size.h"
#include "base/scratch_text.h"
#include "formats/append.h"
#include "formats/json/copy.h"
#include "types/number_text.h"

namespace iskra::inline formats {
namespace {

using Step = JsonPath::Step;
using Steps = std::span<const Step>;

bool take(std::string_view& path, std::string_view wanted) {
  if (!path.starts_with(wanted)) return false;
  path.remove_prefix(wanted.size());
  return true;
}

/// Spark allows white space before a name, a number and `['`, but nowhere else.
std::string_view& unindented(std::string_view& path) {
  path.remove_prefix(std::min(path.find_first_not_of(" \t\n\v\f\r"), path.size()));
  return path;
}

std::string_view take_until(std::string_view& path, std::string_view stops) {
  const std::string_view taken = path.substr(0, path.find_first_of(stops));
  path.remove_prefix(taken.size());
  return taken;
}

std::optional<Step> take_step(std::string_view& path) {
  if (take(path, "[*]")) return Step{Step::Form::every};
  const bool is_bare = take(path, ".");
  if (!is_bare && !path.starts_with("['") && take(path, "[")) {
    const std::string_view digits = take_until(unindented(path), "]");
    const auto index =
        take(path, "]") && !digits.empty() && is_digit(digits[0]) ? parse_bare_integer(digits) : std::nullopt;
    return index ? std::optional(Step{Step::Form::index, {}, *index}) : std::nullopt;
  }
  if (!is_bare && !take(unindented(path), "['")) return std::nullopt;
  const std::string_view name = take_until(unindented(path), is_bare ? ".[" : "'");
  // Spark reads `.*`, but never finds anything by it.
  const bool is_valid = !name.empty() && (is_bare ? name.front() != '*' : name != "*" && take(path, "']"));
  return is_valid ? std::optional(Step{Step::Form::name, std::string(name)}) : std::nullopt;
}

/// Follows a path. Each function takes the whole of its value from the cursor, and tells whether it found anything.
class Search {
 public:
  /// Where a match goes.
  struct Place {
    /// `alone`: a string loses its quotes. `flattened`: an array gives its elements.
    enum class Style : std::uint8_t { alone, listed, flattened };
    Style style = Style::alone;
    /// Where the contents of the list around it start in the output.
    std::size_t list = 0;
    JsonEscapes escapes = JsonEscapes::beyond_16_bits;
  };
  using Style = Place::Style;

  Search(std::string_view text, std::string& out) : json(text, {}), out_(out) {}

  bool follow(JsonToken token, Steps steps, Place place) {
    if (steps.empty()) return write(token, place);
    const Step::Form form = steps.front().form;
    if (token.kind() != (form == Step::Form::name ? JsonKind::object : JsonKind::array)) {
      json.finish(token);
      return false;
    }
    if (form == Step::Form::name) return follow_name(token, steps, place);
    return form == Step::Form::index ? follow_index(token, steps, place) : follow_every(token, steps.subspan(1), place);
  }

  JsonCursor json;
  /// The whole result, where it is one scalar.
  JsonToken scalar;

 private:
  bool follow_name(JsonToken object, Steps steps, Place place) {
    bool is_found = false;
    for (bool more = json.enter(object); more; more = json.advance(object)) {
      const bool matches = json.name().text(scratch_) == steps.front().name;
      JsonToken token = json.value();
      if (matches && !is_found && token.kind() != JsonKind::null) {
        is_found = follow(token, steps.subspan(1), place);
      } else {
        json.finish(token);
      }
    }
    return is_found;
  }

  bool follow_index(JsonToken array, Steps steps, Place place) {
    if (steps.size() > 1 && steps[1].form == Step::Form::every) place.style = Style::listed;
    bool is_found = false;
    std::int64_t index = 0;
    for (bool more = json.enter(array); more; more = json.advance(array)) {
      JsonToken token = json.value();
      if (index++ == steps.front().index) {
        is_found = follow(token, steps.subspan(1), place);
      } else {
        json.finish(token);
      }
    }
    return is_found;
  }

  /// `[*][*]` flattens. The outermost single `[*]` gives a lone match without brackets, and escapes less.
  bool follow_every(JsonToken array, Steps rest, Place place) {
    const bool is_double = !rest.empty() && rest.front().form == Step::Form::every;
    const bool is_bracketed = is_double || place.style == Style::listed;
    const std::size_t start = out_.size();
    separate(place);
    out_ += '[';
    const Place inner{is_double || place.style == Style::flattened ? Style::flattened : Style::listed, out_.size(),
                      is_bracketed ? place.escapes : JsonEscapes::none};
    const std::size_t matches = follow_elements(array, rest.subspan(is_double ? 1 : 0), inner);
    if (is_bracketed || matches > 1) {
      out_ += ']';
    } else if (matches == 1) {
      out_.erase(inner.list - 1, 1);
    } else {
      out_.resize(start);
    }
    return matches > 0;
  }

  std::size_t follow_elements(JsonToken array, Steps steps, Place place) {
    std::size_t matches = 0;
    for (bool more = json.enter(array); more; more = json.advance(array)) {
      matches += follow(json.value(), steps, place) ? 1 : 0;
    }
    return matches;
  }

  bool write(JsonToken token, Place place) {
    if (place.style == Style::flattened && token.kind() == JsonKind::array)
      return follow_elements(token, {}, place) > 0;
    if (place.style == Style::alone && !token.opens()) {
      scalar = token;
    } else {
      separate(place);
      copy_json(out_, json, token, place.escapes);
    }
    return true;
  }

  void separate(Place place) {
    if (out_.size() > place.list) out_ += ',';
  }

  std::string& out_;
  std::string scratch_;
};

std::optional<std::string_view> text_of(JsonToken scalar, Arena& arena) {
  if (scalar.kind() == JsonKind::none) return std::nullopt;
  if (scalar.kind() == JsonKind::string) return scalar.kept_text(arena);
  JsonCursor nothing("", {});
  return json_as_text(arena, nothing, scalar);
}

}  // namespace

JsonPath::JsonPath(std::string_view path) {
  check_pattern_size(path);
  is_valid_ = take(path, "$");
  while (is_valid_ && !trim_blanks(path).empty()) {
    auto step = take_step(path);
    is_valid_ = step.has_value();
    has_wildcard_ |= step && step->form == Step::Form::every;
    if (step) steps_.push_back(std::move(*step));
  }
}

std::optional<std::string_view> JsonPath::find(std::string_view json, Arena& arena, Memory& memory) const {
  // An outline is tried while it pays, and is learnt anew ever more rarely.
  constexpr std::int64_t trial = 16;
  constexpr std::size_t longest_outlined = 1 << 16;
  const bool pays = memory.misses < memory.hits + trial;
  if (JsonToken scalar; pays && memory.outline.matches(json, scalar)) {
    ++memory.hits;
    return text_of(scalar, arena);
  }
  const ScratchText scratch;
  std::string& out = *scratch;
  Search search(json, out);
  const bool is_found = is_valid_ && search.follow(search.json.value(), steps_, {});
  if (!is_valid_ || search.json.failed()) return std::nullopt;
  const bool learns = std::has_single_bit(static_cast<std::uint64_t>(++memory.misses)) && memory.misses > 1;
  if (learns && pays && json.size() <= longest_outlined && !has_wildcard_ && out.empty()) {
    memory.outline = {json, search.scalar.raw().data()};
  }
  return is_found && !out.empty() ? arena.keep(out) : text_of(search.scalar, arena);
}

}  // namespace iskra::inline formats
