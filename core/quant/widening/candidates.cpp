#include <algorithm>

#include "core/quant/equalization/channel_groups.h"
#include "core/quant/widening/structure.h"

namespace lowerdeck::widening {
namespace {

using enum OpKind;

constexpr double kUnlike = 4;        // The ratio of two ranges that leaves the smaller 6 bits.
constexpr int64_t kLongRow = 48;     // Its mean weight is 5 steps of 1/256.
constexpr float kFlatWeight = 0.25;  // A row whose weights all stay below it has many small ones.

bool squares(const Node& node) {
  return node.isOneOf({Abs, Pow, Square, SquaredDifference}) ||
         (node.is(Mul) && node.input(0) == node.input(1));
}

class CandidateFinder {
 public:
  explicit CandidateFinder(const Structure& structure)
      : structure_(structure), graph_(structure.graph()) {
    const std::vector<const Node*>& order = structure.order();
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      const auto isLast = [&](ValueId id) {
        return id == ValueId::None || std::ranges::all_of(graph_.users(id), [&](NodeId user) {
                 return tail_.contains(user);
               });
      };
      if (!structure.isLayer(**node) && std::ranges::all_of((*node)->outputs, isLast)) {
        tail_.insert((*node)->id);
      }
    }
  }

  std::vector<Widening> find() {
    for (const Node* node : structure_.order()) {
      if (node->isOneOf({Concat, Select, Stack})) examineJoin(*node);
      if (node->is(Mul) && tail_.contains(node->id)) examineFactors(*node);
      if (node->isOneOf({Exp, TopK}) && tail_.contains(node->id)) {
        widenTail(*node, fmt::format("'{}' magnifies the rounding of what it reads.", node->name));
      }
      if (node->is(Softmax)) examineSoftmax(*node);
      if (node->is(Div)) examineDivision(*node);
      if (node->isOneOf({Log, Pow})) examineCompression(*node);
      if (node->isOneOf({Rsqrt, Sqrt})) examineRoot(*node);
      if (node->is(LayerNorm)) examineNormalization(*node, {node->id});
    }
    return std::move(found_);
  }

 private:
  void add(WideningKind kind, const Node& site, NodeSet nodes, std::string cause) {
    std::erase_if(nodes, [&](NodeId id) { return !claimed_[kind].insert(id).second; });
    structure_.add(found_, {kind, site.id, std::move(nodes), std::move(cause)});
  }

  void examineJoin(const Node& join) {
    std::vector<RealRange> ranges;
    for (const ValueId id : join.inputs) {
      if (spanOf(structure_.rangeOf(id)) > 0) ranges.push_back(structure_.rangeOf(id));
    }
    if (ranges.empty()) return;
    const auto [narrow, wide] = std::ranges::minmax(ranges, {}, spanOf);
    if (spanOf(wide) < kUnlike * spanOf(narrow)) return;
    std::string cause =
        fmt::format("'{}' joins values from {:.3g} to {:.3g} with others from {:.3g} to {:.3g}.",
                    join.name, narrow.min, narrow.max, wide.min, wide.max);
    if (tail_.contains(join.id)) return widenTail(join, std::move(cause));
    NodeSet nodes = structure_.downstream(join.output(), [&](const Node& node) {
      return structure_.isMover(node) || node.is(ReduceMax) ? Visit::Pass : Visit::Skip;
    });
    // Where a layer reads it whole, equalizing is the cure.
    const auto partsAgain = [&](NodeId id) {
      return graph_.node(id).isOneOf({Gather, Slice, Split, StridedSlice}) ||
             graph_.isOutput(graph_.node(id).output());
    };
    if (std::ranges::none_of(nodes, partsAgain) && !graph_.isOutput(join.output())) return;
    nodes.insert(join.id);
    add(WideningKind::UnlikeRanges, join, std::move(nodes), std::move(cause));
  }

  void examineFactors(const Node& product) {
    for (const ValueId id : product.inputs) {
      const RealRange factors = graph_.constant(id) ? structure_.rangeOf(id) : RealRange();
      if (factors.min <= 0 || factors.max < kUnlike * factors.min) continue;
      widenTail(product, fmt::format("'{}' scales some values by {:.3g} and others by {:.3g}.",
                                     product.name, factors.min, factors.max));
    }
  }

