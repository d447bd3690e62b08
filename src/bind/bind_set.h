// Named expressions that read one another.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bind/binder.h"

namespace iskra::inline bind {

struct SetMember {
  std::string name;
  /// It reads the columns as variables, and other members by `make_member`.
  NodePtr value;
  /// The positions of those members.
  std::vector<Index> reads;
};

/// Binds a text that stands alone, over the columns of a scope.
NodePtr bind_standalone(Binder& binder, const ast::Expression& expression, const Scope& scope);

/// Binds pairs of a name and a text. As in a select list, a column hides a member of its name. One error tells of all
/// members that are at fault.
std::vector<SetMember> bind_set(Binder& binder, std::span<const std::pair<std::string_view, std::string_view>> texts,
                                const Schema& columns);

/// The wanted members and all that they read, each after those that it reads.
std::vector<Index> evaluation_order(std::span<const SetMember> members, std::span<const Index> wanted);

}  // namespace iskra::inline bind
