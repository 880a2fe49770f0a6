#include "core/edit/constants.h"

#include "core/edit/numbers.h"
#include "core/rules/tidy/rules.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {

Constant editableConstant(const Graph& graph, ValueId value) {
  const Node* producer = graph.producer(value);
  if (!producer) return graph.constant(value);
  const Outcome lifted = liftConstantNode(graph, *producer);
  return lifted.patch ? graph.apply(*lifted.patch).constant(value) : Constant();
}

edit::Numbers realNumbersOf(const Graph& graph, ValueId constant, int64_t start, int64_t count) {
  const Tensor stored = editableConstant(graph, constant).load();
  if (start < 0 || start >= stored.size()) return {};
  const TensorType& type = graph.type(constant);
  const Tensor reals = type.quant ? realValues(stored, type) : stored;
  return edit::numbersOf(
      sliceAxis(reals.reshaped({reals.size()}), 0, start, std::min(count, reals.size() - start)));
}

}  // namespace lowerdeck
