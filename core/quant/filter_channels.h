#pragma once

#include "core/graph/graph.h"

namespace lowerdeck {

// Which channels each weight of a convolution or dense layer connects. Seen as a matrix, the
// weights have a row for each output channel, and a column for each tap and input of its group.
struct FilterChannels {
  int64_t outputs = 0;
  int64_t inputs = 0;  // The last dimension of the data.
  int64_t groups = 1;
  int64_t depth = 0;  // Inputs that one output reads at one tap.
  int64_t taps = 1;
  bool depthwise = false;  // The weights are stored column by column.

  // For a node that has a FilterLayout.
  static FilterChannels of(const Graph& graph, const Node& layer);

  int64_t columns() const { return taps * depth; }
  int64_t groupOf(int64_t output) const { return output / (outputs / groups); }
  int64_t indexOf(int64_t output, int64_t column) const {
    return depthwise ? column * outputs + output : output * columns() + column;
  }
  // The input channel of each of a group's columns. A dense layer may read several of the data's
  // rows as one.
  Ints inputsOf(int64_t group) const;

  // Calls visit(index of the weight, output channel, input channel).
  template <class Visit>
  void forEach(const Visit& visit) const {
    for (int64_t group = 0, output = 0; group < groups; ++group) {
      const Ints read = inputsOf(group);
      for (; output < (group + 1) * (outputs / groups); ++output) {
        for (int64_t column = 0; column < std::ssize(read); ++column)
          visit(indexOf(output, column), output, read[column]);
      }
    }
  }
};

}  // namespace lowerdeck
