#pragma once

#include "core/backend/backend.h"

namespace lowerdeck::mnn {

// MNN's operators are close to those of `base`, whose rules break each node into simple ones.
Result<void> lowerToMnn(Rewriter& rewriter, Target target, const Backend& base);

}  // namespace lowerdeck::mnn
