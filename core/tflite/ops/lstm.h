#pragma once

#include <array>
#include "core/ops/nn/dense.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/pack.h"

namespace lowerdeck::tfl {

// An LSTM with four gates and tanh, without peepholes, projection or layer normalization, which is
// the kind that TFLite Micro runs. It takes [batch, time, I] and gives [batch, time, H].
//
// Its two states are variables in the file. Here they are constants that hold the reset state, so
// every run starts from it.
struct SequenceLstm {
  static constexpr Builtin kBuiltin = Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM;

  // Where the inputs are. Each of the first three is followed by those of the other gates, in the
  // order input, forget, cell, output.
  static constexpr size_t kInputWeights = 1;      // [H, I]
  static constexpr size_t kRecurrentWeights = 5;  // [H, H]
  static constexpr size_t kBiases = 12;           // [H]
  static constexpr size_t kHiddenState = 18;      // [batch, H]
  static constexpr size_t kCellState = 19;        // [batch, H]
  static constexpr size_t kGates = 4;

  float cellClip = 0;             // If positive, the cell state stays within ± this.
  bool timeMajor = false;         // Time is the first axis, and the batch the second.
  bool asymmetricInputs = false;  // As in FullyConnected.
  // Empty tensors that carry scales. An integer LSTM has five; the last has the hidden state's.
  Types intermediates;

  static constexpr size_t kLstmInputs = 24;

  static constexpr std::array<const char*, kGates> kGateNames{"input", "forget", "cell", "output"};

  // The shape of each input that this kind of LSTM has.
  static std::map<size_t, Shape> lstmShapes(const Shape& data, int64_t batch, int64_t hidden) {
    std::map<size_t, Shape> shapes{
        {0, data}, {kHiddenState, {batch, hidden}}, {kCellState, {batch, hidden}}};
    for (size_t gate = 0; gate < kGates; ++gate) {
      shapes[kInputWeights + gate] = {hidden, data[2]};
      shapes[kRecurrentWeights + gate] = {hidden, hidden};
      shapes[kBiases + gate] = {hidden};
    }
    return shapes;
  }

  OptionTable options() {
    constexpr int8_t kTanh = 4;
    return {71,
            {{"", Required{kTanh, "Its activation is not tanh."}},
             {"cell_clip", &cellClip},
             {"", Written::Nothing},
             {"time_major", &timeMajor},
             {"", &asymmetricInputs},
             {"", Required{false, "Its recurrent weights are diagonal."}}}};
  }
  Result<void> adopt(const TensorType&, const Types& stored) {
    intermediates = stored;
    return {};
  }

  OpDescription describe(const Operands& operands) const {
    std::vector<std::string> names(kCellState + 1);
    names[0] = "input";
    for (size_t gate = 0; gate < kGates; ++gate) {
      names[kInputWeights + gate] = fmt::format("{} gate weights", kGateNames[gate]);
      names[kRecurrentWeights + gate] = fmt::format("{} gate recurrence", kGateNames[gate]);
      names[kBiases + gate] = fmt::format("{} gate bias", kGateNames[gate]);
    }
    names[kHiddenState] = "hidden state";
    names[kCellState] = "cell state";
    return {.summary = fmt::format("{} units", operands[kInputWeights]->type.shape[0]),
            .category = OpCategory::Dense,
            .properties = {{"cell_clip", fmt::format("{}", cellClip)},
                           {"time_major", fmt::format("{}", timeMajor)}},
            .inputNames = names};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2, kLstmInputs - 2));
    TRY(checkRank(*operands[0], 3));
    TRY(checkRank(*operands[kInputWeights], 2));
    const Shape& data = operands[0]->type.shape;
    if (elementCount(data) < 1)
      return fail("The input, {}, is empty or not fixed.", shapeText(data));
    const int64_t hidden = operands[kInputWeights]->type.shape[0];
    const std::map<size_t, Shape> shapes = lstmShapes(data, data[timeMajor ? 1 : 0], hidden);
    for (size_t index = 0; index < kLstmInputs; ++index) {
      const Value* operand = index < operands.size() ? operands[index] : nullptr;
      if ((operand != nullptr) != shapes.contains(index)) {
        return fail(
            "It has peepholes, a projection, layer normalization or fewer than four gates.");
      }
      if (!operand || operand->type.shape == shapes.at(index)) continue;
      return fail("'{}' is {}; expected {}.", operand->name, shapeText(operand->type.shape),
                  shapeText(shapes.at(index)));
    }
    return outputLike(*operands[0], {data[0], data[1], hidden});
  }

  // Step by step, since ONNX's LSTM clips the gates' inputs and not the cell.
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const int64_t timeAxis = timeMajor ? 0 : 1;
    const auto stepCount = static_cast<int>(builder.shape(inputs[0])[timeAxis]);
    ValueId hidden = inputs[kHiddenState];
    ValueId cell = inputs[kCellState];
    ValueIds outputs;
    for (const ValueId x : builder.addMany(Unpack{timeAxis}, {inputs[0]}, stepCount)) {
      const auto gate = [&](size_t index, const std::string& function) {
        const ValueId fresh =
            builder.add(nn::Dense{}, {x, inputs[kInputWeights + index], inputs[kBiases + index]});
        const ValueId kept = builder.add(nn::Dense{}, {hidden, inputs[kRecurrentWeights + index]});
        return addOnnx(builder, function, {addOnnx(builder, "Add", {fresh, kept})});
      };
      const ValueId added = addOnnx(builder, "Mul", {gate(0, "Sigmoid"), gate(2, "Tanh")});
      cell = addOnnx(builder, "Add", {addOnnx(builder, "Mul", {gate(1, "Sigmoid"), cell}), added});
      if (cellClip > 0) {
        cell =
            addOnnx(builder, "Clip", {cell, builder.scalar(-cellClip), builder.scalar(cellClip)});
      }
      hidden = addOnnx(builder, "Mul", {gate(3, "Sigmoid"), addOnnx(builder, "Tanh", {cell})});
      outputs.push_back(hidden);
    }
    return ValueIds{builder.add(Pack{timeAxis}, outputs)};
  }
};

}  // namespace lowerdeck::tfl
