#include <ranges>
#include "core/graph/patch_builder.h"
#include "core/ops/nn/block_moves.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/pool.h"
#include "core/ops/nn/scale.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/channels_last/axis_role.h"
#include "core/rules/channels_last/rules.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

// The value with its channels last. Reads past the Transpose that an earlier step left, or shares
// the one that another reader got, before it adds one.
ValueId channelsLastForm(const Graph& graph, PatchBuilder& patch, ValueId id, int64_t rank) {
  const Permutation permutation = toChannelsLast(rank);
  if (graph.type(id).rank() != rank) {
    return addTranspose(patch, addReshape(patch, id, paddedToRank(graph.shape(id), rank)),
                        permutation);
  }
  if (graph.constant(id)) return addTranspose(patch, id, permutation);
  if (const Node* producer = graph.producer(id); transposesBy(graph, producer, toChannelsFirst)) {
    patch.relyOn(*producer);
    return producer->input(0);
  }
  // Backwards, because one that an earlier step added is the last of what may be many readers.
  for (const NodeId user : std::views::reverse(graph.users(id))) {
    if (!transposesBy(graph, &graph.node(user), toChannelsLast)) continue;
    patch.relyOn(graph.node(user));
    return graph.node(user).output();
  }
  const ValueId moved = addTranspose(patch, id, permutation);
  patch.setDerivation(moved, {id, permutation});
  return moved;
}

// A node being rewritten. Its data inputs are already channel-last.
struct Moving {
  const Graph& graph;
  const Node& node;
  PatchBuilder& patch;
  ValueIds inputs;
  Permutation permutation;  // Old axis of each new axis.
  Ints droppedAxes;         // Old axes that the output lacks.

  int64_t newAxis(int64_t axis) const {
    return inverseOf(permutation)[axis < 0 ? axis + std::ssize(permutation) : axis];
  }
  Ints newAxes(Ints axes) const {
    for (int64_t& axis : axes) axis = newAxis(axis);
    return axes;
  }
  Ints sortedNewAxes(const Ints& axes) const {
    Ints sorted = newAxes(axes);
    std::ranges::sort(sorted);
    return sorted;
  }
  void setInts(size_t index, const Ints& values, const std::string& role) {
    if (inputs.size() <= index) inputs.resize(index + 1, ValueId::None);
    inputs[index] = patch.int64s(values, role);
  }
  // Transposes the old output into the new one.
  Permutation outputPermutation() const {
    Permutation result;
    for (const int64_t axis : permutation) {
      if (std::ranges::count(droppedAxes, axis) > 0) continue;
      result.push_back(
          axis - std::ranges::count_if(droppedAxes, [&](int64_t gone) { return gone < axis; }));
    }
    return result;
  }
};

// TFLite reads a block's channels as [row, column, channel]; the CRD mode as [channel, row,
// column].
Op moveDepthToSpace(Moving& moving, const OnnxOp& op) {
  const int64_t block = op.getInt("blocksize", 1);
  const Shape shape = moving.patch.shape(moving.inputs[0]);
  const int64_t channels = shape[3] / (block * block);
  const bool reorders = op.getString("mode", "DCR") == "CRD" && channels > 1;
  if (reorders && !isStatic(shape)) {
    const Tensor order =
        transpose(Tensor::of({channels, block * block}, identityPermutation(shape[3])), {1, 0});
    moving.inputs[0] =
        moving.patch.addMover(OnnxOp{"Gather", {{"axis", int64_t{3}}}},
                              {moving.inputs[0], moving.patch.int64s(order.toInts(), "order")});
  } else if (reorders) {
    const ValueId blocks = addReshape(moving.patch, moving.inputs[0],
                                      {shape[0] * shape[1] * shape[2], channels, block * block});
    moving.inputs[0] =
        addReshape(moving.patch, addTranspose(moving.patch, blocks, {0, 2, 1}), shape);
  }
  return nn::DepthToSpace{block};
}

void moveResize(Moving& moving, OnnxOp& op) {
  moving.inputs.resize(std::max<size_t>(moving.inputs.size(), 3), ValueId::None);
  moving.inputs[1] = ValueId::None;  // Only tf_crop_and_resize reads the region.
  const Ints axes = op.getInts("axes", identityPermutation(4));
  for (ValueId& input : std::span(moving.inputs).subspan(2)) {
    if (input != ValueId::None && moving.graph.constant(input).size() == 0) input = ValueId::None;
  }
  if (op.find<Ints>("axes")) {
    op.set({"axes", moving.newAxes(axes)});
  } else if (moving.inputs[2] != ValueId::None) {
    const std::vector<float> old = moving.graph.constant(moving.inputs[2]).load().toFloats();
    moving.inputs[2] =
        moving.patch.constant(Tensor::list<float>({old[0], old[2], old[3], old[1]}), "scales");
  } else {
    moving.setInts(3, permuted(*constantInts(moving.graph, moving.inputs[3]), moving.permutation),
                   "sizes");
  }
}

