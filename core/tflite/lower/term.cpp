#include "core/tflite/lower/term.h"

#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/binary.h"
#include "core/tflite/ops/cast.h"
#include "core/tflite/ops/repeat.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/select.h"
#include "core/tflite/ops/unary.h"

namespace lowerdeck::lowering {
namespace {

// The shapes with neighbouring axes joined wherever every one of them broadcasts both or neither.
std::vector<Shape> withAxesJoined(const std::vector<Shape>& shapes, const Shape& result) {
  std::vector<Shape> joined(shapes.size());
  std::vector<bool> previous;
  for (size_t axis = 0; axis < result.size(); ++axis) {
    if (result[axis] == 1) continue;
    std::vector<bool> repeats;
    repeats.reserve(shapes.size());
    for (const Shape& shape : shapes) repeats.push_back(shape[axis] == 1);
    for (size_t index = 0; index < shapes.size(); ++index) {
      if (repeats != previous) joined[index].push_back(1);
      joined[index].back() *= shapes[index][axis];
    }
    previous = repeats;
  }
  return joined;
}

// All inputs are brought to the result's shape, and flattened.
ValueId addBroadcastingAtRunTime(Lowering& patch, const Op& op, ValueIds inputs,
                                 const Shape& result) {
  const int64_t rank = std::ssize(result);
  std::optional<Term> sizes;
  for (ValueId& input : inputs) {
    if (patch.type(input).sizeOrZero() == 1) continue;
    Ints places = identityPermutation(rank);
    places.erase(places.begin(), places.end() - patch.type(input).rank());
    const Term own = spreadOver(sizesOf(patch, input), places, rank, 1);
    sizes = sizes ? select(compute(Builtin::EQUAL, own, 1.0), *sizes, own) : own;
  }
  for (ValueId& input : inputs) {
    input = patch.type(input).sizeOrZero() == 1
                ? reshape(patch, input, {})
                : reshape(patch, patch.addMover(tfl::BroadcastTo{}, {input, sizes.value().id()}),
                          {kFreeDim});
  }
  const ValueId whole = patch.addMover(tfl::Reshape{}, {patch.add(op, inputs), sizes.value().id()});
  patch.setShape(whole, {.shape = result});
  return whole;
}

// The type that an operator takes in place of narrow integers that it has no kernel for.
ElementType workingTypeOf(const Lowering& patch, Builtin builtin, ElementType element) {
  if (!isInteger(element) || sizeOf(element) == 8 ||
      tfl::hasKernel(patch.target(), builtin, {element}))
    return element;
  const bool isNarrow =
      sizeOf(element) < 4 && tfl::hasKernel(patch.target(), builtin, {ElementType::Int32});
  if (isNarrow) return ElementType::Int32;
  return tfl::hasKernel(patch.target(), builtin, {ElementType::Int64}) ? ElementType::Int64
                                                                       : element;
}

ValueId addBroadcasting(Lowering& patch, const Op& op, Builtin builtin, ValueIds inputs) {
  Shape result;
  for (const ValueId input : inputs) {
    const Result<Shape> both = broadcastShapes(result, patch.shape(input));
    if (!both) throw OperandError(both.error().message);
    result = *both;
  }
  if (std::ssize(result) <= patch.maxRank(builtin)) return patch.add(op, inputs);
  if (!isStatic(result)) return addBroadcastingAtRunTime(patch, op, inputs, result);

  std::vector<Shape> shapes;
  for (const ValueId input : inputs) {
    shapes.push_back(paddedToRank(patch.shape(input), std::ssize(result)));
  }
  shapes = withAxesJoined(shapes, result);
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = reshape(patch, inputs[i], shapes[i]);
  return reshape(patch, patch.add(op, inputs), result);
}

}  // namespace

Term compute(Builtin builtin, const Term& x) {
  return {x.patch(), x.patch().add(tfl::Unary{builtin}, {x.id()})};
}

Term compute(Builtin builtin, const Term& x, const Term& y, Activation activation) {
  const Term& tensor = x.patch_ ? x : y;
  Lowering& patch = tensor.patch();
  const auto operand = [&](const Term& term) {
    return term.patch_ ? term.id_ : patch.scalar(term.number_, tensor.element());
  };
  const ElementType element = tensor.element();
  const ElementType working = workingTypeOf(patch, builtin, element);
  const auto widened = [&](const Term& term) {
    return working == element ? operand(term) : convert({patch, operand(term)}, working).id();
  };
  const Term result(patch, addBroadcasting(patch, tfl::Binary{builtin, activation}, builtin,
                                           {widened(x), widened(y)}));
  return result.element() == working ? convert(result, element) : result;
}

Term select(const Term& condition, const Term& then, const Term& otherwise) {
  Lowering& patch = condition.patch();
  return {patch, addBroadcasting(patch, tfl::Select{}, Builtin::SELECT_V2,
                                 {condition.id(), then.id(), otherwise.id()})};
}

Term convert(const Term& x, ElementType to) {
  Lowering& patch = x.patch();
  const Value& value = patch.value(x.id());
  if (x.element() == to) return x;
  if (value.constant && !value.type.quant && isNumeric(to) && isNumeric(x.element())) {
    return {patch, patch.constant(value.constant.castTo(to))};
  }
  return {patch, patch.add(tfl::Cast{to}, {x.id()})};
}

Term scaled(const Term& x, double factor) {
  return static_cast<float>(factor) == 1 ? x : x * factor;
}

}  // namespace lowerdeck::lowering
