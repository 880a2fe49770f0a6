#include "core/tflite/engine/channel_chains.h"

#include <numeric>
#include <ranges>

#include "core/kernels/fast/loose_floats.h"
#include "core/kernels/fast/moves.h"
#include "core/kernels/fast/recoding.h"
#include "core/tflite/engine/arena.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/engine/table_chains.h"

namespace lowerdeck::device {
namespace {

using kernels::fast::kByteCodes;

// A lookup by channel takes about as long as two operators do, and the tables must be worth making.
constexpr size_t kFewestLinks = 3;
constexpr int64_t kFewestPixels = 16 * kByteCodes;

bool isByChannel(const Shape& operand, const Shape& whole) {
  const int64_t count = elementCount(operand);
  return count == 1 || (count == whole.back() && operand.back() == count);
}

// The one operand that is more than a value for each channel, if the node can be part of a chain.
ValueId linkedInputOf(const Graph& graph, const Node& node) {
  if (!treatsElementsAlike(graph, node)) return ValueId::None;
  const Shape& shape = graph.shape(node.output());
  ValueId linked = ValueId::None;
  for (const ValueId id : node.inputs) {
    if (id == linked || isByChannel(graph.shape(id), shape)) continue;
    if (linked != ValueId::None || graph.shape(id) != shape || graph.constant(id)) {
      return ValueId::None;
    }
    linked = id;
  }
  return linked;
}

struct ChannelChain {
  ValueId root = ValueId::None;
  std::vector<const Node*> links;  // From the last to the first.
};

ChannelChain chainThatMakes(const Graph& graph, ValueId id,
                            const std::unordered_set<ValueId>& needed) {
  ChannelChain longest;
  std::vector<const Node*> links;
  for (const Node* node = graph.producer(id); node; node = graph.producer(id)) {
    id = linkedInputOf(graph, *node);
    if (id == ValueId::None) break;
    links.push_back(node);
    if (holdsByteCodes(graph.type(id))) longest = {id, links};
    if (needed.contains(id)) break;
  }
  return longest;
}

// Runs a chain on every code of every channel.
class TableMaker {
 public:
  // Empty unless each link has a fast kernel.
  static std::optional<TableMaker> create(const Graph& graph, const ChannelChain& chain,
                                          Rounding rounding) {
    const Shape& whole = graph.shape(chain.root);
    TableMaker maker(graph.type(chain.root));
    maker.inputs_ = {chain.root};
    for (const Node* node : std::views::reverse(chain.links)) {
      const Graph alone = nodeAlone(graph, *node, [&](const Value& value) {
        return value.type.shape == whole ? maker.codes_.shape() : value.type.shape;
      });
      const Result<PreparedNode> prepared =
          prepareNode(alone, alone.node(node->id), rounding, KernelSet::Fast);
      if (!prepared || prepared->fast.size() != 1) return std::nullopt;
      Link& link = maker.links_.emplace_back(prepared->fast[0], alone.type(node->output()));
      for (const ValueId id : node->inputs) {
        link.operands.emplace_back(graph.shape(id) == whole ? 0 : maker.inputs_.size(),
                                   graph.type(id));
        if (graph.shape(id) != whole) maker.inputs_.push_back(id);
      }
    }
    const TensorType& results = maker.links_.back().output;
    const kernels::fast::Move turn = kernels::fast::transposing({kByteCodes, whole.back()}, {1, 0});
    maker.links_.push_back({kernels::fast::mover({turn}, sizeOf(results.element)), results, {{}}});
    return maker;
  }

  // The root, and then the other operands of the links.
  const ValueIds& inputs() const { return inputs_; }

  // The results as [channel][code].
  Tensor tablesFor(const std::byte* const* inputs) const {
    Tensor results = codes_;
    for (const Link& link : links_) {
      std::vector<Tensor> operands;
      operands.reserve(link.operands.size());
      for (const auto& [input, type] : link.operands) {
        operands.push_back(input == 0 ? results : borrowedTensor(type, inputs[input]));
      }
      results = runAlone(link.kernel, operands, link.output);
    }
    return results;
  }

 private:
  struct Link {
    kernels::fast::Kernel kernel;
    TensorType output;
    // Each is one of inputs(), where 0 stands for the result of the link before.
    std::vector<std::pair<size_t, TensorType>> operands;
  };

  explicit TableMaker(const TensorType& root)
      : codes_(root.element, paddedToRank({kByteCodes, root.shape.back()}, root.rank())) {
    const std::span<std::byte> bits = codes_.mutableBytes();
    for (size_t i = 0; i < bits.size(); ++i) bits[i] = std::byte(i / root.shape.back());
  }

  Tensor codes_;
  ValueIds inputs_;
  std::vector<Link> links_;
};

// What the node does with the codes and their tables. Empty if it cannot use any.
kernels::fast::Kernel tableReaderOf(const Graph& graph, const Node& node, Rounding rounding) {
  const Shape& shape = graph.shape(node.output());
  if (!tfl::isOneOf(node, {tfl::Builtin::MEAN})) {
    if (!holdsByteCodes(graph.type(node.output()))) return {};
    return kernels::fast::lookUpByChannel(elementCount(shape) / shape.back(), shape.back());
  }
  const Result<Site> site = siteOf(graph, node, rounding);
  const auto folded = site ? foldedFloatsOf(*site) : std::nullopt;
  if (!folded || folded->back() != site->shape(0).back()) return {};
  return std::apply(kernels::fast::floatMeanOfTables, *folded);
}

}  // namespace

std::optional<ScheduledNode> withChannelTables(const Graph& graph, const Node& node,
                                               const std::unordered_set<ValueId>& needed,
                                               Rounding rounding) {
  const bool averages = tfl::isOneOf(node, {tfl::Builtin::MEAN});
  if (averages ? needed.contains(node.input(0)) : !treatsElementsAlike(graph, node)) return {};
  const ValueId end = averages ? node.input(0) : node.output();
  const Shape& shape = graph.shape(end);
  if (shape.empty() || shape.back() == 0 || elementCount(shape) / shape.back() < kFewestPixels) {
    return {};
  }
  const ChannelChain chain = chainThatMakes(graph, end, needed);
  if (chain.links.size() + (averages ? 1 : 0) < kFewestLinks) return {};
  kernels::fast::Kernel reader = tableReaderOf(graph, node, rounding);
  const std::optional<TableMaker> maker = TableMaker::create(graph, chain, rounding);
  if (!reader || !maker) return {};

  reader.run = [maker = *maker, read = reader.run](const kernels::fast::Buffers& buffers) {
    const Tensor tables = maker.tablesFor(buffers.inputs);
    const std::array inputs = {buffers.inputs[0], tables.bytes().data()};
    read({inputs.data(), buffers.output});
  };
  reader.operands.resize(maker->inputs().size());
  std::iota(reader.operands.begin(), reader.operands.end(), 0);
  return standInFor(node, maker->inputs(), node.outputs, {{std::move(reader)}});
}

}  // namespace lowerdeck::device
