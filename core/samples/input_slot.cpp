#include "core/samples/input_slot.h"

#include <algorithm>

#include "core/tensor/quantize.h"

namespace lowerdeck {

InputSlot::InputSlot(const Graph& graph, const Port& port)
    : name(port.name),
      type(graph.type(port.value)),
      permutation(port.permutation),
      sourceShape(permuted(type.shape, inverseOf(permutation))),
      initial(port.variable ? port.variable->initial : Constant()) {}

Tensor InputSlot::firstState() const {
  Shape shape = type.shape;
  std::ranges::replace(shape, kFreeDim, 1);
  return initial ? cast(initial.load(), ElementType::Float32) : Tensor(ElementType::Float32, shape);
}

Result<Tensor> InputSlot::withPortType(const Tensor& sample) const {
  if (sample.element() == type.element) return sample;
  if (!isNumeric(type.element)) {
    return fail("input '{}' takes {}, which samples cannot hold.", name, nameOf(type.element));
  }
  if (type.quant && isFloat(sample.element())) {
    return quantize(cast(sample, ElementType::Float32), type.element, *type.quant);
  }
  Tensor converted = cast(sample, type.element);
  if (isFloat(type.element)) return converted;

  const Tensor before = cast(sample, ElementType::Float64);
  const Tensor after = cast(converted, ElementType::Float64);
  const std::span<const double> values = before.data<double>();
  const auto changed = std::ranges::mismatch(values, after.data<double>()).in1;
  if (changed == values.end()) return converted;
  return fail("input '{}' takes {}, which cannot hold the value {}. Give it {} values{}.", name,
              nameOf(type.element), *changed, nameOf(type.element),
              type.quant ? ", or floats to be quantized" : "");
}

}  // namespace lowerdeck
