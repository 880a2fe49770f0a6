#include "core/kernels/fast/arg_max.h"
#include "core/kernels/fast/arithmetic.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/binary.h"

namespace lowerdeck::device {
namespace {

bool hasOnlyFloats(const Site& site) {
  const auto isFloat32 = [&](ValueId id) {
    return site.graph.type(id).element == ElementType::Float32;
  };
  return std::ranges::all_of(site.node.reads(), isFloat32) && isFloat32(site.node.output());
}

kernels::fast::Kernel argMaxShortcutOf(const Site& site) {
  const Result<Ints> axis = site.ints(1);
  const ElementType indices = site.outputType().element;
  if (!axis || !codingOf(site.graph.value(site.node.input(0))) ||
      (indices != ElementType::Int32 && indices != ElementType::Int64) ||
      (*axis != Ints{-1} && *axis != Ints{site.type(0).rank() - 1})) {
    return {};
  }
  return kernels::fast::argMax(site.type(0).element, site.outputSize(), site.shape(0).back(),
                               indices);
}

}  // namespace

kernels::fast::Kernel shortcutOf(const Site& site) {
  using kernels::fast::FloatOperation;
  if (site.node.outputs.size() != 1 || site.outputSize() == 0) return {};
  // It sums in another order than the float engine, so both sets of kernels use it, to stay equal.
  if (site.builtin == tfl::Builtin::MEAN) return floatMeanOf(site);
  if (!site.wantsFast()) return {};
  if (site.builtin == tfl::Builtin::ARG_MAX) return argMaxShortcutOf(site);
  if (!hasOnlyFloats(site)) return {};
  const auto binary = [&](FloatOperation operation) {
    return kernels::fast::binary(operation, site.shape(0), site.shape(1),
                                 boundsOf(site.op<tfl::Binary>().activation), site.outputShape());
  };
  switch (site.builtin) {
    case tfl::Builtin::ADD:
      return binary(FloatOperation::Add);
    case tfl::Builtin::SUB:
      return binary(FloatOperation::Subtract);
    case tfl::Builtin::MUL:
      return binary(FloatOperation::Multiply);
    case tfl::Builtin::RSQRT:
      return kernels::fast::reciprocalRoot(site.outputSize());
    case tfl::Builtin::RELU:
      return kernels::fast::clamp(boundsOf(Activation::Relu), site.outputSize());
    case tfl::Builtin::RELU6:
      return kernels::fast::clamp(boundsOf(Activation::Relu6), site.outputSize());
    default:
      return floatSlicesOf(site);
  }
}

}  // namespace lowerdeck::device
