#pragma once

#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "core/backends/backends.h"
#include "core/project/conversion.h"
#include "core/run/float/float_engine.h"

namespace lowerdeck::findings {

// Some of the places where a quantized model rounds.
struct ErrorSource {
  std::set<ValueId> values;  // Activations: their rounding and their clipping.
  std::set<NodeId> weights;  // The constants that these nodes read.

  bool isEmpty() const { return values.empty() && weights.empty(); }
};

// A node's constant operand as it was before quantization, as float32. For one that came quantized
// it is what the codes stand for.
Constant exactOperand(const Conversion& conversion, const Node& node, size_t index);

// Runs a conversion's result a node at a time, with any part of it exact and the rest quantized,
// or the other way round. Only the nodes that the part reaches run again. Several threads may use
// one engine at once.
class MixedEngine {
 public:
  // It refers to the conversion, which must outlive it.
  static Result<MixedEngine> create(const Conversion& conversion, const Task& task);

  // It sees the node's inputs and outputs.
  using AfterNode = std::function<Result<void>(const Node&, const Captured&)>;

  // The float model's inputs and `kept` values, for a sample of the conversion's float graph.
  // Without `afterNode` it stops once it has those.
  Result<Captured> runExact(std::span<const Tensor> sample, const std::set<ValueId>& kept,
                            const AfterNode& afterNode = {}) const;
  // The same as the device holds them.
  Result<Captured> runCoded(const Captured& exact, const std::set<ValueId>& kept) const;
  // What the two functions below need of such a run, for any of the parts.
  std::set<ValueId> neededBy(std::span<const ErrorSource> parts, const ValueIds& wanted) const;

  // Both give the real numbers of the `wanted` values.
  Result<std::vector<Tensor>> runOnly(const ErrorSource& part, const Captured& exact,
                                      const ValueIds& wanted) const;
  Result<std::vector<Tensor>> runWithout(const ErrorSource& part, const Captured& exact,
                                         const Captured& coded, const ValueIds& wanted) const;

  bool hasRoundedWeights(NodeId node) const;
  // The first output of such a node, from exact inputs, before it is rounded itself.
  Result<Tensor> runRoundedWeights(NodeId node, const Captured& exact) const;

 private:
  struct FloatKernel {
    Engine engine;
    ValueIds inputs;
  };
  struct Stage {
    const Node* node = nullptr;
    std::optional<FloatKernel> exact;    // Missing if the node only converts.
    std::optional<FloatKernel> rounded;  // Missing unless it has quantized constants.
    ValueIds lastUses;
  };
  using Lookup = std::function<Tensor(ValueId)>;
  using StageRunner = std::function<Result<std::vector<Tensor>>(const Stage&, const Lookup&)>;

  static Result<Stage> stageOf(const Conversion& conversion, const Node& node);
  static Result<std::vector<Tensor>> runInFloat(const Stage& stage, bool roundsWeights,
                                                const Lookup& valueOf);
  Result<std::vector<Tensor>> rerun(const ErrorSource& part, const Captured& before,
                                    Captured changed, const ValueIds& wanted,
                                    const StageRunner& run) const;
  Tensor codesOf(ValueId id, const Tensor& reals) const;
  Tensor realsOf(ValueId id, const Tensor& held) const;
  const Graph& graph() const { return conversion_->timeline.result(); }

  const Conversion* conversion_ = nullptr;
  Engine device_;
  std::vector<Stage> stages_;  // In execution order.
  std::unordered_map<NodeId, size_t> positions_;
};

}  // namespace lowerdeck::findings
