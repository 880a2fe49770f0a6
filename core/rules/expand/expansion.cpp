#include "core/rules/expand/expansion.h"
#include "core/ops/onnx/parameters.h"

namespace lowerdeck::expansion {

Expr Call::operator[](size_t input) const {
  if (!has(input)) decline("It lacks input {}.", input);
  return {patch, node.input(input)};
}

int64_t Call::number(size_t input) const {
  const std::optional<Ints> numbers = constantInts(graph, (*this)[input]);
  if (!numbers || numbers->size() != 1)
    decline("'{}' is not one constant number.", graph.value(node.input(input)).name);
  return numbers->front();
}

int64_t Call::fixedSize(size_t input, int64_t axis) const {
  const int64_t size = (*this)[input].type().shape.at(axisOf(input, axis));
  if (size == kFreeDim)
    decline("Axis {} of '{}' has no fixed size.", axis, graph.value(node.input(input)).name);
  return size;
}

int64_t Call::axisOf(size_t input, int64_t axis) const {
  const Result<int64_t> known = normalizeAxis(axis, (*this)[input].rank());
  if (!known) decline("{}", known.error().message);
  return *known;
}

int64_t Call::count(std::string_view attribute) const {
  const int64_t count = op.getInt(attribute, 0);
  if (count < 1 || count > Expr::kEnd)
    decline("Its {} is {}; expected a positive number.", attribute, count);
  return count;
}

}  // namespace lowerdeck::expansion
