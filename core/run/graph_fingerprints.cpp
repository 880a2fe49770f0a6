#include "core/run/graph_fingerprints.h"

#include "core/onnx/onnx_writer.h"
#include "core/onnx/speller.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {
namespace {

Fingerprint typeFingerprint(const TensorType& type) {
  const QuantParams none;
  const QuantParams& quant = type.quant ? *type.quant : none;
  return fingerprintOf(type.element, type.shape, quant.scales, quant.zeroPoints, quant.axis,
                       quant.block, quant.offsets);
}

Fingerprint attributeFingerprint(const Attribute& attribute) {
  const auto contents = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, Constant>) {
      return fingerprintOf(value.shape(), value.load().bytes());
    } else if constexpr (std::is_same_v<T, ForeignAttribute>) {
      return fingerprintOf(value.bytes);
    } else {
      return fingerprintOf(value);
    }
  };
  return fingerprintOf(attribute.name, std::visit(contents, attribute.value));
}

// A description rounds an operator's numbers; its spelling has every bit of them.
Fingerprint spellingFingerprint(const Graph& graph, const Node& node) {
  constexpr int64_t kMostParameters = 64;  // Larger constants are rearranged weights.
  Speller speller(graph, node, /*isToRun=*/true);
  Fingerprint all = 0;
  if (!speller.spell()) return all;
  for (const Node& part : speller.nodes()) {
    const OnnxOp& op = *part.as<OnnxOp>();
    all = fingerprintOf(all, op.type);
    for (const Attribute& attribute : op.attributes) {
      all = fingerprintOf(all, attributeFingerprint(attribute));
    }
    for (const ValueId input : part.reads()) {
      const Constant& constant = speller.value(input).constant;
      if (constant && constant.size() <= kMostParameters) {
        all = fingerprintOf(all, constant.load().bytes());
      }
    }
  }
  return all;
}

}  // namespace

Fingerprint nodeFingerprint(const Graph& graph, const Node& node) {
  Fingerprint all = fingerprintOf(node.op.name(), spellingFingerprint(graph, node));
  for (const Property& property : graph.describe(node).properties) {
    all = fingerprintOf(all, property.text);
  }
  for (const ValueIds* ids : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *ids) {
      all = fingerprintOf(all, id == ValueId::None ? 0 : typeFingerprint(graph.type(id)));
    }
  }
  return all;
}

GraphFingerprints GraphFingerprints::of(const Graph& graph, Fingerprint inputs) {
  GraphFingerprints found{.values = {{ValueId::None, 0}}};
  for (const Value* value : graph.values()) {
    found.values[value->id] = typeFingerprint(value->type);
    if (!value->constant) continue;
    found.values[value->id] =
        fingerprintOf(found.values[value->id], value->constant.load().bytes());
  }
  for (const Port& port : graph.inputs()) {
    found.values[port.value] =
        fingerprintOf(found.values[port.value], inputs, port.name, port.permutation);
  }
  for (const Node* node : graph.executionOrder()) {
    Fingerprint all = found.nodes[node->id] = nodeFingerprint(graph, *node);
    for (const ValueId input : node->inputs) all = fingerprintOf(all, found.values.at(input));
    for (size_t i = 0; i < node->outputs.size(); ++i) {
      if (node->outputs[i] != ValueId::None) found.values[node->outputs[i]] = fingerprintOf(all, i);
    }
  }
  return found;
}

Result<Fingerprint> modelFingerprint(const Graph& graph) {
  ValueIds outputs;
  for (const Port& port : graph.outputs()) outputs.push_back(port.value);
  const RunnableOnnx written = TRY(writeRunnableOnnx(graph, outputs));
  Fingerprint all = fingerprintOf(written.model);
  for (const RunnableOnnx::Weight& weight : written.weights) {
    all = fingerprintOf(all, weight.tensor.bytes());
  }
  return all;
}

}  // namespace lowerdeck
