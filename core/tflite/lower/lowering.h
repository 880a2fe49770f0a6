#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/graph/patch_builder.h"
#include "core/ops/onnx/parameters.h"
#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/support.h"

namespace lowerdeck::lowering {

using tfl::Builtin;

// The patch that turns one node, whose ranks are all known, into TFLite operators.
class Lowering : public PatchBuilder {
 public:
  Lowering(const Graph& graph, const Node& node, Target target);

  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }
  Target target() const { return target_; }
  const OnnxOp& onnx() const { return *node_.as<OnnxOp>(); }
  ValueId input(size_t index = 0) const { return node_.input(index); }
  const Shape& inputShape(size_t index = 0) const { return shape(input(index)); }
  const Shape& outputShape() const { return shape(node_.output()); }
  bool hasFixedShapes() const;
  bool hasFloatKernel(Builtin builtin) const { return tfl::hasFloatKernel(target_, builtin); }
  int64_t maxRank(Builtin builtin) const {
    return std::min(tfl::maxRank(target_, builtin), rankLimit_);
  }
  void limitRank(int64_t rank) { rankLimit_ = rank; }

  // Adds the operator that does the node's work, where the others only rearrange. It keeps the
  // node's id and name, and gives its result the quantization of the node's output.
  ValueId addMain(const Op& op, const ValueIds& inputs);

  // The value before the RESHAPE that this patch made `id` with, or else `id`.
  ValueId beforeReshape(ValueId id) const;
  // A constant in place of a value that has no elements.
  ValueId emptyLike(ValueId id);

  // Replaces the node's output. The reason reads "<what> becomes PAD and CONV_2D<why>.", and by
  // default `what` is the operator and its input's shape.
  Outcome become(ValueId result, Claim claim, const std::string& why = "");
  Outcome become(const ValueIds& results, Claim claim, const std::string& why = "");
  void callIt(std::string what) { what_ = std::move(what); }

 private:
  ValueId typedLike(ValueId result, ValueId old);
  std::string operatorsText(const ValueIds& results) const;

  const Node& node_;
  Target target_;
  int64_t rankLimit_ = std::numeric_limits<int64_t>::max();
  std::string what_;
};

// "Conv" for onnx.Conv and nn.Conv.
std::string plainNameOf(const Op& op);

}  // namespace lowerdeck::lowering
