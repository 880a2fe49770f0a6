#pragma once

#include "core/rewrite/rule.h"

namespace lowerdeck {

// They turn the packed weights of a lowered graph's float layers into plain float32 ones.
std::vector<Rule> floatWeightRules();

}  // namespace lowerdeck
