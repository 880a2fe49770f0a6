#pragma once

#include "core/kernels/fast/kernel.h"
#include "core/tensor/tensor.h"

// Operators that only move elements, as nested loops that are worked out once.
namespace lowerdeck::kernels::fast {

// Copies elements of one input into the output. Offsets and strides count elements.
struct Move {
  struct Axis {
    int64_t count = 1;
    int64_t sourceStride = 0;
    int64_t targetStride = 0;
    Ints picks;  // The source's index for each of the target's; empty if they are the same.
  };

  size_t input = 0;
  int64_t source = 0;
  int64_t target = 0;
  std::vector<Axis> axes;
};

// Each of these fills a whole output.
Move slicing(const Shape& input, const Ints& starts, const Ints& steps, const Shape& output);
Move transposing(const Shape& input, const Permutation& permutation);
Move broadcasting(const Shape& input, const Shape& output);
// One list for each axis. An empty one keeps its axis.
Move picking(const Shape& input, std::vector<Ints> picks);

// A whole input into the part of the output that starts at `corner`.
Move pasting(size_t input, const Shape& part, const Shape& output, const Ints& corner);
// The inputs side by side.
std::vector<Move> concatenating(const std::vector<Shape>& parts, int64_t axis, const Shape& output);

// Its operands are the inputs from 0 to the last that a move reads. Of several moves, each must
// take a whole input.
Kernel mover(const std::vector<Move>& moves, int64_t elementBytes);
// Fills the output with the one element of `fill` first.
Kernel padder(const Move& move, const Tensor& fill, int64_t outputSize);

}  // namespace lowerdeck::kernels::fast
