// One statement while it runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bind/query/query_binder.h"
#include "exec/execution.h"

namespace iskra::inline session {

using Stream = std::unique_ptr<BatchStream>;

/// Each kind of statement gives its rows, or null where it has none. One that throws has changed nothing.
class Statement {
 public:
  Statement(Catalog& catalog, const Parameters& parameters, const Tuning& tuning, QueryContext& context, Span span)
      : catalog_(catalog),
        tuning_(tuning),
        context_(context),
        span_(std::move(span)),
        query_(catalog, parameters, context, tuning.rewrites) {}

  // statement.cpp
  Stream operator()(const ast::QueryPtr& query);
  Stream operator()(const ast::CreateView& create);
  Stream operator()(const ast::CreateTable& create);
  Stream operator()(const ast::Insert& insert);
  Stream operator()(const ast::CreateFunction& create);
  Stream operator()(const ast::Drop& drop);

  // settings.cpp
  Stream operator()(const ast::Set& set);
  Stream operator()(const ast::Reset& reset);
  Stream operator()(const ast::Declare& declare);
  Stream operator()(const ast::SetVariables& set);

  // inspect.cpp
  Stream operator()(const ast::Describe& describe);
  Stream operator()(const ast::DescribeFunction& describe);
  Stream operator()(const ast::Show& show);
  Stream operator()(const ast::Explain& explain);

 private:
  Query optimized(const Relation& rows);
  Stream open(const Relation& rows);
  /// The value of an expression that reads no row, as a constant.
  NodePtr evaluate(const NodePtr& expression);
  /// The values of a query that may give one row, or else NULLs.
  std::vector<NodePtr> only_row(const Relation& rows);
  Stream listing(Schema columns, const std::vector<std::vector<NodePtr>>& rows);
  Stream text_listing(std::initializer_list<std::string_view> names, const std::vector<std::vector<std::string>>& rows);
  TablePtr make_table(const ast::CreateTable& create);
  std::string zone_name(const ast::Expression& zone);

  Catalog& catalog_;
  const Tuning& tuning_;
  QueryContext& context_;
  Span span_;
  QueryBinder query_;
};

/// The settings that a session starts with.
Settings settings_of(const Options& options);

}  // namespace iskra::inline session
