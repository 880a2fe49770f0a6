#include "core/rules/passes.h"
#include "core/rules/remove_casts/rules.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {

Result<void> removeCasts(Rewriter& rewriter, const PassOptions& /*options*/) {
  const Rule needless{{"remove-cast", "Remove cast", "Remove"}, removeNeedlessCast};
  TRY(rewriter.run({
      needless,
      {{"cast-like-to-cast", "CastLike to Cast", "Cast for"}, resolveCastLike},
      {{"remove-casts-in-bodies", "Remove casts in bodies", "Casts in"}, removeCastsInBodies},
      kFoldConstants,
  }));
  return rewriter.run(
      {needless, {{"compute-in-float32", "Compute in float32", "float32 for"}, computeInFloat32}});
}

}  // namespace lowerdeck
