#include "core/ops/onnx/formulas.h"

#include <numbers>
#include "core/ops/onnx/expr.h"

namespace lowerdeck {

// The remainder with the divisor's sign. ONNX has that only for integers.
ValueId spellFloorMod(Builder& builder, ValueId x, ValueId y) {
  const ElementType element = builder.type(x).element;
  if (!isFloat(element)) return addOnnx(builder, "Mod", {x, y});
  const ValueId rest = addOnnx(builder, "Mod", {x, y}, {{"fmod", int64_t{1}}});
  const ValueId sameSign = addOnnx(builder, "Mul", {rest, addOnnx(builder, "Sign", {y})});
  const ValueId opposed = addOnnx(builder, "Less", {sameSign, builder.scalar(0, element)});
  return addOnnx(builder, "Where", {opposed, addOnnx(builder, "Add", {rest, y}), rest});
}

ValueId spellFloorDiv(Builder& builder, ValueId x, ValueId y) {
  if (isFloat(builder.type(x).element)) {
    return addOnnx(builder, "Floor", {addOnnx(builder, "Div", {x, y})});
  }
  return addOnnx(builder, "Div", {addOnnx(builder, "Sub", {x, spellFloorMod(builder, x, y)}), y});
}

// atan(y / x), half a turn further where x is negative.
ValueId spellAtan2(Builder& builder, ValueId y, ValueId x) {
  const ValueId zero = builder.scalar(0);
  const ValueId angle = addOnnx(builder, "Atan", {addOnnx(builder, "Div", {y, x})});
  const ValueId halfTurn =
      addOnnx(builder, "Where",
              {addOnnx(builder, "Less", {y, zero}), builder.scalar(-std::numbers::pi),
               builder.scalar(std::numbers::pi)});
  const ValueId turned = addOnnx(builder, "Add", {angle, halfTurn});
  return addOnnx(builder, "Where", {addOnnx(builder, "Less", {x, zero}), turned, angle});
}

ValueId spellSymmetricPad(Builder& builder, ValueId input, const Ints& pads) {
  constexpr int64_t kLongestAxis = 1 << 24;
  ValueId result = input;
  const Shape shape = builder.shape(input);
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const int64_t size = shape[axis];
    if (std::max(pads[axis], pads[axis + shape.size()]) > size)
      throw OperandError("It mirrors more than there is.");
    if (pads[axis] == 0 && pads[axis + shape.size()] == 0) continue;
    if (size > kLongestAxis || std::min(pads[axis], pads[axis + shape.size()]) < -size)
      throw OperandError("Its axis is too long, or it cuts off more than there is.");
    Ints sources;
    for (int64_t at = -pads[axis]; at < size + pads[axis + shape.size()]; ++at) {
      sources.push_back(at < 0 ? -1 - at : std::min(at, 2 * size - 1 - at));
    }
    result = addOnnx(builder, "Gather", {result, builder.int64s(sources)}, {{"axis", axis}});
  }
  return result;
}

bool isRandom(const OnnxOp& op) { return op.domain.empty() && op.type.starts_with("Random"); }

ValueId spellRepeatableNoise(Builder& builder, const OnnxOp& random, const ValueIds& inputs,
                             int64_t seed) {
  const Expr sizes = inputs.empty() ? Expr(builder, builder.int64s(random.getInts("shape")))
                                    : Expr(builder, inputs[0]).sizes();
  const Expr index =
      concat({sizes, sizes.list({1})}).reduce("ReduceProd", {0}).range().to(ElementType::Float64);
  // The far digits of a sine, from 0 to 1.
  const auto uniform = [&](double rate) {
    const Expr wide = (index * rate + static_cast<double>(seed + 1)).apply("Sin") * 43758.5453;
    return (wide - wide.apply("Floor")).to(ElementType::Float32);
  };
  Expr noise = uniform(12.9898);
  if (random.type.starts_with("RandomNormal")) {  // By Box and Muller.
    noise = (uniform(78.233).apply("Max", {1e-9}).apply("Log") * -2).apply("Sqrt") *
            (noise * (2 * std::numbers::pi)).apply("Cos");
    noise = noise * random.getFloat("scale", 1) + random.getFloat("mean", 0);
  } else {
    noise = noise * (random.getFloat("high", 1) - random.getFloat("low", 0)) +
            random.getFloat("low", 0);
  }
  const ElementType usual = inputs.empty() ? ElementType::Float32 : builder.type(inputs[0]).element;
  return noise.reshape(sizes).to(
      static_cast<ElementType>(random.getInt("dtype", static_cast<int64_t>(usual))));
}

}  // namespace lowerdeck
