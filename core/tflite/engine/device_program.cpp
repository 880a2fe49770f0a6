#include "core/tflite/engine/device_program.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "core/run/float/float_engine.h"
#include "core/run/graph_fingerprints.h"
#include "core/run/graph_traits.h"
#include "core/tflite/engine/interpreter.h"
#include "core/tflite/engine/statistics_kernels.h"
#include "core/tflite/engine/table_chains.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck::device {
namespace {

// Each node without a kernel of ours costs an ONNX Runtime session. In a long graph, one for every
// other node still loads faster than the whole.
int64_t mostSessionsFor(const Graph& graph) {
  return graph.nodeCount() > 4000 ? graph.nodeCount() / 2 : 200;
}

// Convolutions are where ONNX Runtime loses time: it has to reorder each result twice to show it.
bool suitsStatisticsKernels(const Graph& graph) {
  const auto convolves = [](const Node* node) {
    return node->isOneOf({OpKind::Conv, OpKind::DepthwiseConv});
  };

  return isLowered(graph) && std::ranges::any_of(graph.nodes(), convolves) &&
         !needsInterpreter(graph) && computesInFloat32(graph) && !hasLargeWeights(graph) &&
         validate(graph);
}

Result<PreparedNode> prepareForStatistics(const Graph& graph, const Node& node) {
  const Site site = TRY(siteOf(graph, node, Rounding::Double));
  if (kernels::fast::Kernel kernel = statisticsKernelOf(site))
    return PreparedNode{{std::move(kernel)}};
  return prepareNode(graph, node, Rounding::Double, KernelSet::Fast);
}

// A float operator may need a session of its own, which is slow to load. So those with one operand
// are prepared once for all that are alike. `prepare` is told for how many nodes.
Result<std::vector<ScheduledNode>> preparedNodesOf(
    const Graph& graph, int threads,
    const std::function<Result<PreparedNode>(const Node&, int64_t)>& prepare) {
  const std::vector<const Node*> order = graph.executionOrder();
  std::vector<std::vector<size_t>> groups;
  std::unordered_map<Fingerprint, size_t> groupsByWork;
  for (size_t i = 0; i < order.size(); ++i) {
    const Node& node = *order[i];
    const bool mayShare = node.inputs.size() == 1 && node.hasInput(0) && !node.as<tfl::Opaque>() &&
                          !graph.constant(node.input(0)) &&
                          graph.type(node.input(0)).element == ElementType::Float32 &&
                          siteOf(graph, node, Rounding::Double);
    const size_t group =
        mayShare
            ? groupsByWork.try_emplace(nodeFingerprint(graph, node), groups.size()).first->second
            : groups.size();
    (group < groups.size() ? groups[group] : groups.emplace_back()).push_back(i);
  }
  std::vector<ScheduledNode> nodes(order.size());
  TRY(forEachIndex({.threads = threads}, std::ssize(groups), [&](int64_t group) -> Result<void> {
    const Node& first = *order[groups[group].front()];
    const auto prepared = std::make_shared<const PreparedNode>(
        TRY(atNode(prepare(first, std::ssize(groups[group])), first)));
    for (const size_t i : groups[group]) nodes[i] = {order[i], prepared};
    return {};
  }));
  return nodes;
}

}  // namespace

DeviceProgram::DeviceProgram(Graph graph, const ValueIds& values,
                             const std::vector<ScheduledNode>& nodes,
                             std::vector<ScheduledNode> scheduled)
    : graph_(std::move(graph)),
      wanted_(values.begin(), values.end()),
      schedule_(graph_, std::move(scheduled)) {
  for (const ScheduledNode& own : nodes) byId_[own.node->id] = own;
}

Engine::Loaded DeviceProgram::load(const Graph& graph, const ValueIds& values,
                                   const DeviceOptions& options) {
  TRY(validate(graph));
  const std::vector<ScheduledNode> nodes =
      TRY(preparedNodesOf(graph, options.threads, [&](const Node& node, int64_t) {
        return prepareNode(graph, node, options.rounding, options.kernels);
      }));
  return std::make_shared<const DeviceProgram>(
      graph, values, nodes,
      options.kernels == KernelSet::Fast
          ? withChainsAsTables(graph, nodes, {values.begin(), values.end()}, options.rounding)
          : nodes);
}

Engine::Loaded DeviceProgram::loadForStatistics(const Graph& graph, const ValueIds& values,
                                                int threads) {
  if (values.empty() || !suitsStatisticsKernels(graph)) return nullptr;
  std::atomic<int64_t> inSessions = 0;
  const auto prepare = [&](const Node& node, int64_t count) -> Result<PreparedNode> {
    PreparedNode prepared = TRY(prepareForStatistics(graph, node));
    if (prepared.plain) inSessions += count;
    if (inSessions > mostSessionsFor(graph)) return fail("Too many sessions.");
    return prepared;
  };
  const Result<std::vector<ScheduledNode>> nodes = preparedNodesOf(graph, threads, prepare);
  // The float engine is left to say what is wrong with a node.
  if (!nodes) return nullptr;
  return std::make_shared<const DeviceProgram>(graph, values, *nodes, *nodes);
}

Result<void> DeviceProgram::run(std::span<const Tensor> inputs,
                                const Engine::Observer& show) const {
  return schedule_.run(inputs, [&](const Node& node, const auto& viewOf) -> Result<void> {
    for (const ValueId id : node.outputs) {
      if (wanted_.contains(id)) TRY(show(id, viewOf(id)));
    }
    return {};
  });
}

Result<std::vector<double>> DeviceProgram::secondsOfNodes(std::span<const Tensor> inputs) const {
  std::vector<double> seconds;
  seconds.reserve(schedule_.nodes().size());
  auto last = std::chrono::steady_clock::now();
  TRY(schedule_.run(inputs, [&](const Node&, const auto&) -> Result<void> {
    const auto start = std::exchange(last, std::chrono::steady_clock::now());
    seconds.push_back(std::chrono::duration<double>(last - start).count());
    return {};
  }));
  return seconds;
}

Result<std::vector<Tensor>> DeviceProgram::runNode(NodeId node,
                                                   std::span<const Tensor> inputs) const {
  const auto& [own, prepared, owner] = byId_.at(node);
  CHECK(inputs.size() == own->inputs.size());
  return atNode(runPrepared(graph_, *own, *prepared, [&](size_t i) { return inputs[i]; }), *own);
}

}  // namespace lowerdeck::device
