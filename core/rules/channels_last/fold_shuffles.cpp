// A channel shuffle only decides which weights meet which channel. These rules take it out: a layer
// reads slices of the tensors that its channels come from, with its weights in their order.

#include <map>
#include <numeric>
#include <set>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/pool.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/axis_role.h"
#include "core/rules/channels_last/rules.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

bool isFloatImage(const TensorType& type) {
  return type.element == ElementType::Float32 && type.hasStaticShape() && type.rank() >= 3 &&
         type.shape[0] == 1 && elementCount(type.shape) > 0;
}

bool picksElements(const Node* node) {
  return std::ranges::any_of(
      std::array{"Reshape", "Transpose", "Concat", "Split", "Slice", "Gather"},
      [&](const char* type) { return matchOnnx(node, type) != nullptr; });
}

const nn::Conv* convWithOwnWeights(const Graph& graph, const Node& node) {
  const auto isOwn = [&](ValueId id) {
    return graph.constant(id) && !graph.type(id).quant && graph.useCount(id) == 1;
  };
  const bool canChange = node.as<nn::Conv>() && isOwn(node.input(1)) &&
                         (!node.hasInput(2) || graph.constant(node.input(2))) &&
                         isFloatImage(graph.type(node.output()));
  return canChange ? node.as<nn::Conv>() : nullptr;
}

bool mixesChannels(const Graph& graph, const Node& node) {
  const nn::Conv* conv = convWithOwnWeights(graph, node);
  return conv && conv->groups == 1;
}

// Each channel of the output depends on that of the input alone.
bool keepsChannelsApart(const Graph& graph, const Node& node) {
  if (node.outputs.size() != 1 || !node.hasInput(0) || !isFloatImage(graph.type(node.input(0))) ||
      !isFloatImage(graph.type(node.output())))
    return false;
  const int64_t channels = graph.shape(node.output())[1];
  if (graph.shape(node.input(0))[1] != channels) return false;
  if (const nn::Conv* conv = convWithOwnWeights(graph, node)) return conv->groups == channels;
  const OnnxOp* op = matchOnnx(node);
  return node.as<nn::Pool>() || (op && isElementwise(*op) && node.inputs.size() == 1) ||
         (op && op->type == "Resize" &&
          axisRoleOf(graph, node).need == AxisRole::Need::ChannelsLast);
}

// Fails unless all that the value's channels reach are layers that can take them in any order.
Result<void> checkEndsInWeights(const Graph& graph, ValueIds open) {
  for (std::set<NodeId> seen; !open.empty();) {
    const ValueId id = open.back();
    open.pop_back();
    if (id == ValueId::None) continue;
    if (graph.isOutput(id)) return fail("The output '{}' has its order.", graph.value(id).name);
    for (const NodeId user : graph.users(id)) {
      const Node& node = graph.node(user);
      if (!seen.insert(user).second || mixesChannels(graph, node)) continue;
      if (!picksElements(&node) && !keepsChannelsApart(graph, node))
        return fail("'{}' needs the channels in their order.", node.name);
      open.insert(open.end(), node.outputs.begin(), node.outputs.end());
    }
  }
  return {};
}

// Finds where each channel of an image comes from, by running the nodes before it on numbers that
// stand for whole channels.
class ChannelTracer {
 public:
  using Channel = std::pair<ValueId, int64_t>;

  ChannelTracer(const Graph& graph, const Shape& image)
      : graph_(graph), image_(image), area_(elementCount(image) / image[1]) {}

  std::optional<std::vector<Channel>> channelsOf(ValueId id) {
    const std::optional<Tensor> numbers = numbersOf(id, 0);
    if (!numbers) return std::nullopt;
    std::vector<Channel> found;
    for (const int64_t number : numbers->toInts()) found.push_back(channels_[number]);
    return found;
  }

  // The nodes between the value and the origins of its channels.
  std::set<NodeId> passedBy(ValueId id) const {
    std::set<NodeId> passed;
    for (ValueIds open{id}; !open.empty();) {
      const Node* node = picked_.contains(open.back()) ? graph_.producer(open.back()) : nullptr;
      open.pop_back();
      if (node && passed.insert(node->id).second)
        open.insert(open.end(), node->inputs.begin(), node->inputs.end());
    }
    return passed;
  }

