#include "core/quant/int8_form.h"

#include "core/kernels/reference/activations.h"
#include "core/ops/onnx/parameters.h"
#include "core/ops/tfl/quantize.h"
#include "core/ops/tfl/support.h"
#include "core/quant/divisors.h"
#include "core/run/device/registry.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

// Padding for a maximum pool stands for minus infinity, and the lowest code does that job.
bool padsWithLowest(const Graph& graph, const Node& pad) {
  return constantScalar(graph, pad.input(2)).value_or(0) <= std::numeric_limits<float>::lowest();
}

bool isFloat32(const Graph& graph, ValueId id) {
  return id != ValueId::None && graph.type(id).element == ElementType::Float32;
}

Result<void> checkFloatConstant(const Graph& graph, ValueId id) {
  if (id == ValueId::None || (graph.constant(id) && isFloat32(graph, id))) return {};
  return fail("It stays float: int8 needs constant float32 weights and bias, and '{}' is {}.",
              graph.value(id).name,
              graph.constant(id) ? nameOf(graph.type(id).element) : "computed at run time");
}

Result<void> checkHasElements(const Graph& graph, ValueId id) {
  const Value& value = graph.value(id);
  if (value.type.hasStaticShape() && elementCount(value.type.shape) > 0) return {};
  return fail("It stays float: '{}' has shape {}, and int8 needs a fixed shape with elements.",
              value.name, shapeText(value.type.shape));
}

bool computesInFloat(const Graph& graph, const Node& node) {
  return !node.as<tfl::Quantize>() &&
         std::ranges::any_of(node.inputs, [&](ValueId id) { return isFloat32(graph, id); });
}

Result<Int8Form> int8FormOf(const Graph& graph, const Node& node, Target target) {
  const std::optional<Builtin> builtin = tfl::builtinOf(node.op);
  if (builtin && !tfl::hasInt8Kernel(target, *builtin)) {
    return fail("It stays float: {} has no int8 kernel for {}.", tfl::runtimeNameOf(target),
                tfl::nameOf(*builtin));
  }
  if (!builtin || !device::runsInt8(*builtin)) {
    return fail("It stays float: Lowerdeck has no int8 kernel for {} to check the result with.",
                builtin ? tfl::nameOf(*builtin) : node.op.name());
  }

  Int8Form form{*builtin, scaleRuleOf(graph, node, *builtin), {}, device::filterLayoutOf(node.op)};
  if (form.filters) {
    TRY(checkFloatConstant(graph, node.input(device::FilterLayout::kFilters)));
    TRY(checkFloatConstant(graph, node.input(form.filters->bias)));
    form.dataInputs = {form.filters->data};
  } else {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (isFloat32(graph, node.input(i))) form.dataInputs.push_back(i);
    }
  }
  for (const size_t input : form.dataInputs) TRY(checkHasElements(graph, node.input(input)));
  TRY(checkHasElements(graph, node.output()));
  return form;
}

}  // namespace

ScaleRule scaleRuleOf(const Graph& graph, const Node& node, Builtin builtin) {
  switch (builtin) {
    case Builtin::Logistic:
    case Builtin::Softmax:
    case Builtin::Tanh:
      return ScaleRule::Fixed;
    case Builtin::AveragePool2D:
    case Builtin::BroadcastTo:
    case Builtin::DepthToSpace:
    case Builtin::Gather:
    case Builtin::MaxPool2D:
    case Builtin::MirrorPad:
    case Builtin::Pad:
    case Builtin::ReduceMax:
    case Builtin::ReduceMin:
    case Builtin::Relu6:
    case Builtin::Reshape:
    case Builtin::ResizeBilinear:
    case Builtin::ResizeNearestNeighbor:
    case Builtin::SpaceToDepth:
    case Builtin::StridedSlice:
    case Builtin::Tile:
    case Builtin::Transpose:
      return ScaleRule::Follows;
    case Builtin::PadV2:
      return padsWithLowest(graph, node) ? ScaleRule::Follows : ScaleRule::Joins;
    case Builtin::Concatenation:
    case Builtin::Maximum:
    case Builtin::Minimum:
      return ScaleRule::Joins;
    case Builtin::ArgMax:
    case Builtin::ArgMin:
      return ScaleRule::None;
    default:
      return ScaleRule::Own;
  }
}

QuantParams fixedOutputOf(Builtin builtin) {
  const kernels::Coding coding = builtin == Builtin::Tanh ? kernels::reference::kTanhCoding
                                                          : kernels::reference::kProbabilityCoding;
  return {{coding.scale}, {coding.zeroPoint}};
}

std::vector<FloatNode> floatNodesOf(const Graph& graph, Target target) {
  const std::unordered_map<NodeId, const Node*> divisors = findDivisorNodes(graph);
  std::vector<FloatNode> nodes;
  for (const Node* node : graph.executionOrder()) {
    if (!computesInFloat(graph, *node)) continue;
    Result<Int8Form> form = int8FormOf(graph, *node, target);
    if (form && divisors.contains(node->id)) {
      form = fail("It stays float: int8 would round small results to 0, and '{}' is infinite at 0.",
                  divisors.at(node->id)->name);
    }
    nodes.push_back({node, std::move(form)});
  }
  return nodes;
}

ValueId codesBehind(const Graph& graph, ValueId id) {
  const Node* dequantize = graph.producer<tfl::Dequantize>(id);
  if (!dequantize) return ValueId::None;
  const TensorType& type = graph.type(dequantize->input(0));
  const bool suits = type.element == ElementType::Int8 && type.quant && !type.quant->perChannel();
  return suits ? dequantize->input(0) : ValueId::None;
}

}  // namespace lowerdeck
