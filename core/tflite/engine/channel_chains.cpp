#include "core/tflite/engine/channel_chains.h"

#include <numeric>
#include <ranges>

#include "core/kernels/fast/loose_floats.h"
#include "core/kernels/fast/moves.h"
#include "core/kernels/fast/recoding.h"
#include "core/tflite/engine/arena.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/engine/table_chains.h"
#include "core/tflite/ops/binary.h"

namespace lowerdeck::device {
namespace {

using kernels::fast::kByteCodes;

// A lookup by channel takes about as long as one operator does, and the tables must be worth
// making.
constexpr size_t kFewestLinks = 2;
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
    if (needed.contains(id) || !graph.soleUser(id)) break;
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
    const TensorType results = maker.links_.back().output;
    const kernels::fast::Move turn = kernels::fast::transposing({kByteCodes, whole.back()}, {1, 0});
    maker.links_.push_back({kernels::fast::mover({turn}, 1), results, {{}}});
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

}  // namespace

std::optional<ScheduledNode> withChannelTables(const Graph& graph, const Node& node,
                                               const std::unordered_set<ValueId>& needed,
                                               Rounding rounding) {
  if (!treatsElementsAlike(graph, node) || !holdsByteCodes(graph.type(node.output()))) return {};
  const Shape& shape = graph.shape(node.output());
  if (shape.empty() || elementCount(shape) < kFewestPixels * std::max<int64_t>(shape.back(), 1))
    return {};
  const ChannelChain chain = chainThatMakes(graph, node.output(), needed);
  if (chain.links.size() < kFewestLinks) return {};
  kernels::fast::Kernel reader =
      kernels::fast::lookUpByChannel(elementCount(shape) / shape.back(), shape.back());
  const auto maker = reader ? TableMaker::create(graph, chain, rounding) : std::nullopt;
  if (!maker) return {};

  reader.run = [maker = *maker, read = reader.run](const kernels::fast::Buffers& buffers) {
    const Tensor tables = maker.tablesFor(buffers.inputs);
    const std::array inputs = {buffers.inputs[0], tables.bytes().data()};
    read({inputs.data(), buffers.output, buffers.scratch});
  };
  reader.operands.resize(maker->inputs().size());
  std::iota(reader.operands.begin(), reader.operands.end(), 0);
  return standInFor(node, maker->inputs(), node.outputs, {{std::move(reader)}});
}

std::optional<ScheduledNode> asMeanOfSquares(const Graph& graph, const Node& node,
                                             Rounding rounding) {
  using enum tfl::Builtin;
  constexpr int64_t kFewestChannels = 4;  // Its vectors go across them.
  const Node* square = tfl::isOneOf(node, {MEAN}) ? graph.producer(node.input(0)) : nullptr;
  if (!square || !tfl::isOneOf(*square, {MUL}) || square->input(0) != square->input(1) ||
      square->as<tfl::Binary>()->activation != Activation::None) {
    return {};
  }
  const Node* real = graph.producer(square->input(0));
  if (!real || !tfl::isOneOf(*real, {DEQUANTIZE})) return {};
  const Result<kernels::Coding> coding = codingOf(graph.value(real->input(0)));
  const Result<Site> site = siteOf(graph, node, rounding);
  const auto folded = site ? foldedFloatsOf(*site) : std::nullopt;
  if (!coding || sizeOf(coding->type) > 2 || !folded || folded->back() < kFewestChannels) return {};
  const auto [outer, count, inner] = *folded;
  return standInFor(node, real->inputs, node.outputs,
                    {{kernels::fast::meanOfSquares(*coding, outer, count, inner)}});
}

}  // namespace lowerdeck::device