 private:
  // The axes before those of one channel.
  std::optional<Shape> leadingAxes(ValueId id) const {
    const TensorType& type = graph_.type(id);
    if (type.element != ElementType::Float32 || !type.hasStaticShape()) return std::nullopt;
    Shape shape = type.shape;
    int64_t area = 1;
    for (; area < area_ && !shape.empty(); shape.pop_back()) area *= shape.back();
    return area == area_ && elementCount(shape) > 0 ? std::optional(shape) : std::nullopt;
  }

  std::optional<Tensor> numbersOf(ValueId id, int depth) {
    constexpr int kDeepest = 200;
    if (known_.contains(id)) return known_.at(id);
    const std::optional<Shape> leading = leadingAxes(id);
    if (!leading || depth > kDeepest) return std::nullopt;
    const Node* producer = graph_.producer(id);
    std::optional<Tensor> numbers =
        picksElements(producer) ? pickedBy(*producer, id, depth) : std::nullopt;
    if (numbers) {
      picked_.insert(id);
      numbers = Tensor::of(*leading, numbers->toInts());
    } else if (graph_.shape(id) == withSize(image_, 1, elementCount(*leading))) {
      Ints own(elementCount(*leading));
      std::iota(own.begin(), own.end(), std::ssize(channels_));
      for (int64_t i = 0; i < std::ssize(own); ++i) channels_.emplace_back(id, i);
      numbers = Tensor::of(*leading, own);
    }
    return known_[id] = numbers;
  }

  std::optional<Tensor> pickedBy(const Node& node, ValueId output, int depth) {
    const std::string& type = matchOnnx(node)->type;
    std::vector<Tensor> inputs;
    for (const ValueId id : type == "Concat" ? node.inputs : ValueIds{node.input(0)}) {
      const std::optional<Tensor> numbers = numbersOf(id, depth + 1);
      if (!numbers) return std::nullopt;
      inputs.push_back(*numbers);
    }
    const Result<Tensor> result = run(node, type, inputs, output);
    if (!result || elementCount(result->shape()) * area_ != elementCount(graph_.shape(output)))
      return std::nullopt;
    return *result;
  }

  Result<Tensor> run(const Node& node, const std::string& type, const std::vector<Tensor>& inputs,
                     ValueId output) const {
    const auto rank = std::ssize(inputs[0].shape());
    const auto front = [&](const Ints& list) { return Ints(list.begin(), list.begin() + rank); };
    const auto crossesChannels = [] { return fail("It moves elements within a channel."); };
    if (type == "Reshape") return inputs[0];
    if (type == "Transpose") {
      const Permutation order = TRY(permutationOf(graph_, node));
      for (int64_t axis = rank; axis < std::ssize(order); ++axis) {
        if (order[axis] != axis) return crossesChannels();
      }
      return transpose(inputs[0], front(order));
    }
    if (type == "Slice") {
      const SliceRanges ranges = TRY(sliceRangesOf(graph_, node));
      if (std::any_of(ranges.steps.begin() + rank, ranges.steps.end(),
                      [](int64_t step) { return step != 1; }))
        return crossesChannels();
      return slice(inputs[0], front(ranges.starts), front(ranges.steps), front(ranges.shape));
    }
    const int64_t axis = TRY(axisOf(graph_, node, 0));
    if (axis >= rank) return crossesChannels();
    if (type == "Concat") return concat(inputs, axis);
    if (type == "Gather") {
      const Constant indices = graph_.constant(node.input(1));
      return indices ? gather(inputs[0], indices.load(), axis) : crossesChannels();
    }
    int64_t start = 0;
    for (auto part = node.outputs.begin(); *part != output; ++part) {
      if (*part == ValueId::None || !leadingAxes(*part)) return crossesChannels();
      start += graph_.shape(*part)[axis];
    }
    return sliceAxis(inputs[0], axis, start, graph_.shape(output)[axis]);
  }

