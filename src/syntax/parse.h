// SQL text to syntax trees. Each function throws an Error for text that it cannot read.
#pragma once

#include <iskra/options.h>
#include <iskra/type.h>

#include <functional>
#include <memory>
#include <string_view>

namespace iskra {

namespace ast {
struct Expression;
struct Statement;
}  // namespace ast

/// Called now and then while a long text is read. It may throw, to stop the reading.
using Checkpoint = std::function<void()>;

std::shared_ptr<const ast::Expression> parse_expression(std::string_view text, const Limits& limits = {},
                                                        const Checkpoint& checkpoint = {});
std::shared_ptr<const ast::Statement> parse_statement(std::string_view text, const Limits& limits = {},
                                                      const Checkpoint& checkpoint = {});

/// A type such as `ARRAY<INT>`, or a list of columns such as `id INT, name STRING`, which gives a struct.
Type parse_type(std::string_view text, const Limits& limits = {});

}  // namespace iskra
