// Queries' syntax trees to plans.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "query/catalog.h"
#include "query/plan.h"
#include "query/session.h"

namespace iskra::inline query {

/// A plan that is still growing, and the names of its columns. It has no output yet.
struct Relation {
  Plan plan;
  std::vector<ColumnBinding> columns;

  [[nodiscard]] Schema schema() const;
};

/// Plans the queries of one statement. All that it is given must outlive it.
class Planner {
 public:
  Planner(const Catalog& catalog, const Parameters& parameters, QueryContext& context, bool folds);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  ~Planner() = default;

  Relation query(const ast::Query& query);
  /// The rows of a view that has, or is to have, this name.
  Relation view(const View& view);
  /// Where VALUES has the word DEFAULT, as an INSERT may, the value is NULL.
  void allow_default() { allows_default_ = true; }
  /// Whether the statement reads a file.
  [[nodiscard]] bool reads_files() const { return reads_files_; }

  Binder& binder() { return binder_; }
  QueryContext& context() { return binder_.context(); }
  /// An expression that reads no row, where no aggregate, window or generator may stand.
  NodePtr bind_alone(const ast::Expression& expression, const Scope& constants = {});

  NodePtr new_column(Field field) { return make_column(next_column_++, std::move(field)); }
  /// The slot of the next new column.
  [[nodiscard]] Index next_column() const { return next_column_; }
  /// A column that holds the value: itself, or one that a new step computes.
  NodePtr column_for(const NodePtr& value, std::vector<Step>& steps);
  /// The same for a group's key, whose equal values all get one form.
  NodePtr key_for(const NodePtr& value, std::vector<Step>& steps);
  /// Adds the steps for a generator's node, and gives its columns under these names, or under their own.
  std::vector<ColumnBinding> generate(const NodePtr& generator, std::span<const std::string> names, bool outer,
                                      std::vector<Step>& steps);
  /// Leaves one of each set of equal rows.
  void make_distinct(Relation& relation, const Span& span);

  /// The rows of a FROM clause and its lateral views.
  Relation from(const ast::Select& select);

  /// The named windows of the SELECT that is being bound.
  const std::vector<std::pair<std::string, ast::Window>>* windows = nullptr;
  /// Where it is set, an aggregate's arguments are bound in this scope and not in that of the call.
  const Scope* aggregate_scope = nullptr;

 private:
  class Names final : public Lookup {
   public:
    Names(const Catalog& catalog, const Parameters& parameters) : catalog_(catalog), parameters_(parameters) {}
    [[nodiscard]] const Function* find_function(std::string_view name) const override;
    [[nodiscard]] const ast::CreateFunction* find_sql_function(std::string_view name) const override;
    [[nodiscard]] NodePtr find_variable(std::string_view name) const override;
    [[nodiscard]] NodePtr find_parameter(std::string_view name) const override;

   private:
    const Catalog& catalog_;
    const Parameters& parameters_;
  };

  /// The queries that one WITH names. One of them sees those before it, and what the WITH itself sees.
  struct With {
    std::span<const ast::NamedQuery> queries;
    std::vector<bool>* used;
    const With* outer;
  };

  Relation body(const ast::Query& query);
  Relation relation(const ast::Relation& relation);
  Relation named(const ast::Name& name);
  Relation stored(const ast::Name& name);
  Relation common_table(const With& with, std::size_t position);
  Relation expand(const ast::Query& query, const With* with);
  Relation table(const TablePtr& table);
  Relation values(const ast::Values& values, std::size_t named_columns);
  Relation table_function(const ast::Expression& call, std::size_t named_columns);
  Relation range(const ast::Call& call);
  void add_lateral_view(Relation& relation, const ast::LateralView& view);
  Relation set_operation(const ast::SetOperation& operation, const Span& span);
  void add_limit(Relation& relation, const ast::Query& query);
  Bound complete_call(const ast::Call& call, Bound plain, const Binder::BindPart& bind);

  const Catalog& catalog_;
  Names names_;
  Settings settings_;
  Binder binder_;
  Index next_column_ = 0;
  const With* with_ = nullptr;
  std::vector<std::string> open_views_;
  int depth_ = 0;
  std::size_t expanded_bytes_ = 0;
  bool allows_default_ = false;
  bool reads_files_ = false;
};

/// Adds a SELECT's clauses after FROM to its rows, and then an ORDER BY, which may read what the SELECT does.
void plan_select(Planner& planner, Relation& rows, const ast::Select& select, std::span<const ast::SortKey> order_by);

/// The call of an aggregate or a window function over a window.
Bound bind_window(Binder& binder, const Bound& plain, const ast::Window& window, const Binder::BindPart& bind);

/// Throws where the key's type has no order.
Ordering ordering_of(const ast::SortKey& key, Bound value);

/// The first node of this form in a tree, or null.
template <class Form>
const Node* find_form(const Node& node) {
  if (node.is<Form>()) return &node;
  for (const NodePtr& argument : node.arguments) {
    if (const Node* found = argument->relational ? find_form<Form>(*argument) : nullptr) return found;
  }
  return nullptr;
}

void refuse_nested_generator(const Node& node);

/// Throws where an expression in this clause holds a generator or a window, or an aggregate if that has a condition.
void refuse_relational(const Node& node, std::string_view clause,
                       std::string_view aggregate_condition = "UNSUPPORTED_EXPR_FOR_OPERATOR");

/// Gives the columns these names, unless there are none. Throws `condition` where their numbers differ.
void rename(std::vector<ColumnBinding>& columns, std::span<const std::string> names, std::string_view condition);

/// Sets a variable for as long as this lives.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

}  // namespace iskra::inline query
