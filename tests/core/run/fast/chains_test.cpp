#include "core/tflite/ops/operators.h"
#include "tests/core/run/fast/twins.h"

namespace lowerdeck {
namespace {

// A graph with one input, in which most values have that input's shape.
class Chain {
 public:
  Chain(Dice& dice, ElementType type, Shape shape = {1, 20, 11, 8})
      : dice_(dice), type_(type), shape_(std::move(shape)) {
    parts_.inputs = {{"x", addValue({.type = coded()})}};
  }

  ValueId input() const { return parts_.inputs[0].value; }
  TensorType coded() { return dice_.coded(type_, shape_, dice_.scale(0.03)); }
  const TensorType& typeOf(ValueId id) const {
    return std::ranges::find(parts_.values, id, &Value::id)->type;
  }
  const Shape& shape() const { return shape_; }
  TensorType reals() const { return {ElementType::Float32, shape_}; }

  ValueId constant(const Shape& shape) {
    const TensorType type = dice_.coded(type_, shape, dice_.scale(0.01));
    return addValue(fixedOperand(dice_.values(type), type.quant));
  }
  ValueId add(const Op& op, const ValueIds& inputs, const TensorType& type) {
    const ValueId output = addValue({.type = type});
    parts_.nodes.push_back({parts_.ids.newNode(), "node", op, inputs, {output}});
    return output;
  }
  ValueId combine(tfl::Builtin builtin, ValueId a, ValueId b) {
    return add(tfl::Binary{builtin}, {a, b}, coded());
  }
  ValueId reshape(ValueId id) {
    const TensorType type = typeOf(id);
    return add(tfl::Reshape{}, {id, addValue(intsOperand(type.shape))}, type);
  }
  // Over the pixels of each picture.
  ValueId mean(ValueId id) {
    TensorType type = typeOf(id);
    type.shape[1] = type.shape[2] = 1;
    return add(tfl::Reduce{tfl::Builtin::MEAN, true}, {id, addValue(intsOperand({1, 2}))}, type);
  }
  ValueId join(const ValueIds& parts, int64_t axis) {
    TensorType type = typeOf(parts[0]);
    type.shape[axis] = 0;
    for (const ValueId id : parts) type.shape[axis] += typeOf(id).shape[axis];
    return add(tfl::Concatenation{axis}, parts, type);
  }
  Graph graph(const ValueIds& outputs) {
    for (const ValueId id : outputs) {
      parts_.outputs.push_back({fmt::format("y{}", parts_.outputs.size()), id});
    }
    return Graph(parts_);
  }

 private:
  ValueId addValue(Value value) {
    value.id = parts_.ids.newValue();
    return parts_.values.emplace_back(std::move(value)).id;
  }

  Dice& dice_;
  ElementType type_;
  Shape shape_;
  GraphParts parts_;
};

ValueId addRandomLink(Dice& dice, Chain& chain, const ValueIds& earlier) {
  const auto any = [&] {
    return dice.oneIn(2) ? earlier.back() : earlier[dice.between(0, std::ssize(earlier) - 1)];
  };
  const auto builtin = dice.among({tfl::Builtin::ADD, tfl::Builtin::SUB, tfl::Builtin::MUL});
  switch (dice.between(0, 6)) {
    case 0:
      return chain.reshape(any());
    case 1:
      return chain.add(tfl::LeakyRelu{0.3F}, {any()}, chain.coded());
    case 2: {
      const ValueId real = chain.add(tfl::Dequantize{}, {any()}, chain.reals());
      return chain.add(tfl::Quantize{}, {chain.add(tfl::Gelu{}, {real}, chain.reals())},
                       chain.coded());
    }
    case 3:
      return chain.combine(builtin, any(), chain.constant(dice.among<Shape>({{8}, {11, 8}})));
    case 4:
      return chain.combine(builtin, chain.constant(dice.among<Shape>({{}, {1, 1, 1, 1}})), any());
    default:
      return chain.combine(builtin, any(), any());
  }
}

// The outputs are wanted, and now and then another value.
void expectSameInBothSets(Dice& dice, Chain& chain, const ValueIds& outputs, int oneIn) {
  const Graph graph = chain.graph(outputs);
  ValueIds wanted = outputs;
  for (const ValueId id : computedValuesOf(graph)) {
    if (dice.oneIn(oneIn)) wanted.push_back(id);
  }
  const std::vector inputs = {dice.values(graph.type(chain.input()))};
  const Rounding rounding = dice.among({Rounding::Double, Rounding::Single, Rounding::CmsisSingle});
  const auto resultsOf = [&](KernelSet set) {
    return test::must(test::must(deviceEngine(graph, wanted, {rounding, set})).run(inputs));
  };
  const std::vector<Tensor> expected = resultsOf(KernelSet::Reference);
  const std::vector<std::string>& sets = kernels::fast::instructionSets();
  for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
    kernels::fast::useInstructionSet(*set);
    EXPECT_TRUE(std::ranges::equal(resultsOf(KernelSet::Fast), expected, sameBits)) << *set;
  }
}

// Tables, shared places and overwritten inputs change no value, whichever are asked for.
TEST(FastKernels, ChainsOfElementwiseOperators) {
  for (uint32_t seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Chain chain(dice, dice.codeType());
    ValueIds values = {chain.input()};
    for (int i = 0; i < 8; ++i) values.push_back(addRandomLink(dice, chain, values));
    expectSameInBothSets(dice, chain, {values.back()}, 4);
  }
}

// The variance of each channel, and the input after `links` operators by channel.
ValueIds addNormalization(Dice& dice, Chain& chain, int links) {
  using enum tfl::Builtin;
  const ValueId mean = chain.mean(chain.input());
  ValueId last = chain.combine(SUB, chain.input(), mean);
  const ValueId real = chain.add(tfl::Dequantize{}, {last}, chain.reals());
  const ValueId variance = chain.mean(chain.add(tfl::Binary{MUL}, {real, real}, chain.reals()));
  for (int i = 0; i < links; ++i) {
    const ValueId other =
        dice.oneIn(3) ? mean : chain.constant(dice.among<Shape>({{}, {chain.shape().back()}}));
    const auto builtin = dice.among({ADD, SUB, MUL});
    last =
        dice.oneIn(2) ? chain.combine(builtin, last, other) : chain.combine(builtin, other, last);
  }
  return {variance, last};
}

TEST(FastKernels, ChainsWithOperandsByChannel) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Chain chain(dice, dice.codeType(),
                {dice.oneIn(4) ? 2 : 1, 67, 65, dice.among({1, 3, 8, 12, 19, 48})});
    expectSameInBothSets(dice, chain, addNormalization(dice, chain, 4), 12);
  }
}

