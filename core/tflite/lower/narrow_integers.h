#pragma once

#include "core/rewrite/rewriter.h"

namespace lowerdeck::lowering {

// For a target without int64: what is computed from int32 numbers, such as the index of an
// ARG_MAX, stays int32 for as long as it fits, outputs included.
Result<void> narrowIntegers(Rewriter& rewriter);

}  // namespace lowerdeck::lowering
