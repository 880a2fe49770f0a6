#include "core/measure/whole_outputs.h"

#include <array>

#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {

std::vector<WholeOutput> wholeOutputs(const Graph& graph, std::span<const Tensor> outputs) {
  std::vector<WholeOutput> wholes;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Port& port = graph.outputs()[i];
    const TensorType& type = graph.type(port.value);
    Tensor tensor = type.quant ? realValues(outputs[i], type) : outputs[i];
    if (!port.permutation.empty()) tensor = transpose(tensor, inverseOf(port.permutation));
    if (port.part && !wholes.empty() && wholes.back().name == port.part->whole) {
      wholes.back().tensor = concat(std::array{wholes.back().tensor, tensor}, port.part->axis);
    } else {
      wholes.push_back({port.part ? port.part->whole : port.name, tensor, i});
    }
  }
  return wholes;
}

std::vector<Tensor> wholeTensors(const Graph& graph, std::span<const Tensor> outputs) {
  std::vector<Tensor> tensors;
  for (WholeOutput& whole : wholeOutputs(graph, outputs))
    tensors.push_back(std::move(whole.tensor));
  return tensors;
}

}  // namespace lowerdeck
