#include "core/run/device/registry.h"

#include <map>

namespace lowerdeck::device {
namespace {

using tfl::Builtin;

struct KernelEntry {
  Prepare prepare = nullptr;  // Null where the float engine's answer on codes is exact.
  bool takesReals = false;    // It also runs nodes that have nothing quantized.
};

const std::map<Builtin, KernelEntry>& kernelEntries() {
  static const std::map<Builtin, KernelEntry> entries = {
      {Builtin::Conv2D, {prepareConv, true}},
      {Builtin::DepthwiseConv2D, {prepareDepthwiseConv, true}},
      {Builtin::TransposeConv, {prepareTransposeConv}},
      {Builtin::FullyConnected, {prepareFullyConnected}},
      {Builtin::BatchMatMul, {prepareBatchMatMul}},

      {Builtin::Add, {prepareBinary}},
      {Builtin::Sub, {prepareBinary}},
      {Builtin::Mul, {prepareBinary}},
      {Builtin::SquaredDifference, {prepareBinary}},
      {Builtin::Maximum, {prepareBinary}},
      {Builtin::Minimum, {prepareBinary}},
      {Builtin::Prelu, {prepareBinary}},
      {Builtin::Relu, {prepareActivation}},
      {Builtin::Relu6, {prepareActivation}},
      {Builtin::LeakyRelu, {prepareActivation}},
      {Builtin::HardSwish, {prepareActivation}},
      {Builtin::Logistic, {prepareActivation}},
      {Builtin::Tanh, {prepareActivation}},
      {Builtin::Softmax, {prepareSoftmax}},
      {Builtin::Quantize, {prepareQuantize, true}},
      {Builtin::Dequantize, {prepareDequantize, true}},

      {Builtin::AveragePool2D, {preparePool}},
      {Builtin::MaxPool2D, {preparePool}},
      {Builtin::Mean, {prepareReduce}},
      {Builtin::Sum, {prepareReduce}},
      {Builtin::ReduceMax, {prepareReduce}},
      {Builtin::ReduceMin, {prepareReduce}},
      {Builtin::ResizeBilinear, {prepareResize}},
      {Builtin::ResizeNearestNeighbor, {prepareResize}},
      {Builtin::ArgMax, {}},
      {Builtin::ArgMin, {}},

      {Builtin::Reshape, {prepareReshape, true}},
      {Builtin::Transpose, {prepareTranspose, true}},
      {Builtin::Concatenation, {prepareConcatenation, true}},
      {Builtin::Pad, {preparePad, true}},
      {Builtin::PadV2, {preparePad, true}},
      {Builtin::MirrorPad, {prepareMirrorPad, true}},
      {Builtin::StridedSlice, {prepareStridedSlice, true}},
      {Builtin::Gather, {prepareGather, true}},
      {Builtin::Tile, {prepareTile, true}},
      {Builtin::BroadcastTo, {prepareBroadcastTo, true}},
      {Builtin::DepthToSpace, {prepareBlockMove, true}},
      {Builtin::SpaceToDepth, {prepareBlockMove, true}},
  };
  return entries;
}

const Value* firstQuantized(const Site& site) {
  for (const ValueIds* ids : {&site.node.inputs, &site.node.outputs}) {
    for (const ValueId id : *ids) {
      if (id != ValueId::None && site.graph.type(id).quant) return &site.graph.value(id);
    }
  }
  return nullptr;
}

}  // namespace

Result<Prepare> chooseKernel(const Site& site) {
  const Value* quantized = firstQuantized(site);
  const auto found = kernelEntries().find(site.builtin);
  if (found != kernelEntries().end() && (quantized || found->second.takesReals)) {
    return found->second.prepare;
  }
  if (!quantized) return Prepare{};
  return fail("'{}' is quantized {}, and Lowerdeck has no integer kernel for this operator.",
              quantized->name, nameOf(quantized->type.element));
}

bool runsInt8(Builtin builtin) { return kernelEntries().contains(builtin); }

}  // namespace lowerdeck::device
