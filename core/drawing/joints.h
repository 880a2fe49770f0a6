#pragma once

#include <utility>

#include "core/drawing/ordering.h"

namespace lowerdeck::drawing {

// Cuts the lanes every few rows, and joins the pieces with wires, so that they can bend there. A
// straight lane must clear everything that it passes, and nested ones add up those widths. The
// pieces keep their lane's place in the order, so no crossing changes.
std::pair<Weave, Order> withJoints(Weave weave, const Order& order);

}  // namespace lowerdeck::drawing
