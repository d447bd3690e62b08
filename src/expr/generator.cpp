#include "expr/generator.h"

namespace iskra::inline expr {

NodePtr make_generator(const Binding& binding, NodePtr rows, bool outer) {
  Node node = binding.draft(GeneratorCall{outer}, rows->type);
  node.arguments = {std::move(rows)};
  return finish(std::move(node));
}

}  // namespace iskra::inline expr
