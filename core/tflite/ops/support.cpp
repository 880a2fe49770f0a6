#include "core/tflite/ops/support.h"

#include <algorithm>
#include <limits>
#include <map>

#include "core/tflite/ops/operator_table.h"
#include "core/tflite/ops/weight_support.h"

namespace lowerdeck::tfl {
namespace {

KernelSupport kernelOf(Target target, Builtin builtin) {
  if (builtin == Builtin::CUSTOM && isMediaTeks(target)) return {kInt8Codes};
  if (target->hasNpu && isSteepCurve(builtin)) return rowOf(builtin).litert;
  return target->microcontroller ? rowOf(builtin).micro : rowOf(builtin).litert;
}

unsigned typeSetOf(const TensorType& type) {
  using enum ElementType;
  if (type.quant) {
    if (type.element == Int8) return kInt8Codes;
    if (type.element == Int16) return kInt16Codes;
    return type.element == UInt8 ? kUInt8Codes : kNoKernel;
  }
  static const std::map<ElementType, unsigned> sets{
      {Float32, kFloat},
      {Int32, kInt32},
      {Int64, kInt64},
      {Bool, kBool},
      {Int8, kInt8},
      {UInt8, kUInt8},
      {Int16, kInt16},
      {Float16, kOtherNumbers},
      {Float64, kOtherNumbers},
      {UInt16, kOtherNumbers},
      {UInt32, kOtherNumbers},
  };
  const auto found = sets.find(type.element);
  return found == sets.end() ? kNoKernel : found->second;
}

std::string storageText(const TensorType& type) {
  return (type.quant ? "quantized " : "") + nameOf(type.element);
}

// The types of results and indices, which the data's type does not settle.
Result<void> checkOtherTypes(Target target, Builtin builtin, const Operands& inputs,
                             const TensorType& output) {
  const bool micro = target->microcontroller;
  const bool findsIndex = builtin == Builtin::ARG_MAX || builtin == Builtin::ARG_MIN;
  const bool cannotCast =
      !hasKernel(target, Builtin::CAST, output) || (micro && output.element == ElementType::Bool);
  if ((builtin == Builtin::CAST && cannotCast) ||
      (micro && findsIndex && output.element != ElementType::Int32)) {
    return fail("{}'s {} cannot give {}.", target->title, nameOf(builtin), storageText(output));
  }
  const bool gathers = builtin == Builtin::GATHER || builtin == Builtin::GATHER_ND;
  if (micro && gathers && inputs[1]->type.element != ElementType::Int32) {
    return fail("{}'s {} needs int32 indices, not {}.", target->title, nameOf(builtin),
                nameOf(inputs[1]->type.element));
  }
  return {};
}

}  // namespace

bool hasKernel(Target target, Builtin builtin, const TensorType& data) {
  return (kernelOf(target, builtin).types & typeSetOf(data)) != 0;
}

bool hasFloatKernel(Target target, Builtin builtin) {
  return (kernelOf(target, builtin).types & kFloat) != 0;
}

int64_t maxRank(Target target, Builtin builtin) { return kernelOf(target, builtin).maxRank; }

int64_t maxInputs(Target target, Builtin builtin) {
  const bool limited = target->microcontroller && builtin == Builtin::CONCATENATION;
  return limited ? 10 : std::numeric_limits<int32_t>::max();
}

Result<void> checkSupport(Target target, Builtin builtin, const Operands& inputs,
                          const Operands& outputs) {
  const std::string_view runtime = target->title;
  if (kernelOf(target, builtin).types == kNoKernel) {
    return fail("{} has no {}.", runtime, nameOf(builtin));
  }
  const TensorType& data = inputs[dataInputOf(builtin)]->type;
  TRY(checkWeights(target, builtin, inputs));
  const bool widensHalves = builtin == Builtin::DEQUANTIZE && data.element == ElementType::Float16;
  const bool widensNibbles = builtin == Builtin::DEQUANTIZE && data.element == ElementType::Int4 &&
                             !target->microcontroller;
  if (!widensHalves && !widensNibbles && !hasKernel(target, builtin, data)) {
    return fail("{} has no {} for {}.", runtime, nameOf(builtin), storageText(data));
  }
  if (std::ssize(inputs) > maxInputs(target, builtin)) {
    return fail("{}'s {} takes at most {} inputs, not {}.", runtime, nameOf(builtin),
                maxInputs(target, builtin), inputs.size());
  }
  if (target->microcontroller && std::ranges::count(outputs[0]->type.shape, 0) > 0) {
    return fail("{} cannot allocate the empty result, {}.", runtime,
                shapeText(outputs[0]->type.shape));
  }
  if (!target->takesFreeSizes && !outputs[0]->type.hasStaticShape())
    return fail("{} needs fixed sizes, and the result is {}.", runtime,
                shapeText(outputs[0]->type.shape));
  int64_t rank = outputs[0]->type.rank();
  for (const Value* input : inputs) rank = std::max(rank, input ? input->type.rank() : 0);
  if (rank > maxRank(target, builtin)) {
    return fail("{}'s {} takes at most {} axes, not {}.", runtime, nameOf(builtin),
                maxRank(target, builtin), rank);
  }
  return checkOtherTypes(target, builtin, inputs, outputs[0]->type);
}

}  // namespace lowerdeck::tfl
