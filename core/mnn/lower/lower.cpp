#include "core/mnn/lower/lower.h"

#include "core/base/text.h"
#include "core/mnn/fit/fit.h"
#include "core/mnn/lower/lowered.h"
#include "core/ops/nn/activation.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/layer_norm.h"

namespace lowerdeck::mnn {
namespace {

// Finds the operator that a node is mostly written as, by spelling it.
class RouteFinder : public Builder {
 public:
  explicit RouteFinder(const Graph& graph) : Builder(graph, "") {}

  Result<OpType> typeOf(const Node& node) {
    if (!node.is(OpKind::Quantize) && !node.is(OpKind::Dequantize))
      addMany(node.op, node.inputs, static_cast<int>(node.outputs.size()));
    if (!missing_.empty()) return fail("MNN has no {}.", missing_);
    return type_;
  }

  ValueIds addMany(const Op& op, const ValueIds& inputs, int outputCount) override {
    const auto route = routes().find(op.name());
    if (route == routes().end() && !op.as<OnnxOp>()) {
      const Result<ValueIds> results = op.spell(*this, inputs, outputCount);
      if (!results) throw OperandError(results.error().message);
      return *results;
    }
    const auto* conv = op.as<nn::Conv>();
    if (route == routes().end() || (conv && conv->window.rank() != 2)) {
      missing_ = op.typeName();
    } else if (type_ == OpType::Reshape ||
               (type_ == OpType::Permute && route->second.gives != OpType::Reshape) ||
               type_ == OpType::Cast) {
      type_ = route->second.gives;
    }
    return Builder::addMany(op, inputs, outputCount);
  }

 private:
  OpType type_ = OpType::Reshape;
  std::string missing_;
};

// Whether MNN has it as one operator, where `base` would spell it out.
bool isTakenWhole(const Graph& graph, const Node& node) {
  if (graph.type(node.output()).element != ElementType::Float32 ||
      graph.type(node.input(0)).element != ElementType::Float32)
    return false;
  if (const auto* conv = node.as<nn::ConvTranspose>()) {
    const Window& window = conv->window;
    const auto extendsLittle = [&](int axis) {
      return window.padsBefore[axis] >= 0 && -window.padsAfter[axis] < window.strides[axis];
    };
    return conv->order == AxisOrder::ChannelsLast && window.rank() == 2 && extendsLittle(0) &&
           extendsLittle(1) && graph.constant(node.input(1));
  }
  const auto isOne = [&](const char* type) { return matchOnnx(node, type) != nullptr; };
  return node.as<nn::LayerNorm>() ||
         std::ranges::any_of(std::array{"Acos", "Asin", "Atan", "Erf", "Reciprocal", "Tan"}, isOne);
}

// The clamp after a sum or a product, which `base` makes part of it.
const Node* clampAfter(const Graph& graph, const Node& node) {
  const Node* next = graph.soleUser(node.output());
  const bool fuses = matchOnnx(node, "Add") || matchOnnx(node, "Sub") || matchOnnx(node, "Mul");
  if (!fuses || (!matchOnnx(next, "Relu") && !matchOnnx(next, "Clip"))) return nullptr;
  const Result<ClampRange> range = clampRangeOf(graph, *next);
  return range && activationFor(range->low, range->high) ? next : nullptr;
}

// Copies what `base` made of some nodes, as MNN's operators.
class Lowering : public PatchBuilder {
 public:
  Lowering(const Graph& graph, const Node& node) : PatchBuilder(graph, node), node_(node) {}

