#include "ui/panels/steps/node_tensors.h"

#include "core/rewrite/lineage.h"
#include "ui/models/operand_text.h"
#include "ui/panels/steps/constant_digest.h"

namespace lowerdeck {
namespace {

std::optional<TensorVersion> versionOf(const NodeState& node, int64_t state, ValueId id) {
  const Value* known = knownValue(node, id);
  const Value* value = known ? known : node.graph.findValue(id);
  return value ? std::optional(TensorVersion{state, *value}) : std::nullopt;
}

}  // namespace

std::vector<TensorSubject> tensorsOf(const InspectedNode& inspected) {
  const NodeState& shown = inspected.shown;
  const Node& old = inspected.before ? *inspected.before->node : *shown.node;
  std::vector<TensorSubject> tensors;
  const auto add = [&](const QString& name, ValueId id, ValueId oldId) {
    const std::optional<TensorVersion> after = versionOf(shown, inspected.state, id);
    if (!after || (inspected.inBody && !after->value.constant)) return;
    TensorSubject& tensor = tensors.emplace_back(TensorSubject{name, shown.conversion, *after});
    if (!inspected.before) return;
    const auto before = versionOf(*inspected.before, inspected.stateBefore, oldId);
    const bool comparable = before && !before->value.constant == !tensor.isConstant();
    if (!comparable || (tensor.isConstant() && before->value.constant == after->value.constant))
      return;
    tensor.before = before;
    tensor.transposes =
        transposesSince(shown.conversion->timeline, after->value, inspected.before->graph);
  };

  const OpDescription description = shown.graph.describe(*shown.node);
  const Node& node = *shown.node;
  for (size_t i = 0; i < node.inputs.size(); ++i)
    add(inputNameOf(description, i), node.input(i), old.input(i));
  for (size_t i = 0; i < node.outputs.size(); ++i)
    add(outputNameOf(node, i), node.output(i), old.output(i));
  return tensors;
}

}  // namespace lowerdeck
