#pragma once

#include "core/tflite/engine/site.h"

namespace lowerdeck::device {

// What computes a node: a fast kernel for each of its outputs, or else `plain`. It holds no
// reference to the graph.
struct PreparedNode {
  std::vector<kernels::fast::Kernel> fast;
  std::function<Result<std::vector<Tensor>>(Inputs)> plain;
};

Result<PreparedNode> prepareNode(const Graph& graph, const Node& node, Rounding rounding,
                                 KernelSet kernelSet);

// The node as a graph of its own, in which what is not constant has the shape shapeOf(value). Its
// ports are in the order in which the node first names them.
Graph nodeAlone(const Graph& graph, const Node& node,
                const std::function<Shape(const Value&)>& shapeOf);

// Its shapes may be free.
Result<PreparedNode> prepareInFloatEngine(const Graph& graph, const Node& node);

// Constants come from the graph, and the other inputs from valueAt(index).
Result<std::vector<Tensor>> runPrepared(const Graph& graph, const Node& node,
                                        const PreparedNode& prepared,
                                        const std::function<Tensor(size_t)>& valueAt);

template <class T>
Result<T> atNode(Result<T> result, const Node& node) {
  if (result) return result;
  return std::move(result).context("node '{}' ({})", node.name, node.op.name());
}

}  // namespace lowerdeck::device
