// The parser's contexts to syntax trees.
#pragma once

#include <SqlParser.h>
#include <iskra/options.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "syntax/parse.h"
#include "syntax/statement.h"
#include "syntax/tokens.h"

namespace iskra::inline syntax {

using grammar::SqlParser;
using Rule = antlr4::ParserRuleContext;

Error too_deep(const Limits& limits, const Span& span);

/// Reading a token or a rule costs about as much as this many steps of an ordinary loop.
inline constexpr std::size_t steps_per_token = 4;

class AstBuilder {
 public:
  AstBuilder(std::shared_ptr<const std::string> source, const Limits& limits)
      : source_(std::move(source)), limits_(limits) {}

  // build_expression.cpp
  ast::ExpressionPtr item(SqlParser::ItemContext* item);
  // build_type.cpp
  Type type(SqlParser::DataTypeContext* type);
  Schema fields(SqlParser::FieldListContext* list);
  // build_statement.cpp
  /// `timestamp` is what the word TIMESTAMP means.
  ast::Statement statement(SqlParser::StatementContext* statement, Kind timestamp);

  [[nodiscard]] Span span(const Token* first, const Token* last) const {
    return {source_, first->getStartIndex(), end_of(last)};
  }
  [[nodiscard]] Span span(const Rule* rule) const { return span(rule->start, rule->stop); }

 private:
  /// Puts back the nesting that `descend` adds during its life.
  class Level {
   public:
    explicit Level(int& depth) : depth_(depth), outer_(depth) {}
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { depth_ = outer_; }

   private:
    int& depth_;
    int outer_;
  };

  void descend(const Rule* rule) {
    if (++depth_ > limits_.nesting) throw too_deep(limits_, span(rule));
  }

  /// It is not inlined, which keeps the frames of nested expressions small.
  template <class Form>
  [[gnu::noinline]] static ast::ExpressionPtr node(Form form, Span span) {
    return std::make_shared<const ast::Expression>(ast::Expression{std::move(form), std::move(span)});
  }
  [[gnu::noinline]] static ast::ExpressionPtr call_of(std::string_view function,
                                                      std::vector<ast::ExpressionPtr> arguments, Span span);

  // build_name.cpp
  [[nodiscard]] std::string_view text(const Token* token) const { return spelling(*source_, token); }
  [[nodiscard]] std::string lower(const Token* token) const;
  [[nodiscard]] std::string name(const Rule* word) const;
  [[nodiscard]] std::vector<std::string> names(const SqlParser::NameListContext* list) const;
  [[nodiscard]] ast::Name qualified(const SqlParser::QualifiedNameContext* name) const;

  /// Checks words that are no keywords, since only one place has them.
  void expect_words(const std::vector<Token*>& written, std::initializer_list<std::string_view> words) const;
  [[nodiscard]] std::int64_t whole_number(const Token* number) const;
  [[noreturn]] void refuse(std::string_view message, const Span& span) const;

  // build_expression.cpp
  ast::ExpressionPtr expression(SqlParser::ExpressionContext* expression);
  std::vector<ast::ExpressionPtr> expressions(const std::vector<SqlParser::ExpressionContext*>& list);
  ast::ExpressionPtr aliased(ast::ExpressionPtr value, const SqlParser::AliasContext* alias);
  template <class Context, class Read>
  ast::ExpressionPtr chain(Context* last, Read read);
  [[nodiscard]] std::string operator_name(const Token* first, const Token* operand) const;
  ast::ExpressionPtr lambda(SqlParser::ExpressionContext* lambda);
  ast::ExpressionPtr predicate(ast::ExpressionPtr subject, SqlParser::PredicateContext* test);
  ast::ExpressionPtr value(SqlParser::ValueContext* value);
  ast::ExpressionPtr signed_value(SqlParser::ValueContext* value);
  ast::ExpressionPtr with_suffixes(ast::ExpressionPtr base, SqlParser::ValueContext* value);
  /// Takes the steps of a path off the front of `suffixes`.
  ast::ExpressionPtr variant_path(ast::ExpressionPtr base, std::span<SqlParser::SuffixContext*>& suffixes);
  ast::ExpressionPtr primary(SqlParser::PrimaryContext* primary);
  ast::ExpressionPtr row(SqlParser::PrimaryContext* primary);
  ast::ExpressionPtr case_when(SqlParser::CaseWhenContext* choice);
  ast::ExpressionPtr literal(const SqlParser::LiteralContext* literal) const;
  ast::Star star(const SqlParser::StarContext* star, std::vector<std::string> qualifier) const;

  // build_call.cpp
  ast::ExpressionPtr call(SqlParser::CallContext* call);
  void add_arguments(ast::Call& call, const std::vector<SqlParser::ArgumentContext*>& arguments);
  void add_clauses(ast::Call& call, SqlParser::CallContext* written);
  void resolve_special_syntax(ast::Call& call, const SqlParser::CallContext* written) const;
  ast::Window window(SqlParser::WindowContext* window);
  ast::FrameBound frame_bound(SqlParser::FrameBoundContext* bound);
  std::vector<ast::SortKey> sort_keys(SqlParser::SortKeysContext* keys);

