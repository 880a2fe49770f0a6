#include "core/rules/merge_normalizations/rules.h"
#include "core/rules/passes.h"

namespace lowerdeck {

Result<void> mergeNormalizations(Rewriter& rewriter, const PassOptions& /*options*/) {
  return rewriter.run({
      {{"merge-batch-norm", "Batch normalization to scale", "Scale for"}, mergeBatchNorm},
  });
}

}  // namespace lowerdeck
