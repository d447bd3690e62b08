// SQL text to syntax trees. Each function throws an Error for text that it cannot read.
#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <memory>
#include <string_view>

namespace iskra::ast {
struct Expression;
struct Statement;
}  // namespace iskra::ast

namespace iskra::inline syntax {

std::shared_ptr<const ast::Expression> parse_expression(std::string_view text, const Limits& limits = {});
/// `timestamp` is what the word TIMESTAMP means as a type.
std::shared_ptr<const ast::Statement> parse_statement(std::string_view text, const Limits& limits = {},
                                                      Kind timestamp = Kind::timestamp);

/// A type such as `ARRAY<INT>`, or a list of columns such as `id INT, name STRING`, which gives a struct.
Type parse_type(std::string_view text, const Limits& limits = {});

}  // namespace iskra::inline syntax