  const Graph& graph_;
  Shape image_;
  int64_t area_;
  std::vector<Channel> channels_;
  std::map<ValueId, std::optional<Tensor>> known_;
  std::set<ValueId> picked_;  // Those that were traced through their producers.
};

ValueId addChannelSlice(Builder& patch, ValueId image, int64_t start, int64_t count, int64_t step) {
  if (count == patch.shape(image)[1]) return image;
  return addOnnx(patch, "Slice",
                 {image, patch.int64s({start}, "starts"),
                  patch.int64s({start + (count - 1) * step + 1}, "ends"), patch.int64s({1}, "axes"),
                  patch.int64s({step}, "steps")});
}

ValueId addChannelOrder(Builder& patch, ValueId image, const Permutation& order) {
  if (isIdentity(order)) return image;
  return addOnnx(patch, "Gather", {image, patch.int64s(order, "order")}, {{"axis", int64_t{1}}});
}

ValueId reorderedConstant(Builder& patch, ValueId id, const Ints& order, int64_t axis) {
  const Value old = patch.value(id);
  const ValueId result =
      patch.constant(Constant::derived(old.constant.element(), old.type.shape, [=] {
        return gather(old.constant.load(), Tensor::list(order), axis).take();
      }));
  patch.setName(result, old.name);
  return result;
}

// The layer's inputs, with its filters and their biases in another order.
ValueIds withFiltersIn(Builder& patch, const Node& layer, const Ints& order) {
  ValueIds inputs = layer.inputs;
  for (const size_t index : {1, 2}) {
    if (layer.hasInput(index)) inputs[index] = reorderedConstant(patch, inputs[index], order, 0);
  }
  return inputs;
}

Outcome readPastShufflesFor(const Graph& graph, const Node& node, ValueId id) {
  ChannelTracer tracer(graph, graph.shape(id));
  const auto channels = tracer.channelsOf(id);
  const std::set<NodeId> movers = tracer.passedBy(id);
  ValueIds shuffled;
  for (const NodeId passed : movers) {
    const Node& mover = graph.node(passed);
    if (matchOnnx(mover, "Transpose") || (matchOnnx(mover, "Gather") && passed != node.id))
      shuffled.push_back(mover.output());
  }
  if (!channels || shuffled.empty()) return noMatch();
  TRY(checkEndsInWeights(graph, shuffled));

  Permutation sorted = identityPermutation(std::ssize(*channels));
  std::ranges::sort(sorted, {}, [&](int64_t at) { return (*channels)[at]; });
  std::map<ValueId, Ints> sources;
  for (const int64_t at : sorted) sources[(*channels)[at].first].push_back((*channels)[at].second);
  PatchBuilder patch(graph, node);
  for (const NodeId passed : movers) patch.relyOn(graph.node(passed));
  ValueIds parts;
  for (const auto& [source, taken] : sources) {
    const int64_t step = taken.size() > 1 ? taken[1] - taken[0] : 1;
    const auto isUneven = [&](int64_t from, int64_t to) { return to - from != step; };
    if (step == 0 || std::ranges::adjacent_find(taken, isUneven) != taken.end())
      return decline("Its channels are no slice of '{}'.", graph.value(source).name);
    parts.push_back(addChannelSlice(patch, source, taken[0], std::ssize(taken), step));
  }
  const ValueId joined =
      parts.size() == 1 ? parts[0] : addOnnx(patch, "Concat", parts, {{"axis", int64_t{1}}});
  patch.replace(id, addChannelOrder(patch, joined, inverseOf(sorted)));
  return patch.finish(Claim::Exact, "The {} of '{}' now come straight from {}, without a shuffle.",
                      countText(std::ssize(sorted), "channel"), graph.value(id).name,
                      countText(std::ssize(parts), "tensor"));
}

}  // namespace

