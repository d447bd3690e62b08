#include "expr/generator.h"

namespace iskra::inline expr {

NodePtr make_generator(const Binding& binding, NodePtr rows, bool outer) {
  const auto generator = std::make_shared<Generator>();
  generator->outer = outer;
  Node node = binding.draft(Node::Role::generator, rows->type);
  node.arguments = {std::move(rows)};
  node.operation = generator;
  return finish(std::move(node));
}

}  // namespace iskra::inline expr
