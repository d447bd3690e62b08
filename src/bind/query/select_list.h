#pragma once

#include <map>

#include "bind/query/time_window.h"

namespace iskra::inline bind {

/// The entries of a select list, bound over the rows.
class SelectList {
 public:
  struct Item {
    NodePtr value;
    /// One, except for a generator. An entry that merely names a column of the rows is that column.
    ColumnBindings columns;
    Span span;

    [[nodiscard]] bool generates() const { return value->is<GeneratorCall>(); }
  };

  /// `named_only` are further columns of the rows, which `*` leaves out.
  SelectList(QueryBinder& query, const ColumnBindings& rows, const ColumnBindings& named_only,
             std::span<const ast::ExpressionPtr> items, TimeWindow& time_window);

  /// The entry that makes a column, or null.
  [[nodiscard]] const Item* item_of(const NodePtr& column) const;
  [[nodiscard]] bool is_read_by(const NodePtr& expression) const;
  /// The expression with the entries that it reads written out.
  [[nodiscard]] NodePtr with_values(NodePtr expression) const;
  /// The output at the position that an INT literal gives, or null for any other expression.
  [[nodiscard]] NodePtr by_position(const ast::Expression& written, const Node& value,
                                    std::string_view condition) const;

  std::vector<Item> items;
  ColumnBindings outputs;

 private:
  void check(const Item& item, const ast::Alias* alias) const;

  std::map<ColumnId, std::size_t> item_of_;
};

}  // namespace iskra::inline bind
