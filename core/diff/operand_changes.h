#pragma once

#include <vector>

#include "core/diff/change.h"
#include "core/diff/matching.h"

namespace lowerdeck {

// What differs in the constants, the wiring and the results of vertex `index` of the first outline
// and its partner. What only follows from a difference further up is left out.
std::vector<Change> operandChanges(const Outline& first, const Outline& second,
                                   const Matching& matching, int index);

}  // namespace lowerdeck
