#include "core/mnn/backend.h"

#include "core/backend/float_weights.h"
#include "core/mnn/engine/engine.h"
#include "core/mnn/file/mnn_reader.h"
#include "core/mnn/file/mnn_writer.h"
#include "core/mnn/fit/fit.h"
#include "core/mnn/lower/limits.h"
#include "core/mnn/lower/lower.h"
#include "core/mnn/lower/lowered.h"
#include "core/mnn/ops/parameters.h"

namespace lowerdeck::mnn {
namespace {

class MnnBackend final : public Backend {
 public:
  MnnBackend(const Backend& (*self)(), const Backend& base)
      : target_{.name = "mnn",
                .title = "MNN",
                .backend = self,
                .runsFloat = true,
                .takesFreeSizes = true,
                .packsWeights = true},
        base_(base) {}

  std::string_view prefix() const override { return kPrefix; }
  std::span<const TargetInfo> targets() const override { return {&target_, 1}; }

  ModelFormat format() const override { return ModelFormat::Mnn; }
  std::string_view title() const override { return "MNN"; }
  std::string_view extension() const override { return ".mnn"; }
  bool filesAreLowered() const override { return false; }
  Result<Graph> read(const std::filesystem::path& path) const override { return readMnn(path); }
  Result<FileContents> layOut(const Graph& graph, Target, bool isAsRead) const override {
    if (isAsRead && graph.info().dataFiles.empty())
      return FileContents(std::string(graph.info().file.text()));
    return layOutMnn(graph);
  }
  std::string opaqueOptionsOf(const Graph&, const Op&) const override { return {}; }

  Result<void> lower(Rewriter& rewriter, Target target) const override {
    return lowerToMnn(rewriter, target, base_);
  }
  Result<void> fitFile(Rewriter& rewriter) const override { return mnn::fitFile(rewriter); }
  Result<void> restoreFloatWeights(Rewriter& rewriter) const override {
    return rewriter.run(floatWeightRules());
  }
  std::vector<Blocker> findBlockers(const Timeline& timeline, Target) const override {
    return mnn::findBlockers(timeline);
  }

  Op operatorOf(OpKind kind, Activation activation) const override {
    static const std::map<OpKind, OpType> kTypes{{OpKind::Relu, OpType::ReLU},
                                                 {OpKind::Relu6, OpType::ReLU6},
                                                 {OpKind::Reshape, OpType::Reshape}};
    return loweredAs(kTypes.contains(kind) ? kTypes.at(kind) : OpType::BinaryOp,
                     base_.operatorOf(kind, activation));
  }
  QuantParams fixedOutputOf(const Op& op, ElementType element) const override {
    return base_.fixedOutputOf(op, element);
  }
  std::vector<AttributeField> attributeFieldsOf(const Op& op) const override {
    return op.as<Operator>() && !op.traits().opaque ? mnn::attributeFieldsOf(*op.as<Operator>())
                                                    : std::vector<AttributeField>();
  }
  std::vector<OperandField> operandFieldsOf(const Op&) const override { return {}; }
  Result<Op> withAttribute(const Op& op, const std::string& name,
                           const edit::Setting& value) const override {
    return mnn::withAttribute(*op.as<Operator>(), name, value);
  }
  // They are ONNX's, and become MNN's when the file is written.
  const std::map<std::string, Op>& insertableOperators() const override {
    static const std::map<std::string, Op> kOperators = [] {
      std::map<std::string, Op> all;
      for (const auto& [name, route] : routes()) {
        if (name.starts_with("onnx.")) all.emplace(name.substr(5), OnnxOp{name.substr(5)});
      }
      return all;
    }();
    return kOperators;
  }

  bool hasKernel(Target, const Op&, const TensorType&) const override { return true; }
  Result<void> checkRuns(Target, const Graph& graph, const Node& node) const override {
    return mnn::checkRuns(graph, node);
  }
  Result<void> checkQuantizable(Target, const Graph& graph, const Node& node,
                                ElementType activations) const override {
    return mnn::checkQuantizable(graph, node, activations);
  }

  Engine::Loaded loadOnDevice(const Graph& graph, const ValueIds& values,
                              const DeviceOptions&) const override {
    return loadProgram(graph, values);
  }
  bool hasArithmeticTrace(const Graph& graph, const Node& node) const override {
    return node.as<Lowered>() && !node.is(OpKind::TransposedConv) &&
           base_.hasArithmeticTrace(graph, node);
  }
  Result<ArithmeticTrace> traceArithmetic(const Graph& graph, const Node& node,
                                          std::span<const Tensor> inputs, int64_t outputIndex,
                                          Rounding, const FloatOperands& floats) const override {
    return mnn::traceArithmetic(base_, graph, node, inputs, outputIndex, floats);
  }

 private:
  TargetInfo target_;
  const Backend& base_;
};

}  // namespace

std::unique_ptr<const Backend> makeBackend(const Backend& (*self)(), const Backend& base) {
  return std::make_unique<MnnBackend>(self, base);
}

}  // namespace lowerdeck::mnn
