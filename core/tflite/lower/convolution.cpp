#include "core/tflite/lower/convolution.h"

#include <algorithm>
#include <utility>

#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/layer_constants.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/lower/sliding.h"
#include "core/tflite/ops/conv_2d.h"
#include "core/tflite/ops/conv_3d.h"
#include "core/tflite/ops/depthwise_conv_2d.h"
#include "core/tflite/ops/reshape.h"

// nn.Conv  =>  [PAD ->] CONV_2D, DEPTHWISE_CONV_2D or CONV_3D
namespace lowerdeck::lowering {
namespace {

// In two or three dimensions.
ValueId convolveDirectly(Lowering& patch, const nn::Conv& conv, ValueId data, ValueId weights) {
  const Window& window = conv.window;
  if (patch.shape(data).back() == kFreeDim) {
    const Shape known =
        withSize(patch.shape(data), window.rank() + 1, patch.shape(weights).back() * conv.groups);
    data = patch.addMover(tfl::Reshape{}, {data, sizesOf(patch, data).id()});
    patch.setShape(data, {.shape = known});
  }
  const std::optional<tfl::Padding> builtIn = builtInPaddingFor(window, patch.shape(data));
  const tfl::Padding padding = builtIn.value_or(tfl::Padding::Valid);
  if (!builtIn) {
    data = pad(patch, data, onSpatialAxes(window.padsBefore), onSpatialAxes(window.padsAfter));
  }
  const auto add = [&](const Op& op, const Permutation& weightOrder) {
    const ValueId filters =
        namedAfterLayer(patch, transpose(patch, weights, weightOrder), "weight");
    return patch.addMain(op, {data, filters, layerBias(patch)});
  };

  if (window.rank() == 3) {
    return add(tfl::Conv3D{padding, window.strides, window.dilations, conv.activation},
               {1, 2, 3, 4, 0});
  }
  if (conv.groups > 1 && patch.shape(weights).back() == 1) {
    const int64_t multiplier = patch.shape(weights)[0] / conv.groups;
    return add(tfl::DepthwiseConv2D{padding, window.strides, window.dilations, multiplier,
                                    conv.activation},
               {3, 1, 2, 0});
  }
  return add(tfl::Conv2D{padding, window.strides, window.dilations, conv.activation}, {0, 1, 2, 3});
}

Window withoutFirstAxis(Window window) {
  for (Ints* values : {&window.kernel, &window.strides, &window.dilations, &window.padsBefore,
                       &window.padsAfter}) {
    values->erase(values->begin());
  }
  return window;
}

// One dimension fewer: the positions along the first spatial axis join the batch, and its taps
// join the channels of each group.
ValueId convolveSliceBySlice(Lowering& patch, nn::Conv conv, ValueId data, ValueId weights) {
  if (!isStatic(patch.shape(data))) throw OperandError("Over that many axes it needs fixed sizes.");
  const Window window = std::exchange(conv.window, withoutFirstAxis(conv.window));
  const Shape shape = patch.shape(data);
  const int64_t taps = window.kernel[0];
  const ValueId padded = padAxis(patch, reshape(patch, data, aroundAxis(shape, 1)), 1,
                                 window.padsBefore[0], window.padsAfter[0]);
  const int64_t depth = (patch.shape(padded)[1] - window.reach(0)) / window.strides[0] + 1;

  const int64_t groupChannels = shape.back() / conv.groups;
  ValueIds slices;
  for (int64_t tap = 0; tap < taps; ++tap) {
    const ValueId seen =
        sliceAxis(patch, padded, 1, tap * window.dilations[0], depth, window.strides[0]);
    const int64_t rows = elementCount(patch.shape(seen)) / groupChannels;
    slices.push_back(reshape(patch, seen, {rows, groupChannels}));
  }
  Shape stacked(shape.begin() + 1, shape.end());
  stacked.front() = shape[0] * depth;
  stacked.back() *= taps;

  Permutation tapsBesideChannels = identityPermutation(std::ssize(shape));
  std::rotate(tapsBesideChannels.begin() + 1, tapsBesideChannels.begin() + 2,
              tapsBesideChannels.end() - 1);
  Shape filters = permuted(patch.shape(weights), tapsBesideChannels);
  filters.pop_back();
  filters.back() *= groupChannels;

  const ValueId images = reshape(patch, concat(patch, slices, 1), stacked);
  const ValueId result = convolve(
      patch, conv, images, reshape(patch, transpose(patch, weights, tapsBesideChannels), filters));
  Shape output = withSize(patch.shape(result), 0, depth);
  output.insert(output.begin(), shape[0]);
  return reshape(patch, result, output);
}

Outcome lowerConv(Lowering& patch) {
  const nn::Conv& conv = *patch.node().as<nn::Conv>();
  if (conv.order != AxisOrder::ChannelsLast) return decline("It is still channel-first.");
  const ValueId result = convolve(patch, conv, patch.input(0), patch.input(1));
  patch.callIt("Conv with " + filtersText(patch, conv.window.kernel));
  return patch.become(result, Claim::Rounding, paddingRemark(conv.window, patch.inputShape()));
}

}  // namespace

ValueId convolve(Lowering& patch, const nn::Conv& conv, ValueId data, ValueId weights) {
  const int64_t rank = conv.window.rank();
  if (rank == 1) {
    nn::Conv planar = conv;
    planar.window = withUnitHeight(conv.window);
    const ValueId image = addUnitHeight(patch, data);
    return dropUnitHeight(patch, convolve(patch, planar, image, addUnitHeight(patch, weights)));
  }
  const bool fitsConv3D = rank == 3 && conv.groups == 1 &&
                          tfl::hasKernel(patch.target(), Builtin::CONV_3D, patch.type(data));
  if (rank == 2 || fitsConv3D) return convolveDirectly(patch, conv, data, weights);
  return convolveSliceBySlice(patch, conv, data, weights);
}

Family convolutionFamily() {
  return {{"lower-convolution", "Lower convolution", "Lower"},
          {{"nn.Conv", lowerConv,
            "CONV_2D, DEPTHWISE_CONV_2D or CONV_3D, after PAD unless the pads are SAME or VALID. "
            "1-D goes through a unit axis; 3-D with groups or for `micro`, through CONV_2D"}}};
}

}  // namespace lowerdeck::lowering
