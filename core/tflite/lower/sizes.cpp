#include "core/tflite/lower/sizes.h"
#include <limits>
#include <numeric>
#include "core/tensor/movement.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {
namespace {

constexpr int64_t kFarBound = int64_t{1} << 30;

// An upper bound of the magnitudes in an integer value.
double reachOf(const Graph& graph, ValueId id, int depth) {
  using enum OpKind;
  constexpr double kAnything = std::numeric_limits<double>::infinity();
  const TensorType& type = graph.type(id);
  if (!isInteger(type.realElement())) return type.element == ElementType::Bool ? 1 : kAnything;
  if (const Constant constant = graph.constant(id)) {
    double reach = 0;
    for (const int64_t number : constant.load().toInts())
      reach = std::max(reach, std::abs(static_cast<double>(number)));
    return reach;
  }
  const double ofType =
      sizeOf(type.element) < 8 ? static_cast<double>(rangeOf(type.element).max) : kAnything;
  const Node* node = graph.producer(id);
  if (!node || depth == 0) return ofType;
  // No tensor of a device is longer.
  if (node->is(Shape) || (node->isOneOf({ArgExtreme, TopK}) && id == node->outputs.back())) {
    const int64_t count = elementCount(graph.shape(node->input(0)));
    return static_cast<double>(count > 0 ? count : kFarBound);
  }
  const auto of = [&](size_t input) { return reachOf(graph, node->input(input), depth - 1); };
  double reach = kAnything;
  if (node->isOneOf({Cast, Div}) || node->traits().scaleRule == ScaleRule::Follows) reach = of(0);
  if (node->isOneOf({Add, Sub})) reach = of(0) + of(1);
  if (node->is(Mul)) reach = of(0) * of(1);
  if (node->traits().scaleRule == ScaleRule::Joins && node->inputs.size() <= 4) {
    reach = 0;
    for (size_t i = 0; i < node->inputs.size(); ++i) reach = std::max(reach, of(i));
  }
  return std::min(ofType, reach);
}

}  // namespace

Term listTerm(Lowering& patch, const Ints& numbers) {
  return {patch, patch.int32s(numbers, "sizes")};
}

Term sizesOf(Lowering& patch, ValueId x) {
  return sizesOf(patch, x, identityPermutation(patch.type(x).rank()));
}

Term sizesOf(Lowering& patch, ValueId x, const Ints& axes) {
  Ints known;
  for (const int64_t axis : axes) known.push_back(patch.shape(x)[axis]);
  if (isStatic(known)) return listTerm(patch, known);
  return {patch, pick(patch, patch.add(tfl::ShapeOf{}, {x}), 0, axes)};
}

Term listInput(Lowering& patch, size_t index) {
  if (std::optional<Ints> known = constantInts(patch.graph(), patch.input(index))) {
    for (int64_t& number : *known) number = std::clamp(number, -kFarBound, kFarBound);
    return listTerm(patch, *known);
  }
  if (!isStatic(patch.inputShape(index)))
    throw OperandError(
        fmt::format("The length of '{}' is not fixed.", patch.value(patch.input(index)).name));
  Term list(patch, reshape(patch, patch.input(index), {elementCount(patch.inputShape(index))}));
  if (list.element() == ElementType::Int64 && !fitsInt32(patch.graph(), patch.input(index)))
    list = compute(Builtin::MINIMUM, compute(Builtin::MAXIMUM, list, -kFarBound), kFarBound);
  return convert(list, ElementType::Int32);
}

Term spreadOver(const Term& list, const Ints& places, int64_t count, int64_t filler) {
  Lowering& patch = list.patch();
  if (places == identityPermutation(count)) return list;
  Ints sources(count, std::ssize(places));
  for (int64_t i = 0; i < std::ssize(places); ++i) sources[places[i]] = i;
  if (const Constant known = patch.value(list.id()).constant) {
    Ints numbers = known.load().toInts();
    numbers.push_back(filler);
    for (int64_t& source : sources) source = numbers[source];
    return listTerm(patch, sources);
  }
  return {patch,
          pick(patch, concat(patch, {list.id(), listTerm(patch, {filler}).id()}, 0), 0, sources)};
}

bool fitsInt32(const Graph& graph, ValueId id) {
  constexpr int kDeepest = 8;
  return reachOf(graph, id, kDeepest) <= std::numeric_limits<int32_t>::max();
}

ValueId sliceBetween(Lowering& patch, ValueId x, const Ints& axes, const Term& starts,
                     const Term& ends, const Ints& steps) {
  if (axes.empty()) return x;
  const int64_t rank = patch.type(x).rank();
  const auto all = static_cast<int32_t>((int64_t{1} << std::min<int64_t>(rank, 31)) - 1);
  tfl::StridedSlice op{all, all};
  for (const int64_t axis : axes) op.beginMask = op.endMask &= ~(1 << axis);
  const ValueId first = spreadOver(starts, axes, rank, 0).id();
  const ValueId past = spreadOver(ends, axes, rank, 0).id();
  return patch.addMover(op,
                        {x, first, past, spreadOver(listTerm(patch, steps), axes, rank, 1).id()});
}

ValueId cropEnds(Lowering& patch, ValueId x, const Ints& before, const Ints& after) {
  Ints axes;
  Ints starts;
  Ints ends;
  for (int64_t axis = 0; axis < std::ssize(before); ++axis) {
    if (before[axis] == 0 && after[axis] == 0) continue;
    axes.push_back(axis);
    starts.push_back(before[axis]);
    ends.push_back(after[axis] == 0 ? kFarBound : -after[axis]);
  }
  return sliceBetween(patch, x, axes, listTerm(patch, starts), listTerm(patch, ends),
                      Ints(axes.size(), 1));
}

Term positionsBetween(const Term& start, const Term& end) {
  Lowering& patch = start.patch();
  const Constant first = patch.value(start.id()).constant;
  const Constant past = patch.value(end.id()).constant;
  if (first && past) {
    Ints positions(std::max<int64_t>(past.load().toInts()[0] - first.load().toInts()[0], 0));
    std::iota(positions.begin(), positions.end(), first.load().toInts()[0]);
    return listTerm(patch, positions);
  }
  const ValueId from = reshape(patch, start.id(), {});
  const ValueId to = reshape(patch, end.id(), {});
  return {patch,
          patch.add(tfl::Spelled{Builtin::RANGE}, {from, to, patch.scalar(1, ElementType::Int32)})};
}

}  // namespace lowerdeck::lowering
