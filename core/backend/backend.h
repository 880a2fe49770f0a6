#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "core/backend/arena.h"
#include "core/backend/arithmetic_trace.h"
#include "core/backend/blocker.h"
#include "core/backend/target.h"
#include "core/base/file_contents.h"
#include "core/kernels/kernel_set.h"
#include "core/ops/attributes/fields.h"
#include "core/rewrite/rewriter.h"
#include "core/run/engine.h"

namespace lowerdeck {

struct DeviceOptions {
  Rounding rounding = Rounding::Double;
  KernelSet kernels = KernelSet::Fast;
  int threads = 1;  // For loading it. 0 is one for each core.
};

struct WeightForm {
  ElementType data = ElementType::Int8;  // Of the layer's input.
  ElementType weights = ElementType::Int8;
  int64_t channels = 1;
  int64_t scales = 1;
  bool asymmetric = false;
};

// A way in which a board's own kernels get a node wrong.
struct BoardNotice {
  std::string_view name;  // "grouped-convolution": stable, for JSON
  std::string_view text;
};

inline constexpr PassInfo kFitFilePass{"write", "Write", "Write",
                                       "Fits the operators to the file's format."};
inline constexpr PassInfo kAcceleratePass{
    "accelerate", "Accelerate", "Accelerate",
    "Rewrites operators that the target's accelerator would leave to slower kernels."};
inline constexpr PassInfo kSchedulePass{"schedule", "Schedule", "Schedule",
                                        "Orders the operators so that less is in memory at once."};
// A conversion ends with one of these two, if it has anything to do.
inline bool isLastPass(std::string_view name) {
  return name == kAcceleratePass.name || name == kSchedulePass.name;
}
inline constexpr PassInfo kFloatWeightsPass{"float-weights", "Float weights", "Weights",
                                            "Turns packed weights back into float ones."};

// An operator set, with its file format, the passes that lead to it, and its engine.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string_view prefix() const = 0;  // Of its operators' names.
  virtual std::span<const TargetInfo> targets() const = 0;

  // Its files.

  virtual ModelFormat format() const = 0;
  virtual std::string_view title() const = 0;  // "TFLite"
  virtual std::string_view extension() const = 0;
  // Otherwise a file is raised after reading, and a lowered graph goes through fitFile().
  virtual bool filesAreLowered() const { return true; }
  virtual Result<Graph> read(const std::filesystem::path& path) const = 0;
  // Another view of the file that a graph was read from.
  virtual Result<Graph> reread(const Graph& graph, const ModelView&) const { return graph; }
  // A graph that `isAsRead` gets the bytes that it came from.
  virtual Result<FileContents> layOut(const Graph& graph, Target target, bool isAsRead) const = 0;
  // An opaque operator's options, as bytes that can be compared.
  virtual std::string opaqueOptionsOf(const Graph& graph, const Op& op) const = 0;

  // Its passes.

  virtual Result<void> lower(Rewriter& rewriter, Target target) const = 0;
  // Rewrites what the target's kernels would get wrong. It may run more than once.
  virtual Result<void> fitTarget(Rewriter&, Target) const { return {}; }
  // From a raised graph to the operators of a file.
  virtual Result<void> fitFile(Rewriter&) const { return {}; }
  // For a file of its own that is to be quantized: packed weights become plain float32 ones.
  virtual Result<void> restoreFloatWeights(Rewriter& rewriter) const = 0;
  // They run once all nodes are quantized.
  virtual std::vector<Rule> rulesForCodes(Target) const { return {}; }
  // All that keeps the target from running the result: inputs first, then nodes in order.
  virtual std::vector<Blocker> findBlockers(const Timeline& timeline, Target target) const = 0;

  // Its operators.

  // For Add, Mul, Relu, Relu6, Reshape, Quantize and Dequantize.
  virtual Op operatorOf(OpKind kind, Activation activation = Activation::None) const = 0;
  // The layer, for integer weights and an input that it quantizes as it runs.
  virtual Op withDynamicRange(const Op& layer) const { return layer; }
  // For an operator whose scale rule is Fixed.
  virtual QuantParams fixedOutputOf(const Op& op, ElementType element) const = 0;
  virtual std::vector<AttributeField> attributeFieldsOf(const Op& op) const = 0;
  virtual std::vector<OperandField> operandFieldsOf(const Op& op) const = 0;
  // The value is of the field's kind.
  virtual Result<Op> withAttribute(const Op& op, const std::string& name,
                                   const edit::Setting& value) const = 0;
  virtual const std::map<std::string, Op>& insertableOperators() const = 0;  // By type.

  // What its targets run. Each error is a sentence.

  virtual bool hasKernel(Target target, const Op& op, const TensorType& data) const = 0;
  // The node as it is.
  virtual Result<void> checkRuns(Target target, const Graph& graph, const Node& node) const = 0;
  // A float node, if its activations were of that type; for float32, with int8 weights.
  virtual Result<void> checkQuantizable(Target target, const Graph& graph, const Node& node,
                                        ElementType activations) const = 0;
  // Refuses the weights that none of the target's operators takes,
  virtual Result<void> checkWeightKind(Target, const WeightForm&) const { return {}; }
  // and those that only this one lacks.
  virtual Result<void> checkWeightKernel(Target, const Op&, const WeightForm&) const { return {}; }
  // For targets with an accelerator. The error says why the node is left to the processor.
  virtual Result<void> checkAccelerated(Target, const Graph&, const Node&) const { return {}; }
  // They give such nodes a form that the accelerator takes.
  virtual std::vector<Rule> rulesForAccelerator(Target) const { return {}; }

  // For microcontrollers.
  virtual std::vector<BoardNotice> boardNoticesOf(const Graph&, const Node&) const { return {}; }
  virtual ArenaEstimate estimateArena(const Graph&, BoardKernels) const { return {}; }
  virtual Outcome orderForArena(const Graph&) const { return noMatch(); }
  // Large enough on any board, with its own kernels.
  virtual int64_t arenaToReserve(const Graph&) const { return 0; }

  // Its engines.

  // With the device's own arithmetic. An error names the first node that cannot run.
  virtual Engine::Loaded loadOnDevice(const Graph& graph, const ValueIds& values,
                                      const DeviceOptions& options) const = 0;
  // A float graph, for statistics over many samples. Null where the float engine is faster.
  virtual Engine::Loaded loadForStatistics(const Graph&, const ValueIds&, const Task&) const {
    return nullptr;
  }
  virtual bool hasArithmeticTrace(const Graph& graph, const Node& node) const = 0;
  // What the node's kernel does for one output value. `inputs` is as for Engine::runNode.
  virtual Result<ArithmeticTrace> traceArithmetic(const Graph& graph, const Node& node,
                                                  std::span<const Tensor> inputs,
                                                  int64_t outputIndex, Rounding rounding,
                                                  const FloatOperands& floats) const = 0;
};

}  // namespace lowerdeck
