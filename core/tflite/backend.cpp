#include "core/tflite/backend.h"

#include "core/kernels/reference/activations.h"
#include "core/tflite/accelerators/accelerators.h"
#include "core/tflite/attributes.h"
#include "core/tflite/boards/arena_estimate.h"
#include "core/tflite/boards/boards.h"
#include "core/tflite/boards/operator_order.h"
#include "core/tflite/engine/device_program.h"
#include "core/tflite/engine/device_trace.h"
#include "core/tflite/engine/interpreter.h"
#include "core/tflite/file/opaque_options.h"
#include "core/tflite/file/tflite_reader.h"
#include "core/tflite/file/tflite_writer.h"
#include "core/tflite/limits.h"
#include "core/tflite/lower/blockers.h"
#include "core/tflite/lower/lower.h"
#include "core/tflite/ops/board_limits.h"
#include "core/tflite/ops/operators.h"
#include "core/tflite/ops/support.h"
#include "core/tflite/ops/weight_support.h"
#include "core/tflite/rules/float_weights.h"
#include "core/tflite/rules/mediatek_dense.h"

namespace lowerdeck::tfl {
namespace {

class TfliteBackend final : public Backend {
 public:
  std::string_view prefix() const override { return kPrefix; }
  std::span<const TargetInfo> targets() const override { return tfl::targets(); }

  ModelFormat format() const override { return ModelFormat::Tflite; }
  std::string_view title() const override { return "TFLite"; }
  std::string_view extension() const override { return ".tflite"; }
  Result<Graph> read(const std::filesystem::path& path) const override { return readTflite(path); }
  Result<Graph> reread(const Graph& graph, const ModelView& view) const override {
    return parseTflite(graph.info().file, view);
  }

  Result<FileContents> layOut(const Graph& graph, Target target, bool isAsRead) const override {
    if (isAsRead) return FileContents(unchangedTflite(graph));
    FileContents file = TRY(layOutTflite(graph, {.mediaTek = isMediaTeks(target)}));
    if (target->microcontroller && file.size() > kLargestFlatBuffer) {
      return fail("TFLite Micro cannot read a model of more than 2 GB.");
    }
    return file;
  }
  std::string opaqueOptionsOf(const Graph& graph, const Op& op) const override {
    return lowerdeck::opaqueOptionsOf(graph, *op.as<Opaque>());
  }

  Result<void> lower(Rewriter& rewriter, Target target) const override {
    return lowerToTflite(rewriter, target);
  }
  Result<void> fitTarget(Rewriter& rewriter, Target target) const override {
    return fitBoards(rewriter, target);
  }
  Result<void> restoreFloatWeights(Rewriter& rewriter) const override {
    return lowerdeck::restoreFloatWeights(rewriter);
  }
  std::vector<Rule> rulesForCodes(Target target) const override {
    if (!isMediaTeks(target)) return {};
    return {{{"mediatek-dense", "Use MediaTek's dense layer", "Replace"}, useMediaTekDense}};
  }
  std::vector<Blocker> findBlockers(const Timeline& timeline, Target target) const override {
    return lowerdeck::findBlockers(timeline, target);
  }

