#include "core/edit/constants.h"

#include "core/rules/tidy/rules.h"

namespace lowerdeck {

Constant editableConstant(const Graph& graph, ValueId value) {
  const Node* producer = graph.producer(value);
  if (!producer) return graph.constant(value);
  const Outcome lifted = liftConstantNode(graph, *producer);
  return lifted.patch ? graph.apply(*lifted.patch).constant(value) : Constant();
}

}  // namespace lowerdeck
