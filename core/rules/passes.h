#pragma once

#include <array>

#include "core/rewrite/rewriter.h"
#include "core/rules/options.h"

namespace lowerdeck {

// Each is defined in its own folder, beside its rules. A pass fails only on a wrong option or when
// it is cancelled: what it cannot do, it declines.
Result<void> importModel(Rewriter& rewriter, const PassOptions& options);
Result<void> tidy(Rewriter& rewriter, const PassOptions& options);
Result<void> removeCasts(Rewriter& rewriter, const PassOptions& options);
Result<void> mergeConvolutions(Rewriter& rewriter, const PassOptions& options);
Result<void> mergeNormalizations(Rewriter& rewriter, const PassOptions& options);
Result<void> fuse(Rewriter& rewriter, const PassOptions& options);
Result<void> moveChannelsLast(Rewriter& rewriter, const PassOptions& options);
Result<void> lower(Rewriter& rewriter, const PassOptions& options);

struct FloatPass {
  PassInfo info;
  Result<void> (*run)(Rewriter&, const PassOptions&);
};

// It comes first, for a file of a backend that is to be converted like an ONNX model.
inline constexpr FloatPass kImportPass{{"import", "Import", "Import"}, importModel};
inline constexpr PassInfo kFusePass{"fuse", "Fuse", "Fuse"};
inline constexpr PassInfo kLowerPass{"lower", "Lower", "Lower"};
// It needs samples, so it is not among the float passes; see rules/quantize.
inline constexpr PassInfo kQuantizePass{"quantize", "Quantize", "Quantize"};

inline constexpr std::array<FloatPass, 7> kFloatPasses{{
    {{"tidy", "Tidy", "Tidy"}, tidy},
    {{"remove-casts", "Remove casts", "Casts"}, removeCasts},
    {{"merge-convolutions", "Merge convolutions", "Convolutions"}, mergeConvolutions},
    {{"merge-normalizations", "Merge normalizations", "Norms"}, mergeNormalizations},
    {kFusePass, fuse},
    {{"channels-last", "Channels last", "Channels last"}, moveChannelsLast},
    {kLowerPass, lower},
}};

// Those that a conversion may stop after.
inline std::vector<PassInfo> stoppingPasses() {
  std::vector<PassInfo> passes(kFloatPasses.size() + 1, kQuantizePass);
  std::ranges::transform(kFloatPasses, passes.begin(), &FloatPass::info);
  return passes;
}

}  // namespace lowerdeck
