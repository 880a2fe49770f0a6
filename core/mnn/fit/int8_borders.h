#pragma once

#include "core/rewrite/rewriter.h"

namespace lowerdeck::mnn {

// A file does not say which operators run in int8. It gives tensors scales, the runtime spreads
// those through operators that move or pool, and runs in int8 whatever then has scales all round.
// These rules make it arrive at the graph's own choice.
std::vector<Rule> int8BorderRules();

}  // namespace lowerdeck::mnn
