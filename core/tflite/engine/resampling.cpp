#include <map>

#include "core/kernels/fast/loose_floats.h"
#include "core/kernels/fast/resampling.h"
#include "core/kernels/reference/pools.h"
#include "core/kernels/reference/reductions.h"
#include "core/kernels/reference/resize.h"
#include "core/kernels/storage.h"
#include "core/tensor/movement.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/pool_2d.h"
#include "core/tflite/ops/resize.h"

namespace lowerdeck::device {
namespace {

namespace fast = kernels::fast;
namespace reference = kernels::reference;
using tfl::Builtin;

Result<std::vector<bool>> reducedAxesOf(const Ints& axes, int64_t rank) {
  std::vector<bool> reduced(rank);
  for (const int64_t axis : axes) reduced[TRY(normalizeAxis(axis, rank))] = true;
  return reduced;
}

Permutation reducedAxesFirst(const std::vector<bool>& reduced) {
  Permutation permutation = identityPermutation(std::ssize(reduced));
  std::ranges::stable_partition(permutation, [&](int64_t axis) -> bool { return reduced[axis]; });
  return permutation;
}

Result<Kernel> preparePool(const Site& site) {
  const auto& pool = site.op<tfl::Pool2D>();
  const kernels::CodeRange range = codeRangeOf(boundsOf(pool.activation), TRY(site.sharedCoding()));
  const kernels::Geometry geometry =
      geometryOf(pool.window(site.shape(0)), site.shape(0), site.outputShape());
  const auto kernel =
      site.builtin == Builtin::MAX_POOL_2D ? reference::maxPool : reference::averagePool;
  const auto twin = site.builtin == Builtin::MAX_POOL_2D ? fast::maxPool : fast::averagePool;
  return site.givingCodes(
      [=](Inputs inputs, kernels::MutableCodes output) {
        kernel(geometry, kernels::widened(inputs[0]), range, output);
      },
      twin(geometry, site.type(0).element, range));
}

Result<Kernel> prepareReduce(const Site& site) {
  static const std::map<Builtin, reference::ReductionKernel> reductionKernels = {
      {Builtin::MEAN, reference::reduceMean},
      {Builtin::SUM, reference::reduceSum},
      {Builtin::REDUCE_MAX, reference::reduceMax},
      {Builtin::REDUCE_MIN, reference::reduceMin},
  };
  const reference::ReductionKernel kernel = reductionKernels.at(site.builtin);
  const bool rescales = site.builtin == Builtin::MEAN || site.builtin == Builtin::SUM;
  const kernels::Coding coding = TRY(rescales ? site.coding(0) : site.sharedCoding());
  const kernels::OutputStage stage = TRY(site.outputStage());
  const Ints axes = TRY(site.ints(1));
  const std::vector<bool> reduced = TRY(reducedAxesOf(axes, site.type(0).rank()));
  const Permutation permutation = reducedAxesFirst(reduced);
  const int64_t divisor =
      site.builtin == Builtin::MEAN ? elementCount(site.shape(0)) / site.outputSize() : 1;
  const kernels::Multiplier multiplier = reference::meanMultiplier(coding, stage.coding, divisor);
  return site.givingCodes(
      [=](Inputs inputs, kernels::MutableCodes output) {
        kernel(kernels::widened(transpose(inputs[0], permutation)), coding, stage, output);
      },
      rescales ? fast::reduceSum(site.shape(0), reduced, coding, multiplier, stage)
               : fast::Kernel());
}

Result<Kernel> prepareResize(const Site& site) {
  TRY(site.coding(0));
  TRY(site.outputCoding());
  const auto& resize = site.op<tfl::Resize>();
  const reference::Resizing resizing{imageSizeOf(site.shape(0)), imageSizeOf(site.outputShape()),
                                     resize.alignCorners, resize.halfPixelCenters,
                                     site.rounding == Rounding::Single};
  const auto bilinear = site.type(0).element == ElementType::UInt8
                            ? reference::resizeBilinearInFloat
                            : reference::resizeBilinear;
  const auto kernel =
      site.builtin == Builtin::RESIZE_BILINEAR ? bilinear : reference::resizeNearest;
  const auto twin =
      site.builtin == Builtin::RESIZE_BILINEAR ? fast::resizeBilinear : fast::resizeNearest;
  return site.givingCodes(
      [=](Inputs inputs, kernels::MutableCodes output) {
        kernel(resizing, kernels::widened(inputs[0]), output);
      },
      twin(resizing, site.type(0).element));
}

}  // namespace

std::optional<std::array<int64_t, 3>> foldedFloatsOf(const Site& site) {
  const Result<Ints> axes = site.ints(1);
  if (!axes || site.type(0).element != ElementType::Float32 || elementCount(site.shape(0)) == 0) {
    return {};
  }
  const Result<std::vector<bool>> reduced = reducedAxesOf(*axes, site.type(0).rank());
  if (!reduced) return {};
  return fast::foldedAround(site.shape(0), *reduced);
}

fast::Kernel floatMeanOf(const Site& site) {
  const auto folded = foldedFloatsOf(site);
  return folded ? std::apply(fast::floatMean, *folded) : fast::Kernel();
}

KernelEntries resamplingKernels() {
  return {
      {tfl::Builtin::AVERAGE_POOL_2D, {preparePool}},
      {tfl::Builtin::MAX_POOL_2D, {preparePool}},
      {tfl::Builtin::MEAN, {prepareReduce}},
      {tfl::Builtin::SUM, {prepareReduce}},
      {tfl::Builtin::REDUCE_MAX, {prepareReduce}},
      {tfl::Builtin::REDUCE_MIN, {prepareReduce}},
      {tfl::Builtin::RESIZE_BILINEAR, {prepareResize}},
      {tfl::Builtin::RESIZE_NEAREST_NEIGHBOR, {prepareResize}},
      {tfl::Builtin::ARG_MAX, {}},
      {tfl::Builtin::ARG_MIN, {}},
  };
}

}  // namespace lowerdeck::device
