#include <map>

#include "core/ops/nn/dense.h"
#include "core/rules/expand/recurrent_cell.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

// The activations of one direction. Each takes its alpha and beta from the front of their lists.
std::vector<OnnxOp> activationsOf(const OnnxOp& op, int64_t direction) {
  static const std::map<std::string_view, size_t> kParameterCounts{
      {"Relu", 0},       {"Tanh", 0},      {"Sigmoid", 0},         {"Softsign", 0},
      {"Softplus", 0},   {"LeakyRelu", 1}, {"ThresholdedRelu", 1}, {"Elu", 1},
      {"HardSigmoid", 2}};
  const std::vector<std::string> defaults =
      op.type == "RNN"   ? std::vector<std::string>{"Tanh"}
      : op.type == "GRU" ? std::vector<std::string>{"Sigmoid", "Tanh"}
                         : std::vector<std::string>{"Sigmoid", "Tanh", "Tanh"};
  const auto* given = op.find<std::vector<std::string>>("activations");
  const size_t first = given ? direction * defaults.size() : 0;
  const std::vector<std::string>& names = given ? *given : defaults;
  if (names.size() < first + defaults.size()) throw OperandError("It lists too few activations.");

  std::vector<OnnxOp> all;
  std::array<size_t, 2> taken{};
  for (const std::string& name : std::span(names).first(first + defaults.size())) {
    const auto count = kParameterCounts.find(name);
    if (count == kParameterCounts.end()) {
      throw OperandError(fmt::format("Its activation '{}' is not supported.", name));
    }
    OnnxOp& activation = all.emplace_back(OnnxOp{name});
    for (size_t i = 0; i < count->second; ++i) {
      const std::string parameter = i == 0 ? "alpha" : "beta";
      const auto* list = op.find<std::vector<float>>("activation_" + parameter);
      if (list && taken[i] < list->size()) activation.set({parameter, (*list)[taken[i]++]});
    }
  }
  return {all.begin() + static_cast<int64_t>(first), all.end()};
}

}  // namespace

ValueId addSlice(Builder& builder, ValueId value, int64_t axis, int64_t start, int64_t count) {
  if (builder.shape(value)[axis] == count) return value;
  if (const Constant constant = builder.value(value).constant) {
    return builder.constant(sliceAxis(constant.load(), axis, start, count));
  }
  return addOnnx(builder, "Slice",
                 {value, builder.int64s({start}, "starts"), builder.int64s({start + count}, "ends"),
                  builder.int64s({axis}, "axes")});
}

int64_t RecurrentCell::gateCount(const std::string& type) {
  return type == "LSTM" ? 4 : type == "GRU" ? 3 : 1;
}

RecurrentCell::RecurrentCell(Builder& builder, const Node& node, int64_t direction)
    : builder_(builder),
      op_(*node.as<OnnxOp>()),
      size_(builder.shape(node.input(2))[2]),
      activations_(activationsOf(op_, direction)) {
  // `count` gates of this direction's part of an input, from gate `first`.
  const auto gates = [&](size_t index, int64_t first, int64_t count, const std::string& role) {
    if (!node.hasInput(index)) return ValueId::None;
    const Constant whole = builder.value(node.input(index)).constant;
    Shape shape(whole.shape().begin() + 1, whole.shape().end());
    shape[0] = count * size_;
    return builder.constant(
        Constant::derived(whole.element(), shape,
                          [whole, direction, shape, start = first * size_] {
                            const Tensor own = sliceAxis(whole.load(), 0, direction, 1);
                            return sliceAxis(own, 1, start, shape[0]).reshaped(shape);
                          }),
        role);
  };
  const int64_t count = gateCount(op_.type);
  const bool resetsFirst = op_.type == "GRU" && op_.getInt("linear_before_reset", 0) == 0;
  const int64_t together = resetsFirst ? 2 : count;
  input_ = {gates(1, 0, count, "weight"), gates(3, 0, count, "bias")};
  recurrent_ = {gates(2, 0, together, "recurrent_weight"),
                gates(3, count, together, "recurrent_bias")};
  if (resetsFirst) {
    candidate_ = {gates(2, 2, 1, "candidate_weight"), gates(3, count + 2, 1, "candidate_bias")};
  }
  for (int64_t gate = 0; gate < 3; ++gate) peepholes_.push_back(gates(7, gate, 1, "peephole"));
}

ValueId RecurrentCell::project(ValueId rows) const {
  return builder_.add(nn::Dense{}, {rows, input_[0], input_[1]});
}

RecurrentCell::State RecurrentCell::advance(ValueId projected, const State& state) const {
  if (op_.type == "GRU") return advanceGru(projected, state.hidden);
  const ValueId sum = apply(
      "Add", projected, builder_.add(nn::Dense{}, {state.hidden, recurrent_[0], recurrent_[1]}));
  return op_.type == "LSTM" ? advanceLstm(sum, state) : State{activate(0, sum)};
}

// The gates are update, reset and candidate.
RecurrentCell::State RecurrentCell::advanceGru(ValueId projected, ValueId hidden) const {
  const ValueId fed = builder_.add(nn::Dense{}, {hidden, recurrent_[0], recurrent_[1]});
  const ValueId both = activate(0, apply("Add", part(projected, 0, 2), part(fed, 0, 2)));
  const ValueId reset = part(both, 1);
  const ValueId remembered =
      candidate_.empty()
          ? apply("Mul", reset, part(fed, 2))
          : builder_.add(nn::Dense{}, {apply("Mul", reset, hidden), candidate_[0], candidate_[1]});
  const ValueId candidate = activate(1, apply("Add", part(projected, 2), remembered));
  // (1 - update) * candidate + update * hidden
  return {apply("Add", candidate, apply("Mul", part(both, 0), apply("Sub", hidden, candidate)))};
}

// The gates are input, output, forget and candidate.
RecurrentCell::State RecurrentCell::advanceLstm(ValueId projected, const State& state) const {
  const auto gate = [&](int64_t index, ValueId cell) {
    const ValueId sum = part(projected, index);
    const ValueId peephole = peepholes_[index];
    return activate(
        0, peephole == ValueId::None ? sum : apply("Add", sum, apply("Mul", cell, peephole)));
  };
  const ValueId input = gate(0, state.cell);
  const ValueId forget = op_.getInt("input_forget", 0) != 0
                             ? apply("Sub", builder_.scalar(1), input)
                             : gate(2, state.cell);
  const ValueId candidate = activate(1, part(projected, 3));
  const ValueId cell =
      apply("Add", apply("Mul", forget, state.cell), apply("Mul", input, candidate));
  const ValueId output = gate(1, cell);
  return {apply("Mul", output, activate(2, cell, false)), cell};
}

ValueId RecurrentCell::part(ValueId value, int64_t first, int64_t count) const {
  return addSlice(builder_, value, 1, first * size_, count * size_);
}

ValueId RecurrentCell::activate(size_t index, ValueId value, bool clips) const {
  if (const auto* limit = op_.find<float>("clip"); limit && clips) {
    value = addOnnx(builder_, "Clip", {value, builder_.scalar(-*limit), builder_.scalar(*limit)});
  }
  return builder_.add(activations_[index], {value});
}

ValueId RecurrentCell::apply(const std::string& type, ValueId a, ValueId b) const {
  return addOnnx(builder_, type, {a, b});
}

}  // namespace lowerdeck