  Op operatorOf(OpKind kind, Activation activation) const override {
    switch (kind) {
      case OpKind::Add:
      case OpKind::Mul:
        return Binary{kind == OpKind::Add ? Builtin::ADD : Builtin::MUL, activation};
      case OpKind::Relu:
      case OpKind::Relu6:
        return Unary{kind == OpKind::Relu ? Builtin::RELU : Builtin::RELU6};
      case OpKind::While:
        return While{};
      case OpKind::Reshape:
        return Reshape{};
      case OpKind::Quantize:
        return Quantize{};
      default:
        CHECK(kind == OpKind::Dequantize);
        return Dequantize{};
    }
  }
  Op withDynamicRange(const Op& layer) const override {
    if (!layer.as<FullyConnected>()) return layer;
    FullyConnected dense = *layer.as<FullyConnected>();
    dense.asymmetricInputs = true;  // As the convolutions always do; it saves a bit after a Relu.
    return dense;
  }
  QuantParams fixedOutputOf(const Op& op, ElementType element) const override {
    if (element == ElementType::Int16) return {{0x1p-15F}, {0}};
    const kernels::Coding coding = op.traits().kind == OpKind::Tanh
                                       ? kernels::reference::kTanhCoding
                                       : kernels::reference::kProbabilityCoding;
    return {{coding.scale}, {coding.zeroPoint}};
  }
  std::vector<AttributeField> attributeFieldsOf(const Op& op) const override {
    return tfliteAttributeFields(op);
  }
  std::vector<OperandField> operandFieldsOf(const Op& op) const override {
    return tfliteOperandFields(op);
  }
  Result<Op> withAttribute(const Op& op, const std::string& name,
                           const edit::Setting& value) const override {
    return withTfliteOption(op, name, value);
  }
  const std::map<std::string, Op>& insertableOperators() const override {
    return insertableTfliteOperators();
  }

  bool hasKernel(Target target, const Op& op, const TensorType& data) const override {
    return tfl::hasKernel(target, builtinOf(op).value(), data);
  }
  Result<void> checkRuns(Target target, const Graph& graph, const Node& node) const override {
    return tfl::checkRuns(target, graph, node);
  }
  Result<void> checkQuantizable(Target target, const Graph& graph, const Node& node,
                                ElementType activations) const override {
    return tfl::checkQuantizable(target, graph, node, activations);
  }
  Result<void> checkWeightKind(Target target, const WeightForm& form) const override {
    return tfl::checkWeightKind(target, form);
  }
  Result<void> checkWeightKernel(Target target, const Op& op,
                                 const WeightForm& form) const override {
    return tfl::checkWeightKernel(target, builtinOf(op).value(), form);
  }
  Result<void> checkAccelerated(Target target, const Graph& graph,
                                const Node& node) const override {
    return tfl::checkAccelerated(target, graph, node);
  }
  std::vector<Rule> rulesForAccelerator(Target target) const override {
    return tfl::rulesForAccelerator(target);
  }

  std::vector<BoardNotice> boardNoticesOf(const Graph& graph, const Node& node) const override {
    std::vector<BoardNotice> notices;
    for (const BoardFault& fault : boardFaultsOf(graph, node))
      notices.push_back({fault.name, fault.text});
    return notices;
  }
  ArenaEstimate estimateArena(const Graph& graph, BoardKernels kernels) const override {
    return lowerdeck::estimateArena(graph, kernels);
  }
  Outcome orderForArena(const Graph& graph) const override {
    return lowerdeck::orderForArena(graph);
  }
  int64_t arenaToReserve(const Graph& graph) const override {
    return lowerdeck::arenaToReserve(graph);
  }

  Engine::Loaded loadOnDevice(const Graph& graph, const ValueIds& values,
                              const DeviceOptions& options) const override {
    return device::needsInterpreter(graph) ? device::loadInterpreter(graph, values, options)
                                           : device::DeviceProgram::load(graph, values, options);
  }
  Engine::Loaded loadForStatistics(const Graph& graph, const ValueIds& values,
                                   const Task& task) const override {
    return device::DeviceProgram::loadForStatistics(graph, values, task.threads);
  }
  bool hasArithmeticTrace(const Graph& graph, const Node& node) const override {
    return lowerdeck::hasArithmeticTrace(graph, node);
  }
  Result<ArithmeticTrace> traceArithmetic(const Graph& graph, const Node& node,
                                          std::span<const Tensor> inputs, int64_t outputIndex,
                                          Rounding rounding,
                                          const FloatOperands& floats) const override {
    return lowerdeck::traceArithmetic(graph, node, inputs, outputIndex, rounding, floats);
  }
};

}  // namespace

const Backend& backend() {
  static const TfliteBackend kBackend;
  return kBackend;
}

}  // namespace lowerdeck::tfl
