#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/kernels/kernel_set.h"
#include "core/kernels/rounding.h"

namespace lowerdeck {

struct DeviceOptions {
  Rounding rounding = Rounding::Double;
  KernelSet kernels = KernelSet::Fast;
};

// Runs a graph of tfl.* operators as the device does: its integer results equal TFLite Micro's bit
// for bit, or those of LiteRT's reference kernels where Micro has none. Quantized values go in and
// come out as their codes. Float operators that have no kernel here go to the float engine. Several
// threads may use one engine at once.
class DeviceEngine {
 public:
  // Called after each node, with one tensor for each of its outputs, which it may keep.
  using Observer = std::function<void(const Node& node, std::span<const Tensor> outputs)>;

  // Checks and prepares every node. An error names the first node that cannot run.
  static Result<DeviceEngine> create(const Graph& graph, Rounding rounding = Rounding::Double);
  static Result<DeviceEngine> create(const Graph& graph, const DeviceOptions& options);

  // One tensor for each input port in, and one for each output port out.
  Result<std::vector<Tensor>> run(std::span<const Tensor> inputs,
                                  const Observer& observer = {}) const;

  // Runs one node alone. `inputs` has one entry for each of node.inputs; the entries of constants
  // and omitted inputs are ignored, so Tensor() will do for them.
  Result<std::vector<Tensor>> runNode(NodeId node, std::span<const Tensor> inputs) const;

  // Runs the graph, and gives the time that each node took, in execution order.
  Result<std::vector<double>> secondsOfNodes(std::span<const Tensor> inputs) const;
  bool hasFastKernel(NodeId node) const;
  // The memory that each concurrent run takes for its activations.
  int64_t arenaBytes() const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace lowerdeck
