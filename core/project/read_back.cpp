#include "core/project/read_back.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/backends/backends.h"
#include "core/onnx/unsigned_codes.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/project/model_file.h"
#include "core/tensor/element_gap.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr std::string_view kVerifyingStage = "Verifying";

// In an .onnx, inference may know more or less of a shape than the graph did.
Result<void> verifyPorts(const Graph& graph, const std::vector<Port>& ports, const Graph& read,
                         const std::vector<Port>& readPorts) {
  if (ports.size() != readPorts.size()) {
    return fail("it has {} inputs or outputs where {} were written.", readPorts.size(),
                ports.size());
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    const TensorType& type = graph.type(ports[i].value);
    const TensorType& found = read.type(readPorts[i].value);
    const bool fixed = type.hasStaticShape() && found.hasStaticShape();
    // A .tflite names tensors, so ports that share one have one name.
    const bool shared =
        read.info().format == ModelFormat::Tflite &&
        (graph.isInput(ports[i].value) ? 1 : 0) + graph.outputsWith(ports[i].value).size() > 1;
    if ((!shared && ports[i].name != readPorts[i].name) || (fixed && type.shape != found.shape) ||
        (type.element != ElementType::Unknown && type.element != found.element)) {
      return fail("'{}', {}, came back as '{}', {}.", ports[i].name, typeText(type),
                  readPorts[i].name, typeText(found));
    }
  }
  return {};
}

bool isStoredAlike(const TensorType& first, const TensorType& second) {
  if (first.element != second.element || !unified(first.shape, second.shape)) return false;
  if (!first.quant || !second.quant) return first.quant == second.quant;
  // One scale has no axis.
  return first.quant->scales == second.quant->scales && first.quant->block == second.quant->block &&
         first.quant->zeroPoints == second.quant->zeroPoints &&
         (!first.quant->perChannel() || first.quant->axis == second.quant->axis);
}

class TfliteVerifier {
 public:
  TfliteVerifier(const Graph& graph, const Graph& read)
      : graph_(graph), read_(read), partners_(graph.valueCount()) {}

  // Branches come back in another order, so it goes from the outputs to what they read.
  Result<void> verify(const Task& task) {
    for (const auto ports : {&Graph::inputs, &Graph::outputs}) {
      if ((graph_.*ports)().size() != (read_.*ports)().size())
        return fail("a body came back with other inputs or outputs.");
      for (size_t i = 0; i < (graph_.*ports)().size(); ++i)
        open_.emplace_back((graph_.*ports)()[i].value, (read_.*ports)()[i].value);
    }
    std::unordered_set<NodeId> done(graph_.nodeCount());
    while (!open_.empty()) {
      auto [id, foundId] = open_.back();
      open_.pop_back();
      // The writer copies a result of a subgraph that no operator of its own gives.
      if (const Node* copy = read_.producer(foundId, OpKind::Reshape);
          copy && read_.producer(copy->input(1), OpKind::Shape)) {
        const Node* own = graph_.producer(id, OpKind::Reshape);
        if (!own || !graph_.producer(own->input(1), OpKind::Shape)) foundId = copy->input(0);
      }
      const auto [partner, isNew] = partners_.try_emplace(id, foundId);
      if (!isNew && partner->second == foundId) continue;
      TRY(verifyValue(id, foundId));
      const Node* node = graph_.producer(id);
      const Node* found = read_.producer(foundId);
      if (!node != !found) return fail("it came back connected to another tensor.");
      if (!node || !done.insert(node->id).second) continue;
      TRY(task.report(kVerifyingStage, std::ssize(done), graph_.nodeCount()));
      TRY(verifyNode(*node, *found, task).context("node '{}'", node->name));
    }
    return {};
  }

 private:
  Result<void> verifyNode(const Node& node, const Node& found, const Task& task) {
    if (node.op.name() != found.op.name() || node.inputs.size() != found.inputs.size() ||
        node.outputs.size() != found.outputs.size()) {
      return fail("{} with {} inputs came back as {} with {}.", node.op.name(), node.inputs.size(),
                  found.op.name(), found.inputs.size());
    }
    for (size_t i = 0; i < node.inputs.size(); ++i)
      open_.emplace_back(node.inputs[i], found.inputs[i]);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      open_.emplace_back(node.outputs[i], found.outputs[i]);
    }
    if (node.traits().opaque) return {};
    if (const auto& opaque = found.traits().opaque) return fail("{}", *opaque);
    if (!node.bodies.empty())
      return TfliteVerifier(*node.bodies[0].graph, *found.bodies.at(0).graph).verify(task);
    const OpDescription written = graph_.describe(node);
    const OpDescription back = read_.describe(found);
    if (written.title != back.title || !std::ranges::equal(written.properties, back.properties, {},
                                                           &Property::text, &Property::text)) {
      return fail("it came back with other options.");
    }
    return {};
  }

  Result<void> verifyValue(ValueId id, ValueId foundId) {
    // Each subgraph has its own copy of a constant.
    if ((id == ValueId::None) != (foundId == ValueId::None) ||
        (!graph_.constant(id) && partners_.at(id) != foundId))
      return fail("it came back connected to another tensor.");
    if (id == ValueId::None) return {};
    const Value& value = graph_.value(id);
    const Value& found = read_.value(foundId);
    if (!isStoredAlike(value.type, found.type)) {
      return fail("tensor '{}', {}, came back as {} or with other scales.", value.name,
                  typeText(value.type), typeText(found.type));
    }
    if (!value.constant || value.constant.size() == 0) return {};
    if (!found.constant || !sameBytes(value.constant.load(), found.constant.load())) {
      return fail("constant '{}' came back with other values.", value.name);
    }
    return {};
  }

  const Graph& graph_;
  const Graph& read_;
  std::unordered_map<ValueId, ValueId> partners_;
  std::vector<std::pair<ValueId, ValueId>> open_;
};

