#include "core/tflite/engine/registry.h"

namespace lowerdeck::device {
namespace {

using tfl::Builtin;

const KernelEntries& kernelEntries() {
  static const KernelEntries kEntries = [] {
    KernelEntries all;
    for (const auto family :
         {productKernels, elementwiseKernels, resamplingKernels, moverKernels, recurrentKernels})
      all.merge(family());
    return all;
  }();
  return kEntries;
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
  if (!quantized) {
    return found != kernelEntries().end() && found->second.takesReals ? found->second.prepare
                                                                      : Prepare{};
  }
  if (found == kernelEntries().end()) {
    return fail("'{}' is quantized {}, and Lowerdeck has no integer kernel for this operator.",
                quantized->name, nameOf(quantized->type.element));
  }
  // QUANTIZE, DEQUANTIZE and what only copies check their own types, as dynamic-range layers do.
  const TensorType& data = site.dataType();
  if (data.quant && !found->second.takesReals && !runsCodes(site.builtin, data.element)) {
    return fail("There is no {} kernel for this operator.", nameOf(data.element));
  }
  return found->second.prepare;
}

bool runsCodes(Builtin builtin, ElementType data) {
  using enum ElementType;
  const auto found = kernelEntries().find(builtin);
  return found != kernelEntries().end() && data != found->second.lacks &&
         (data == Int8 || data == UInt8 || data == Int16);
}

}  // namespace lowerdeck::device
