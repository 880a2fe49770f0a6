#include "core/tflite/engine/interpreter.h"
#include <mutex>
#include <unordered_set>
#include "core/graph/branches.h"
#include "core/tflite/engine/prepared_node.h"
#include "core/tflite/ops/builtin.h"

namespace lowerdeck::device {
namespace {

// Whether the input is computed, but kernels take it to be a constant.
bool isComputedParameter(const Graph& graph, const Node& node, size_t index) {
  using enum tfl::Builtin;
  if (!tfl::isOneOf(node,
                    {BROADCAST_TO, MIRROR_PAD, PAD, PADV2, RESHAPE, RESIZE_BILINEAR,
                     RESIZE_NEAREST_NEIGHBOR, SLICE, STRIDED_SLICE, TILE, TOPK_V2, TRANSPOSE_CONV}))
    return false;
  const ValueId id = node.input(index);
  return id != ValueId::None && index != tfl::dataInputOf(*tfl::builtinOf(node.op)) &&
         !graph.constant(id) && isInteger(graph.type(id).realElement());
}

bool isPlanned(const Graph& graph, const Node& node) {
  const auto isFixed = [&](ValueId id) { return graph.type(id).hasStaticShape(); };
  if (node.traits().branches || node.is(OpKind::While) ||
      !std::ranges::all_of(node.reads(), isFixed) || !std::ranges::all_of(node.outputs, isFixed))
    return false;
  // These two know the shape that the file gives their output.
  if (node.isOneOf({OpKind::Reshape, OpKind::TransposedConv})) return true;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (isComputedParameter(graph, node, i)) return false;
  }
  return true;
}

bool needsOwnKernel(const Graph& graph, const Node& node) {
  const auto isCoded = [&](ValueId id) { return graph.type(id).quant.has_value(); };
  return tfl::builtinOf(node.op) &&
         (node.is(OpKind::TransposedConv) || std::ranges::any_of(node.reads(), isCoded) ||
          std::ranges::any_of(node.outputs, isCoded));
}

// A node alone, with the sizes and parameters of some run.
struct SizedNode {
  std::vector<Ints> key;
  Graph graph;
  std::optional<PreparedNode> prepared;  // Missing if its results are empty.
};

class Interpreter final : public Engine::Program {
 public:
  Interpreter(Graph graph, const ValueIds& values, const DeviceOptions& options)
      : graph_(std::move(graph)),
        options_(options),
        wanted_(values.begin(), values.end()),
        branches_(graph_, portsFor(values)) {}

  Result<void> prepare() {
    for (const Node* node : graph_.nodes()) TRY(atNode(prepare(*node, entries_[node->id]), *node));
    return {};
  }

  Result<void> run(std::span<const Tensor> inputs, const Engine::Observer& show) const override {
    if (inputs.size() != graph_.inputs().size())
      return fail("{} inputs were given; expected {}.", inputs.size(), graph_.inputs().size());
    Captured values;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Port& port = graph_.inputs()[i];
      const TensorType& type = graph_.type(port.value);
      if (inputs[i].element() != type.element || !type.admits(inputs[i].shape()))
        return fail("'{}' was given {}; expected {}.", port.name,
                    typeText({inputs[i].element(), inputs[i].shape()}), typeText(type));
      values[port.value] = inputs[i];
    }
    std::unordered_map<ValueId, size_t> reads;
    return runScope(Branches::kTop, values, reads, show);
  }

  Result<std::vector<Tensor>> runNode(NodeId id, std::span<const Tensor> inputs) const override {
    return atNode(compute(graph_.node(id), inputs), graph_.node(id));
  }

 private:
  struct Entry {
    std::optional<PreparedNode> prepared;  // For all sizes.
    bool isPlanned = false;
    Engine body;
    std::shared_ptr<const SizedNode> latest;
  };

  static std::vector<Port> portsFor(const ValueIds& values) {
    std::vector<Port> ports;
    ports.reserve(values.size());
    for (const ValueId id : values) ports.push_back({.value = id});
    return ports;
  }

  Result<void> prepare(const Node& node, Entry& entry) const {
    entry.isPlanned = isPlanned(graph_, node);
    if (node.is(OpKind::While)) {
      const Graph& body = *node.bodies.at(0).graph;
      entry.body = TRY(Engine::create(body, outputValuesOf(body), [&](const ValueIds& computed) {
        return loadInterpreter(body, computed, options_);
      }));
    } else if (entry.isPlanned || node.traits().opaque || node.traits().backend != tfl::kPrefix) {
      entry.prepared = TRY(prepareNode(graph_, node, options_.rounding, options_.kernels));
    } else if (!node.traits().branches && !needsOwnKernel(graph_, node)) {
      entry.prepared = TRY(prepareInFloatEngine(graph_, node));
    }
    return {};
  }

