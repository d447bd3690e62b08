#pragma once

#include <iskra/type.h>

#include <functional>
#include <optional>
#include <utility>

namespace iskra::inline types {

/// Replaces, from the top down, the type or each of its parts for which `replace` gives another.
inline Type transform_type(const Type& type, const std::function<std::optional<Type>(const Type&)>& replace) {
  if (std::optional<Type> replaced = replace(type)) return *std::move(replaced);
  if (type.is(Kind::array)) return Type::array(transform_type(type.element(), replace));
  if (type.is(Kind::map)) return Type::map(transform_type(type.key(), replace), transform_type(type.value(), replace));
  if (!type.is(Kind::structure)) return type;
  Schema fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, transform_type(field.type, replace)});
  return Type::structure(std::move(fields));
}

/// The type with `string` for each of its strings.
inline Type with_strings(const Type& type, const Type& string) {
  return transform_type(type,
                        [&](const Type& part) { return part.is(Kind::string) ? std::optional(string) : std::nullopt; });
}

/// Only a table's columns keep the length of a CHAR or VARCHAR.
inline Type without_lengths(const Type& type) {
  if (!type.contains(Kind::string)) return type;
  return transform_type(type, [](const Type& part) {
    return part.is(Kind::string) && part.length() >= 0 ? std::optional<Type>(Kind::string) : std::nullopt;
  });
}

}  // namespace iskra::inline types
