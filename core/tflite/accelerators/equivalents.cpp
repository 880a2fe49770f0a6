// Other forms of operators that an accelerator leaves out. Each gives None where it does not apply.

#include <algorithm>

#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/accelerators/four_axes.h"
#include "core/tflite/boards/rewrites.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {
namespace {

ValueId joinInGroups(Lowering& patch, const ValueIds& parts, int64_t axis) {
  return concat(patch, parts, axis, tfl::kMostXnnpackParts);
}

// One slice for each run of neighbours. Many short runs would be slower than the operator was.
ValueId pickByRuns(Lowering& patch, ValueId x, int64_t axis, const Ints& positions) {
  constexpr size_t kMostRuns = 10;
  ValueIds runs;
  for (size_t first = 0, end = 0; first < positions.size(); first = end) {
    if (runs.size() == kMostRuns) throw OperandError("It would take too many slices.");
    end = first + 1;
    while (end < positions.size() && positions[end] == positions[end - 1] + 1) ++end;
    runs.push_back(sliceAxis(patch, x, axis, positions[first], static_cast<int64_t>(end - first)));
  }
  return joinInGroups(patch, runs, axis);
}

ValueId codeOf(Lowering& patch, float scale, int8_t code) {
  const ValueId value = patch.constant(Tensor::scalar(code));
  patch.setQuantization(value, ElementType::Int8, {{scale}, {0}});
  return value;
}

bool takesInt8(const Lowering& patch) {
  return patch.type(patch.input()).element == ElementType::Int8;
}

// HARD_SWISH(x)  =>  MUL(x, MUL(ADD(x, 3) with a Relu6 activation, 1/6))
ValueId hardSwishAsProduct(Lowering& patch) {
  if (!takesInt8(patch)) return ValueId::None;
  const ValueId ramp = patch.add(tfl::Binary{Builtin::ADD, Activation::Relu6},
                                 {patch.input(), codeOf(patch, 3.0F / 127, 127)});
  patch.setQuantization(ramp, ElementType::Int8, {{6.0F / 255}, {-128}});
  const ValueId gate =
      patch.add(tfl::Binary{Builtin::MUL}, {ramp, codeOf(patch, 1.0F / 6 / 127, 127)});
  patch.setQuantization(gate, ElementType::Int8, {{1.0F / 255}, {-128}});
  return patch.addMain(tfl::Binary{Builtin::MUL}, {patch.input(), gate});
}

// RELU(x)  =>  ADD(x, 0) with that activation
ValueId rectifierAsSum(Lowering& patch) {
  if (!takesInt8(patch)) return ValueId::None;
  const Activation clamp = patch.node().is(OpKind::Relu) ? Activation::Relu : Activation::Relu6;
  const float scale = patch.type(patch.input()).quant.value().scale();
  return patch.addMain(tfl::Binary{Builtin::ADD, clamp}, {patch.input(), codeOf(patch, scale, 0)});
}

// AVERAGE_POOL_2D whose windows tile the image  =>  [RESHAPE ->] MEAN
ValueId poolAsMean(Lowering& patch) {
  const tfl::Pool2D& pool = *patch.node().as<tfl::Pool2D>();
  const Shape from = patch.inputShape();
  const Shape to = patch.outputShape();
  for (const int axis : {0, 1}) {
    const bool abut = to[axis + 1] == 1 || pool.strides[axis] == pool.kernel[axis];
    if (!abut || to[axis + 1] * pool.kernel[axis] != from[axis + 1]) return ValueId::None;
  }
  if (pool.activation != Activation::None) return ValueId::None;
  if (to[1] * to[2] == 1)
    return patch.addMain(tfl::Reduce{Builtin::MEAN, true},
                         {patch.input(), patch.int32s({1, 2}, "axes")});
  const ValueId windows =
      reshape(patch, patch.input(), {to[0] * to[1], pool.kernel[0], to[2], pool.kernel[1], to[3]});
  return reshape(patch,
                 patch.addMain(tfl::Reduce{Builtin::MEAN}, {windows, patch.int32s({1, 3}, "axes")}),
                 to);
}

// DEPTHWISE_CONV_2D(floats, codes)  =>  DEPTHWISE_CONV_2D(floats, DEQUANTIZE(codes))
ValueId withUnpackedFilters(Lowering& patch) {
  ValueIds inputs = patch.node().inputs;
  if (patch.type(inputs[0]).quant || !patch.type(inputs[1]).quant) return ValueId::None;
  inputs[1] = patch.add(tfl::Dequantize{}, {inputs[1]});
  return patch.addMain(patch.node().op, inputs);
}

// RESIZE_NEAREST_NEIGHBOR by whole factors  =>  each pixel, and then each row, joined to itself
ValueId nearestAsCopies(Lowering& patch) {
  const Shape to = patch.outputShape();
  ValueId image = patch.input();
  for (const int64_t axis : {2, 1}) {
    const Shape from = patch.shape(image);
    const int64_t factor = to[axis] / from[axis];
    Ints repeated = identityPermutation(to[axis]);
    for (int64_t& source : repeated) source /= std::max<int64_t>(factor, 1);
    if (factor * from[axis] != to[axis] ||
        repeated != patch.node().as<tfl::Resize>()->nearestSources(from[axis], to[axis]))
      return ValueId::None;
    if (axis == 1) image = reshape(patch, image, {from[0], from[1], 1, from[2] * from[3]});
    image = reshape(patch, joinInGroups(patch, ValueIds(factor, image), 3),
                    withSize(from, axis, to[axis]));
  }
  return image;
}

// Every nth element  =>  RESHAPE into groups of n, and one element of each
ValueId steppedAlong(Lowering& patch, ValueId x, int64_t axis, int64_t start, int64_t count,
                     int64_t step) {
  const Shape shape = patch.shape(x);
  const Shape around = aroundAxis(shape, axis);
  if (step == 1 || count == 1) return sliceAxis(patch, x, axis, start, count);
  if (step < 0 || count * step > shape[axis]) {
    Ints positions = identityPermutation(count);
    for (int64_t& position : positions) position = start + position * step;
    return pickByRuns(patch, x, axis, positions);
  }
  const int64_t first = std::clamp<int64_t>(start - step + 1, 0, shape[axis] - count * step);
  const ValueId groups = reshape(patch, sliceAxis(patch, x, axis, first, count * step),
                                 {around[0], count, step, around[2]});
  return reshape(patch, sliceAxis(patch, groups, 2, start - first, 1),
                 withSize(shape, axis, count));
}

ValueId sliceWithoutSteps(Lowering& patch) {
  const Result<SliceRanges> ranges =
      patch.node().as<tfl::StridedSlice>()->ranges(patch.graph().operands(patch.node()));
  if (!ranges || !patch.value(patch.input(1)).constant) return ValueId::None;
  ValueId part = patch.input();
  for (int64_t axis = 0; axis < std::ssize(ranges->shape); ++axis)
    part = steppedAlong(patch, part, axis, ranges->starts[axis], ranges->shape[axis],
                        ranges->steps[axis]);
  return reshape(patch, part, patch.outputShape());
}

ValueId mirrorAsSlices(Lowering& patch) {
  const Result<Ints> amounts = tfl::intsOf(patch.value(patch.input(1)));
  if (!amounts) return ValueId::None;
  const int64_t inset = patch.node().as<tfl::MirrorPad>()->symmetric ? 0 : 1;
  ValueId padded = patch.input();
  for (int64_t axis = std::ssize(patch.inputShape()) - 1; axis >= 0; --axis) {
    const int64_t size = patch.inputShape()[axis];
    Ints positions = identityPermutation(patch.outputShape()[axis]);
    for (int64_t& at : positions) {
      at -= (*amounts)[2 * axis];
      at = at < 0 ? inset - 1 - at : at >= size ? 2 * size - 1 - inset - at : at;
    }
    padded = pickByRuns(patch, padded, axis, positions);
  }
  return padded;
}

ValueId gatherAsSlices(Lowering& patch) {
  const Result<Ints> positions = tfl::intsOf(patch.value(patch.input(1)));
  const Result<int64_t> axis =
      normalizeAxis(patch.node().as<tfl::Gather>()->axis, std::ssize(patch.inputShape()));
  if (!positions || !axis) return ValueId::None;
  const auto [lowest, highest] = std::ranges::minmax(*positions);
  if (lowest < 0 || highest >= patch.inputShape()[*axis]) return ValueId::None;
  return reshape(patch, pickByRuns(patch, patch.input(), *axis, *positions), patch.outputShape());
}

ValueId joinedInSteps(Lowering& patch) {
  if (std::ssize(patch.node().inputs) <= tfl::kMostXnnpackParts) return ValueId::None;
  return joinInGroups(patch, patch.node().inputs, patch.node().as<tfl::Concatenation>()->axis);
}

// DEPTH_TO_SPACE or SPACE_TO_DEPTH  =>  RESHAPE -> TRANSPOSE -> RESHAPE
ValueId blocksAsTranspose(Lowering& patch) {
  const tfl::BlockMove& move = *patch.node().as<tfl::BlockMove>();
  const bool spreads = move.builtin == Builtin::DEPTH_TO_SPACE;
  const Shape deep = spreads ? patch.inputShape() : patch.outputShape();
  const Shape rows{deep[0] * deep[1], spreads ? deep[2] : move.block,
                   spreads ? move.block : deep[2], deep[3] / move.block};
  return reshape(patch, transpose(patch, reshape(patch, patch.input(), rows), {0, 2, 1, 3}),
                 patch.outputShape());
}

// RESHAPE -> RESHAPE  =>  one RESHAPE, or none
ValueId reshapeInOneStep(Lowering& patch) {
  const Node* earlier = patch.graph().producer(patch.input());
  if (!earlier || !earlier->as<tfl::Reshape>() || !patch.type(earlier->input(0)).hasStaticShape())
    return ValueId::None;
  patch.relyOn(*earlier);
  if (!patch.graph().isOutput(patch.node().output()))
    return reshape(patch, earlier->input(0), patch.outputShape());
  return patch.addMain(tfl::Reshape{},
                       {earlier->input(0), patch.int32s(patch.outputShape(), "shape")});
}

ValueId denseWithScalesAsConvolution(Lowering& patch) {
  const std::optional<QuantParams>& weights = patch.type(patch.input(1)).quant;
  return weights && !weights->inBlocks() ? denseAsConvolution(patch) : ValueId::None;
}

ValueId transposedWithoutActivation(Lowering& patch) {
  return patch.node().traits().activation == Activation::None ? ValueId::None
                                                              : withActivationApart(patch);
}

template <ValueId (*Rewrite)(Lowering&)>
ValueIds one(Lowering& patch) {
  const ValueId result = Rewrite(patch);
  return result == ValueId::None ? ValueIds() : ValueIds{result};
}

struct Equivalent {
  std::vector<Builtin> operators;  // Empty for any.
  RuleInfo rule;
  ValueIds (*rewrite)(Lowering&);
  Claim claim = Claim::Exact;
};

Outcome useEquivalent(const Equivalent& way, Target target, const Graph& graph, const Node& node) {
  if (!way.operators.empty() && std::ranges::count(way.operators, tfl::builtinOf(node.op)) == 0)
    return noMatch();
  const Result<void> taken = tfl::checkAccelerated(target, graph, node);
  if (taken || !node.hasInput(0) || node.output() == ValueId::None) return noMatch();
  Lowering patch(graph, node, target);
  if (!patch.hasFixedShapes() || elementCount(patch.outputShape()) == 0 ||
      elementCount(patch.inputShape()) == 0 ||
      std::ranges::all_of(node.reads(), [&](ValueId id) { return !!graph.constant(id); }) ||
      (!way.operators.empty() && !node.is(OpKind::TransposedConv) && graph.constant(node.input(0))))
    return noMatch();
  const ValueIds results = way.rewrite(patch);
  if (results.empty() || (graph.findValue(results[0]) && !node.is(OpKind::Reshape)) ||
      patch.type(results[0]).quant != graph.type(node.output()).quant)
    return noMatch();
  Outcome outcome = patch.become(results, way.claim);
  if (!outcome.patch) return outcome;
  const Graph next = graph.apply(*outcome.patch);
  for (const NodePtr& added : outcome.patch->added) {
    // A RESHAPE to or from too many axes merges with its neighbour.
    const bool mayMerge = target == tfl::litertGpu() && added->is(OpKind::Reshape);
    if (!mayMerge && !tfl::checkAccelerated(target, next, next.node(added->id))) return noMatch();
  }
  outcome.patch->reason += " " + taken.error().message;
  return outcome;
}

}  // namespace
}  // namespace lowerdeck::lowering