  // What follows the last layers costs little, and each rounding there reaches an output.
  void widenTail(const Node& site, std::string cause) {
    NodeSet nodes;
    for (std::vector<NodeId> open{site.id}; !open.empty();) {
      const Node& node = graph_.node(open.back());
      open.pop_back();
      if (!tail_.contains(node.id) || !nodes.insert(node.id).second) continue;
      for (const ValueId id : node.reads()) {
        if (const Node* producer = graph_.producer(id)) open.push_back(producer->id);
      }
      for (const ValueId id : node.outputs) {
        if (id != ValueId::None) std::ranges::copy(graph_.users(id), std::back_inserter(open));
      }
    }
    add(WideningKind::UnlikeRanges, site, std::move(nodes), std::move(cause));
  }

  void examineSoftmax(const Node& softmax) {
    const auto toProduct = [&](const Node& node) {
      if (structure_.isLayer(node) || node.isOneOf({Mean, Sum})) return Visit::Take;
      const bool handsOn = structure_.isMover(node) || node.isOneOf({Add, Div, Mul, Select});
      return handsOn ? Visit::Pass : Visit::Skip;
    };
    const auto& shape = graph_.shape(softmax.output());
    NodeSet after = structure_.downstream(softmax.output(), toProduct);
    const bool isSummed = std::ranges::any_of(
        after, [&](NodeId id) { return toProduct(graph_.node(id)) == Visit::Take; });
    if (!shape.empty() && shape.back() >= kLongRow &&
        (isSummed || structure_.rangeOf(softmax.output()).max < kFlatWeight)) {
      after.insert(softmax.id);
      if (tail_.contains(softmax.id))
        after.merge(
            structure_.downstream(softmax.output(), [](const Node&) { return Visit::Pass; }));
      add(WideningKind::LongSoftmax, softmax, std::move(after),
          fmt::format(
              "'{}' spreads its weight over {} positions, and int8 rounds it to steps of 1/256.",
              softmax.name, shape.back()));
    }
    NodeSet before = structure_.upstream(softmax.input(0), [&](const Node& node) {
      if (!structure_.isLayer(node))
        return toProduct(node) == Visit::Pass ? Visit::Pass : Visit::Skip;
      return structure_.hasConstantOperand(node) ? Visit::Skip : Visit::Take;
    });
    const auto product = std::ranges::find_if(
        before, [&](NodeId id) { return structure_.isLayer(graph_.node(id)); });
    if (product == before.end()) return;
    const Node& site = graph_.node(*product);
    before.insert(softmax.id);
    add(WideningKind::AttentionScores, site, std::move(before),
        fmt::format(
            "The attention scores of '{}' span {:.3g}, and the softmax magnifies their rounding.",
            site.name, spanOf(structure_.rangeOf(site.output()))));
  }

  void examineDivision(const Node& division) {
    const auto toOrigin = [&](const Node& node) {
      if (structure_.isLayer(node)) return Visit::Take;
      const bool guards = node.isOneOf({Add, Maximum, Mul}) && structure_.hasConstantOperand(node);
      return structure_.isMover(node) || guards || node.isOneOf({Abs, Relu, Sum}) ? Visit::Pass
                                                                                  : Visit::Skip;
    };
    NodeSet nodes = structure_.upstream(division.input(1), toOrigin);
    if (nodes.empty()) return;
    nodes.merge(structure_.upstream(division.input(0), toOrigin));
    const RealRange range = structure_.rangeOf(division.input(1));
    add(WideningKind::Divisor, division, std::move(nodes),
        fmt::format(
            "'{}' divides by values from {:.3g} to {:.3g}, and the small ones would get few codes.",
            division.name, range.min, range.max));
  }

