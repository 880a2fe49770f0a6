#include "core/advise/findings/mixed_engine.h"

#include <algorithm>

#include "core/measure/dequantized_model.h"
#include "core/rewrite/lineage.h"
#include "core/run/last_uses.h"
#include "core/tensor/quantize.h"
#include "core/tensor/real_constant.h"

namespace lowerdeck::findings {
namespace {

bool isCodedConstant(const Graph& graph, ValueId id) {
  return graph.constant(id) && graph.type(id).quant;
}

// Whether a node must run again, for the part or for an input that the part has changed.
template <class Changed>
bool isReached(const Node& node, const ErrorSource& part, const Changed& changed) {
  return part.weights.contains(node.id) ||
         std::ranges::any_of(node.outputs, [&](ValueId id) { return part.values.contains(id); }) ||
         std::ranges::any_of(node.inputs, [&](ValueId id) { return changed.contains(id); });
}

// The node alone, on real numbers.
Graph floatRegionOf(const Conversion& conversion, const Node& node, bool roundsWeights) {
  const Graph region = extractRegion(conversion.timeline.result(), {&node.id, 1}, node.outputs);
  GraphParts parts{.nodes = {node},
                   .inputs = region.inputs(),
                   .outputs = region.outputs(),
                   .ids = region.ids(),
                   .info = region.info()};
  for (const Value* stored : region.values()) {
    Value& value = parts.values.emplace_back(*stored);
    const Value* original = conversion.floatGraph.findValue(value.id);
    // What came quantized is left to dequantizedModel(), which restores the clamps that it implies.
    if (!value.type.quant || (original && original->type.quant)) continue;
    if (value.constant) {
      const size_t index = std::ranges::find(node.inputs, value.id) - node.inputs.begin();
      value.constant = roundsWeights ? realConstant(value.constant, value.type)
                                     : exactOperand(conversion, node, index);
    }
    value.type = {ElementType::Float32, stored->type.shape};
  }
  return dequantizedModel(Graph(std::move(parts)));
}

}  // namespace

Constant exactOperand(const Conversion& conversion, const Node& node, size_t index) {
  const Value& stored = conversion.timeline.result().value(node.input(index));
  const Graph& floats = conversion.floatGraph;
  const auto suits = [&](const Constant& constant) {
    return constant && constant.element() == ElementType::Float32 &&
           constant.size() == stored.constant.size();
  };
  if (const Node* original = floats.findNode(node.id)) {
    if (!original->hasInput(index)) return Tensor(ElementType::Float32, stored.type.shape);
    const Constant constant = floats.constant(original->input(index));
    if (suits(constant)) return constant.reshaped(stored.type.shape);
  }
  const std::optional<Derivation> origin = traceTo(conversion.timeline, stored.id, floats);
  if (origin && origin->permutation.empty() && suits(floats.constant(origin->from))) {
    return floats.constant(origin->from).reshaped(stored.type.shape);
  }
  return realConstant(stored.constant, stored.type);
}

Result<MixedEngine::Stage> MixedEngine::stageOf(const Conversion& conversion, const Node& node) {
  const Graph& graph = conversion.timeline.result();
  Stage stage{&node};
  const bool converts = node.is(OpKind::Quantize) || node.is(OpKind::Dequantize);
  if (converts && !graph.constant(node.input(0)) &&
      graph.type(node.input(0)).realElement() == ElementType::Float32) {
    return stage;
  }
  const auto kernelOf = [&](bool roundsWeights) -> Result<FloatKernel> {
    const Graph region = floatRegionOf(conversion, node, roundsWeights);
    FloatKernel kernel{TRY(floatEngine(region).context("node '{}'", node.name))};
    for (const Port& port : region.inputs()) kernel.inputs.push_back(port.value);
    return kernel;
  };
  stage.exact = TRY(kernelOf(false));
  const auto wasRounded = [&](ValueId id) {
    return isCodedConstant(graph, id) && !conversion.floatGraph.findValue(id);
  };
  if (std::ranges::any_of(node.inputs, wasRounded)) stage.rounded = TRY(kernelOf(true));
  return stage;
}

Result<MixedEngine> MixedEngine::create(const Conversion& conversion, const Task& task) {
  MixedEngine engine;
  engine.conversion_ = &conversion;
  engine.device_ = TRY(
      deviceEngine(engine.graph(), computedValuesOf(engine.graph()), {conversion.recipe.rounding}));
  const std::vector<const Node*> nodes = engine.graph().executionOrder();
  const std::vector<ValueIds> lastUses = lastUsesIn(engine.graph(), nodes);
  TRY(forEachInOrder(task, "Finding causes", std::ssize(nodes), [&](int64_t i) -> Result<Merge> {
    Stage made = TRY(stageOf(conversion, *nodes[i]));
    made.lastUses = lastUses[i];
    return Merge([&engine, stage = std::move(made)] {
      engine.positions_[stage.node->id] = engine.stages_.size();
      engine.stages_.push_back(stage);
    });
  }));
  return engine;
}

Tensor MixedEngine::codesOf(ValueId id, const Tensor& reals) const {
  const TensorType& type = graph().type(id);
  return storedValues(reals, type);
}

Tensor MixedEngine::realsOf(ValueId id, const Tensor& held) const {
  const TensorType& type = graph().type(id);
  return type.quant && !isFloat(held.element()) ? dequantize(held, *type.quant) : held;
}

Result<std::vector<Tensor>> MixedEngine::runInFloat(const Stage& stage, bool roundsWeights,
                                                    const Lookup& valueOf) {
  if (!stage.exact) return std::vector{valueOf(stage.node->input(0))};
  const FloatKernel& kernel = roundsWeights && stage.rounded ? *stage.rounded : *stage.exact;
  std::vector<Tensor> inputs;
  inputs.reserve(kernel.inputs.size());
  for (const ValueId id : kernel.inputs) inputs.push_back(valueOf(id));
  return kernel.engine.run(inputs);
}

Result<Captured> MixedEngine::runExact(std::span<const Tensor> sample,
                                       const std::set<ValueId>& kept,
                                       const AfterNode& afterNode) const {
  const Graph& floats = conversion_->floatGraph;
  Captured values;
  for (size_t i = 0; i < sample.size(); ++i) {
    const TensorType& type = floats.type(floats.inputs()[i].value);
    values[graph().inputs()[i].value] = type.quant ? realValues(sample[i], type) : sample[i];
  }
  const Lookup valueOf = [&](ValueId id) { return values.at(id); };
  auto missing = std::ranges::count_if(kept, [&](ValueId id) { return !values.contains(id); });
  for (const Stage& stage : stages_) {
    if (missing == 0 && !afterNode) break;
    const std::vector<Tensor> outputs = TRY(runInFloat(stage, false, valueOf));
    for (size_t i = 0; i < outputs.size(); ++i) {
      values[stage.node->output(i)] = outputs[i];
      missing -= kept.contains(stage.node->output(i)) ? 1 : 0;
    }
    if (afterNode) TRY(afterNode(*stage.node, values));
    for (const ValueId id : stage.lastUses) {
      if (!kept.contains(id) && !graph().isInput(id)) values.erase(id);
    }
  }
  return values;
}

Result<Captured> MixedEngine::runCoded(const Captured& exact, const std::set<ValueId>& kept) const {
  Captured values;
  std::vector<Tensor> inputs;
  for (const Port& port : graph().inputs())
    values[port.value] = inputs.emplace_back(codesOf(port.value, exact.at(port.value)));
  TRY(device_.visit(inputs, [&](ValueId id, const Tensor& tensor) {
    if (kept.contains(id)) values[id] = ownCopyOf(tensor);
    return Result<void>();
  }));
  return values;
}

std::set<ValueId> MixedEngine::neededBy(std::span<const ErrorSource> parts,
                                        const ValueIds& wanted) const {
  std::set<ValueId> needed(wanted.begin(), wanted.end());
  for (const ErrorSource& part : parts) {
    std::set<ValueId> changed;
    std::ranges::copy_if(part.values, std::inserter(changed, changed.end()),
                         [&](ValueId id) { return graph().isInput(id); });
    for (const Stage& stage : stages_) {
      if (!isReached(*stage.node, part, changed)) continue;
      for (const ValueId id : stage.node->inputs) {
        if (graph().producer(id) && !changed.contains(id)) needed.insert(id);
      }
      changed.insert(stage.node->outputs.begin(), stage.node->outputs.end());
    }
  }
  return needed;
}

Result<std::vector<Tensor>> MixedEngine::rerun(const ErrorSource& part, const Captured& before,
                                               Captured changed, const ValueIds& wanted,
                                               const StageRunner& run) const {
  const Lookup valueOf = [&](ValueId id) {
    return (changed.contains(id) ? changed : before).at(id);
  };
  for (const Stage& stage : stages_) {
    const Node& node = *stage.node;
    if (!isReached(node, part, changed)) continue;
    const std::vector<Tensor> outputs = TRY(run(stage, valueOf));
    for (size_t i = 0; i < outputs.size(); ++i) changed[node.output(i)] = outputs[i];
    for (const ValueId id : stage.lastUses) {
      if (std::ranges::count(wanted, id) == 0) changed.erase(id);
    }
  }
  std::vector<Tensor> results;
  results.reserve(wanted.size());
  for (const ValueId id : wanted) results.push_back(realsOf(id, valueOf(id)));
  return results;
}

Result<std::vector<Tensor>> MixedEngine::runOnly(const ErrorSource& part, const Captured& exact,
                                                 const ValueIds& wanted) const {
  const auto rounded = [&](ValueId id, const Tensor& reals) {
    return part.values.contains(id) ? realsOf(id, codesOf(id, reals)) : reals;
  };
  Captured changed;
  for (const ValueId id : part.values) {
    if (graph().isInput(id)) changed[id] = rounded(id, exact.at(id));
  }
  const auto run = [&](const Stage& stage, const Lookup& valueOf) -> Result<std::vector<Tensor>> {
    std::vector<Tensor> outputs =
        TRY(runInFloat(stage, part.weights.contains(stage.node->id), valueOf));
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = rounded(stage.node->output(i), outputs[i]);
    }
    return outputs;
  };
  return rerun(part, exact, std::move(changed), wanted, run);
}

