// Random, well-typed expressions with lambdas.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace iskra::testing {

/// The columns that the expressions read.
inline constexpr std::string_view random_columns =
    "i INT, j INT, d DOUBLE, s STRING, b BOOLEAN, ai ARRAY<INT>, aj ARRAY<INT>, ad ARRAY<DOUBLE>, texts ARRAY<STRING>, "
    "aa ARRAY<ARRAY<INT>>, st STRUCT<p: INT, q: STRING>, sts ARRAY<STRUCT<p: INT, q: STRING>>";

/// `pick(n)` gives a number below n. Lesser numbers give simpler expressions.
std::string random_expression(const std::function<std::size_t(std::size_t)>& pick, int depth);

}  // namespace iskra::testing
