#include "core/run/engine.h"

#include <unordered_set>

namespace lowerdeck {

Result<std::vector<Tensor>> Engine::Program::runNode(NodeId, std::span<const Tensor>) const {
  throw InternalError("an engine that runs single nodes", __func__);
}

Result<Engine> Engine::create(const Graph& graph, const ValueIds& values,
                              const std::function<Loaded(const ValueIds&)>& load) {
  Engine engine;
  engine.values_ = values;
  for (const Port& port : graph.inputs()) engine.inputs_.push_back(port.value);
  ValueIds computed;
  for (std::unordered_set<ValueId> seen; const ValueId id : values) {
    if (!seen.insert(id).second || graph.isInput(id)) continue;
    if (const Constant constant = graph.constant(id)) {
      engine.constants_.emplace_back(id, constant);
    } else {
      computed.push_back(id);
    }
  }
  engine.program_ = TRY(load(computed));
  return engine;
}

Result<Captured> Engine::capture(std::span<const Tensor> inputs) const {
  Captured captured;
  TRY(visit(inputs, [&](ValueId id, const Tensor& tensor) -> Result<void> {
    captured[id] = program_->reusesMemory() ? ownCopyOf(tensor) : tensor;
    return {};
  }));
  CHECK(inputs.size() == inputs_.size());
  for (size_t i = 0; i < inputs.size(); ++i) captured[inputs_[i]] = inputs[i];
  for (const auto& [id, constant] : constants_) captured[id] = constant.load();
  return captured;
}

Result<std::vector<Tensor>> Engine::run(std::span<const Tensor> inputs) const {
  const Captured captured = TRY(capture(inputs));
  std::vector<Tensor> tensors;
  tensors.reserve(values_.size());
  for (const ValueId id : values_) tensors.push_back(captured.at(id));
  return tensors;
}

ValueIds outputValuesOf(const Graph& graph) {
  ValueIds values;
  for (const Port& port : graph.outputs()) values.push_back(port.value);
  return values;
}

ValueIds computedValuesOf(const Graph& graph) {
  ValueIds values;
  for (const Node* node : graph.executionOrder()) {
    std::ranges::remove_copy(node->outputs, std::back_inserter(values), ValueId::None);
  }
  return values;
}

Tensor ownCopyOf(const Tensor& tensor) {
  if (sizeOf(tensor.element()) == 0) return tensor;  // Strings are constants, and never borrowed.
  Tensor copy = Tensor::uninitialized(tensor.element(), tensor.shape());
  std::ranges::copy(tensor.bytes(), copy.mutableBytes().begin());
  return copy;
}

}  // namespace lowerdeck