TEST(FastKernels, ConcatenationsOfPartsThatLieInPlace) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Chain chain(dice, dice.codeType(), {1, 3, 5, 3});
    ValueIds values = {chain.input()};
    const auto any = [&] { return values[dice.between(0, std::ssize(values) - 1)]; };
    for (int i = 0; i < 7; ++i) {
      const ValueId id = any();
      // A reshape shares its input's place, and a leaky ReLU overwrites it if it can.
      const TensorType type = chain.typeOf(id);
      values.push_back(dice.oneIn(2)   ? chain.join({any(), id, any()}, 1)
                       : dice.oneIn(2) ? chain.reshape(id)
                                       : chain.add(tfl::LeakyRelu{0.3F}, {id}, type));
    }
    expectSameInBothSets(dice, chain, {values.back()}, 2);
  }
}

TEST(DeviceProgram, OperatorsThatDifferInOneBitShareNoKernel) {
  Dice dice(0);
  Chain chain(dice, ElementType::Int8, {1});
  const ValueId real = chain.add(tfl::Dequantize{}, {chain.input()}, chain.reals());
  const std::array slopes = {0.3F, std::nextafter(0.3F, 1.0F), 0.3F};
  ValueIds outputs;
  for (const float slope : slopes) {
    outputs.push_back(chain.add(tfl::LeakyRelu{slope}, {real}, chain.reals()));
  }
  const Graph graph = chain.graph(outputs);
  const Engine engine = test::must(deviceEngine(graph));
  const std::array inputs = {Tensor::list(std::vector{-1.0F})};
  for (size_t i = 0; i < slopes.size(); ++i) {
    const auto results = test::must(engine.runNode(graph.producer(outputs[i])->id, inputs));
    EXPECT_EQ(results[0].data<float>()[0], -slopes[i]);
  }
}

int64_t arenaBytesOf(const Graph& graph) {
  return test::deviceProgramOf(test::must(deviceEngine(graph)))->arenaBytes();
}

TEST(Arena, AChainOfBytesNeedsOnePlace) {
  Dice dice(0);
  Chain chain(dice, ElementType::Int8);
  const ValueId real = chain.add(tfl::Dequantize{}, {chain.reshape(chain.input())}, chain.reals());
  const ValueId gated = chain.add(tfl::Gelu{}, {real}, chain.reals());
  const Graph graph = chain.graph({chain.add(tfl::Quantize{}, {gated}, chain.coded())});
  EXPECT_LT(arenaBytesOf(graph), 2 * elementCount(chain.shape()));
}

TEST(Arena, ANormalizationOfBytesNeedsOnePlace) {
  Dice dice(0);
  Chain chain(dice, ElementType::Int8, {1, 128, 128, 8});
  ValueIds outputs = addNormalization(dice, chain, 0);
  // Alone, such an operator cannot overwrite its input.
  for (const tfl::Builtin builtin : {tfl::Builtin::MUL, tfl::Builtin::ADD}) {
    outputs.back() = chain.combine(builtin, chain.constant({8}), outputs.back());
  }
  const Graph graph = chain.graph(outputs);
  EXPECT_LT(arenaBytesOf(graph), 2 * elementCount(chain.shape()));
}

TEST(Arena, APartOfAConcatenationNeedsNoPlaceOfItsOwn) {
  Dice dice(0);
  Chain chain(dice, ElementType::Int8);
  const Graph graph = chain.graph({chain.join({chain.input(), chain.input()}, 1)});
  EXPECT_LT(arenaBytesOf(graph), 3 * elementCount(chain.shape()));
}

}  // namespace
}  // namespace lowerdeck