  // build_type.cpp
  [[nodiscard]] Type named_type(const SqlParser::DataTypeContext* type) const;
  [[nodiscard]] Type interval_type(const SqlParser::DataTypeContext* type) const;
  [[nodiscard]] std::string collation_name(const SqlParser::QualifiedNameContext* collation) const;

  // build_query.cpp
  ast::QueryPtr query(SqlParser::QueryContext* query);
  ast::QueryPtr nested_query(SqlParser::QueryContext* query);
  ast::NamedQuery named_query(SqlParser::NamedQueryContext* named, bool is_recursive);
  void set_clauses(ast::Organization& result, SqlParser::OrganizationContext* clauses);
  void set_body(ast::Query& query, SqlParser::QueryBodyContext* body);
  void set_body(ast::Query& query, SqlParser::QueryPrimaryContext* body);
  void set_table(ast::Select& select, SqlParser::QueryPrimaryContext* body);
  void set_operation(ast::SetOperation& operation, SqlParser::QueryBodyContext* body);
  ast::SetOperation::Link set_link(const Token* word, const Token* quantifier, ast::QueryPtr right) const;
  template <class Body>
  ast::QueryPtr operand(Body* body) {
    auto result = std::make_shared<ast::Query>();
    result->span = span(body);
    set_body(*result, body);
    return result;
  }
  static ast::Select everything_in(ast::Relation relation);
  std::vector<ast::ExpressionPtr> items(const std::vector<SqlParser::ItemContext*>& list);
  void set_select(ast::Select& result, SqlParser::SelectContext* select);
  void set_groups(ast::GroupBy& result, SqlParser::GroupByContext* groups);
  ast::GroupingElement grouping_sets(SqlParser::GroupingSetsContext* sets);
  ast::GroupingElement grouping_element(SqlParser::GroupingElementContext* element, bool is_in_sets);
  ast::NamedWindows named_windows(SqlParser::NamedWindowsContext* windows);
  ast::ExpressionPtr subquery(ast::Subquery::Form form, SqlParser::QueryContext* rows,
                              const ast::ExpressionPtr& subject, Span whole);

  // build_from.cpp
  ast::FromPtr from(SqlParser::FromContext* from);
  void add_step(ast::From& from, SqlParser::FromStepContext* step);
  std::variant<ast::Join, ast::Pivot, ast::Unpivot> link(SqlParser::ExtensionContext* link);
  void set_relation(ast::Relation& result, SqlParser::RelationContext* relation);
  void set_leaf(ast::Relation& result, SqlParser::RelationContext* relation);
  void set_alias(ast::Relation& relation, const SqlParser::TableAliasContext* alias) const;
  ast::Sample sample(SqlParser::SampleContext* sample);
  ast::Pivot pivot(SqlParser::PivotContext* pivot);
  ast::Unpivot unpivot(SqlParser::UnpivotContext* unpivot);
  ast::Values values(SqlParser::InlineRowsContext* rows);
  ast::ExpressionPtr table_function(SqlParser::TableFunctionContext* function);
  ast::LateralView lateral_view(SqlParser::LateralViewContext* view);

  // build_pipe.cpp
  void set_pipe(ast::Pipe& pipe, SqlParser::QueryBodyContext* body);
  ast::Pipe::Step pipe_step(SqlParser::PipeStepContext* step);
  ast::Organization pipe_clauses(SqlParser::OrganizationContext* written);
  ast::Pipe::Aggregate pipe_aggregate(SqlParser::PipeStepContext* step);

  // build_statement.cpp
  using Form = decltype(ast::Statement::form);
  Form form_of(SqlParser::StatementContext* statement);
  Form execute_immediate(SqlParser::StatementContext* statement);
  Form declare(SqlParser::DeclareContext* declare);
  Form set(SqlParser::SetContext* set);
  Form describe(SqlParser::DescribeContext* describe);
  Form show(SqlParser::ShowContext* show);
  Form maintain(SqlParser::MaintainContext* maintain);

  // build_definition.cpp
  Form create_table(SqlParser::CreateTableContext* create);
  Form create_view(SqlParser::CreateTableContext* create, ast::IfExists if_exists);
  Form create_function(SqlParser::CreateFunctionContext* create);
  Form alter(SqlParser::AlterContext* alter);
  ast::AlterTable::Action alter_action(SqlParser::AlterContext* alter);
  Form drop(const SqlParser::DropContext* drop) const;
  std::vector<ast::Column> columns(SqlParser::ColumnListContext* list, bool needs_types);
  ast::Properties properties(const SqlParser::PropertiesContext* list) const;
  ast::Partition partition(SqlParser::PartitionSpecContext* partition);

  // build_modification.cpp
  Form modification(SqlParser::QueryContext* written, const std::vector<SqlParser::InsertContext*>& inserts);
  ast::Insert insert(SqlParser::InsertContext* insert);
  ast::Merge::Clause merge_clause(SqlParser::MergeClauseContext* clause);
  ast::Assignments assignments(SqlParser::AssignmentsContext* list);
  std::shared_ptr<const std::string> source_;
  const Limits& limits_;
  InterruptPoller poller_;
  int depth_ = 0;
  Kind timestamp_ = Kind::timestamp;
};

}  // namespace iskra::inline syntax
