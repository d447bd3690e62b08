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
  ast::Statement statement(SqlParser::StatementContext* statement);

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
  [[nodiscard]] std::string object_name(const SqlParser::QualifiedNameContext* name) const;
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
  void set_body(ast::Query& query, SqlParser::QueryBodyContext* body);
  ast::QueryPtr operand(SqlParser::QueryBodyContext* body);
  ast::Select select(SqlParser::SelectContext* select);
  void add_windows(ast::Select& select, SqlParser::NamedWindowsContext* windows);
  ast::Relation relation(SqlParser::RelationContext* relation);
  template <class Target>
  void set_alias(Target& target, const SqlParser::TableAliasContext* alias) const;
  ast::Values values(SqlParser::InlineRowsContext* rows);
  ast::ExpressionPtr table_function(SqlParser::TableFunctionContext* function);
  ast::LateralView lateral_view(SqlParser::LateralViewContext* view);
  static ast::Select everything_in(ast::Relation relation);

  // build_statement.cpp
  using Form = decltype(ast::Statement::form);
  Form create_table(SqlParser::CreateTableContext* create);
  Form create_function(SqlParser::CreateFunctionContext* create);
  Form declare(SqlParser::DeclareContext* declare);
  Form set(SqlParser::SetContext* set);
  Form inspect(SqlParser::InspectContext* inspect);

  std::shared_ptr<const std::string> source_;
  const Limits& limits_;
  InterruptPoller poller_;
  int depth_ = 0;
};

}  // namespace iskra::inline syntax
