// The runtime's formulas, spelled in ONNX on plain integers. Sums of products of codes are whole
// numbers, which float32 holds exactly up to 2^24.

#include "core/mnn/engine/engine.h"

#include <mutex>

#include "core/graph/patch.h"
#include "core/mnn/engine/rescaling.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/raise/raise.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/real_constant.h"

namespace lowerdeck::mnn {
namespace {

// A node with quantized operands, whose values no longer say what their codes mean.
struct OnCodes {
  Op op;
  std::vector<std::optional<Value>> operands;
  Types results;

  std::string name() const { return op.name(); }
  OpDescription describe(const Operands&) const { return {}; }
  Result<Types> infer(const Operands&, int) const { return results; }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    if (const auto* conv = op.as<nn::Conv>(); conv && isIntegerLayer())
      return ValueIds{spellLayer(builder, *conv, inputs[0],
                                 conv->groups > 1 && conv->groups == results[0].shape[1])};
    if (const auto* dense = op.as<nn::Dense>(); dense && isIntegerLayer())
      return ValueIds{spellLayer(builder, *dense, inputs[0], false)};
    ValueIds reals = inputs;
    for (size_t i = 0; i < reals.size(); ++i) {
      if (!operands[i] || !operands[i]->type.quant) continue;
      const TensorType& type = operands[i]->type;
      reals[i] = operands[i]->constant
                     ? builder.constant(realConstant(operands[i]->constant, type))
                     : stepsOf(builder, inputs[i], type.quant->scale(), type.quant->zeroPoint());
    }
    ValueIds outputs =
        op.traits().backend.empty() ? builder.addMany(op, reals, outputCount) : reals;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (const auto& quant = results[i].quant) {
        const ValueId steps =
            addOnnx(builder, "Mul", {outputs[i], builder.scalar(1 / quant->scale())});
        outputs[i] = roundedExactly(
            builder,
            addOnnx(builder, "Add",
                    {steps, builder.scalar(static_cast<double>(quant->zeroPoint()))}),
            quant->codesIn(ElementType::Int8));
      }
    }
    return outputs;
  }

 private:
  bool isIntegerLayer() const {
    const TensorType& weights = operands[1]->type;
    return operands[0]->type.quant && results[0].quant && operands[1]->constant && weights.quant &&
           !weights.quant->inBlocks() &&
           (operands.size() < 3 || !operands[2] || operands[2]->constant);
  }

  static ValueId stepsOf(Builder& builder, ValueId codes, float scale, int64_t zeroPoint) {
    return addOnnx(builder, "DequantizeLinear",
                   {codes, builder.scalar(scale),
                    builder.scalar(static_cast<double>(zeroPoint), ElementType::Int8)});
  }

  // Pixels often fall on ties, or a last place beside them.
  static ValueId roundedExactly(Builder& builder, ValueId steps, IntegerRange range) {
    const ValueId held = addOnnx(builder, "Clip",
                                 {steps, builder.scalar(static_cast<double>(range.min)),
                                  builder.scalar(static_cast<double>(range.max))});
    const ValueId half =
        addOnnx(builder, "Mul", {addOnnx(builder, "Sign", {held}), builder.scalar(0.5)});
    return addCast(builder, addOnnx(builder, "Add", {held, half}), ElementType::Int8);
  }

  // Quicker: QuantizeLinear rounds ties to even, and a scale just below 1 moves them away from
  // zero.
  static ValueId rounded(Builder& builder, ValueId steps, IntegerRange range) {
    const auto code = [&](int64_t number) {
      return builder.scalar(static_cast<double>(number), ElementType::Int8);
    };
    const ValueId codes =
        addOnnx(builder, "QuantizeLinear", {steps, builder.scalar(1 - 0x1p-24), code(0)});
    return range == rangeOf(ElementType::Int8)
               ? codes
               : addOnnx(builder, "Clip", {codes, code(range.min), code(range.max)});
  }