// Shuffles, Splits and Concats  =>  Slices -> Concat -> a Gather that orders the channels
Outcome readPastShuffles(const Graph& graph, const Node& node) {
  if (!picksElements(&node)) return noMatch();
  for (const ValueId id : node.outputs) {
    if (id == ValueId::None || !isFloatImage(graph.type(id))) continue;
    const auto computes = [&](NodeId user) {
      return mixesChannels(graph, graph.node(user)) || keepsChannelsApart(graph, graph.node(user));
    };
    if (std::ranges::none_of(graph.users(id), computes)) continue;
    Outcome outcome = readPastShufflesFor(graph, node, id);
    if (outcome.patch || !outcome.declined.empty()) return outcome;
  }
  return noMatch();
}

// Gather of channels -> Conv  =>  Conv with reordered weights
// Gather of channels -> depthwise Conv, pool or activation  =>  the same -> Gather
Outcome foldChannelOrder(const Graph& graph, const Node& node) {
  const Node* ordering = graph.producer(node.input(0));
  if (!matchOnnx(ordering, "Gather") || axisOf(graph, *ordering, 0).value_or(0) != 1 ||
      !isFloatImage(graph.type(ordering->input(0))) ||
      graph.shape(ordering->input(0)) != graph.shape(node.input(0)) ||
      !(mixesChannels(graph, node) || keepsChannelsApart(graph, node)))
    return noMatch();
  const Ints order = constantInts(graph, ordering->input(1)).value_or(Ints());
  Ints sorted = order;
  std::ranges::sort(sorted);
  if (sorted != identityPermutation(graph.shape(node.input(0))[1])) return noMatch();
  TRY(checkEndsInWeights(graph, {node.input(0)}));

  PatchBuilder patch(graph, node);
  patch.relyOn(*ordering);
  if (mixesChannels(graph, node)) {
    ValueIds inputs = node.inputs;
    inputs[0] = ordering->input(0);
    inputs[1] = reorderedConstant(patch, inputs[1], inverseOf(order), 1);
    patch.replace(node.output(), patch.rewrite(node.op, inputs));
    return patch.finish(Claim::Rounding, "The weights of '{}' now put its {} in order.", node.name,
                        countText(std::ssize(order), "input channel"));
  }
  ValueIds inputs =
      node.as<nn::Conv>() ? withFiltersIn(patch, node, inverseOf(order)) : node.inputs;
  inputs[0] = ordering->input(0);
  patch.replace(node.output(), addChannelOrder(patch, patch.rewrite(node.op, inputs), order));
  return patch.finish(Claim::Rounding,
                      "'{}' treats each channel alone, so they are ordered after it.", node.name);
}

// Conv -> Slices of channels with steps  =>  Conv with reordered filters -> Slices without
Outcome groupFilters(const Graph& graph, const Node& node) {
  if (!mixesChannels(graph, node) || graph.isOutput(node.output())) return noMatch();
  const Shape& shape = graph.shape(node.output());
  Ints order;
  bool hasSteps = false;
  for (const NodeId user : graph.users(node.output())) {
    if (!matchOnnx(graph.node(user), "Slice")) return noMatch();
    const Result<SliceRanges> ranges = sliceRangesOf(graph, graph.node(user));
    if (!ranges || ranges->shape[1] == 0 || withSize(ranges->shape, 1, shape[1]) != shape ||
        withSize(ranges->steps, 1, 1) != Ints(shape.size(), 1))
      return noMatch();
    hasSteps = hasSteps || (ranges->steps[1] != 1 && ranges->shape[1] > 1);
    for (int64_t i = 0; i < ranges->shape[1]; ++i)
      order.push_back(ranges->starts[1] + i * ranges->steps[1]);
  }
  if (!hasSteps || std::ssize(order) != shape[1] ||
      std::set(order.begin(), order.end()).size() != order.size())
    return noMatch();

  PatchBuilder patch(graph, node);
  const ValueId grouped = patch.rewrite(node.op, withFiltersIn(patch, node, order));
  int64_t start = 0;
  for (const NodeId user : graph.users(node.output())) {
    const ValueId part = graph.node(user).output();
    patch.replace(part, addChannelSlice(patch, grouped, start, graph.shape(part)[1], 1));
    start += graph.shape(part)[1];
  }
  return patch.finish(Claim::Rounding,
                      "The filters of '{}' are reordered, so that each reader takes neighbours.",
                      node.name);
}

}  // namespace lowerdeck
