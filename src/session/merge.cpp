// MERGE, UPDATE and DELETE, as queries that give the table's new rows.
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "session/statement.h"

namespace iskra::inline session {

class Statement::MergeBinder {
 public:
  MergeBinder(Statement& statement, const ast::Merge& merge, const TableEntry& table)
      : statement_(statement), query_(statement.query_), binder_(query_.binder()), merge_(merge), table_(table) {}

  TablePtr run() {
    if (merge_.source) read_source();
    const TablePtr kept = changed_rows();
    return has(Rows::only_in_source) ? concatenate(*kept, *new_rows()) : kept;
  }

 private:
  using Clause = ast::Merge::Clause;
  using Rows = Clause::Rows;

  [[nodiscard]] bool has(Rows rows) const { return std::ranges::contains(merge_.clauses, rows, &Clause::rows); }

  /// Two queries read the source, and must see the same rows. A last column is true in each.
  void read_source() {
    const Relation rows = query_.from({*merge_.source});
    source_names_ = rows.columns;
    TableEntry copy{.format = "parquet"};
    Columns values;
    for (const ColumnBinding& column : rows.columns) values.push_back(column.node);
    values.push_back(make_literal(true));
    for (const NodePtr& value : values) copy.columns.push_back({{"", value->type}});
    source_ = statement_.compute_rows(copy, rows.plan, values);
  }

  Relation scan_source(NodePtr& marker) {
    Relation rows = query_.table(source_);
    marker = rows.columns.back().node;
    ColumnBindings named = source_names_;
    for (std::size_t i = 0; i < named.size(); ++i) named[i].node = rows.columns[i].node;
    return {rows.plan, std::move(named)};
  }

  NodePtr bind(const ast::Expression& expression, const ColumnBindings& columns) {
    return query_.bind_alone(expression, columns);
  }

  NodePtr condition_of(const Clause& clause, const ColumnBindings& columns) {
    if (!clause.condition) return make_literal(true);
    NodePtr condition = bind(*clause.condition, columns);
    expect_condition(*condition, clause.condition->span);
    return condition;
  }

  /// The row that a clause makes of `row`.
  Columns assigned(const Clause& clause, Columns row, const Relation& target, const Relation& source,
                   const ColumnBindings& columns) {
    for (std::size_t i = 0; clause.assignments.empty() && !clause.deletes && i < row.size(); ++i) {
      row[i] = statement_.stored(bind({ast::Name{{table_.columns[i].field.name}}}, source.columns), table_, i);
    }
    std::vector<std::vector<std::string>> paths;
    for (const auto& [name, value] : clause.assignments) {
      const Resolved found = query_.scope({target.columns}).find(name.parts);
      const std::span path = std::span(name.parts).subspan((found.node ? found.parts_taken : name.parts.size()) - 1);
      const std::size_t column = statement_.position_of(table_, path.front());
      if (!found.node)
        throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", fmt::format("`{}` is not the target.", name.parts.front()));
      note_assignment(path, paths);
      if (path.size() > 1 && clause.rows == Rows::only_in_source)
        throw Error("INVALID_SQL_SYNTAX", "INSERT sets whole columns, not their fields.", value->span);
      row[column] =
          path.size() == 1 && is_default_word(*value)
              ? statement_.default_of(table_.columns[column])
              : statement_.stored(with_field(row[column], path.subspan(1), bind(*value, columns)), table_, column);
    }
    return row;
  }

  /// Throws where a value is set twice, as a whole or in part.
  void note_assignment(std::span<const std::string> path, std::vector<std::vector<std::string>>& paths) const {
    const auto same = [this](const std::string& left, const std::string& right) {
      return binder_.settings.names_match(left, right);
    };
    for (const std::vector<std::string>& other : paths) {
      const auto [own_end, other_end] = std::ranges::mismatch(path, other, same);
      if (own_end == path.end() || other_end == other.end())
        throw Error("DUPLICATE_ASSIGNMENTS", fmt::format("`{}` is set twice.", fmt::join(path, ".")));
    }
    paths.emplace_back(path.begin(), path.end());
  }

  /// A struct with another value at the end of a path of fields.
  NodePtr with_field(const NodePtr& whole, std::span<const std::string> path, const NodePtr& value) {
    if (path.empty()) return value;
    const auto field_of = [&](std::string_view name) { return binder_.call(".", {whole, make_literal(name)}); };
    const NodePtr old = field_of(path.front());
    if (!whole->type.is(Kind::structure))
      throw Error("INVALID_EXTRACT_BASE_FIELD_TYPE", "Only a struct's field can be set.", value->span);
    Columns parts;
    for (const Field& field : whole->type.fields()) {
      const bool is_set = binder_.settings.names_match(field.name, path.front());
      parts.push_back(make_literal<std::string_view>(field.name));
      parts.push_back(is_set ? with_field(old, path.subspan(1), value) : field_of(field.name));
    }
    return binder_.call("named_struct", parts);
  }

  /// What a row becomes under a clause, or null where it goes.
  struct Outcome {
    NodePtr condition;
    std::optional<Columns> row;
  };