template <class Bits>
uint64_t sumOfMixed(const Tensor& tensor) {
  uint64_t sum = 0;
  for (const Bits bits : tensor.data<Bits>()) {
    const uint64_t mixed = (bits + uint64_t{1}) * 0x9e3779b97f4a7c15U;
    sum += mixed ^ (mixed >> 29U);
  }
  return sum;
}

// It stays the same when the elements are transposed.
std::pair<int64_t, uint64_t> unorderedDigestOf(const Constant& constant) {
  const Tensor tensor = constant.load();
  const int64_t width = sizeOf(tensor.element());
  if (width == 1) return {tensor.size(), sumOfMixed<uint8_t>(tensor)};
  if (width == 2) return {tensor.size(), sumOfMixed<uint16_t>(tensor)};
  return {tensor.size(), width == 4 ? sumOfMixed<uint32_t>(tensor) : sumOfMixed<uint64_t>(tensor)};
}

bool hasDigest(const Constant& constant) { return constant && isNumeric(constant.element()); }

// Those that a spelling leaves as they are, or only transposes.
ValueIds lastingOperandsOf(const Graph& graph, const Node& node) {
  if (const auto* op = node.as<OnnxOp>(); op && !isOutdated(*op)) {
    ValueIds operands = node.inputs;
    std::erase_if(operands, [&](ValueId id) { return graph.constant(id) && graph.type(id).quant; });
    return operands;
  }
  return graph.describe(node).filterAxis ? ValueIds{node.input(1)} : ValueIds();
}

Result<void> verifyOnnxConstants(const Graph& graph, const Graph& read, const Task& task) {
  std::set<std::pair<int64_t, uint64_t>> digests;
  for (std::vector open{&read}; !open.empty();) {
    const Graph& scope = *open.back();
    open.pop_back();
    for (const Node* node : scope.nodes()) {
      for (const Body& body : node->bodies) open.push_back(body.graph.get());
    }
    for (const Value* value : scope.values()) {
      TRY(task.report(kVerifyingStage));
      if (hasDigest(value->constant)) digests.insert(unorderedDigestOf(value->constant));
    }
  }
  std::unordered_set<ValueId> seen;
  for (const Node* node : graph.nodes()) {
    TRY(task.report(kVerifyingStage));
    for (const ValueId id : lastingOperandsOf(graph, *node)) {
      Constant constant = graph.constant(id);
      if (!hasDigest(constant) || !seen.insert(id).second) continue;
      if (id == node->input(1) && isSignedFactor(graph, *node, 1)) {
        constant = unsignedCodesOf(constant);
      }
      if (!digests.contains(unorderedDigestOf(constant))) {
        return fail("constant '{}' came back with other values.", graph.value(id).name);
      }
    }
  }
  return {};
}

// The file leaves conversions to the runtime, and packs the weights anew.
Result<void> verifyMnnWeights(const Graph& graph, const Graph& read, const Task& task) {
  constexpr double kSameDb = 100;
  const auto operatorsOf = [](const Graph& model) {
    std::vector<const Node*> nodes = model.executionOrder();
    std::erase_if(nodes, [](const Node* node) {
      return node->isOneOf({OpKind::Quantize, OpKind::Dequantize});
    });
    return nodes;
  };
  const std::vector<const Node*> nodes = operatorsOf(graph);
  const std::vector<const Node*> found = operatorsOf(read);
  if (!std::ranges::equal(nodes, found, [](const Node* first, const Node* second) {
        return first->op.name() == second->op.name();
      })) {
    return fail("it has other operators than were written.");
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    TRY(task.report(kVerifyingStage, static_cast<int64_t>(i), std::ssize(nodes)));
    const Value* weights = graph.findValue(nodes[i]->input(1));
    if (!graph.describe(*nodes[i]).filterAxis || !weights->constant) continue;
    const Value& back = read.value(found[i]->input(1));
    const Tensor written = realValues(weights->constant.load(), weights->type);
    if (!back.constant || back.type.shape != weights->type.shape ||
        difference(written.toFloats(), realValues(back.constant.load(), back.type).toFloats())
                .sqnrDb() < kSameDb) {
      return fail("constant '{}' came back with other values.", weights->name);
    }
  }
  return {};
}

Result<void> verifyModel(const Graph& graph, const Graph& read, const Task& task) {
  const bool isOnnx = read.info().format == ModelFormat::Onnx;
  TRY(verifyPorts(graph, graph.inputs(), read, read.inputs()));
  TRY(verifyPorts(graph, graph.outputs(), read, read.outputs()));
  if (read.info().format == ModelFormat::Mnn) return verifyMnnWeights(graph, read, task);
  return isOnnx ? verifyOnnxConstants(graph, read, task) : TfliteVerifier(graph, read).verify(task);
}

}  // namespace

Result<void> verifyWritten(const Graph& graph, const std::filesystem::path& path,
                           const Task& task) {
  Result<Graph> read = openModel(path);
  if (read && read->info().format != ModelFormat::Onnx) {
    const auto isFree = [&](const Port& port) { return !graph.type(port.value).hasStaticShape(); };
    const ModelView view{graph.info().view.signature, std::ranges::any_of(graph.inputs(), isFree)};
    if (view != ModelView()) read = backendOf(read->info().format).reread(*read, view);
  }
  Result<void> verified = read ? verifyModel(graph, *read, task).context("{}", path.string())
                               : Result<void>(Failure(read.error()));
  if (verified || verified.error().cancelled) return verified;
  return std::move(verified).context("The file did not read back right, so it was not kept");
}

}  // namespace lowerdeck
