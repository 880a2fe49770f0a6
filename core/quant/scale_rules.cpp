#include "core/quant/scale_rules.h"

#include "core/kernels/reference/activations.h"
#include "core/ops/onnx/parameters.h"
#include "core/ops/tfl/quantize.h"

namespace lowerdeck {
namespace {

using tfl::Builtin;

// Padding for a maximum pool stands for minus infinity, and the lowest code does that job.
bool padsWithLowest(const Graph& graph, const Node& pad) {
  return constantScalar(graph, pad.input(2)).value_or(0) <= std::numeric_limits<float>::lowest();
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
    case Builtin::ExpandDims:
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
    case Builtin::Slice:
    case Builtin::SpaceToDepth:
    case Builtin::Split:
    case Builtin::SplitV:
    case Builtin::Squeeze:
    case Builtin::StridedSlice:
    case Builtin::Tile:
    case Builtin::Transpose:
    case Builtin::Unpack:
      return ScaleRule::Follows;
    case Builtin::PadV2:
      return padsWithLowest(graph, node) ? ScaleRule::Follows : ScaleRule::Joins;
    case Builtin::Concatenation:
    case Builtin::Maximum:
    case Builtin::Minimum:
    case Builtin::Pack:
      return ScaleRule::Joins;
    case Builtin::ArgMax:
    case Builtin::ArgMin:
    case Builtin::ShapeOf:
      return ScaleRule::None;
    default:
      return ScaleRule::Own;
  }
}

ScaleRule scaleRuleAt(const Graph& graph, const Node& node) {
  const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
  return builtin ? scaleRuleOf(graph, node, *builtin) : ScaleRule::None;
}

QuantParams fixedOutputOf(Builtin builtin, ElementType element) {
  if (element == ElementType::Int16) return {{0x1p-15F}, {0}};
  const kernels::Coding coding = builtin == Builtin::Tanh ? kernels::reference::kTanhCoding
                                                          : kernels::reference::kProbabilityCoding;
  return {{coding.scale}, {coding.zeroPoint}};
}

bool holdsActivationCodes(const TensorType& type) {
  return (type.element == ElementType::Int8 || type.element == ElementType::Int16) && type.quant &&
         !type.quant->perChannel();
}

ValueId codesBehind(const Graph& graph, ValueId id) {
  const Node* dequantize = graph.producer<tfl::Dequantize>(id);
  return dequantize && holdsActivationCodes(graph.type(dequantize->input(0))) ? dequantize->input(0)
                                                                              : ValueId::None;
}

}  // namespace lowerdeck
