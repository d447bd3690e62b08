// What an Expression and an ExpressionSet hold.
#pragma once

#include <memory>
#include <vector>

#include "api/inputs.h"
#include "api/pack.h"
#include "bind/bind_set.h"
#include "expr/program.h"

namespace iskra {

struct CompiledExpression {
  CompiledExpression(const NodePtr& root, Environment environment)
      : program(root), inputs({&root, 1}, std::move(environment)), result(root->type) {}

  Program program;
  InputColumns inputs;
  ResultType result;
};

struct CompiledSet {
  CompiledSet(std::shared_ptr<const std::vector<SetMember>> all, std::vector<Index> wanted, Environment environment);

  std::shared_ptr<const std::vector<SetMember>> members;
  /// The positions of the members that the result has, and of those that the program computes.
  std::vector<Index> outputs;
  std::vector<Index> steps;
  Program program;
  InputColumns inputs;
  ResultType result;
};

}  // namespace iskra
