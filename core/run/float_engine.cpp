#include "core/run/float_engine.h"

#include <set>
#include <unordered_map>

#include "core/formats/onnx/channel_first.h"
#include "core/graph/patch.h"
#include "core/ops/tfl/builtin.h"
#include "core/run/graph_traits.h"
#include "core/run/runtime_session.h"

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
  return spellChannelFirst(lowered.apply(ports));
}

Result<RuntimeSession> loadFast(const Graph& graph, const ValueIds& outputs,
                                RuntimeSession::Options options) {
  Result<RuntimeSession> session = RuntimeSession::load(graph, outputs, options);
  // The optimizer refuses some valid models.
  if (session || !std::exchange(options.optimizes, false)) return session;
  return RuntimeSession::load(graph, outputs, options);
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

}  // namespace

bool isLowered(const Graph& graph) {
  return graph.nodeCount() > 0 && std::ranges::all_of(graph.nodes(), [](const Node* node) {
           return tfl::builtinOf(node->op).has_value();
         });
}

struct FloatEngine::Session {
  struct Segment {
    RuntimeSession runtime;
    ValueIds inputs;
    ValueIds outputs;
  };
  std::vector<Segment> segments;  // In execution order.
  ValueIds inputs;
  ValueIds outputs;

  static Session whole(const Graph& graph, const ValueIds& outputs, RuntimeSession runtime) {
    const ValueIds inputs = valuesAt(graph.inputs());
    return {{{std::move(runtime), inputs, outputs}}, inputs, outputs};
  }
};

FloatEngine::FloatEngine(Session session)
    : session_(std::make_shared<const Session>(std::move(session))) {}

Result<FloatEngine> FloatEngine::create(const Graph& graph) {
  return create(graph, valuesAt(graph.outputs()));
}

Result<FloatEngine> FloatEngine::create(const Graph& graph, const ValueIds& outputs) {
  const RuntimeSession whole =
      TRY(RuntimeSession::load(graph, outputs, {.packsWeights = !hasLargeWeights(graph)}));
  return FloatEngine(Session::whole(graph, outputs, whole));
}

Result<FloatEngine> FloatEngine::createFast(const Graph& graph, const ValueIds& outputs) {
  const bool copies = !hasLargeWeights(graph);
  // The optimizer would move codes to integer kernels that saturate, and change where float16
  // rounds.
  RuntimeSession::Options options{.optimizes = copies && computesInFloat32(graph),
                                  .packsWeights = copies,
                                  .lendsResults = true};
  const auto loadLowered = [&](const Graph& part,
                               const ValueIds& wanted) -> Result<RuntimeSession> {
    const Graph spelled = TRY(channelFirstBetween(part, wanted));
    return loadFast(spelled, valuesAt(spelled.outputs()), options);
  };
  const bool lowered = isLowered(graph);
  // Only computed values can be asked of a segment, and only plain ones pass from one to the next.
  const auto isComputed = [&](ValueId id) { return graph.producer(id) != nullptr; };
  if (!lowered || graph.nodeCount() <= static_cast<int64_t>(kNodesPerSegment) ||
      !computesInFloat32(graph) || !std::ranges::all_of(outputs, isComputed)) {
    options.optimizes = options.optimizes && graph.nodeCount() <= kMostNodesToOptimize;
    const RuntimeSession whole =
        TRY(lowered ? loadLowered(graph, outputs) : loadFast(graph, outputs, options));
    return FloatEngine(Session::whole(graph, outputs, whole));
  }

  Session session{.inputs = valuesAt(graph.inputs()), .outputs = outputs};
  const std::set wanted(outputs.begin(), outputs.end());
  const std::vector<const Node*> order = graph.executionOrder();
  for (size_t first = 0; first < order.size(); first += kNodesPerSegment) {
    const size_t count = std::min(kNodesPerSegment, order.size() - first);
    const Graph part = segmentOf(graph, std::span(order).subspan(first, count), wanted);
    const ValueIds given = valuesAt(part.outputs());
    if (given.empty()) continue;
    const RuntimeSession runtime = TRY(loadLowered(part, given));
    session.segments.push_back({runtime, valuesAt(part.inputs()), given});
  }
  return FloatEngine(std::move(session));
}

Result<std::vector<Tensor>> FloatEngine::run(std::span<const Tensor> inputs) const {
  CHECK(inputs.size() == session_->inputs.size());
  std::unordered_map<ValueId, Tensor> values;
  const auto store = [&](const ValueIds& ids, std::span<const Tensor> tensors) {
    for (size_t i = 0; i < ids.size(); ++i) values[ids[i]] = tensors[i];
  };
  const auto fetch = [&](const ValueIds& ids) {
    std::vector<Tensor> tensors;
    tensors.reserve(ids.size());
    for (const ValueId id : ids) tensors.push_back(values.at(id));
    return tensors;
  };
  store(session_->inputs, inputs);
  for (const Session::Segment& segment : session_->segments) {
    store(segment.outputs, TRY(segment.runtime.run(fetch(segment.inputs))));
  }
  return fetch(session_->outputs);
}

}  // namespace lowerdeck
