#pragma once

#include <map>
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/expr.h"

namespace lowerdeck::expansion {

// One node, as an expansion sees it. What it cannot give, it throws as an OperandError.
struct Call {
  PatchBuilder& patch;
  const Graph& graph;
  const Node& node;
  const OnnxOp& op;

  bool has(size_t input) const { return node.hasInput(input); }
  bool gives(size_t output) const {
    return node.output(output) != ValueId::None && graph.useCount(node.output(output)) > 0;
  }
  Expr operator[](size_t input) const;
  int64_t number(size_t input) const;  // A constant.
  int64_t fixedSize(size_t input, int64_t axis) const;
  int64_t axis(int64_t fallback) const { return axisOf(0, op.getInt("axis", fallback)); }
  int64_t axisOf(size_t input, int64_t axis) const;  // Not negative.
  int64_t count(std::string_view attribute) const;   // A positive attribute.

  template <class... Args>
  [[noreturn]] static void decline(fmt::format_string<Args...> format, Args&&... args) {
    throw OperandError(fmt::format(format, std::forward<Args>(args)...));
  }
};

using Exprs = std::vector<Expr>;

// How one operator is written in simpler ones.
struct Expansion {
  Exprs (*outputs)(const Call&);  // None if the node is fine as it is.
  // For an operator that libonnx does not check: the attributes that it understands.
  std::string_view attributes;
  Claim claim = Claim::Rounding;
};
using Expansions = std::map<std::string, Expansion>;  // By name: "onnx.STFT"

Expansions definedExpansions();
Expansions fourierExpansions();
Expansions indexingExpansions();
Expansions samplingExpansions();
Expansions runtimeExpansions();
Expansions attentionExpansions();
Expansions quantizedExpansions();

// `update` is [batch, ..., length, ...]. It goes into `cache` at the `positions` [batch, length] of
// an axis.
Expr writtenAt(const Expr& cache, const Expr& update, const Expr& positions, int64_t axis);

}  // namespace lowerdeck::expansion