Result<Op> moveOnnxOp(Moving& moving, OnnxOp op) {
  const Graph& graph = moving.graph;
  const Node& node = moving.node;
  const bool keepsDims = op.getInt("keepdims", 1) != 0;
  if (op.type == "DepthToSpace") return moveDepthToSpace(moving, op);
  if (op.type == "SpaceToDepth") return Op(nn::SpaceToDepth{op.getInt("blocksize", 1)});
  if (op.type == "Resize") {
    moveResize(moving, op);
  } else if (op.type == "Concat" || op.type == "Split" || op.type.starts_with("Arg") ||
             op.type.ends_with("Softmax")) {
    const int64_t axis = TRY(axisOf(graph, node, op.type.ends_with("Softmax") ? -1 : 0));
    op.set({"axis", moving.newAxis(axis)});
    if (!keepsDims) moving.droppedAxes = {axis};
  } else if (op.type.starts_with("Reduce")) {
    const Ints axes = TRY(reducedAxesOf(graph, node));
    moving.setInts(1, moving.sortedNewAxes(axes), "axes");
    if (!keepsDims) moving.droppedAxes = axes;
  } else if (op.type == "Slice") {
    const Ints listed = identityPermutation(graph.constant(node.input(1)).size());
    const Ints axes = moving.newAxes(constantInts(graph, node.input(3)).value_or(listed));
    moving.setInts(3, axes, "axes");
    moving.inputs[3] = addCast(moving.patch, moving.inputs[3], graph.type(node.input(1)).element);
  } else if (op.type == "Pad") {
    const PadAmounts amounts = TRY(padAmountsOf(graph, node));
    const Window pads{.padsBefore = permuted(amounts.before, moving.permutation),
                      .padsAfter = permuted(amounts.after, moving.permutation)};
    moving.setInts(1, pads.onnxPads(), "pads");
    moving.inputs.resize(node.hasInput(2) ? 3 : 2);
  } else if (op.type == "Tile") {
    moving.setInts(1, permuted(*constantInts(graph, node.input(1)), moving.permutation), "repeats");
  }
  return Op(op);
}

Result<Op> moveOp(Moving& moving) {
  const Node& node = moving.node;
  const auto channelsLast = [](auto op) {
    op.order = AxisOrder::ChannelsLast;
    return Op(op);
  };
  if (const auto* conv = node.as<nn::Conv>()) return channelsLast(*conv);
  if (const auto* transposed = node.as<nn::ConvTranspose>()) return channelsLast(*transposed);
  if (const auto* pool = node.as<nn::Pool>()) return channelsLast(*pool);
  if (const auto* scale = node.as<nn::Scale>()) {
    return Op(nn::Scale{moving.newAxis(scale->axis), scale->origin});
  }
  if (const auto* norm = node.as<nn::LayerNorm>()) {
    return Op(nn::LayerNorm{moving.sortedNewAxes(norm->axes), norm->epsilon});
  }
  if (const OnnxOp* op = matchOnnx(node)) return moveOnnxOp(moving, *op);
  return node.op;
}

}  // namespace

// Operator  =>  Transpose -> the operator on channel-last data -> Transpose
// The next step reads past the second Transpose, so they only ever stand at the frontier.
Outcome moveNode(const Graph& graph, const Node& node) {
  const AxisRole role = axisRoleOf(graph, node);
  if (role.need == AxisRole::Need::AsItIs) return noMatch();

  PatchBuilder patch(graph, node);
  Moving moving{graph, node, patch, node.inputs, toChannelsLast(role.rank)};
  std::map<ValueId, ValueId> forms;
  for (const size_t index : role.dataInputs) {
    const ValueId id = node.inputs[index];
    if (!forms.contains(id)) forms[id] = channelsLastForm(graph, patch, id, role.rank);
    moving.inputs[index] = forms[id];
  }
  const Op op = TRY(moveOp(moving));
  const ValueIds outputs =
      patch.rewriteMany(op, moving.inputs, static_cast<int>(node.outputs.size()));
  const Permutation permutation = moving.outputPermutation();
  const std::string newShape = shapeText(patch.shape(outputs[0]));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueId old = node.outputs[i];
    if (old == ValueId::None) continue;
    patch.setName(outputs[i], graph.value(old).name);
    patch.setQuantizationLike(outputs[i], old);
    patch.setDerivation(outputs[i], {old, permutation});
    if (graph.useCount(old) == 0) continue;
    patch.replace(old, addTranspose(patch, outputs[i], inverseOf(permutation)));
  }
  const std::string oldShape = shapeText(graph.shape(node.output()));
  return patch.finish(Claim::Rounding, "'{}' now works with channels last and gives {}{}.",
                      node.name, newShape, newShape == oldShape ? "" : " instead of " + oldShape);
}

// Input  =>  a channel-last input -> Transpose
Outcome moveInput(const Graph& graph, size_t index) {
  const Port& port = graph.inputs()[index];
  const Permutation permutation = toChannelsLast(graph.type(port.value).rank());
  const TensorType type = permuted(graph.type(port.value), permutation);
  PatchBuilder patch(graph, port);
  const ValueId moved = patch.changeInput(index, type, permutation);
  patch.replace(port.value, addTranspose(patch, moved, inverseOf(permutation)));
  return patch.finish(Claim::Exact, "Input '{}' is now {} instead of {}.", port.name,
                      shapeText(type.shape), shapeText(graph.shape(port.value)));
}

// Transpose -> output  =>  a channel-last output
Outcome moveOutput(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  const int64_t rank = graph.type(port.value).rank();
  PatchBuilder patch(graph, port);
  const ValueId moved = channelsLastForm(graph, patch, port.value, rank);
  const std::string newShape = shapeText(patch.shape(moved));
  patch.changeOutput(index, moved, toChannelsLast(rank));
  return patch.finish(Claim::Exact, "Output '{}' is now {} instead of {}.", port.name, newShape,
                      shapeText(graph.shape(port.value)));
}

}  // namespace lowerdeck
