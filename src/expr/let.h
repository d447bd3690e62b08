// Nodes that name values, so that a tree can use them twice without computing them twice.
#pragma once

#include <vector>

#include "expr/node.h"

namespace iskra::inline expr {

/// Computes a lambda once for each live row of a call.
Vector evaluate_with(Call& call, const Node& lambda, const Vector* variables);

NodePtr make_lambda(ScopeId scope, std::vector<Field> parameters, NodePtr body);

/// `body`, in which variable i of `scope` is `values[i]`. A value that is read at most once is put in its place, so
/// that it is computed only where it is reached.
NodePtr make_let(ScopeId scope, const std::vector<NodePtr>& values, NodePtr body);

/// The first step's value goes through the others, each a lambda of one variable. A long chain of operators is cut
/// into such steps, so that its tree stays shallow.
NodePtr make_chain(std::vector<NodePtr> steps);

}  // namespace iskra::inline expr
