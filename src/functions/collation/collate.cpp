// Choosing a collation, and asking for one.
#include <unicode/locid.h>
#include <unicode/uversion.h>

#include "expr/function.h"
#include "expr/generator.h"
#include "types/collation.h"
#include "vector/builder.h"

namespace iskra::inline functions {
namespace {

NodePtr bind_collate(Binding& binding) {
  if (!binding.type(0).is(Kind::null)) binding.expect_kind(0, Kind::string);
  const Cell name = binding.expect_constant(1, "NON_FOLDABLE_ARGUMENT");
  if (name.is_null()) binding.refuse("DATATYPE_MISMATCH.UNEXPECTED_NULL", "A collation's name cannot be NULL.");
  binding.expect_kind(1, Kind::string);
  const Type type = Type::collated_string(name.as<std::string_view>());
  if (is_indeterminate(type)) binding.refuse("COLLATION_INVALID_NAME", "There is no such collation.");
  return binding.cast(binding[0], type);
}

NodePtr bind_collation(Binding& binding) {
  const Type& type = binding.expect_one_of(0, {Kind::string});
  return make_literal<std::string_view>(is_indeterminate(type) ? type.collation()
                                                               : "SYSTEM.BUILTIN." + type.collation());
}

NodePtr bind_list(Binding& binding) {
  Schema columns;
  for (const char* name : {"CATALOG", "SCHEMA", "NAME", "LANGUAGE", "COUNTRY", "ACCENT_SENSITIVITY", "CASE_SENSITIVITY",
                           "PAD_ATTRIBUTE", "ICU_VERSION"}) {
    columns.push_back({name, Kind::string});
  }
  const Type type = Type::array(Type::structure(columns));
  Arena arena;
  Builder out(arena, type);
  for (const Collation::Rules& rules : Collation::all()) {
    const icu::Locale locale(rules.locale.c_str());
    icu::UnicodeString shown;
    std::string language;
    std::string country;
    if (!rules.locale.empty()) locale.getDisplayLanguage(icu::Locale::getEnglish(), shown).toUTF8String(language);
    if (*locale.getCountry() != '\0') locale.getDisplayCountry(icu::Locale::getEnglish(), shown).toUTF8String(country);
    std::size_t column = 0;
    for (const std::string& text :
         std::initializer_list<std::string>{"SYSTEM", "BUILTIN", rules.name(), language, country,
                                            rules.ignores_accents ? "ACCENT_INSENSITIVE" : "ACCENT_SENSITIVE",
                                            rules.ignores_case ? "CASE_INSENSITIVE" : "CASE_SENSITIVE",
                                            rules.ignores_trailing_spaces ? "RTRIM" : "NO_PAD",
                                            rules.family == Collation::Family::icu ? U_ICU_VERSION ".0.0" : ""}) {
      Builder& field = out.elements().field(column++);
      text.empty() ? field.append_null() : field.append_text_copy(text);
    }
    out.elements().close();
  }
  out.close();
  const Vector rows = out.finish();
  return make_generator(binding, make_constant(type, {&rows, 0}));
}

}  // namespace

void define_collate(FunctionRegistry& registry) {
  registry.define("collate", "`text COLLATE name`: the text, to be compared by another collation.")
      .parameters("text, name")
      .example("'Elm' COLLATE UTF8_LCASE = 'ELM'", "true")
      .example("'é' COLLATE fr_CI_AI = 'E'", "true")
      .bind(bind_collate)
      .collation_strength = CollationStrength::stated;
  registry.define("collation", "The full name of a text's collation.")
      .parameters("text")
      .example("collation('elm' COLLATE de_ai)", "SYSTEM.BUILTIN.de_AI")
      .bind(bind_collation)
      .collation_strength = CollationStrength::fallback;
  registry.define("collations", "In FROM: a row for each collation.")
      .parameters("")
      .example("SELECT language FROM collations() WHERE name = 'sv_CI'", "Swedish")
      .bind(bind_list);
}

}  // namespace iskra::inline functions
