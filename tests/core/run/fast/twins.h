#pragma once

#include "core/backends/backends.h"
#include "core/kernels/fast/instruction_sets.h"
#include "tests/support/device_program.h"
#include "tests/support/dice.h"
#include "tests/support/graphs.h"

namespace lowerdeck {

// One node. Operands that are not constants are the graph's inputs, and the operator gives the
// outputs their shapes.
struct RandomNode {
  Op op;
  std::vector<Value> operands;
  TensorType output;
  int outputCount = 1;

  Graph graph() const {
    GraphParts parts{.values = operands};
    Node node{.id = parts.ids.newNode(), .name = "node", .op = op};
    Operands pointers;
    for (Value& value : parts.values) {
      value.id = parts.ids.newValue();
      node.inputs.push_back(value.id);
      pointers.push_back(&value);
      if (!value.constant) parts.inputs.push_back({fmt::format("x{}", pointers.size()), value.id});
    }
    for (const TensorType& type : test::must(op.infer(pointers, outputCount))) {
      node.outputs.push_back(parts.ids.newValue());
      parts.values.push_back(
          {node.outputs.back(), "y", {output.element, type.shape, output.quant}});
      parts.outputs.push_back({fmt::format("y{}", node.outputs.size()), node.outputs.back()});
    }
    parts.nodes = {node};
    return Graph(std::move(parts));
  }
};

inline Value fedOperand(const TensorType& type) { return {.type = type}; }
inline Value fixedOperand(const Tensor& tensor, std::optional<QuantParams> quant = {}) {
  return {.type = {tensor.element(), tensor.shape(), std::move(quant)}, .constant = tensor};
}
inline Value intsOperand(const Ints& values) {
  return fixedOperand(cast(Tensor::list(values), ElementType::Int32));
}

inline bool sameBits(const Tensor& a, const Tensor& b) {
  return a.element() == b.element() && a.shape() == b.shape() &&
         SharedBytes{{}, a.bytes()}.text() == SharedBytes{{}, b.bytes()}.text();
}

inline void expectTwinsAgree(const Graph& graph, std::span<const Tensor> inputs,
                             Rounding rounding) {
  const Engine plain = test::must(deviceEngine(graph, {rounding, KernelSet::Reference}));
  ASSERT_FALSE(test::deviceProgramOf(plain)->hasFastKernel(NodeId{0}));
  const std::vector<Tensor> expected = test::must(plain.run(inputs));
  std::vector<Tensor> operands;
  auto next = inputs.begin();
  for (const ValueId id : graph.node(NodeId{0}).inputs) {
    operands.push_back(graph.constant(id) ? Tensor() : *next++);
  }
  // The best set comes last, and stays in use.
  const std::vector<std::string>& sets = kernels::fast::instructionSets();
  for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
    kernels::fast::useInstructionSet(*set);
    const Engine fast = test::must(deviceEngine(graph, {rounding, KernelSet::Fast}));
    EXPECT_TRUE(test::deviceProgramOf(fast)->hasFastKernel(NodeId{0}));
    EXPECT_TRUE(std::ranges::equal(test::must(fast.run(inputs)), expected, sameBits))
        << "with " << *set << (rounding == Rounding::Single ? ", rounding once" : "");
    EXPECT_TRUE(
        std::ranges::equal(test::must(fast.runNode(NodeId{0}, operands)), expected, sameBits));
  }
}

// For each seed, in both roundings and on every instruction set, the fast kernel gives the bits
// that the reference kernel gives.
inline void expectFastEqualsReference(uint32_t seeds, RandomNode (*make)(Dice&)) {
  for (uint32_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    const RandomNode node = make(dice);
    std::string text = fmt::format("seed {}: {}", seed, node.op.name());
    std::vector<Tensor> inputs;
    for (const Value& operand : node.operands) {
      text += ", " + typeText(operand.type);
      if (!operand.constant) inputs.push_back(dice.values(operand.type));
    }
    SCOPED_TRACE(text);
    const Graph graph = node.graph();
    expectTwinsAgree(graph, inputs, Rounding::Double);
    expectTwinsAgree(graph, inputs, Rounding::Single);
  }
}

}  // namespace lowerdeck
