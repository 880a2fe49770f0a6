#pragma once

#include <map>
#include <set>
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/operands.h"

namespace lowerdeck::tfl {

inline const std::map<Builtin, std::string>& onnxReductions() {
  static const std::map<Builtin, std::string> types{
      {Builtin::MEAN, "ReduceMean"},        {Builtin::SUM, "ReduceSum"},
      {Builtin::REDUCE_MAX, "ReduceMax"},   {Builtin::REDUCE_MIN, "ReduceMin"},
      {Builtin::REDUCE_PROD, "ReduceProd"}, {Builtin::REDUCE_ANY, "ReduceMax"},
      {Builtin::REDUCE_ALL, "ReduceMin"},
  };
  return types;
}

inline Result<std::set<int64_t>> distinctAxesOf(const Operands& operands) {
  std::set<int64_t> axes;
  for (const int64_t axis : TRY(intsOf(*operands[1]))) {
    axes.insert(TRY(normalizeAxis(axis, operands[0]->type.rank())));
  }
  return axes;
}

// MEAN, SUM, REDUCE_MAX, REDUCE_MIN, REDUCE_PROD, REDUCE_ANY or REDUCE_ALL.
// Inputs: data, and the axes, which may be negative.
struct Reduce {
  Builtin builtin = Builtin::MEAN;
  bool keepDims = false;

  OptionTable options() { return {27, {{"keep_dims", &keepDims}}}; }

  OpDescription describe(const Operands& operands) const {
    return {.summary = "axes " + intsText(*operands[1]),
            .category = OpCategory::Pool,
            .properties = {{"keep_dims", fmt::format("{}", keepDims)}},
            .inputNames = {"input", "axes"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    const std::set<int64_t> axes = TRY(distinctAxesOf(operands));
    Shape shape;
    for (int64_t axis = 0; axis < operands[0]->type.rank(); ++axis) {
      if (!axes.contains(axis)) {
        shape.push_back(operands[0]->type.shape[axis]);
      } else if (keepDims) {
        shape.push_back(1);
      }
    }
    return outputLike(*operands[0], shape);
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const std::set<int64_t> axes = TRY(distinctAxesOf(builder.operandsOf(inputs)));
    const auto reduce = [&](ValueId data) {
      return addOnnx(builder, onnxReductions().at(builtin),
                     {data, builder.int64s(Ints(axes.begin(), axes.end()), "axes")},
                     {{"keepdims", int64_t{keepDims}}, {"noop_with_empty_axes", int64_t{1}}});
    };
    if (builder.type(inputs[0]).element != ElementType::Bool) return ValueIds{reduce(inputs[0])};
    // ONNX Runtime does not reduce booleans.
    const ValueId counted = builder.add(Cast{ElementType::Int32}, {inputs[0]});
    return ValueIds{builder.add(Cast{ElementType::Bool}, {reduce(counted)})};
  }
};

}  // namespace lowerdeck::tfl
