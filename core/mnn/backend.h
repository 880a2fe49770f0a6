#pragma once

#include "core/backend/backend.h"

namespace lowerdeck::mnn {

// `self` gives the result again, for its target. `base` lends it the rules that break operators
// into simple ones.
std::unique_ptr<const Backend> makeBackend(const Backend& (*self)(), const Backend& base);

}  // namespace lowerdeck::mnn
