#include <algorithm>
#include <cmath>

#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/reductions.h"
#include "core/tflite/lower/resize_grid.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/lower/sliding.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/resize.h"

// Resize  =>  RESIZE_BILINEAR or RESIZE_NEAREST_NEIGHBOR, where one of their grids samples the same
// places. Otherwise, one axis at a time: GATHER the taps, MUL by their weights, and SUM.
namespace lowerdeck::lowering {
namespace {

struct SampledAxis {
  ResizeAxis sizes;
  ResizeTaps taps;

  bool stays() const {
    return taps.onlyCopies() && taps.sources == identityPermutation(sizes.from);
  }
};

// Whether the operator blends the same two neighbours, in the same proportion.
bool blendsAlike(const tfl::Resize& op, const SampledAxis& axis) {
  if (axis.stays()) return true;
  if (axis.taps.count != 2) return false;
  const auto from = static_cast<float>(axis.sizes.from);
  const ResizeAxis plain{axis.sizes.from, axis.sizes.to, static_cast<float>(axis.sizes.to) / from};
  const Result<std::vector<float>> positions = samplePositions(plain, op.onnxGrid());
  if (!positions) return false;

  const float tolerance = 1e-6F + 2e-7F * from;  // The last bits of a float32 position.
  for (size_t i = 0; i < positions->size(); ++i) {
    const float blended =
        axis.taps.weights[2 * i] * static_cast<float>(axis.taps.sources[2 * i]) +
        axis.taps.weights[2 * i + 1] * static_cast<float>(axis.taps.sources[2 * i + 1]);
    if (axis.taps.outside[i] != 0 ||
        std::abs(blended - std::clamp((*positions)[i], 0.0F, from - 1)) > tolerance) {
      return false;
    }
  }
  return true;
}

bool samplesAlike(const tfl::Resize& op, const SampledAxis& axis) {
  if (op.builtin == Builtin::RESIZE_BILINEAR) return blendsAlike(op, axis);
  return axis.taps.onlyCopies() &&
         axis.taps.sources == op.nearestSources(axis.sizes.from, axis.sizes.to);
}

std::optional<tfl::Resize> builtInResizeFor(const SampledAxis& rows, const SampledAxis& columns) {
  for (const Builtin builtin : {Builtin::RESIZE_NEAREST_NEIGHBOR, Builtin::RESIZE_BILINEAR}) {
    for (const tfl::Resize op : {tfl::Resize{builtin}, tfl::Resize{builtin, false, true},
                                 tfl::Resize{builtin, true, false}}) {
      if (samplesAlike(op, rows) && samplesAlike(op, columns)) return op;
    }
  }
  return std::nullopt;
}

// Resizes the axes `first` and `first + 1`, or only `first` if it is the last.
std::optional<Outcome> becomeBuiltInResize(Lowering& patch, std::vector<SampledAxis> axes,
                                           int64_t first) {
  Shape shape = patch.inputShape();
  if (first + 1 == std::ssize(shape)) {
    shape.push_back(1);
    axes.push_back({.taps = {.sources = {0}, .weights = {1}, .outside = {0}}});
  }
  const SampledAxis& rows = axes[first];
  const SampledAxis& columns = axes[first + 1];
  const std::optional<tfl::Resize> op = builtInResizeFor(rows, columns);
  if (!op || !tfl::hasKernel(patch.target(), op->builtin, patch.type(patch.input()))) {
    return std::nullopt;
  }
  const ValueId image = reshape(patch, patch.input(),
                                {aroundAxis(shape, first)[0], rows.sizes.from, columns.sizes.from,
                                 aroundAxis(shape, first + 1)[2]});
  const ValueId size = patch.int32s({rows.sizes.to, columns.sizes.to}, "size");
  const ValueId resized = patch.rewrite(*op, {image, size});
  patch.setQuantizationLike(resized, image);
  std::string grid = op->halfPixelCenters ? " with half-pixel centres" : "";
  if (op->alignCorners) grid = " with aligned corners";
  return patch.become(reshape(patch, resized, patch.outputShape()), Claim::Rounding, grid);
}

ValueId resampleAxis(Lowering& patch, ValueId x, int64_t axis, const ResizeTaps& taps) {
  if (taps.onlyCopies()) return pick(patch, x, axis, taps.sources);
  const Shape shape = patch.shape(x);
  const Shape around = aroundAxis(shape, axis);
  const int64_t size = std::ssize(taps.outside);
  const ValueId gathered =
      reshape(patch, pick(patch, x, axis, taps.sources), {around[0], size, taps.count, around[2]});
  const ValueId weights =
      patch.constant(Tensor::of({size, taps.count, 1}, taps.weights), "weights");
  const Term products = Term(patch, gathered) * Term(patch, weights);
  Term sums(patch, reduce(patch, Builtin::SUM, products.id(), {2}, /*keepDims=*/false));

  std::vector<float> filling = taps.outside;
  for (float& value : filling) {
    if (value != 0) value = patch.onnx().getFloat("extrapolation_value", 0);
  }
  if (filling != std::vector<float>(size, 0)) {
    sums = sums + Term(patch, patch.constant(Tensor::of({size, 1}, filling), "outside"));
  }
  return reshape(patch, sums.id(), withSize(shape, axis, size));
}

// TFLite's grids follow from the sizes alone, so scales must be whole.
Result<tfl::Resize> resizeForAnySize(const OnnxOp& op, bool byWholeFactors) {
  const std::string mode = op.getString("mode", "nearest");
  const std::string grid = op.getString("coordinate_transformation_mode", "half_pixel");
  const std::string rounding = op.getString("nearest_mode", "round_prefer_floor");
  const bool isCentred =
      grid == "half_pixel" || grid == "pytorch_half_pixel" || grid == "half_pixel_symmetric";
  if (mode == "linear" && op.getInt("antialias", 0) == 0 &&
      (isCentred || grid == "align_corners" || grid == "asymmetric"))
    return tfl::Resize{Builtin::RESIZE_BILINEAR, grid == "align_corners", isCentred};
  if (mode == "nearest" && grid == "asymmetric" && rounding == "floor")
    return tfl::Resize{Builtin::RESIZE_NEAREST_NEIGHBOR, false, byWholeFactors};
  if (mode == "nearest" && isCentred && rounding.starts_with("round") && byWholeFactors)
    return tfl::Resize{Builtin::RESIZE_NEAREST_NEIGHBOR, false, true};
  return fail("Its {} sampling on the {} grid needs fixed sizes.", mode, grid);
}

Outcome lowerResizeAtFreeSize(Lowering& patch) {
  const Shape from = patch.inputShape();
  const int64_t rank = std::ssize(from);
  const Constant scales = patch.graph().constant(patch.input(2));
  const bool byScales = !patch.node().hasInput(3) || elementCount(patch.inputShape(3)) == 0;
  if ((rank != 3 && rank != 4) || patch.onnx().find<Ints>("axes") ||
      patch.onnx().getString("keep_aspect_ratio_policy", "stretch") != "stretch" ||
      (byScales ? !scales || scales.size() != rank ||
                      scales.load().toFloats() != cast(scales.load(), ElementType::Int32).toFloats()
                : std::ssize(patch.outputShape()) != rank))
    return decline(
        "At a free size it needs 3 or 4 axes, and sizes or whole, constant scales for all of "
        "them.");
  const Ints factors = byScales ? scales.load().toInts() : Ints();
  const auto stays = [&](int64_t axis) {
    return byScales ? factors[axis] == 1
                    : from[axis] != kFreeDim && from[axis] == patch.outputShape()[axis];
  };
  const bool isChannelFirst = !stays(rank - 1);
  if ((isChannelFirst && !stays(1)) || (!stays(0) && (byScales || from[0] != kFreeDim)))
    return decline("At a free size it cannot change the batch or the channels.");
  const tfl::Resize op = TRY(resizeForAnySize(patch.onnx(), byScales));
  const Term all =
      byScales ? sizesOf(patch, patch.input()) * listTerm(patch, factors) : listInput(patch, 3);
  const Term spatial(patch, sliceAxis(patch, all.id(), 0, isChannelFirst ? 2 : 1, rank - 2));
  ValueId image =
      isChannelFirst ? transpose(patch, patch.input(), toChannelsLast(rank)) : patch.input();
  if (rank == 3) image = addUnitHeight(patch, image);
  ValueId result =
      patch.rewrite(op, {image, rank == 3 ? spreadOver(spatial, {1}, 2, 1).id() : spatial.id()});
  patch.setQuantizationLike(result, image);
  if (rank == 3) {
    patch.setShape(result, {.shape = {kFreeDim, 1, kFreeDim, kFreeDim}});
    result = dropUnitHeight(patch, result);
  }
  return patch.become(isChannelFirst ? transpose(patch, result, toChannelsFirst(rank)) : result,
                      Claim::Rounding);
}

Outcome lowerResize(Lowering& patch) {
  if (!patch.hasFixedShapes()) return lowerResizeAtFreeSize(patch);
  std::vector<SampledAxis> axes;
  Ints changed;
  for (const ResizeAxis& sizes : TRY(resizeAxesOf(patch.graph(), patch.node()))) {
    axes.push_back({sizes, TRY(resizeTapsOf(patch.onnx(), sizes))});
    if (!axes.back().stays()) changed.push_back(std::ssize(axes) - 1);
  }
  patch.callIt(fmt::format("Resize ({}) from {} to {}", patch.onnx().getString("mode", "nearest"),
                           shapeText(patch.inputShape()), shapeText(patch.outputShape())));
  if (changed.empty()) return patch.become(patch.input(), Claim::Exact);

  if (changed.back() - changed.front() <= 1) {
    // An image whose width alone changes needs no reshaping.
    const int64_t first = axes.size() == 4 && changed == Ints{2} ? 1 : changed.front();
    if (std::optional<Outcome> outcome = becomeBuiltInResize(patch, axes, first))
      return std::move(*outcome);
  }
  ValueId result = patch.input();
  for (const int64_t axis : changed) result = resampleAxis(patch, result, axis, axes[axis].taps);
  return patch.become(result, Claim::Rounding,
                      ", since TFLite's resize operators sample differently");
}

}  // namespace

Family resizeFamily() {
  return {{"lower-resize", "Lower Resize", "Lower"},
          {{"onnx.Resize", lowerResize,
            "RESIZE_NEAREST_NEIGHBOR or RESIZE_BILINEAR where they sample the same places, "
            "otherwise GATHER, MUL and SUM for each axis",
            "Constant scales and region. With `align_corners`, scales that give whole sizes. At a "
            "free size, only what the first two do."}}};
}

}  // namespace lowerdeck::lowering
