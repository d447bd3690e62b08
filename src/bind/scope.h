// The names that an expression can use.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "plan/plan_context.h"

namespace iskra::inline bind {

/// A name, such as a column's, and what it stands for.
struct ColumnBinding {
  /// The name of its table, with the schema where it has one. Any end of it may stand before the column's name.
  std::vector<std::string> qualifier;
  std::string name;
  NodePtr node;
  /// Whether it is an alias earlier in the same select list, which Spark names otherwise.
  bool is_lateral = false;
  /// Whether only its qualified name finds it, as for a key that USING has merged with another.
  bool is_hidden = false;
  /// Whether it is a file's `_metadata`: hidden, but its plain name finds it, and no star does.
  bool is_metadata = false;

  [[nodiscard]] bool has_qualifier(std::span<const std::string> written) const;
};

using ColumnBindings = std::vector<ColumnBinding>;

/// What the start of a dotted name stands for.
struct Resolved {
  /// Null where nothing has the name.
  NodePtr node;
  std::size_t parts_taken = 0;
  bool is_session_variable = false;
  bool is_lateral = false;
};

/// The names around a subquery or a table function's body.
class OuterScope {
 public:
  using Resolve = std::function<Resolved(std::span<const std::string> parts)>;

  /// With `captures`, what the subquery reads of the row around it becomes its parameters.
  OuterScope(Resolve resolve, PlanContext& context, bool captures)
      : resolve_(std::move(resolve)), context_(context), captures_(captures) {}

  Resolved resolve(std::span<const std::string> parts);
  /// The parameter that stands for a value of the query around, or the value where it is a constant.
  NodePtr capture(const NodePtr& value);
  /// Whether an expression reads any parameter, and whether it reads no other column.
  [[nodiscard]] bool is_read_by(const NodePtr& expression) const;
  [[nodiscard]] bool is_alone_read_by(const NodePtr& expression) const;
  /// An expression over parameters, as one of the query around.
  [[nodiscard]] NodePtr outside(const NodePtr& expression) const;
  /// Those that a plan reads.
  [[nodiscard]] std::vector<Assignment> parameters_of(const Plan& plan) const;

  [[nodiscard]] bool captures() const { return captures_; }

  /// What `t.*` may stand for where the subquery has no such table.
  const ColumnBindings* columns = nullptr;
  /// Each name that was found here, as often as it was written.
  std::vector<std::string> references;

 private:
  Resolve resolve_;
  PlanContext& context_;
  bool captures_;
  std::vector<Assignment> parameters_;
  ColumnSet ids_;
};

struct Scope {
  /// A match in one tier hides those after it. `*` stands for the first.
  std::vector<ColumnBindings> tiers;
  /// Where names that no tier has are looked for. As in Spark, a subquery sees one level up and no further.
  OuterScope* parent = nullptr;
  bool is_case_sensitive = false;
  /// For each long tier, its positions by name in lower case. `find` adds those that were appended since it last ran,
  /// so whoever changes a tier in another way must clear its entry.
  mutable std::map<std::size_t, std::multimap<std::string, std::size_t>> indexes = {};

  /// In the tiers alone. Throws where the name is ambiguous.
  [[nodiscard]] Resolved find(std::span<const std::string> parts) const;
};

/// A scope of one tier, in which each column is the variable at its position.
Scope scope_of(const Schema& columns, std::string_view qualifier = {});

}  // namespace iskra::inline bind