Result<std::vector<Tensor>> MixedEngine::runWithout(const ErrorSource& part, const Captured& exact,
                                                    const Captured& coded,
                                                    const ValueIds& wanted) const {
  const auto isInPart = [&](ValueId id) { return part.values.contains(id); };
  Captured changed;
  for (const ValueId id : part.values) {
    if (graph().isInput(id)) changed[id] = exact.at(id);
  }
  const auto run = [&](const Stage& stage, const Lookup& valueOf) -> Result<std::vector<Tensor>> {
    const Node& node = *stage.node;
    const bool exactWeights = part.weights.contains(node.id);
    if (!exactWeights && std::ranges::none_of(node.inputs, isInPart) &&
        std::ranges::none_of(node.outputs, isInPart)) {
      std::vector<Tensor> inputs;
      inputs.reserve(node.inputs.size());
      for (const ValueId id : node.inputs) {
        inputs.push_back(id == ValueId::None || graph().constant(id) ? Tensor() : valueOf(id));
      }
      return device_.runNode(node.id, inputs);
    }
    std::vector<Tensor> outputs =
        TRY(runInFloat(stage, !exactWeights, [&](ValueId id) { return realsOf(id, valueOf(id)); }));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!isInPart(node.output(i))) outputs[i] = codesOf(node.output(i), outputs[i]);
    }
    return outputs;
  };
  return rerun(part, coded, std::move(changed), wanted, run);
}

bool MixedEngine::hasRoundedWeights(NodeId node) const {
  return stages_[positions_.at(node)].rounded.has_value();
}

Result<Tensor> MixedEngine::runRoundedWeights(NodeId node, const Captured& exact) const {
  const Stage& stage = stages_[positions_.at(node)];
  return TRY(runInFloat(stage, true, [&](ValueId id) { return exact.at(id); }))[0];
}

}  // namespace lowerdeck::findings
