#include "core/raise/raiser.h"

#include <ranges>

#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/dense.h"
#include "core/ops/nn/if.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/pool.h"
#include "core/ops/nn/scale.h"

namespace lowerdeck {
namespace {

// The axes of the stored tensor that these axes of the view are.
Ints storedAxes(Ints axes, const Permutation& view) {
  for (int64_t& axis : axes) {
    const Result<int64_t> known = normalizeAxis(axis, std::ssize(view));
    if (!known) throw OperandError(known.error().message);
    axis = view[*known];
  }
  return axes;
}

// What is left of the view when these stored axes are dropped.
Permutation withoutAxes(Permutation view, const Ints& dropped) {
  std::erase_if(view, [&](int64_t axis) { return std::ranges::count(dropped, axis) > 0; });
  for (int64_t& axis : view) {
    axis -= std::ranges::count_if(dropped, [kept = axis](int64_t other) { return other < kept; });
  }
  return view;
}

bool onlyRearranges(const Node* node) {
  return matchOnnx(node, "Transpose") || matchOnnx(node, "Reshape");
}

}  // namespace

bool convertsCodes(const Op& op, const Operands& operands) {
  return op.traits().kind == OpKind::Quantize ||
         (op.traits().kind == OpKind::Dequantize && operands.at(0)->type.quant);
}

Raiser::View Raiser::viewOf(ValueId id) {
  const Node* node = producer(id);
  const OnnxOp* transpose = matchOnnx(node, "Transpose");
  if (!transpose || transpose->getInts("perm").empty() || !type(node->input(0)).ranked)
    return {id, identityPermutation(type(id).rank())};
  if (graph_.findValue(id)) relyOn(*node);
  return {node->input(0), transpose->getInts("perm")};
}

// Float16 weights are read through a Cast.
bool Raiser::isConstant(ValueId id) const {
  const Node* node = producer(id);
  return static_cast<bool>(value(matchOnnx(node, "Cast") ? node->input(0) : id).constant);
}

ValueId Raiser::transposedConstantOf(ValueId id, const Shape& shape,
                                     const Permutation& permutation) {
  if (const Node* cast = producer(id)) {
    if (graph_.findValue(id)) relyOn(*cast);
    const Op op = cast->op;
    return Builder::addMany(op, {transposedConstantOf(cast->input(0), shape, permutation)}, 1)[0];
  }
  if (!graph_.findValue(id) || shape != this->shape(id))
    return transposedConstant(reshapedConstant(id, shape), permutation);
  ValueId& known = shared_.try_emplace({id, permutation}, ValueId::None).first->second;
  const Value* earlier = graph_.findValue(known);
  if (!earlier || !earlier->derivation || earlier->derivation->from != id)
    known = transposedConstant(id, permutation);
  return known;
}

ValueId Raiser::transposed(ValueId id, const Permutation& permutation) {
  if (isIdentity(permutation)) return id;
  if (isConstant(id))
    return transposedConstantOf(id, paddedToRank(shape(id), std::ssize(permutation)), permutation);
  const View view = viewOf(id);
  const Permutation both = type(id).ranked ? permuted(view.permutation, permutation) : permutation;
  if (isIdentity(both)) return view.stored;
  const std::span<const NodeId> users =
      graph_.findValue(view.stored) ? graph_.users(view.stored) : std::span<const NodeId>();
  for (const NodeId user : std::views::reverse(users)) {
    const OnnxOp* other = matchOnnx(graph_.node(user), "Transpose");
    if (!other || other->getInts("perm") != both) continue;
    relyOn(graph_.node(user));
    return graph_.node(user).output();
  }
  const ValueId moved =
      Builder::addMany(OnnxOp{"Transpose", {{"perm", both}}}, {view.stored}, 1)[0];
  setQuantizationLike(moved, view.stored);
  return moved;
}

template <class T>
Raiser::Call Raiser::channelsFirst(T layer, ValueIds inputs) {
  if (std::exchange(layer.order, AxisOrder::ChannelsFirst) == AxisOrder::ChannelsFirst)
    return {layer, inputs};
  const int64_t rank = type(inputs[0]).rank();
  for (ValueId& input : inputs | std::views::take(2))
    input = transposed(input, toChannelsFirst(rank));
  return {layer, inputs, toChannelsLast(rank)};
}

// For operators whose inputs all line up: they take the order in which the largest one is stored.
Raiser::Call Raiser::inOrderOfLargest(const Op& op, const ValueIds& inputs) {
  Call call{op, inputs};
  int64_t rank = 0;
  for (const Value* operand : operandsOf(inputs))
    rank = std::max(rank, operand ? operand->type.rank() : 0);
  const auto isScalar = [&](ValueId id) {
    return id == ValueId::None || (type(id).ranked && shape(id).empty());
  };
  int64_t largest = -1;
  for (const ValueId input : inputs) {
    if (isScalar(input) || isConstant(input)) continue;
    if (type(input).rank() != rank) return {op, inputs};
    const Permutation order = viewOf(input).permutation;
    const int64_t weight = 2 * type(input).sizeOrZero() + (isIdentity(order) ? 0 : 1);
    if (weight > largest) std::tie(largest, call.after) = std::pair(weight, order);
  }
  if (isIdentity(call.after)) return {op, inputs};
  for (ValueId& input : call.inputs) {
    if (!isScalar(input)) input = transposed(input, inverseOf(call.after));
  }
  if (const auto* norm = op.as<nn::LayerNorm>()) {
    Ints axes = storedAxes(norm->axes, call.after);
    std::ranges::sort(axes);
    call.op = nn::LayerNorm{axes, norm->epsilon};
  } else if (const auto* concat = op.as<OnnxOp>(); concat && concat->type == "Concat") {
    call.op = OnnxOp{"Concat", {{"axis", storedAxes({concat->getInt("axis", 0)}, call.after)[0]}}};
  }
  return call;
}

// For operators that name axes of their first input: they name the stored ones instead.
Raiser::Call Raiser::onStoredAxes(const OnnxOp& given, const ValueIds& inputs) {
  const auto [stored, view] = viewOf(inputs[0]);
  if (isIdentity(view)) return {given, inputs};
  OnnxOp op = given;
  Call call{op, inputs, view};
  const auto listed = [&](size_t i) {
    const bool isListed =
        i < inputs.size() && inputs[i] != ValueId::None && value(inputs[i]).constant;
    return isListed ? value(inputs[i]).constant.load().toInts() : Ints();
  };
  Permutation moved = view;
  std::erase_if(moved, [&, data = stored](int64_t axis) { return shape(data)[axis] == 1; });
  Ints axes;
  if (op.type.ends_with("Softmax") || op.type == "Split" || op.type.starts_with("Arg") ||
      (op.type == "Gather" && type(inputs[1]).rank() == 1)) {
    axes = storedAxes({op.getInt("axis", op.type.ends_with("Softmax") ? -1 : 0)}, view);
    op.set({"axis", axes[0]});
  } else if (const size_t at = op.type == "Slice" ? 3 : 1;
             (at == 3 || op.type.starts_with("Reduce")) && !listed(at).empty()) {
    axes = storedAxes(listed(at), view);
    call.inputs[at] = int64s(axes, "axes");
  } else if (op.type == "Pad" && listed(1).size() == 2 * view.size() && inputs.size() < 4) {
    Permutation twice = inverseOf(view);
    for (const int64_t axis : inverseOf(view)) twice.push_back(axis + std::ssize(view));
    call.inputs[1] = int64s(permuted(listed(1), twice), "pads");
  } else if (op.type == "Reshape" && std::ranges::is_sorted(moved) && !listed(1).empty() &&
             std::ranges::count(listed(1), 0) == 0) {
    call.after = {};
  } else {
    return {given, inputs};
  }
  if (op.getInt("keepdims", 1) == 0) call.after = withoutAxes(view, axes);
  call.op = op;
  call.inputs[0] = stored;
  return call;
}

// Nothing for an operator that is to be spelled in others.
std::optional<Raiser::Call> Raiser::callFor(const Op& op, const ValueIds& inputs) {
  if (const auto* onnx = op.as<OnnxOp>(); onnx && !isOutdated(*onnx)) {
    if (isElementwise(*onnx) || onnx->type == "Concat") return inOrderOfLargest(op, inputs);
    return inputs.empty() ? Call{op} : onStoredAxes(*onnx, inputs);
  }
  if (convertsCodes(op, operandsOf(inputs))) return inOrderOfLargest(op, inputs);
  if (op.traits().branches) return Call{nn::If{}, inputs};
  if (!keepsMerged_) return std::nullopt;
  if (const auto* conv = op.as<nn::Conv>()) return channelsFirst(*conv, inputs);
  if (const auto* conv = op.as<nn::ConvTranspose>()) return channelsFirst(*conv, inputs);
  if (const auto* pool = op.as<nn::Pool>()) return channelsFirst(*pool, inputs);
  if (op.as<nn::LayerNorm>()) return inOrderOfLargest(op, inputs);
  if (op.as<nn::Dense>() || op.as<nn::Scale>()) return Call{op, inputs};
  return std::nullopt;
}

ValueIds Raiser::addMany(const Op& op, const ValueIds& inputs, int outputCount) {
  if (const auto* onnx = op.as<OnnxOp>();
      onnx && onnx->type == "Transpose" && onnx->find<Ints>("perm")) {
    return {transposed(inputs[0], onnx->getInts("perm"))};
  }
  const std::optional<Call> call = callFor(op, inputs);
  if (!call) {
    const Result<ValueIds> outputs = op.spell(*this, inputs, outputCount);
    if (!outputs) throw OperandError(outputs.error().message);
    return *outputs;
  }
  ValueIds outputs = Builder::addMany(call->op, call->inputs, outputCount);
  // The node's name goes to the first part that does its own work.
  if (successor_ == NodeId::None && !onlyRearranges(&nodes_.back()) &&
      !nodes_.back().is(OpKind::Dequantize))
    successor_ = nodes_.back().id;
  for (ValueId& output : outputs) output = transposed(output, call->after);
  return outputs;
}

void Raiser::standFor(ValueId old, ValueId result) {
  const Value& was = graph_.value(old);
  Permutation order;
  for (ValueId id = result; !graph_.findValue(id) && producer(id); id = producer(id)->input(0)) {
    setQuantizationLike(id, old);
    if (id != result && type(id) == permuted(was.type, order)) {
      setName(id, was.name);
      setDerivation(id, {old, order});
    }
    if (!onlyRearranges(producer(id))) break;
    order = inverseOf(producer(id)->as<OnnxOp>()->getInts("perm"));
  }
  replace(old, result);
}

std::vector<std::string> Raiser::operatorsMade() const {
  std::vector<std::string> types;
  for (const Node& node : nodes_) {
    const std::string type = node.op.typeName();
    if (type != "Transpose" && std::ranges::count(types, type) == 0) types.push_back(type);
  }
  return types;
}

}  // namespace lowerdeck
