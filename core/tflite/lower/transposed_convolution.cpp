#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/convolution.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/layer_constants.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/lower/sliding.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/squeeze.h"
#include "core/tflite/ops/transpose_conv.h"

// nn.ConvTranspose  =>  TRANSPOSE_CONV [-> STRIDED_SLICE]
//
// That operator has two dimensions, and neither groups nor dilation. Every other form is an
// ordinary convolution with a mirrored kernel, over the input with zeros between its positions.
namespace lowerdeck::lowering {
namespace {

ValueId addTransposeConv(Lowering& patch, const tfl::TransposeConv& op, ValueId data,
                         ValueId weights, const Shape& output) {
  return patch.addMain(op, {patch.int32s(output, "output_shape"),
                            namedAfterLayer(patch, weights, "weight"), data, layerBias(patch)});
}

// The runtime takes its pads from the convolution that leads from the output back to the data, so
// that convolution must give the data's size.
bool reproduces(const tfl::TransposeConv& op, const Window& window, const Shape& data,
                const Shape& output) {
  const Window back = tfl::windowOf(op.padding, window.kernel, window.strides, {1, 1}, output);
  const Result<Shape> size = back.outputShape({output[1], output[2]});
  return back.padsBefore == window.padsBefore && size && *size == Shape{data[1], data[2]};
}

// All that the kernel reaches, and then cropped.
ValueId transposeConvolveAtFreeSize(Lowering& patch, const Window& window, Activation activation,
                                    ValueId data, ValueId weights) {
  std::array<Ints, 2> added{Ints(4), Ints(4)};
  std::array<Ints, 2> cropped = added;
  Ints factors{1, window.strides[0], window.strides[1], 0};
  Ints terms{0, 0, 0, patch.shape(weights)[0]};
  for (const int axis : {0, 1}) {
    const int64_t stride = window.strides[axis];
    terms[axis + 1] = std::max<int64_t>(window.kernel[axis] - stride, 0);
    const std::array pads{
        window.padsBefore[axis],
        window.padsAfter[axis] + std::max<int64_t>(stride - window.kernel[axis], 0)};
    for (const size_t side : {0, 1}) {
      added[side][axis + 1] = (std::max<int64_t>(-pads[side], 0) + stride - 1) / stride;
      cropped[side][axis + 1] = pads[side] + added[side][axis + 1] * stride;
    }
  }
  data = pad(patch, data, added[0], added[1]);
  Shape stored = patch.shape(data);
  for (size_t axis = 0; axis < 4; ++axis) {
    if (stored[axis] != kFreeDim || factors[axis] == 0)
      stored[axis] = stored[axis] * factors[axis] + terms[axis];
  }
  const Term sizes = sizesOf(patch, data) * listTerm(patch, factors) + listTerm(patch, terms);
  const ValueId whole = patch.addMain(
      tfl::TransposeConv{tfl::Padding::Valid, window.strides, activation, stored},
      {sizes.id(), namedAfterLayer(patch, weights, "weight"), data, layerBias(patch)});
  return cropEnds(patch, whole, cropped[0], cropped[1]);
}

ValueId transposeConvolveImage(Lowering& patch, const Window& window, Activation activation,
                               ValueId data, ValueId weights, const Shape& output) {
  if (!isStatic(patch.shape(data)))
    return transposeConvolveAtFreeSize(patch, window, activation, data, weights);
  for (const tfl::Padding padding : {tfl::Padding::Valid, tfl::Padding::Same}) {
    const tfl::TransposeConv op{padding, window.strides, activation};
    if (reproduces(op, window, patch.shape(data), output)) {
      return addTransposeConv(patch, op, data, weights, output);
    }
  }

  // Compute at least the positions that are wanted, and crop. Zeros around the data extend it.
  Ints before(4, 0);
  Ints after(4, 0);
  Shape uncropped = output;
  SliceRanges wanted{Ints(4, 0), Ints(4, 1), output};
  for (const int axis : {0, 1}) {
    const int64_t stride = window.strides[axis];
    const auto rowsFor = [&](int64_t pads) {
      return (std::max<int64_t>(-pads, 0) + stride - 1) / stride;
    };
    before[axis + 1] = rowsFor(window.padsBefore[axis]);
    after[axis + 1] = rowsFor(window.padsAfter[axis]);
    const int64_t rows = before[axis + 1] + patch.shape(data)[axis + 1] + after[axis + 1];
    uncropped[axis + 1] = (rows - 1) * stride + window.kernel[axis];
    wanted.starts[axis + 1] = before[axis + 1] * stride + window.padsBefore[axis];
  }
  const ValueId whole = addTransposeConv(patch, {tfl::Padding::Valid, window.strides, activation},
                                         pad(patch, data, before, after), weights, uncropped);
  return slice(patch, whole, wanted);
}

// a b c  =>  a 0 b 0 c 0, for a stride of 2.
ValueId spreadOut(Lowering& patch, ValueId x, int64_t axis, int64_t stride) {
  if (stride == 1) return x;
  const Shape shape = patch.shape(x);
  if (!isStatic(shape)) {
    const Term sizes =
        sizesOf(patch, x) * listTerm(patch, withSize(Ints(shape.size(), 1), axis, stride));
    const ValueId pairs = patch.addMover(tfl::ExpandDims{}, {x, patch.int32s({axis + 1}, "axis")});
    const ValueId spread = patch.addMover(
        tfl::Reshape{}, {padAxis(patch, pairs, axis + 1, 0, stride - 1), sizes.id()});
    patch.setShape(spread, {.shape = withSize(shape, axis, elementCount({shape[axis], stride}))});
    return spread;
  }
  const Shape around = aroundAxis(shape, axis);
  const ValueId rows = reshape(patch, x, {around[0] * around[1], around[2]});
  return reshape(patch, padAxis(patch, rows, 1, 0, (stride - 1) * around[2]),
                 withSize(shape, axis, shape[axis] * stride));
}

ValueId convolveSpreadInput(Lowering& patch, const nn::ConvTranspose& conv) {
  nn::Conv forward{conv.window, conv.groups, conv.activation, AxisOrder::ChannelsLast};
  ValueId data = patch.input(0);
  ValueId weights = patch.input(1);
  Window& window = forward.window;
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    const int64_t stride = std::exchange(window.strides[axis], 1);
    data = spreadOut(patch, data, axis + 1, stride);
    weights = reverseAxis(patch, weights, axis + 1);
    window.padsBefore[axis] = window.reach(axis) - 1 - window.padsBefore[axis];
    window.padsAfter[axis] = window.reach(axis) - stride - window.padsAfter[axis];
  }
  return convolve(patch, forward, data, weights);
}

// What TRANSPOSE_CONV lacks for this convolution, if anything.
std::string missingFeatureFor(const nn::ConvTranspose& conv) {
  const Window& window = conv.window;
  if (window.rank() > 2) return fmt::format("{} dimensions", window.rank());
  if (conv.groups > 1) return fmt::format("{} groups", conv.groups);
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    if (window.reach(axis) != window.kernel[axis]) {
      return fmt::format("a dilation of {}", shapeText(window.dilations));
    }
  }
  return "";
}

