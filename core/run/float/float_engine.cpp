#include "core/run/float/float_engine.h"

#include <set>
#include <unordered_map>

#include "core/graph/patch.h"
#include "core/raise/raise.h"
#include "core/run/float/runtime_session.h"
#include "core/run/graph_traits.h"

namespace lowerdeck {
namespace {

// ONNX Runtime's time to load and optimize a graph grows with the square of the nodes.
constexpr size_t kNodesPerSegment = 400;
constexpr int64_t kMostNodesToOptimize = 4000;

ValueIds valuesAt(const std::vector<Port>& ports) {
  ValueIds values;
  for (const Port& port : ports) values.push_back(port.value);
  return values;
}

// The lowered graph in ONNX's axis order, between ports that take and give its values as they are.
Result<Graph> channelFirstBetween(const Graph& lowered, const ValueIds& outputs) {
  Patch ports{.inputs = lowered.inputs(), .outputs = std::vector<Port>(), .ids = lowered.ids()};
  for (Port& port : *ports.inputs) port = {.name = port.name, .value = port.value};
  for (const ValueId id : outputs) ports.outputs->push_back({.value = id});
  return raised(lowered.apply(ports));
}

// Consecutive nodes, which give what is wanted of them or read by later ones.
Graph segmentOf(const Graph& graph, std::span<const Node* const> nodes,
                const std::set<ValueId>& wanted) {
  std::set<NodeId> inside;
  for (const Node* node : nodes) inside.insert(node->id);
  const auto isOutside = [&](NodeId id) { return !inside.contains(id); };
  ValueIds outputs;
  for (const Node* node : nodes) {
    for (const ValueId id : node->outputs) {
      if (wanted.contains(id) || std::ranges::any_of(graph.users(id), isOutside))
        outputs.push_back(id);
    }
  }
  return extractRegion(graph, std::vector(inside.begin(), inside.end()), outputs);
}

// ONNX Runtime sessions that hand values on, in execution order.
struct SessionChain final : Engine::Program {
  struct Segment {
    RuntimeSession runtime;
    ValueIds inputs;
    ValueIds outputs;
  };
  std::vector<Segment> segments;
  ValueIds inputs;
  ValueIds outputs;

  Result<void> run(std::span<const Tensor> given, const Engine::Observer& show) const override {
    CHECK(given.size() == inputs.size());
    Captured values;
    for (size_t i = 0; i < inputs.size(); ++i) values[inputs[i]] = given[i];
    for (const Segment& segment : segments) {
      std::vector<Tensor> operands;
      operands.reserve(segment.inputs.size());
      for (const ValueId id : segment.inputs) operands.push_back(values.at(id));
      const std::vector<Tensor> results = TRY(segment.runtime.run(operands));
      for (size_t i = 0; i < results.size(); ++i) values[segment.outputs[i]] = results[i];
    }
    for (const ValueId id : outputs) TRY(show(id, values.at(id)));
    return {};
  }
};

Result<void> loadFastSegments(const Graph& graph, SessionChain& chain) {
  const ValueIds& outputs = chain.outputs;
  const bool copies = !hasLargeWeights(graph);
  // The optimizer would move codes to integer kernels that saturate, and change where float16
  // rounds.
  RuntimeSession::Options options{.optimizes = copies && computesInFloat32(graph),
                                  .packsWeights = copies};
  const auto loadLowered = [&](const Graph& part,
                               const ValueIds& wanted) -> Result<RuntimeSession> {
    const Graph spelled = TRY(channelFirstBetween(part, wanted));
    return RuntimeSession::load(spelled, valuesAt(spelled.outputs()), options);
  };
  const bool lowered = isLowered(graph);
  // Only plain values pass from one segment to the next.
  if (!lowered || graph.nodeCount() <= static_cast<int64_t>(kNodesPerSegment) ||
      !computesInFloat32(graph)) {
    options.optimizes = options.optimizes && graph.nodeCount() <= kMostNodesToOptimize;
    const RuntimeSession whole =
        TRY(lowered ? loadLowered(graph, outputs) : RuntimeSession::load(graph, outputs, options));
    chain.segments.push_back({whole, chain.inputs, outputs});
    return {};
  }

  const std::set wanted(outputs.begin(), outputs.end());
  const std::vector<const Node*> order = graph.executionOrder();
  for (size_t first = 0; first < order.size(); first += kNodesPerSegment) {
    const size_t count = std::min(kNodesPerSegment, order.size() - first);
    const Graph part = segmentOf(graph, std::span(order).subspan(first, count), wanted);
    const ValueIds given = valuesAt(part.outputs());
    if (given.empty()) continue;
    const RuntimeSession runtime = TRY(loadLowered(part, given));
    chain.segments.push_back({runtime, valuesAt(part.inputs()), given});
  }
  return {};
}

}  // namespace

bool isLowered(const Graph& graph) {
  const auto isUnknown = [](const Node* node) { return node->is(OpKind::None); };
  return graph.nodeCount() > 0 && std::ranges::none_of(graph.nodes(), isUnknown);
}

Engine::Loaded loadInOnnxRuntime(const Graph& graph, const ValueIds& computed, FloatMode mode) {
  auto chain = std::make_shared<SessionChain>();
  chain->inputs = valuesAt(graph.inputs());
  chain->outputs = computed;
  if (computed.empty()) return chain;
  if (mode == FloatMode::Fast || (mode == FloatMode::Probe && isLowered(graph))) {
    TRY(loadFastSegments(graph, *chain));
  } else {
    const RuntimeSession whole =
        TRY(RuntimeSession::load(graph, computed, {.packsWeights = !hasLargeWeights(graph)}));
    chain->segments.push_back({whole, chain->inputs, computed});
  }
  return chain;
}

Result<Engine> floatEngine(const Graph& graph, FloatMode mode) {
  return floatEngine(graph, outputValuesOf(graph), mode);
}

Result<Engine> floatEngine(const Graph& graph, const ValueIds& values, FloatMode mode) {
  return Engine::create(graph, values, [&](const ValueIds& computed) {
    return loadInOnnxRuntime(graph, computed, mode);
  });
}

}  // namespace lowerdeck
