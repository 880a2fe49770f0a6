#include <cmath>

#include "core/kernels/reference/lstm.h"
#include "core/kernels/storage.h"
#include "core/tensor/movement.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/lstm.h"

namespace lowerdeck::device {
namespace {

namespace reference = kernels::reference;
using tfl::SequenceLstm;

Result<Tensor> lstmConstant(const Site& site, size_t input, ElementType type) {
  const Value& value = site.graph.value(site.node.input(input));
  TRY(checkElement(value, {type}));
  if (!value.constant) {
    return fail("'{}' is computed at run time; expected a constant.", value.name);
  }
  return value.constant.load();
}

Result<reference::LstmWeights> lstmWeightsOf(const Site& site, size_t input) {
  const Tensor codes = TRY(lstmConstant(site, input, ElementType::Int8));
  const float scale = TRY(codingOf(site.graph.value(site.node.input(input)))).scale;
  return reference::LstmWeights{kernels::centered(codes, *site.type(input).quant), scale};
}

Result<float> cellScaleOf(const Site& site) {
  const Value& cell = site.graph.value(site.node.input(SequenceLstm::kCellState));
  TRY(checkElement(cell, {ElementType::Int16}));
  const float scale = TRY(codingOf(cell)).scale;
  if (std::abs(std::remainder(std::log2(scale), 1.0F)) < 1e-3F) return scale;
  return fail("'{}' has scale {}; expected a power of two.", cell.name, scale);
}

Result<reference::Lstm> lstmOf(const Site& site) {
  reference::Lstm lstm;
  lstm.inputScale = TRY(site.coding(0)).scale;
  TRY(site.outputCoding());
  lstm.hidden = TRY(site.coding(SequenceLstm::kHiddenState));
  lstm.cellScale = TRY(cellScaleOf(site));
  lstm.cellClip = site.op<SequenceLstm>().cellClip;
  lstm.rounding = site.rounding;
  const bool wide = lstm.hidden.type == ElementType::Int16;
  for (size_t i = 0; i < SequenceLstm::kGates; ++i) {
    reference::LstmGate& gate = lstm.gates[i];
    gate.fromInput = TRY(lstmWeightsOf(site, SequenceLstm::kInputWeights + i));
    gate.fromHidden = TRY(lstmWeightsOf(site, SequenceLstm::kRecurrentWeights + i));
    gate.bias = TRY(lstmConstant(site, SequenceLstm::kBiases + i,
                                 wide ? ElementType::Int64 : ElementType::Int32))
                    .toInts();
    const float largest =
        std::max(lstm.inputScale * gate.fromInput.scale, lstm.hidden.scale * gate.fromHidden.scale);
    // The gates count steps of 2^-12.
    if (wide && largest >= std::ldexp(1.0F, kernels::kLargestWideShift - 13)) {
      return fail("The scales of its inputs and weights are too large for its gates.");
    }
  }
  return lstm;
}

Result<Kernel> prepareLstm(const Site& site) {
  const reference::Lstm lstm = TRY(lstmOf(site));
  const Permutation batchFirst =
      site.op<SequenceLstm>().timeMajor ? Permutation{1, 0, 2} : Permutation{0, 1, 2};
  const Shape shape = permuted(site.outputShape(), batchFirst);
  return Kernel{[=, quant = *site.type(0).quant](Inputs inputs) {
    const std::vector<int16_t> input = kernels::centered(transpose(inputs[0], batchFirst), quant);
    std::vector<int32_t> output(elementCount(shape));
    const size_t sequences = shape[0];
    const size_t inputSize = input.size() / sequences;
    const size_t outputSize = output.size() / sequences;
    for (size_t i = 0; i < sequences; ++i) {
      reference::runLstm(lstm, std::span(input).subspan(i * inputSize, inputSize),
                         std::span(output).subspan(i * outputSize, outputSize));
    }
    return transpose(kernels::narrowed(output, lstm.hidden.type, shape), batchFirst);
  }};
}

}  // namespace

KernelEntries recurrentKernels() {
  return {
      {tfl::Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM,
       {.prepare = prepareLstm, .lacks = ElementType::UInt8}},
  };
}

}  // namespace lowerdeck::device
