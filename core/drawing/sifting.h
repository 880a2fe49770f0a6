#pragma once

#include <cstdint>

#include "core/drawing/ordering.h"

namespace lowerdeck::drawing {

// Removes the crossings that sweeps leave. It takes a group of strands out of the order and puts it
// back where it crosses least. A group is one strand, alone or with the branch that only feeds it
// or that only it feeds, since moving one box of a chain gains nothing.
// It gives up after comparing `budget` pairs of lines.
Order siftOrder(const Weave& weave, const Order& order, int64_t budget);

}  // namespace lowerdeck::drawing