  template <class Layer>
  ValueId spellLayer(Builder& builder, Layer layer, ValueId data, bool isDepthwise) const {
    const Activation clamp = std::exchange(layer.activation, Activation::None);
    const QuantParams& input = *operands[0]->type.quant;
    TensorType weights = operands[1]->type;
    const Value* bias = operands.size() > 2 && operands[2] ? &*operands[2] : nullptr;
    const Rescaling rescaling =
        rescalingOf(input, *weights.quant, bias, *results[0].quant, weights.shape[0], isDepthwise);
    std::ranges::fill(weights.quant->scales, 1);
    ValueId sums =
        builder.add(layer, {stepsOf(builder, data, 1, input.zeroPoint()),
                            builder.constant(realConstant(operands[1]->constant, weights))});
    Shape alongChannels(weights.rank() - 1, 1);
    alongChannels[0] = weights.shape[0];
    const auto apply = [&](const char* type, const std::vector<float>& numbers) {
      sums = addOnnx(builder, type, {sums, builder.constant(Tensor::of(alongChannels, numbers))});
    };
    if (isDepthwise) apply("Add", rescaling.before);
    apply("Mul", rescaling.factors);
    if (!isDepthwise) apply("Add", rescaling.after);
    return rounded(builder, sums, codesWithin(*results[0].quant, clamp));
  }
};

Graph onPlainIntegers(const Graph& graph) {
  GraphParts parts{.inputs = graph.inputs(), .outputs = graph.outputs(), .ids = graph.ids()};
  for (const Value* value : graph.values()) parts.values.emplace_back(*value).type.quant.reset();
  for (const Node* original : graph.nodes()) {
    Node& node = parts.nodes.emplace_back(*original);
    OnCodes coded{node.op};
    bool hasCodes = false;
    for (const Value* operand : graph.operands(node)) {
      coded.operands.push_back(operand ? std::optional(*operand) : std::nullopt);
      hasCodes |= operand && operand->type.quant;
    }
    for (const ValueId id : node.outputs) {
      coded.results.push_back(id == ValueId::None ? TensorType() : graph.type(id));
      hasCodes |= coded.results.back().quant.has_value();
    }
    const bool onlyMoves = (matchOnnx(node, "Transpose") || matchOnnx(node, "Reshape")) &&
                           coded.results[0].quant == graph.type(node.input(0)).quant;
    if (hasCodes && !onlyMoves && node.bodies.empty()) node.op = std::move(coded);
  }
  return Graph(std::move(parts));
}

// It gives `values`, in their order.
Result<Engine> engineOf(const Graph& graph, const ValueIds& values) {
  Patch ports{.inputs = graph.inputs(), .outputs = std::vector<Port>(), .ids = graph.ids()};
  for (Port& port : *ports.inputs) port.permutation = {};
  for (const ValueId id : values) ports.outputs->push_back({.value = id});
  return floatEngine(onPlainIntegers(TRY(raised(graph.apply(ports), {.keepsMerged = true}))));
}

class MnnProgram final : public Engine::Program {
 public:
  MnnProgram(Graph graph, ValueIds values, Engine whole)
      : graph_(std::move(graph)), values_(std::move(values)), whole_(std::move(whole)) {}

  Result<void> run(std::span<const Tensor> inputs, const Engine::Observer& show) const override {
    const std::vector<Tensor> results = TRY(whole_.run(inputs));
    for (size_t i = 0; i < results.size(); ++i) TRY(show(values_[i], results[i]));
    return {};
  }

  Result<std::vector<Tensor>> runNode(NodeId id, std::span<const Tensor> inputs) const override {
    const Node& node = graph_.node(id);
    const Graph region = extractRegion(graph_, {&id, 1}, node.outputs);
    std::vector<Tensor> given;
    for (const Port& port : region.inputs())
      given.push_back(inputs[std::ranges::find(node.inputs, port.value) - node.inputs.begin()]);
    std::unique_lock lock(mutex_);
    if (!alone_.contains(id)) {
      Engine engine = TRY(engineOf(region, node.outputs));
      alone_.emplace(id, std::move(engine));
    }
    const Engine& engine = alone_.at(id);
    lock.unlock();
    return engine.run(given);
  }

 private:
  Graph graph_;
  ValueIds values_;
  Engine whole_;
  mutable std::mutex mutex_;
  mutable std::map<NodeId, Engine> alone_;
};

}  // namespace

Engine::Loaded loadProgram(const Graph& graph, const ValueIds& values) {
  return std::make_shared<const MnnProgram>(graph, values, TRY(engineOf(graph, values)));
}

}  // namespace lowerdeck::mnn