namespace lowerdeck::tfl {

std::vector<Rule> rulesForAccelerator(Target target) {
  using enum Builtin;
  using namespace lowering;
  std::vector<Equivalent> ways{
      {{HARD_SWISH},
       {"hard-swish-as-product", "Spell out hard-swish", "Spell out"},
       one<hardSwishAsProduct>,
       Claim::Lossy},
      {{RELU, RELU6},
       {"relu-as-sum", "Clamp in an ADD", "Sum for"},
       one<rectifierAsSum>,
       Claim::Lossy},
      {{AVERAGE_POOL_2D},
       {"pool-as-mean", "Pool with MEAN", "Mean for"},
       one<poolAsMean>,
       Claim::Lossy},
      {{DEPTHWISE_CONV_2D},
       {"unpack-depthwise", "Unpack depthwise weights on loading", "Unpack"},
       one<withUnpackedFilters>,
       Claim::Lossy},
      {{RESIZE_NEAREST_NEIGHBOR},
       {"nearest-as-copies", "Enlarge by copies", "Copies for"},
       one<nearestAsCopies>},
      {{STRIDED_SLICE},
       {"slice-without-steps", "Slice without steps", "Regroup"},
       one<sliceWithoutSteps>},
      {{MIRROR_PAD}, {"mirror-as-slices", "Mirror with slices", "Slices for"}, one<mirrorAsSlices>},
      {{GATHER}, {"gather-as-slices", "Gather with slices", "Slices for"}, one<gatherAsSlices>},
      {{CONCATENATION}, {"join-in-steps", "Join a few at a time", "Regroup"}, one<joinedInSteps>},
      {{DEPTH_TO_SPACE, SPACE_TO_DEPTH},
       {"blocks-as-transpose", "Move blocks with TRANSPOSE", "Transpose for"},
       one<blocksAsTranspose>},
  };
  if (target == litertGpu()) {
    ways.insert(
        ways.begin(),
        {{{RESHAPE}, {"reshape-in-one-step", "Merge reshapes", "Merge"}, one<reshapeInOneStep>},
         {{}, {"on-four-axes", "Use four axes", "Four axes for"}, onFourAxes},
         {{FULLY_CONNECTED},
          {"dense-as-convolution", "Use a convolution", "Convolution for"},
          one<denseWithScalesAsConvolution>,
          Claim::Lossy},
         {{TRANSPOSE_CONV},
          {"activation-apart", "Unfuse an activation", "Unfuse"},
          one<transposedWithoutActivation>}});
  }
  std::vector<Rule> rules;
  rules.reserve(ways.size());
  for (const Equivalent& way : ways)
    rules.push_back({way.rule, std::bind_front(useEquivalent, way, target)});
  return rules;
}

}  // namespace lowerdeck::tfl
