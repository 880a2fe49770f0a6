#pragma once

#include <string>
#include <vector>

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// One time step of one direction of an RNN, GRU or LSTM, as the ONNX specification defines it.
// Every value is [batch, hidden], or [batch, gates * hidden] with the gates side by side.
class RecurrentCell {
 public:
  struct State {
    ValueId hidden = ValueId::None;
    ValueId cell = ValueId::None;  // Only for LSTM.
  };

  // The node's W, R, B and P must be constants of the right shapes.
  RecurrentCell(Builder& builder, const Node& node, int64_t direction);

  static int64_t gateCount(const std::string& type);

  // x W + Wb, for any number of rows of x. It does not depend on the state, so it is done for all
  // time steps at once.
  ValueId project(ValueId rows) const;
  State advance(ValueId projected, const State& state) const;

 private:
  ValueId part(ValueId value, int64_t first, int64_t count = 1) const;
  ValueId activate(size_t index, ValueId value, bool clips = true) const;
  ValueId apply(const std::string& type, ValueId a, ValueId b) const;
  State advanceGru(ValueId projected, ValueId hidden) const;
  State advanceLstm(ValueId projected, const State& state) const;

  Builder& builder_;
  const OnnxOp& op_;
  int64_t size_;  // Of the hidden state.
  std::vector<OnnxOp> activations_;
  ValueIds input_;      // Weights and bias.
  ValueIds recurrent_;  // Weights and bias.
  ValueIds candidate_;  // The same for GRU's third gate, when it sees the reset state.
  ValueIds peepholes_;  // Of LSTM's input, output and forget gates.
};

// `count` indices of one axis, from `start`.
ValueId addSlice(Builder& builder, ValueId value, int64_t axis, int64_t start, int64_t count);

}  // namespace lowerdeck