  /// Gives each row of the plan the first outcome whose condition is true. The last has no condition.
  TablePtr apply(PlanPtr plan, const std::vector<Outcome>& outcomes) {
    const auto number = [](std::size_t i) { return make_literal(static_cast<std::int32_t>(i)); };
    Columns choices = {make_literal(false), number(0)};
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (outcomes[i].condition) choices.push_back(outcomes[i].condition);
      choices.push_back(number(i));
    }
    const NodePtr chosen = query_.plans().new_column({"clause", Kind::int32});
    query_.project(plan, {{chosen, binder_.call("when", choices)}});
    std::vector<Columns> cases(table_.columns.size());
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const std::optional<Columns>& row = outcomes[i].row;
      if (!row) plan = make_filter(plan, {binder_.call("!=", {chosen, number(i)})});
      for (std::size_t column = 0; row && column < cases.size(); ++column) {
        cases[column].insert(cases[column].end(), {binder_.call("=", {chosen, number(i)}), (*row)[column]});
      }
    }
    Columns values;
    for (const Columns& branches : cases) values.push_back(binder_.call("when", branches));
    return statement_.compute_rows(table_, plan, values);
  }

  TablePtr changed_rows() {
    if (!has(Rows::matched) && !has(Rows::only_in_target)) return table_.rows;
    Relation target = query_.from({merge_.target});
    Relation source;
    PlanPtr plan = target.plan;
    NodePtr is_matched = make_literal(false);
    ColumnBindings both = target.columns;
    if (merge_.source) {
      source = scan_source(is_matched);
      // Several matches do no harm where no clause reads them.
      const Clause& first = merge_.clauses.front();
      logical::Join join{JoinType::single};
      if (first.rows != Rows::matched || (first.deletes && !first.condition)) {
        is_matched = query_.plans().new_column({"matched", Kind::boolean});
        join = {JoinType::mark, {}, is_matched};
      }
      query_.join_on(target, source, join, *merge_.condition);
      plan = make_plan(std::move(join), {target.plan, source.plan});
      both.append_range(source.columns);
    }
    std::vector<Outcome> outcomes;
    for (const Clause& clause : merge_.clauses) {
      if (clause.rows == Rows::only_in_source) continue;
      const bool wants_match = clause.rows == Rows::matched;
      const ColumnBindings& columns = wants_match ? both : target.columns;
      const NodePtr applies =
          binder_.call("=", {binder_.call("<=>", {is_matched, make_literal(true)}), make_literal(wants_match)});
      outcomes.push_back({binder_.call("and", {applies, condition_of(clause, columns)})});
      if (!clause.deletes) outcomes.back().row = assigned(clause, target.output(), target, source, columns);
    }
    outcomes.push_back({nullptr, target.output()});
    try {
      return apply(plan, outcomes);
    } catch (const Error& error) {
      if (error.condition() != "SCALAR_SUBQUERY_TOO_MANY_ROWS" || !plan->is<logical::Join>()) throw;
      // A subquery in a clause has the same error, so the join runs alone to tell.
      try {
        statement_.compute_rows({.columns = {{{"", Kind::boolean}}}}, plan, {is_matched});
      } catch (const Error& own) {
        if (own.condition() != error.condition()) throw;
        throw Error(table_.format == "iceberg" ? "MERGE_CARDINALITY_VIOLATION"
                                               : "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
                    "Several rows of the source match one row of the target.", merge_.condition->span);
      }
      throw;
    }
  }

  TablePtr new_rows() {
    NodePtr marker;
    Relation source = scan_source(marker);
    Relation target = query_.from({merge_.target});
    logical::Join join{JoinType::anti};
    query_.join_on(source, target, join, *merge_.condition);
    Columns defaults;
    for (const ast::Column& column : table_.columns) defaults.push_back(statement_.default_of(column));
    std::vector<Outcome> outcomes;
    for (const Clause& clause : merge_.clauses) {
      if (clause.rows != Rows::only_in_source) continue;
      outcomes.push_back(
          {condition_of(clause, source.columns), assigned(clause, defaults, target, source, source.columns)});
    }
    outcomes.emplace_back();
    return apply(make_plan(std::move(join), {source.plan, target.plan}), outcomes);
  }

  Statement& statement_;
  QueryBinder& query_;
  Binder& binder_;
  const ast::Merge& merge_;
  const TableEntry& table_;
  TablePtr source_;
  ColumnBindings source_names_;
};

Stream Statement::operator()(const ast::Merge& merge) {
  const ast::Name& name = std::get<ast::Name>(merge.target.form);
  TableEntry& target = table(name);
  expect_transactional(target, "MERGE, UPDATE and DELETE");
  scan(target);
  for (const ast::NamedQuery& named : merge.with->with) {
    if (name.parts.size() > 1 || !catalog_.settings.names_match(named.name, name.parts[0])) continue;
    throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION", "A WITH query cannot be changed.", merge.target.span);
  }
  query_.define(*merge.with);
  target.rows = MergeBinder(*this, merge, target).run();
  return nullptr;
}

}  // namespace iskra::inline session