  Outcome adopt(const Graph& lowered, const ValueIds& outputs) {
    std::vector<std::string> types;
    for (const Node* part : lowered.executionOrder()) {
      ValueIds inputs;
      for (const ValueId id : part->inputs) inputs.push_back(counterpartOf(lowered, id));
      const Op op = loweredAs(TRY(RouteFinder(lowered).typeOf(*part)), part->op);
      const ValueIds results = addMany(op, inputs, static_cast<int>(part->outputs.size()));
      if (part->id == node_.id) successor_ = nodes_.back().id;
      for (size_t i = 0; i < results.size(); ++i)
        setShape(keep(lowered.value(part->outputs[i]), results[i]), lowered.type(part->outputs[i]));
      if (std::ranges::count(types, op.typeName()) == 0) types.push_back(op.typeName());
    }
    for (size_t i = 0; i < outputs.size(); ++i)
      replace(outputs[i], counterpartOf(lowered, lowered.outputs()[i].value));
    return finish(Claim::Rounding, "{} on {} becomes {}.", node_.op.typeName(),
                  shapeText(graph_.shape(node_.input(0))),
                  types.empty() ? "a constant" : listText(types));
  }

 private:
  ValueId keep(const Value& model, ValueId id) {
    setName(id, model.name);
    if (model.type.quant) setQuantization(id, model.type.element, *model.type.quant);
    if (model.constant && model.derivation && graph_.findValue(model.derivation->from))
      setDerivation(id, *model.derivation);
    return copies_[model.id] = id;
  }

  ValueId counterpartOf(const Graph& lowered, ValueId id) {
    if (copies_.contains(id)) return copies_.at(id);
    const bool isOld = id == ValueId::None ||
                       (graph_.findValue(id) && graph_.constant(id) == lowered.constant(id));
    return isOld ? id : keep(lowered.value(id), constant(lowered.constant(id)));
  }

  const Node& node_;
  std::map<ValueId, ValueId> copies_;
};

Outcome lowerThrough(const Backend& base, const TargetInfo& target, const Graph& graph,
                     const Node& node) {
  const Node* clamp = clampAfter(graph, node);
  ValueIds outputs = clamp ? clamp->outputs : node.outputs;
  std::erase_if(outputs,
                [&](ValueId id) { return id == ValueId::None || graph.useCount(id) == 0; });
  if (outputs.empty()) return noMatch();
  Timeline steps(extractRegion(
      graph, clamp ? std::vector{node.id, clamp->id} : std::vector{node.id}, outputs));
  const Task task;
  Rewriter rewriter(steps, {}, task);
  TRY(base.lower(rewriter, &target));
  rewriter.finish();
  const auto isLeft = [](const Node* part) { return part->is(OpKind::None); };
  if (std::ranges::none_of(steps.result().nodes(), isLeft))
    return Lowering(graph, node).adopt(steps.result(), outputs);
  for (const Declined& declined : steps.passes().back().declined) {
    if (isLeft(&steps.result().node(declined.node)))
      return declined.invalid ? refuse("{}", declined.reason) : decline("{}", declined.reason);
  }
  return noMatch();
}

Outcome lowerNode(const Backend& base, Target target, const Graph& graph, const Node& node) {
  if (!node.traits().backend.empty() || !node.hasInput(0) || !node.bodies.empty()) return noMatch();
  if (node.output() != ValueId::None && graph.type(node.output()).ranked &&
      isTakenWhole(graph, node)) {
    const Op op = loweredAs(routes().at(node.op.name()).gives, node.op);
    PatchBuilder patch(graph, node);
    patch.replace(node.output(), patch.rewrite(op, node.inputs));
    return patch.finish(Claim::Exact, "{} on {} becomes {}.", node.op.typeName(),
                        shapeText(graph.shape(node.input(0))), op.typeName());
  }
  // For a microcontroller, a convolution over three axes goes through those over two.
  TargetInfo like = *target;
  like.microcontroller = node.as<nn::Conv>() ? node.as<nn::Conv>()->window.rank() > 2
                                             : node.as<nn::ConvTranspose>() &&
                                                   node.as<nn::ConvTranspose>()->window.rank() > 2;
  return lowerThrough(base, like, graph, node);
}

}  // namespace

Result<void> lowerToMnn(Rewriter& rewriter, Target target, const Backend& base) {
  return rewriter.run(
      {{{"lower-operator", "Lower operator", "Lower"}, [&](const Graph& graph, const Node& node) {
          return lowerNode(base, target, graph, node);
        }}});
}

}  // namespace lowerdeck::mnn
