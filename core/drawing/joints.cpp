#include "core/drawing/joints.h"

#include <algorithm>

namespace lowerdeck::drawing {
namespace {

constexpr int64_t kShortestPiece = 8;      // Rows.
constexpr int64_t kMostJointsPerEdge = 4;  // On average, which keeps the drawing's size linear.

int pieceLengthFor(const Weave& weave) {
  int64_t rows = 0;
  for (const Course& course : weave.courses) {
    if (course.net >= 0) rows += course.gap - weave.strands[weave.nets[course.net].box].first;
  }
  const int64_t joints = kMostJointsPerEdge * std::ssize(weave.courses) + 1;
  return static_cast<int>(std::max(kShortestPiece, rows / joints));
}

}  // namespace

std::pair<Weave, Order> withJoints(Weave weave, const Order& order) {
  const int length = pieceLengthFor(weave);
  Groups<Wire>::Entries joints;
  for (int net = 0; net < std::ssize(weave.nets); ++net) {
    for (int piece = weave.nets[net].lane; piece >= 0; piece = weave.strands[piece].next) {
      const Strand whole = weave.strands[piece];
      const int gap = whole.first + length - 1 - whole.first % length;
      if (gap >= whole.last) break;
      const int next = weave.strandCount();
      weave.strands[piece].last = gap;
      weave.strands[piece].next = next;
      weave.strands.push_back({gap + 1, whole.last});
      joints.push_back({gap, {piece, next, net}});
    }
  }

  // The joints come last in their gaps, so that the courses keep their wires.
  Groups<Wire>::Entries wires;
  for (int gap = 0; gap < weave.rowCount(); ++gap) {
    for (Wire wire : weave.gaps[gap]) {
      while (weave.strands[wire.upper].last < gap) wire.upper = weave.strands[wire.upper].next;
      wires.emplace_back(gap, wire);
    }
  }
  wires.insert(wires.end(), joints.begin(), joints.end());
  weave.index(weave.rowCount(), wires);

  std::vector<int> strands;
  strands.reserve(weave.strands.size());
  for (const int first : order.strands) {
    for (int piece = first; piece >= 0; piece = weave.strands[piece].next) strands.push_back(piece);
  }
  return {std::move(weave), Order(std::move(strands))};
}

}  // namespace lowerdeck::drawing
