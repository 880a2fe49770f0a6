#include "core/tflite/ops/operators.h"
#include "tests/core/run/fast/twins.h"

namespace lowerdeck {
namespace {

// A graph with one input, in which every value has the same number of elements.
class Chain {
 public:
  Chain(Dice& dice, ElementType type) : dice_(dice), type_(type) {
    parts_.inputs = {{"x", addValue({.type = coded()})}};
  }

  ValueId input() const { return parts_.inputs[0].value; }
  TensorType coded() { return dice_.coded(type_, kShape, dice_.scale(0.03)); }
  const TensorType& typeOf(ValueId id) const {
    return std::ranges::find(parts_.values, id, &Value::id)->type;
  }
  static TensorType reals() { return {ElementType::Float32, kShape}; }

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
    return add(tfl::Reshape{}, {id, addValue(intsOperand(kShape))}, TensorType(typeOf(id)));
  }
  Graph graph(const ValueIds& outputs) {
    for (const ValueId id : outputs) {
      parts_.outputs.push_back({fmt::format("y{}", parts_.outputs.size()), id});
    }
    return Graph(parts_);
  }

  static inline const Shape kShape = {1, 20, 11, 8};

 private:
  ValueId addValue(Value value) {
    value.id = parts_.ids.newValue();
    return parts_.values.emplace_back(std::move(value)).id;
  }

  Dice& dice_;
  ElementType type_;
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
      const ValueId real = chain.add(tfl::Dequantize{}, {any()}, Chain::reals());
      return chain.add(tfl::Quantize{}, {chain.add(tfl::Gelu{}, {real}, Chain::reals())},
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

// Tables, shared places and overwritten inputs change no value, whichever are asked for.
TEST(FastKernels, ChainsOfElementwiseOperators) {
  for (uint32_t seed = 0; seed < 80; ++seed) {
    Dice dice(seed);
    Chain chain(dice, dice.codeType());
    ValueIds values = {chain.input()};
    for (int i = 0; i < 8; ++i) values.push_back(addRandomLink(dice, chain, values));
    const Graph graph = chain.graph({values.back()});
    ValueIds wanted = {values.back()};
    for (const ValueId id : computedValuesOf(graph)) {
      if (dice.oneIn(4)) wanted.push_back(id);
    }
    const std::vector inputs = {dice.values(graph.type(chain.input()))};
    const Rounding rounding =
        dice.among({Rounding::Double, Rounding::Single, Rounding::CmsisSingle});
    const auto resultsOf = [&](KernelSet set) {
      return test::must(test::must(deviceEngine(graph, wanted, {rounding, set})).run(inputs));
    };
    EXPECT_TRUE(
        std::ranges::equal(resultsOf(KernelSet::Fast), resultsOf(KernelSet::Reference), sameBits))
        << "seed " << seed;
  }
}

TEST(Arena, AChainOfBytesNeedsOnePlace) {
  Dice dice(0);
  Chain chain(dice, ElementType::Int8);
  const ValueId real = chain.add(tfl::Dequantize{}, {chain.reshape(chain.input())}, Chain::reals());
  const ValueId gated = chain.add(tfl::Gelu{}, {real}, Chain::reals());
  const Graph graph = chain.graph({chain.add(tfl::Quantize{}, {gated}, chain.coded())});
  const Engine engine = test::must(deviceEngine(graph));
  EXPECT_LT(test::deviceProgramOf(engine)->arenaBytes(), 2 * elementCount(Chain::kShape));
}

}  // namespace
}  // namespace lowerdeck
