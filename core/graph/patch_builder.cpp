#include "core/graph/patch_builder.h"

namespace lowerdeck {
namespace {

void moveAxes(Port& port, const Permutation& further) {
  port.permutation = composed(port.permutation, further);
  if (isIdentity(port.permutation)) port.permutation.clear();
}

}  // namespace

PatchBuilder::PatchBuilder(const Graph& graph, const Node& subject)
    : Builder(graph, subject.name), subject_(&subject) {
  patch_.subject = subject.name;
  patch_.focus = subject.id;
}

PatchBuilder::PatchBuilder(const Graph& graph, const Port& subject) : Builder(graph, subject.name) {
  patch_.subject = subject.name;
}

ValueIds PatchBuilder::rewriteMany(const Op& op, const ValueIds& inputs, int outputCount) {
  ValueIds outputs = addMany(op, inputs, outputCount);
  successor_ = nodes_.back().id;
  return outputs;
}

ValueIds PatchBuilder::addCopy(const Node& node, const ValueIds& inputs, const ValueIds& captures,
                               const Types& outputTypes) {
  Node copy = node;
  copy.id = ids_.newNode();
  copy.inputs = inputs;
  copy.captures = captures;
  const Result<Types> inferred =
      node.op.infer(operandsOf(inputs), static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < copy.outputs.size(); ++i) {
    if (copy.outputs[i] == ValueId::None) continue;
    copy.outputs[i] = newValue(i == 0 ? node.name : fmt::format("{}:{}", node.name, i),
                               inferred ? refined(outputTypes[i], (*inferred)[i]) : outputTypes[i]);
  }
  return nodes_.emplace_back(std::move(copy)).outputs;
}

void PatchBuilder::setBodies(std::vector<Body> bodies, IdCounters ids) {
  CHECK(subject_ != nullptr && values_.empty());
  ids_ = ids;
  Node changed = *subject_;
  changed.bodies = std::move(bodies);
  const ValueIds outputs = addCopy(changed, changed.inputs, changed.captures,
                                   Types(changed.outputs.size(), TensorType::unranked()));
  for (size_t i = 0; i < outputs.size(); ++i) replace(subject_->outputs[i], outputs[i]);
}

void PatchBuilder::replace(ValueId old, ValueId with) {
  if (old != ValueId::None) pending_.push_back({old, with});
}

void PatchBuilder::remove(const Node& node) { unwanted_.push_back(node.id); }

void PatchBuilder::relyOn(const Node& node) { patch_.reliedOn.push_back(node.id); }

ValueId PatchBuilder::changeInput(size_t index, TensorType type, const Permutation& permutation) {
  Port& port = patch_.changedInputs.try_emplace(index, graph_.inputs().at(index)).first->second;
  const ValueId id = newValue(port.name, std::move(type));
  setDerivation(id, {port.value, permutation});
  port.value = id;
  moveAxes(port, permutation);
  return id;
}

void PatchBuilder::refineInput(size_t index, TensorType type) {
  const ValueId id = graph_.inputs().at(index).value;
  values_[id] = graph_.value(id);
  values_[id].type = std::move(type);
}

void PatchBuilder::removeInput(size_t index) {
  CHECK(!patch_.inputs && patch_.changedInputs.empty());
  patch_.inputs = graph_.inputs();
  patch_.inputs->erase(patch_.inputs->begin() + static_cast<int64_t>(index));
}

void PatchBuilder::changeOutput(size_t index, ValueId with, const Permutation& permutation) {
  Port& port = editOutput(index);
  patch_.replacements.push_back({port.value, with, permutation});
  port.value = with;
  moveAxes(port, permutation);
}

Port& PatchBuilder::editOutput(size_t index) {
  return patch_.changedOutputs.try_emplace(index, graph_.outputs().at(index)).first->second;
}

}  // namespace lowerdeck
