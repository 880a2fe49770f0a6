#include "core/tflite/engine/table_chains.h"

#include <numeric>

#include "core/kernels/fast/recoding.h"
#include "core/tflite/engine/channel_chains.h"

namespace lowerdeck::device {
namespace {

using kernels::fast::kByteCodes;

// Below this a table takes longer to make than it saves.
constexpr int64_t kFewestForTable = 4 * kByteCodes;

// A value as a function of `root`.
struct Tabulated {
  ValueId root = ValueId::None;
  const Node* node = nullptr;  // Null for the root itself.
  Tensor results;              // By the bits of the root's code. Made when first needed.
};

class ChainFinder {
 public:
  ChainFinder(const Graph& graph, Rounding rounding) : graph_(graph), rounding_(rounding) {}

  // Takes the nodes in execution order. Gives the root of the node's output, if it has one.
  ValueId add(const Node& node) {
    if (!treatsElementsAlike(graph_, node)) return ValueId::None;
    const TensorType& output = graph_.type(node.output());
    if (elementCount(output.shape) < kFewestForTable) return ValueId::None;
    ValueId root = ValueId::None;
    for (const ValueId id : node.inputs) {
      const TensorType& type = graph_.type(id);
      if (graph_.constant(id) && elementCount(type.shape) == 1) continue;
      if (graph_.constant(id) || type.shape != output.shape) return ValueId::None;
      if (holdsByteCodes(type)) values_.try_emplace(id, Tabulated{id});
      if (!values_.contains(id) || (root != ValueId::None && root != values_.at(id).root)) {
        return ValueId::None;
      }
      root = values_.at(id).root;
    }
    if (root != ValueId::None) {
      values_[node.output()] = {root, &node};
      pending_[root].push_back(node.output());
    }
    return root;
  }

  // Runs the reference kernels of the value's chain on every code.
  Result<Tensor> tableOf(ValueId id) {
    const ValueId root = values_.at(id).root;
    std::vector<uint8_t> bits(kByteCodes);
    std::iota(bits.begin(), bits.end(), 0);
    Tensor& codes = values_.at(root).results = Tensor(graph_.type(root).element, {kByteCodes});
    std::ranges::copy(std::as_bytes(std::span(bits)), codes.mutableBytes().begin());
    for (const ValueId next : std::exchange(pending_.at(root), {})) {
      values_.at(next).results = TRY(runOnTables(*values_.at(next).node));
    }
    if (values_.at(id).results.size() != kByteCodes) return fail("Its chain has failed before.");
    return values_.at(id).results;
  }

 private:
  Result<Tensor> runOnTables(const Node& node) const {
    const Shape shape = paddedToRank({kByteCodes}, graph_.type(node.output()).rank());
    const Graph alone = nodeAlone(graph_, node, [&](const Value&) { return Shape(shape); });
    const Node& own = alone.node(node.id);
    const PreparedNode prepared = TRY(prepareNode(alone, own, rounding_, KernelSet::Reference));
    return TRY(runPrepared(alone, own, prepared, [&](size_t i) {
      return values_.at(node.input(i)).results.reshaped(shape);
    }))[0];
  }

  const Graph& graph_;
  Rounding rounding_;
  std::unordered_map<ValueId, Tabulated> values_;
  std::unordered_map<ValueId, ValueIds> pending_;  // By root, the values that lack their results.
};

}  // namespace

bool holdsByteCodes(const TensorType& type) {
  return type.quant && (type.element == ElementType::Int8 || type.element == ElementType::UInt8);
}

// Other float operators may round the last elements of a tensor otherwise than the rest.
bool treatsElementsAlike(const Graph& graph, const Node& node) {
  using enum tfl::Builtin;
  const auto hasScalePerChannel = [&](ValueId id) {
    return graph.type(id).quant && graph.type(id).quant->scales.size() != 1;
  };
  return (tfl::isOneOf(node, {ADD, SUB, MUL, RELU, RELU6, GELU, QUANTIZE, DEQUANTIZE}) ||
          (tfl::isOneOf(node, {MAXIMUM, MINIMUM, SQUARED_DIFFERENCE, PRELU, LEAKY_RELU, HARD_SWISH,
                               LOGISTIC, TANH, EXP, LOG, RSQRT}) &&
           graph.type(node.output()).quant)) &&
         std::ranges::none_of(node.inputs, hasScalePerChannel) &&
         !hasScalePerChannel(node.output());
}

std::vector<ScheduledNode> withChainsAsTables(const Graph& graph, std::vector<ScheduledNode> nodes,
                                              const std::unordered_set<ValueId>& wanted,
                                              Rounding rounding) {
  ChainFinder finder(graph, rounding);
  ValueIds roots(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) roots[i] = finder.add(*nodes[i].node);

  std::unordered_set<ValueId> needed = wanted;
  for (size_t i = nodes.size(); i-- > 0;) {
    const Node& node = *nodes[i].node;
    const auto isLater = [&](ValueId id) { return id != roots[i] && !graph.constant(id); };
    if (treatsElementsAlike(graph, node) && !needed.contains(node.output())) {
      nodes[i] = standInFor(node, {}, {}, {});
    } else if (roots[i] != ValueId::None && std::ranges::any_of(node.inputs, isLater) &&
               // Only bytes are looked up as fast as simple arithmetic is done.
               (holdsByteCodes(graph.type(node.output())) ||
                (tfl::builtinOf(node.op) == tfl::Builtin::GELU &&
                 graph.type(node.output()).element == ElementType::Float32))) {
      if (const Result<Tensor> table = finder.tableOf(node.output())) {
        const int64_t count = elementCount(graph.shape(node.output()));
        nodes[i] = standInFor(node, {roots[i]}, node.outputs,
                              {{kernels::fast::lookUpBytes(*table, count)}});
      }
    } else if (auto standIn = withChannelTables(graph, node, needed, rounding)) {
      nodes[i] = std::move(*standIn);
    } else if (auto mean = asMeanOfSquares(graph, node, rounding)) {
      nodes[i] = std::move(*mean);
    }
    for (const ValueId id : nodes[i].node->reads()) needed.insert(id);
  }
  return nodes;
}

}  // namespace lowerdeck::device
