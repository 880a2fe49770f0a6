#pragma once

#include "core/mnn/fit/fitting.h"
#include "core/rewrite/rewriter.h"

namespace lowerdeck::mnn {

const Routes& routes();

// Turns a channel-first graph into the operators of a file. It may hold some of those already.
// Fails with the reason if a node is left.
Result<void> fitFile(Rewriter& rewriter);

}  // namespace lowerdeck::mnn