  Result<void> runScope(Branches::Scope scope, Captured& values,
                        std::unordered_map<ValueId, size_t>& reads,
                        const Engine::Observer& show) const {
    for (const Node* node : branches_.nodesOf(scope)) {
      if (node->traits().branches) {
        const Tensor condition = graph_.constant(node->input(0))
                                     ? graph_.constant(node->input(0)).load()
                                     : values.at(node->input(0));
        TRY(runScope({node->id, TRY(holds(condition)) ? 0 : 1}, values, reads, show));
      }
      std::vector<Tensor> inputs(node->inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) {
        const ValueId id = node->inputs[i];
        if (!values.contains(id)) continue;
        inputs[i] = values.at(id);
        if (++reads[id] == graph_.users(id).size()) values.erase(id);
      }
      const std::vector<Tensor> outputs = TRY(runNode(node->id, inputs));
      for (size_t i = 0; i < outputs.size(); ++i) {
        if (!graph_.users(node->output(i)).empty()) values[node->output(i)] = outputs[i];
        if (wanted_.contains(node->output(i))) TRY(show(node->output(i), outputs[i]));
      }
    }
    return {};
  }

  static Result<bool> holds(const Tensor& condition) {
    if (condition.size() != 1)
      return fail("A condition is {}; expected one value.", shapeText(condition.shape()));
    return condition.toInts()[0] != 0;
  }

  Result<std::vector<Tensor>> compute(const Node& node, std::span<const Tensor> given) const {
    const Entry& entry = entries_.at(node.id);
    if (entry.isPlanned)
      return runPrepared(graph_, node, *entry.prepared, [&](size_t i) { return given[i]; });
    if (entry.prepared) return entry.prepared->plain(given);
    if (!node.traits().branches && !node.is(OpKind::While)) return computeSized(node, given);

    std::vector<Tensor> inputs(given.begin(), given.end());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (const Constant constant = graph_.constant(node.input(i))) inputs[i] = constant.load();
    }
    while (node.is(OpKind::While) && TRY(holds(inputs[0]))) inputs = TRY(entry.body.run(inputs));
    const int64_t count = std::ssize(node.outputs);
    const auto first =
        inputs.begin() + 1 + (node.is(OpKind::While) || TRY(holds(inputs[0])) ? 0 : count);
    return std::vector(first, first + count);
  }

  Result<std::vector<Tensor>> computeSized(const Node& node, std::span<const Tensor> inputs) const {
    std::vector<Ints> key;
    key.reserve(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      key.push_back(!node.hasInput(i) || graph_.constant(node.input(i)) ? Ints()
                    : isComputedParameter(graph_, node, i)              ? inputs[i].toInts()
                                                                        : inputs[i].shape());
    }
    std::unique_lock lock(mutex_);
    std::shared_ptr<const SizedNode> sized = entries_.at(node.id).latest;
    lock.unlock();
    if (!sized || sized->key != key) {
      sized = std::make_shared<const SizedNode>(TRY(sizedFor(node, inputs, std::move(key))));
      lock.lock();
      entries_.at(node.id).latest = sized;
      lock.unlock();
    }
    if (sized->prepared)
      return runPrepared(sized->graph, sized->graph.node(node.id), *sized->prepared,
                         [&](size_t i) { return inputs[i]; });
    std::vector<Tensor> empty;
    empty.reserve(node.outputs.size());
    for (const ValueId id : node.outputs)
      empty.emplace_back(sized->graph.type(id).element, sized->graph.shape(id));
    return empty;
  }

  Result<SizedNode> sizedFor(const Node& node, std::span<const Tensor> inputs,
                             std::vector<Ints> key) const {
    GraphParts parts{.nodes = {node}, .ids = graph_.ids()};
    std::map<ValueId, Value> values;
    Operands operands(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!node.hasInput(i)) continue;
      Value& value = values.try_emplace(node.input(i), graph_.value(node.input(i))).first->second;
      if (!value.constant) value.type.shape = inputs[i].shape();
      if (isComputedParameter(graph_, node, i)) value.constant = ownCopyOf(inputs[i]);
      operands[i] = &value;
    }
    const Types types = TRY(node.op.infer(operands, static_cast<int>(node.outputs.size())));
    for (size_t i = 0; i < types.size(); ++i)
      (values[node.output(i)] = graph_.value(node.output(i))).type.shape = types[i].shape;
    for (auto& [id, value] : values) parts.values.push_back(std::move(value));
    SizedNode sized{std::move(key), Graph(std::move(parts))};
    if (std::ranges::any_of(types,
                            [](const TensorType& type) { return elementCount(type.shape) != 0; }))
      sized.prepared = TRY(
          prepareNode(sized.graph, sized.graph.node(node.id), options_.rounding, options_.kernels));
    return sized;
  }

  Graph graph_;
  DeviceOptions options_;
  std::unordered_set<ValueId> wanted_;
  Branches branches_;
  mutable std::mutex mutex_;  // For each entry's `latest`.
  mutable std::unordered_map<NodeId, Entry> entries_;
};

}  // namespace

bool needsInterpreter(const Graph& graph) {
  return !std::ranges::all_of(graph.nodes(), [&](const Node* node) {
    return isPlanned(graph, *node);
  }) || std::ranges::any_of(graph.inputs(), [&](const Port& port) {
    return !graph.type(port.value).hasStaticShape();
  });
}

Engine::Loaded loadInterpreter(const Graph& graph, const ValueIds& values,
                               const DeviceOptions& options) {
  TRY(validate(graph));
  auto interpreter = std::make_shared<Interpreter>(graph, values, options);
  TRY(interpreter->prepare());
  return interpreter;
}

}  // namespace lowerdeck::device
