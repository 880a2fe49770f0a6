#include "core/tflite/lower/borders.h"

#include <algorithm>

#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/pad.h"

namespace lowerdeck::lowering {
namespace {

// Applies the negative amounts, and sets them to zero.
ValueId crop(Lowering& patch, ValueId x, Ints& before, Ints& after) {
  if (!isStatic(patch.shape(x))) {
    std::array cropped{before, after};
    for (const size_t side : {0, 1}) {
      for (size_t axis = 0; axis < before.size(); ++axis)
        (side == 0 ? before : after)[axis] += cropped[side][axis] =
            std::max<int64_t>(-cropped[side][axis], 0);
    }
    return cropEnds(patch, x, cropped[0], cropped[1]);
  }
  SliceRanges kept{Ints(before.size(), 0), Ints(before.size(), 1), patch.shape(x)};
  for (size_t axis = 0; axis < before.size(); ++axis) {
    kept.starts[axis] = std::max<int64_t>(-before[axis], 0);
    kept.shape[axis] -= kept.starts[axis] + std::max<int64_t>(-after[axis], 0);
    if (kept.shape[axis] <= 0) {
      throw OperandError(fmt::format("Pads of {} and {} crop all of axis {} away.", before[axis],
                                     after[axis], axis));
    }
    before[axis] = std::max<int64_t>(before[axis], 0);
    after[axis] = std::max<int64_t>(after[axis], 0);
  }
  return slice(patch, x, kept);
}

bool addsNothing(const Ints& before, const Ints& after) {
  return before == Ints(before.size(), 0) && after == before;
}

// [rank, 2], as the file has them.
ValueId amountsOperand(Lowering& patch, const Ints& before, const Ints& after) {
  Ints pairs;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    pairs.insert(pairs.end(), {before[axis], after[axis]});
  }
  return patch.reshapedConstant(patch.int32s(pairs, "pads"), {std::ssize(before), 2});
}

// The position inside an axis that `position` outside it copies.
int64_t borderSource(int64_t position, int64_t size, Border border) {
  const auto modulo = [&](int64_t period) { return (position % period + period) % period; };
  if (border == Border::Edge || size == 1) return std::clamp<int64_t>(position, 0, size - 1);
  if (border == Border::Wrap) return modulo(size);
  const int64_t repeatedEdge = border == Border::Symmetric ? 1 : 0;
  const int64_t period = 2 * (size - 1 + repeatedEdge);
  return std::min(modulo(period), period - repeatedEdge - modulo(period));
}

bool fitsMirrorPad(const Shape& shape, const Ints& before, const Ints& after, Border border) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t most = 0;
    if (border == Border::Reflect) most = shape[axis] - 1;
    if (border == Border::Symmetric) most = shape[axis];
    if (shape[axis] == kFreeDim && border != Border::Wrap) most = Expr::kEnd;
    if (border == Border::Edge) most = 1;
    if (std::max(before[axis], after[axis]) > most) return false;
  }
  return true;
}

}  // namespace

ValueId pad(Lowering& patch, ValueId x, const Ints& padsBefore, const Ints& padsAfter,
            ValueId value) {
  Ints before = padsBefore;
  Ints after = padsAfter;
  x = crop(patch, x, before, after);
  if (addsNothing(before, after)) return x;

  Shape shape = patch.shape(x);
  if (std::ssize(shape) <= patch.maxRank(Builtin::PAD) || !isStatic(shape)) {
    const ValueId amounts = amountsOperand(patch, before, after);
    if (value == ValueId::None) return patch.addMover(tfl::Pad{}, {x, amounts});
    const ValueId padded = patch.add(tfl::Pad{Builtin::PADV2}, {x, amounts, value});
    if (patch.type(value).quant == patch.type(x).quant) patch.setQuantizationLike(padded, x);
    return padded;
  }
  // An axis that is not padded joins the one before it.
  Shape joined;
  std::array<Ints, 2> amounts;
  Shape result = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    result[axis] += before[axis] + after[axis];
    if (axis == 0 || result[axis] != shape[axis]) {
      joined.push_back(shape[axis]);
      amounts[0].push_back(before[axis]);
      amounts[1].push_back(after[axis]);
    } else {
      for (Ints* sizes : {&joined, &amounts[0], &amounts[1]}) sizes->back() *= shape[axis];
    }
  }
  if (std::ssize(joined) <= patch.maxRank(Builtin::PAD)) {
    return reshape(patch, pad(patch, reshape(patch, x, joined), amounts[0], amounts[1], value),
                   result);
  }
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    x = pad(patch, reshape(patch, x, aroundAxis(shape, axis)), {0, before[axis], 0},
            {0, after[axis], 0}, value);
    shape[axis] += before[axis] + after[axis];
  }
  return reshape(patch, x, shape);
}

ValueId padAxis(Lowering& patch, ValueId x, int64_t axis, int64_t before, int64_t after) {
  const Ints none(patch.shape(x).size(), 0);
  return pad(patch, x, withSize(none, axis, before), withSize(none, axis, after));
}

ValueId padWithBorder(Lowering& patch, ValueId x, const Ints& padsBefore, const Ints& padsAfter,
                      Border border) {
  Ints before = padsBefore;
  Ints after = padsAfter;
  x = crop(patch, x, before, after);
  if (addsNothing(before, after)) return x;

  const Shape shape = patch.shape(x);
  if (fitsMirrorPad(shape, before, after, border) &&
      std::ssize(shape) <= patch.maxRank(Builtin::MIRROR_PAD)) {
    return patch.addMover(tfl::MirrorPad{.symmetric = border != Border::Reflect},
                          {x, amountsOperand(patch, before, after)});
  }
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == kFreeDim) {
      if (before[axis] > 0 || after[axis] > 0)
        x = padFreeAxis(patch, x, axis, listTerm(patch, {before[axis]}),
                        listTerm(patch, {after[axis]}), border);
      continue;
    }
    Ints sources;
    for (int64_t at = -before[axis]; at < shape[axis] + after[axis]; ++at) {
      sources.push_back(borderSource(at, shape[axis], border));
    }
    x = pick(patch, x, axis, sources);
  }
  return x;
}

ValueId padFreeAxis(Lowering& patch, ValueId x, int64_t axis, const Term& before, const Term& after,
                    Border border) {
  const Term size = sizesOf(patch, x, {axis});
  const Term first = before * -1.0;
  Term at = positionsBetween(first, size + after);
  if (border == Border::Wrap) {
    at = compute(Builtin::FLOOR_MOD, at, size);
  } else if (border == Border::Edge) {
    at = compute(Builtin::MINIMUM, compute(Builtin::MAXIMUM, at, 0.0), size - 1.0);
  } else {
    const double repeated = border == Border::Symmetric ? 1 : 0;
    const Term period = compute(Builtin::MAXIMUM, (size + (repeated - 1)) * 2.0, 1.0);
    at = compute(Builtin::FLOOR_MOD, at, period);
    at = compute(Builtin::MINIMUM, at, period - repeated - at);
  }
  return patch.addMover(tfl::Gather{axis}, {x, at.id()});
}

Ints onSpatialAxes(Ints amounts) {
  amounts.insert(amounts.begin(), 0);
  amounts.push_back(0);
  return amounts;
}

}  // namespace lowerdeck::lowering
