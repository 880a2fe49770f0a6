#include "core/mnn/fit/int8_borders.h"

#include "core/mnn/file/int8_plan.h"
#include "core/mnn/fit/fitting.h"

namespace lowerdeck::mnn {
namespace {

bool spreadsScales(const Operator& op) {
  return passesScaleOn(op.type) || op.isOneOf({OpType::GatherV2, OpType::GatherND});
}

// On codes it gives the very numbers that it gives on floats.
bool isMover(const Node* node) {
  using enum OpType;
  return node && node->as<Operator>() && node->outputs.size() == 1 &&
         node->as<Operator>()->isOneOf({BroadcastTo, ConvertTensor, DepthToSpace, Permute, Reshape,
                                        SpaceToDepth, Squeeze, StridedSlice, Tile});
}

bool haveOneScale(const QuantParams& first, const QuantParams& second) {
  return first.scales == second.scales && first.zeroPoints == second.zeroPoints;
}

ValueId codesOf(const Graph& graph, ValueId floats) {
  const Node* widening = graph.producer(floats, OpKind::Dequantize);
  return widening ? widening->input(0) : floats;
}

// The scale of a float tensor that is read only as codes of one kind, or null.
const QuantParams* soleScaleOf(const Graph& graph, ValueId id) {
  const QuantParams* scale = nullptr;
  for (const NodeId user : graph.users(id)) {
    const std::optional<QuantParams>& quant = graph.type(graph.node(user).output()).quant;
    if (!graph.node(user).is(OpKind::Quantize) || (scale && *scale != quant)) return nullptr;
    scale = &quant.value();
  }
  return graph.isOutput(id) ? nullptr : scale;
}

// Whether a float operator that spreads scales has its own on all sides, and stays float with them.
bool liesBetweenScales(const Graph& graph, const Node& node) {
  const Operator& op = *node.as<Operator>();
  const QuantParams* output = soleScaleOf(graph, node.output());
  if (!output || node.outputs.size() > 1) return false;
  std::vector<const QuantParams*> inputs;
  for (const ValueId id : node.inputs) {
    if (!isFloat(graph.type(id).realElement())) continue;
    const std::optional<QuantParams>& quant = graph.type(codesOf(graph, id)).quant;
    if (!quant) return false;
    inputs.push_back(&*quant);
  }
  return !runsInInt8(op, inputs, *output);
}

// The constant has no scale, so the sum is float, and no scale spreads through it.
ValueId shielded(Fitting& fit, ValueId id) {
  return fit.binary(schema::Binary::ADD, id, fit.scalar(0));
}

// Int8ToFloat -> mover  =>  mover -> Int8ToFloat
// Int8ToFloat -> other operator that spreads scales  =>  the same, shielded
Outcome guardReader(const Graph& graph, const Node& node) {
  const auto* op = node.as<Operator>();
  const auto isWidened = [&](ValueId id) {
    return graph.type(codesOf(graph, id)).quant && !graph.type(id).quant;
  };
  if (!op || !spreadsScales(*op) || std::ranges::none_of(node.inputs, isWidened)) return noMatch();
  Fitting fit(graph, node);
  ValueIds inputs = node.inputs;
  if (isMover(&node)) {
    fit.relyOn(*graph.producer(inputs[0]));
    inputs[0] = codesOf(graph, inputs[0]);
    const ValueId moved = fit.rewrite(*op, inputs);
    fit.setQuantizationLike(moved, inputs[0]);
    fit.replace(node.output(), fit.add(Conversion{false}, {moved}));
    return fit.finish(Claim::Exact, "'{}' now moves codes.", node.name);
  }
  if (liesBetweenScales(graph, node)) return noMatch();
  for (ValueId& input : inputs) input = isWidened(input) ? shielded(fit, input) : input;
  const ValueIds results = fit.rewriteMany(*op, inputs, static_cast<int>(node.outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) fit.replace(node.outputs[i], results[i]);
  return fit.finish(Claim::Exact, "0 is added before '{}', or MNN would run it in int8.",
                    node.name);
}

// On x86 the runtime's int8 max pooling is wrong. Between unequal scales it pools in float.
Outcome poolInFloat(const Graph& graph, const Node& node) {
  const auto* op = node.as<Operator>();
  std::optional<QuantParams> quant = graph.type(node.output()).quant;
  if (!op || op->type != OpType::Pooling ||
      op->get<schema::PoolT>().type != schema::PoolType::MAXPOOL || !quant)
    return noMatch();
  Fitting fit(graph, node);
  Operator pool = *op;
  pool.givesCodes = false;
  const ValueId codes =
      fit.add(Conversion{}, {fit.rewrite(pool, {fit.add(Conversion{false}, node.inputs)})});
  quant->scales[0] *= 1 + 0x1p-20F;
  fit.setQuantization(codes, ElementType::Int8, *quant);
  fit.replace(node.output(), codes);
  return fit.finish(Claim::Rounding,
                    "'{}' gets a scale of its own, since MNN's int8 max pooling is wrong on x86.",
                    node.name);
}

// A tensor has one scale. For another, it is multiplied by 1.
Outcome requantize(const Graph& graph, const Node& node, ValueId codes) {
  Fitting fit(graph, node);
  if (codes != node.input(0)) fit.relyOn(*graph.producer(node.input(0)));
  if (haveOneScale(*graph.type(codes).quant, *graph.type(node.output()).quant))
    return fit.become(codes);
  const ValueId one = fit.constant(Tensor::scalar(int8_t{127}), "one");
  fit.setQuantization(one, ElementType::Int8, {{1.0F / 127}, {0}});
  return fit.become(fit.compute(
      Operator::of(OpType::BinaryOp, schema::BinaryOpT{{}, schema::Binary::MUL}), {codes, one}));
}

// Whether giving the node's float output a scale changes nothing but that output.
bool takesScale(const Graph& graph, const Node& node) {
  const auto* op = node.as<Operator>();
  if (!op) return true;
  if (spreadsScales(*op)) return liesBetweenScales(graph, node);
  // The int8 kernels of the others compute in float, and round once.
  const bool wouldDiffer =
      op->isOneOf({OpType::LayerNorm, OpType::PReLU, OpType::Scale}) ||
      op->get<schema::BinaryOpT>().activationType != 0 ||
      (op->isConvolution() && graph.type(node.input(1)).element != ElementType::Float32);
  const auto hasScale = [&](ValueId id) {
    return !graph.constant(id) && graph.type(codesOf(graph, id)).quant;
  };
  return !wouldDiffer || std::ranges::none_of(node.inputs, hasScale);
}

// mover -> FloatToInt8  =>  FloatToInt8 -> mover
// FloatToInt8 of a tensor that cannot take its scale  =>  the same, shielded
Outcome guardQuantize(const Graph& graph, const Node& node) {
  if (!node.is(OpKind::Quantize)) return noMatch();
  const ValueId floats = node.input(0);
  if (graph.type(codesOf(graph, floats)).quant)
    return requantize(graph, node, codesOf(graph, floats));
  const Node* producer = graph.producer(floats);
  if (soleScaleOf(graph, floats) && (!producer || takesScale(graph, *producer))) return noMatch();
  Fitting fit(graph, node);
  const bool moves =
      isMover(producer) && graph.soleUser(floats) && !graph.constant(producer->input(0));
  ValueId codes = fit.rewrite(node.op, {moves ? producer->input(0) : shielded(fit, floats)});
  fit.setQuantizationLike(codes, node.output());
  if (moves) {
    ValueIds inputs = producer->inputs;
    inputs[0] = codes;
    codes = fit.add(producer->op, inputs);
    fit.setQuantizationLike(codes, node.output());
  }
  fit.replace(node.output(), codes);
  if (moves) return fit.finish(Claim::Exact, "'{}' now moves codes.", producer->name);
  return fit.finish(Claim::Exact,
                    "0 is added to '{}', or MNN would round it for float operators too.",
                    graph.value(floats).name);
}

}  // namespace

std::vector<Rule> int8BorderRules() {
  constexpr RuleInfo kBorder{"int8-border", "Keep float apart from int8", "Border at"};
  return {{kBorder, poolInFloat}, {kBorder, guardReader}, {kBorder, guardQuantize}};
}

}  // namespace lowerdeck::mnn
