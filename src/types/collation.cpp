#include "types/collation.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/coll.h>
#include <unicode/uchar.h>
#include <unicode/ucol.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "base/names.h"
#include "base/utf8.h"

namespace iskra::inline types {
namespace {

using Family = Collation::Family;
using Rules = Collation::Rules;

/// ICU's locales, which Spark names by language, script and three-letter country.
const std::vector<Rules>& icu_bases() {
  static const std::vector<Rules> bases = [] {
    std::vector<Rules> found = {{Family::icu, "UNICODE"}};
    std::int32_t count = 0;
    const icu::Locale* locales = icu::Collator::getAvailableLocales(count);
    for (const icu::Locale& locale : std::span(locales, count)) {
      if (*locale.getVariant() != '\0') continue;
      std::string name = locale.getLanguage();
      for (const std::string_view part : {locale.getScript(), locale.getISO3Country()}) {
        if (!part.empty()) name.append("_").append(part);
      }
      found.push_back({Family::icu, name, locale.getName()});
    }
    return found;
  }();
  return bases;
}

std::optional<Rules> read_name(std::string_view name) {
  if (name == Collation::indeterminate_name) return Rules{Family::indeterminate, std::string(name)};
  const std::string upper = ascii_upper(name);
  std::string_view rest = upper;
  std::vector<std::string_view> modifiers;
  const auto has = [&](std::string_view modifier) { return std::ranges::contains(modifiers, modifier); };
  for (std::size_t last = 0; (last = rest.rfind('_')) != std::string_view::npos; rest = rest.substr(0, last)) {
    const std::string_view word = rest.substr(last + 1);
    if (word != "CI" && word != "CS" && word != "AI" && word != "AS" && word != "RTRIM") break;
    if (has(word)) return std::nullopt;
    modifiers.push_back(word);
  }
  if (rest == "UTF8_BINARY" || rest == "UTF8_LCASE") {
    if (modifiers.size() > (has("RTRIM") ? 1U : 0U)) return std::nullopt;
    const bool is_lower = rest == "UTF8_LCASE";
    return Rules{is_lower ? Family::lower_case : Family::binary, std::string(rest), "", is_lower, false, has("RTRIM")};
  }
  const auto base = std::ranges::find_if(icu_bases(), [&](const Rules& known) { return same_name(known.base, rest); });
  if (base == icu_bases().end() || (has("CI") && has("CS")) || (has("AI") && has("AS"))) return std::nullopt;
  return Rules{Family::icu, base->base, base->locale, has("CI"), has("AI"), has("RTRIM")};
}

/// The collations that have been named so far.
struct Known {
  std::mutex mutex;
  std::deque<Collation> collations = {Collation({Family::binary, "UTF8_BINARY"}, 0)};
  std::map<std::string, std::uint16_t, std::less<>> numbers = {{"UTF8_BINARY", 0}};
};

Known& known() {
  static Known collations;
  return collations;
}

}  // namespace

std::string Collation::Rules::name() const {
  return fmt::format("{}{}{}{}", base, family == Family::icu && ignores_case ? "_CI" : "", ignores_accents ? "_AI" : "",
                     ignores_trailing_spaces ? "_RTRIM" : "");
}

const Collation& Collation::named(std::string_view name) {
  auto& [mutex, collations, numbers] = known();
  const std::scoped_lock lock(mutex);
  if (const auto found = numbers.find(name); found != numbers.end()) return collations[found->second];
  const std::optional<Rules> rules = read_name(name);
  if (!rules) {
    throw Error("COLLATION_INVALID_NAME",
                fmt::format("There is no collation {}. `SELECT * FROM collations()` lists them.", excerpt(name)));
  }
  const auto [found, is_new] = numbers.emplace(rules->name(), static_cast<std::uint16_t>(collations.size()));
  return is_new ? collations.emplace_back(*rules, found->second) : collations[found->second];
}

const Collation& Collation::numbered(std::uint16_t number) {
  const std::scoped_lock lock(known().mutex);
  return known().collations[number];
}

std::vector<Rules> Collation::all() {
  std::vector<Rules> list;
  const auto add = [&list](Rules rules) {
    list.push_back(rules);
    rules.ignores_trailing_spaces = true;
    list.push_back(rules);
  };
  add({Family::binary, "UTF8_BINARY"});
  add({Family::lower_case, "UTF8_LCASE", "", true});
  for (const Rules& base : icu_bases()) {
    for (const bool ignores_case : {false, true}) {
      for (const bool ignores_accents : {false, true}) {
        add({Family::icu, base.base, base.locale, ignores_case, ignores_accents});
      }
    }
  }
  return list;
}

Collation::Collation(Rules rules, std::uint16_t number) : rules_(std::move(rules)), number_(number) {
  if (family() != Family::icu) return;
  UErrorCode status = U_ZERO_ERROR;
  collator_.reset(ucol_open(rules_.locale.c_str(), &status), ucol_close);
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  if (rules_.ignores_case) ucol_setStrength(collator_.get(), UCOL_SECONDARY);
  if (!rules_.ignores_accents) return;
  ucol_setStrength(collator_.get(), UCOL_PRIMARY);
  if (!rules_.ignores_case) ucol_setAttribute(collator_.get(), UCOL_CASE_LEVEL, UCOL_ON, &status);
}

std::string_view Collation::trimmed(std::string_view text) const {
  return rules_.ignores_trailing_spaces ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
}

void Collation::append_key(std::string& out, std::string_view text) const {
  text = trimmed(text);
  if (family() == Family::lower_case) {
    while (!text.empty()) append_lower_case(out, take_code_point(text));
  } else if (family() == Family::icu) {
    const auto units = icu::UnicodeString::fromUTF8(text);
    const std::size_t start = out.size();
    const auto write = [&](std::int32_t room) {
      out.resize(start + room);
      return ucol_getSortKey(collator(), units.getBuffer(), units.length(),
                             reinterpret_cast<std::uint8_t*>(&out[start]), room);
    };
    constexpr std::int32_t usual_size = 128;
    const std::int32_t size = write(usual_size);
    out.resize(start + (size > usual_size ? write(size) : size));
  } else {
    out += text;
  }
}

void append_lower_case(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code >= 'A' && code <= 'Z' ? code | ' ' : code);
  } else if (code == U'İ') {
    out += "i\u0307";
  } else {
    // A word's final sigma equals any other.
    out += encode_code_point(code == U'ς' ? U'σ' : u_tolower(static_cast<UChar32>(code)));
  }
}

bool is_indeterminate(const Type& type) {
  if (!type.has_collation()) return false;
  if (type.is(Kind::string)) return Collation::of(type).family() == Family::indeterminate;
  return std::ranges::any_of(type.fields(), is_indeterminate, &Field::type);
}

}  // namespace iskra::inline types
