#pragma once

#include <array>

#include "core/rewrite/rewriter.h"
#include "core/rules/options.h"

namespace lowerdeck {

// Each is defined in its own folder, beside its rules. A pass fails only on a wrong option or when
// it is cancelled: what it cannot do, it declines.
Result<void> importModel(Rewriter& rewriter, const PassOptions& options);
Result<void> tidy(Rewriter& rewriter, const PassOptions& options);
Result<void> expand(Rewriter& rewriter, const PassOptions& options);
Result<void> removeCasts(Rewriter& rewriter, const PassOptions& options);
Result<void> mergeConvolutions(Rewriter& rewriter, const PassOptions& options);
Result<void> mergeNormalizations(Rewriter& rewriter, const PassOptions& options);
Result<void> fuse(Rewriter& rewriter, const PassOptions& options);
Result<void> moveChannelsLast(Rewriter& rewriter, const PassOptions& options);
Result<void> lower(Rewriter& rewriter, const PassOptions& options);

// For a lowered file: fixes its inputs, and computes what follows from their sizes.
Result<void> resizeLowered(Rewriter& rewriter, const PassOptions& options);

struct FloatPass {
  PassInfo info;
  Result<void> (*run)(Rewriter&, const PassOptions&);
};

// It comes first, for a file of a backend that is to be converted like an ONNX model.
inline constexpr FloatPass kImportPass{
    {"import", "Import", "Import", "Turns the file's operators into ONNX's."}, importModel};
inline constexpr PassInfo kExpandPass{
    "expand", "Expand", "Expand",
    "Writes out loops, branches and composite operators in simpler ones."};
inline constexpr PassInfo kFusePass{
    "fuse", "Fuse", "Fuse",
    "Folds normalizations, scales, biases and activations into the layers beside them."};
inline constexpr PassInfo kLowerPass{"lower", "Lower", "Lower",
                                     "Replaces each operator with those that the target has."};
// It needs samples, so it is not among the float passes; see rules/quantize.
inline constexpr PassInfo kQuantizePass{
    "quantize", "Quantize", "Quantize",
    "Gives each layer its narrower types, with scales and zero points."};

inline constexpr std::array<FloatPass, 8> kFloatPasses{{
    {{"tidy", "Tidy", "Tidy",
      "Fixes the shapes, computes what is constant and removes what does nothing."},
     tidy},
    {kExpandPass, expand},
    {{"remove-casts", "Remove casts", "Casts",
      "Removes changes of type that the results do not need."},
     removeCasts},
    {{"merge-convolutions", "Merge convolutions", "Convolutions",
      "Makes one layer of each convolution or matrix product and its weights. Fuse folds in its "
      "neighbours later."},
     mergeConvolutions},
    {{"merge-normalizations", "Merge normalizations", "Norms",
      "Makes one node of each normalization that is spelled out in several."},
     mergeNormalizations},
    {kFusePass, fuse},
    {{"channels-last", "Channels last", "Channels last",
      "Moves the channels to the last axis (NHWC), as the device's kernels take them."},
     moveChannelsLast},
    {kLowerPass, lower},
}};

// Those that a conversion may stop after.
inline std::vector<PassInfo> stoppingPasses() {
  std::vector<PassInfo> passes(kFloatPasses.size() + 1, kQuantizePass);
  std::ranges::transform(kFloatPasses, passes.begin(), &FloatPass::info);
  return passes;
}

}  // namespace lowerdeck
