#pragma once

#include <numeric>
#include "core/base/text.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

// Cuts one axis into a part for each output.
// SPLIT's inputs: the axis, and data. Its parts are equal.
// SPLIT_V's inputs: data, the sizes, of which one may be -1 for the rest, and the axis.
struct Split {
  Builtin builtin = Builtin::SPLIT;  // Or SPLIT_V.

  struct Cuts {
    int64_t axis = 0;  // Not negative.
    Ints sizes;
  };
  Result<Cuts> cuts(const Operands& operands, int outputCount) const {
    const bool equal = builtin == Builtin::SPLIT;
    TRY(checkOperands(operands, equal ? 2 : 3));
    const Value& data = *operands[dataInputOf(builtin)];
    const int64_t axis = TRY(axisIn(*operands[equal ? 0 : 2], data));
    const int64_t size = data.type.shape[axis];
    if (size == kFreeDim)
      return Cuts{axis,
                  equal ? Ints(outputCount, kFreeDim) : TRY(intsOf(*operands[1], outputCount))};
    Ints sizes = equal ? Ints(outputCount, size / std::max(outputCount, 1))
                       : TRY(intsOf(*operands[1], outputCount));
    const auto rest = std::ranges::find(sizes, -1);
    int64_t left = size;
    for (auto part = sizes.begin(); part != sizes.end() && left >= 0; ++part) {
      if (part != rest) left = *part < 0 ? -1 : left - *part;
    }
    if (left < 0 || (left > 0 && rest == sizes.end())) {
      return fail("An axis of {} does not divide into parts of {}.", size, listText(sizes));
    }
    if (rest != sizes.end()) *rest = left;
    return Cuts{axis, sizes};
  }

  OptionTable options() const {
    return {builtin == Builtin::SPLIT ? 35 : 79, {{"", Written::OutputCount}}};
  }

  OpDescription describe(const Operands& operands) const {
    const bool equal = builtin == Builtin::SPLIT;
    OpDescription description{.summary = "axis " + intsText(*operands[equal ? 0 : 2]),
                              .category = OpCategory::Movement,
                              .inputNames = {"input", "sizes", "axis"}};
    if (equal) description.inputNames = {"axis", "input"};
    return description;
  }

  Result<Types> infer(const Operands& operands, int outputCount) const {
    const Cuts parts = TRY(cuts(operands, outputCount));
    const Value& data = *operands[dataInputOf(builtin)];
    Types types(outputCount, outputLike(data, data.type.shape)[0]);
    for (int index = 0; index < outputCount; ++index) {
      types[index].shape[parts.axis] = parts.sizes[index];
    }
    return types;
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    const Cuts parts = TRY(cuts(builder.operandsOf(inputs), outputCount));
    if (!isStatic(parts.sizes)) {
      const Expr data(builder, inputs[dataInputOf(builtin)]);
      Ints fixed = parts.sizes;
      Ints shares(outputCount);
      for (int i = 0; i < outputCount; ++i) {
        if (fixed[i] == kFreeDim) std::tie(fixed[i], shares[i]) = std::pair(0, 1);
      }
      const auto sum = [](const Ints& list) {
        return static_cast<double>(std::reduce(list.begin(), list.end()));
      };
      const Expr sizes = data.list(fixed) +
                         data.list(shares) * ((data.size(parts.axis) - sum(fixed)) / sum(shares));
      return builder.addMany(OnnxOp{"Split", {{"axis", parts.axis}}}, {data, sizes}, outputCount);
    }
    return builder.addMany(OnnxOp{"Split", {{"axis", parts.axis}}},
                           {inputs[dataInputOf(builtin)], builder.int64s(parts.sizes, "sizes")},
                           outputCount);
  }
};

}  // namespace lowerdeck::tfl
