#include "functions/builtins.h"

namespace iskra {

// Each file of a family defines its functions in one of these.

// aggregate

// array

// bitwise

// conditional

// conversion

// csv

// datetime

// generator

// hash

// json

// lambda

// map

// math

// misc

// predicate

// string

// struct

// url

// window

namespace {

Library make_library() {
  Library library;
  const auto add = [&library](std::string_view family, std::initializer_list<void (*)(Library&)> files) {
    library.begin_family(family);
    for (const auto define : files) define(library);
  };

  add("aggregate", {});

  add("array", {});

  add("bitwise", {});

  add("conditional", {});

  add("conversion", {});

  add("csv", {});

  add("datetime", {});

  add("generator", {});

  add("hash", {});

  add("json", {});

  add("lambda", {});

  add("map", {});

  add("math", {});

  add("misc", {});

  add("predicate", {});

  add("string", {});

  add("struct", {});

  add("url", {});

  add("window", {});

  library.seal();
  return library;
}

}  // namespace

const Library& builtins() {
  static const Library library = make_library();
  return library;
}

}  // namespace iskra
