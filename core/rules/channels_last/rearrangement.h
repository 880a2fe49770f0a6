#pragma once

#include <optional>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// What a chain of Reshapes and Transposes does, as at most one Transpose between two Reshapes.
struct Rearrangement {
  Shape shape;  // That the Transpose reads.
  Permutation permutation;

  bool movesElements() const { return shape.size() > 1; }
};

// A Transpose, by the shape that it reads.
using Transposes = std::vector<Rearrangement>;

// Nothing if a Reshape between two of them cuts across axes, as from 2×3 to 3×2.
std::optional<Rearrangement> combined(const Transposes& inOrder);

// The Reshapes and Transposes of fixed sizes that lead to a value, last first.
std::vector<const Node*> moversBefore(const Graph& graph, ValueId id);
Transposes transposesOf(const Graph& graph, std::span<const Node* const> lastFirst);

}  // namespace lowerdeck