  // Back through the powers, and from their squares through the linear filters that gave them.
  void examineCompression(const Node& compression) {
    if (compression.is(Pow) && structure_.rangeOf(compression.input(1)).max >= 1) return;
    const auto isLinear = [&](const Node& node) {
      return node.traits().activation == Activation::None &&
             (structure_.isMover(node) || structure_.isLayer(node) ||
              node.isOneOf({Add, Div, Maximum, Mean, Minimum, Mul, Neg, Sqrt, Sub, Sum}));
    };
    NodeSet nodes = structure_.upstream(compression.input(0), [&](const Node& node) {
      return isLinear(node) || squares(node) ? Visit::Pass : Visit::Take;
    });
    const RealRange range = structure_.rangeOf(compression.input(0));
    add(WideningKind::Spectrum, compression, std::move(nodes),
        fmt::format("'{}' reads values from {:.3g} to {:.3g} and magnifies the small ones, which "
                    "would round to 0.",
                    compression.name, range.min, range.max));
  }

  // A normalization divides by the root of a mean of squares.
  void examineRoot(const Node& root) {
    const NodeSet variance = structure_.upstream(root.input(0), [&](const Node& node) {
      if (squares(node)) return Visit::Take;
      const bool sums = node.isOneOf({Add, Div, Maximum, Mean, Mul, Reshape, Sub, Sum});
      return sums ? Visit::Pass : Visit::Skip;
    });
    const auto has = [&](const NodeSet& nodes, const auto& test) {
      return std::ranges::any_of(nodes, [&](NodeId id) { return test(graph_.node(id)); });
    };
    const auto reduces = [](const Node& node) { return node.isOneOf({Mean, Sum}); };
    if (!has(variance, squares)) return;
    if (!has(variance, reduces)) return examineCompression(root);
    // From the root to its product with the data, and on through the gain and the offset.
    const int64_t statistics = graph_.type(root.output()).sizeOrZero();
    const NodeSet scaling = structure_.downstream(root.output(), [&](const Node& node) {
      const auto isSmall = [&](ValueId id) {
        return !graph_.constant(id) && graph_.type(id).sizeOrZero() <= statistics;
      };
      const bool applies =
          node.isOneOf({Add, Div, Maximum, Mul, Sub}) &&
          (structure_.hasConstantOperand(node) || std::ranges::any_of(node.inputs, isSmall));
      return applies || node.isOneOf({Broadcast, Reshape}) ? Visit::Pass : Visit::Skip;
    });
    examineNormalization(root, scaling);
  }

  // `scaling` are the nodes that apply it.
  void examineNormalization(const Node& root, const NodeSet& scaling) {
    NodeSet nodes = scaling;
    NodeSet writers;
    const auto toWriters = [&](const Node& node) {
      if (claimed_[WideningKind::Normalization].contains(node.id) || nodes.contains(node.id))
        return Visit::Skip;
      if (structure_.isLayer(node) ||
          (structure_.isMover(node) && graph_.constant(node.input(0)) && node.is(Gather))) {
        writers.insert(node.id);
        return Visit::Skip;
      }
      const bool carries = structure_.isMover(node) || squares(node) ||
                           node.isOneOf({Add, Div, Maximum, Mean, Mul, Rsqrt, Sqrt, Sub, Sum});
      return carries ? Visit::Pass : Visit::Skip;
    };
    for (const NodeId id : scaling) {
      for (const ValueId read : graph_.node(id).reads())
        nodes.merge(structure_.upstream(read, toWriters));
    }
    add(WideningKind::Normalization, root, std::move(nodes),
        fmt::format(
            "A few large values would set the range of the normalization at '{}', and of the "
            "residual stream that it reads.",
            root.name));
    for (const NodeId id : writers) {
      const Node& writer = graph_.node(id);
      const RealRange range = structure_.rangeOf(writer.output());
      add(WideningKind::ResidualWriter, writer, {id},
          fmt::format("'{}' writes values from {:.3g} to {:.3g} to a residual stream, where most "
                      "are small.",
                      writer.name, range.min, range.max));
    }
  }

  const Structure& structure_;
  const Graph& graph_;
  NodeSet tail_;  // The nodes that no layer follows.
  std::map<WideningKind, NodeSet> claimed_;
  std::vector<Widening> found_;
};

}  // namespace
}  // namespace lowerdeck::widening

namespace lowerdeck {

std::vector<Widening> findWidenings(const Graph& graph, const SchemeRequest& request,
                                    const Calibration& calibration) {
  return widening::CandidateFinder(widening::Structure(graph, request, calibration)).find();
}

}  // namespace lowerdeck