Outcome lowerConvTranspose(Lowering& patch) {
  const nn::ConvTranspose& conv = *patch.node().as<nn::ConvTranspose>();
  if (conv.order != AxisOrder::ChannelsLast) return decline("It is still channel-first.");
  patch.callIt(fmt::format("ConvTranspose with {} and the pads {}",
                           filtersText(patch, conv.window.kernel),
                           listText(conv.window.onnxPads())));
  if (const std::string missing = missingFeatureFor(conv); !missing.empty()) {
    return patch.become(convolveSpreadInput(patch, conv), Claim::Rounding,
                        " with the kernel mirrored, since TRANSPOSE_CONV cannot have " + missing);
  }

  const Shape& output = patch.outputShape();
  if (conv.window.rank() == 2) {
    return patch.become(transposeConvolveImage(patch, conv.window, conv.activation, patch.input(0),
                                               patch.input(1), output),
                        Claim::Rounding);
  }
  const ValueId data = addUnitHeight(patch, patch.input(0));
  const ValueId image = transposeConvolveImage(patch, withUnitHeight(conv.window), conv.activation,
                                               data, addUnitHeight(patch, patch.input(1)),
                                               {output[0], 1, output[1], output[2]});
  return patch.become(dropUnitHeight(patch, image), Claim::Rounding);
}

}  // namespace

Family transposedConvolutionFamily() {
  return {{"lower-transposed-convolution", "Lower transposed convolution", "Lower"},
          {{"nn.ConvTranspose", lowerConvTranspose,
            "TRANSPOSE_CONV, cropped unless the pads are SAME or VALID. With groups, dilation or "
            "three dimensions, a convolution over the input with zeros between its positions"}}};
}

}  // namespace lowerdeck::lowering
