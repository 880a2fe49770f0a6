#include "core/tflite/lower/pools.h"

#include <algorithm>

#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sliding.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/operators.h"

// nn.Pool  =>  [padding ->] MAX_POOL_2D, or [PAD ->] AVERAGE_POOL_2D [-> MUL]
//
// Both kinds are separable, so a window that TFLite does not have is pooled one axis at a time.
namespace lowerdeck::lowering {
namespace {

bool isMax(const nn::Pool& pool) { return pool.kind == nn::Pool::Kind::Max; }

// For each window along an axis, the positions of its taps that lie in [from, to).
std::vector<Ints> tapsWithin(const Window& window, int64_t axis, int64_t size, int64_t from,
                             int64_t to) {
  std::vector<Ints> windows;
  const int64_t lastStart = size + window.padsAfter[axis] - window.reach(axis);
  for (int64_t start = -window.padsBefore[axis]; start <= lastStart;
       start += window.strides[axis]) {
    Ints& taps = windows.emplace_back();
    for (int64_t at = start; at < start + window.reach(axis); at += window.dilations[axis]) {
      if (at >= from && at < to) taps.push_back(at);
    }
  }
  return windows;
}

// What each average along an axis divides by.
Ints divisorsAlong(const nn::Pool& pool, int64_t axis, int64_t size) {
  const int64_t from = pool.countedBefore.empty() ? 0 : -pool.countedBefore[axis];
  const int64_t to = size + (pool.countedAfter.empty() ? 0 : pool.countedAfter[axis]);
  Ints divisors;
  for (const Ints& taps : tapsWithin(pool.window, axis, size, from, to)) {
    divisors.push_back(std::ssize(taps));
  }
  return divisors;
}

bool countsPadding(const nn::Pool& pool, const Shape& data) {
  const nn::Pool plain{.window = pool.window};
  for (int64_t axis = 0; axis < pool.window.rank(); ++axis) {
    if (divisorsAlong(pool, axis, data[axis + 1]) != divisorsAlong(plain, axis, data[axis + 1])) {
      return true;
    }
  }
  return false;
}

ValueId addPool2D(Lowering& patch, const nn::Pool& pool, tfl::Padding padding, const Ints& strides,
                  ValueId image) {
  const Builtin builtin = isMax(pool) ? Builtin::MAX_POOL_2D : Builtin::AVERAGE_POOL_2D;
  const ValueId result =
      patch.rewrite(tfl::Pool2D{builtin, padding, strides, pool.window.kernel}, {image});
  patch.setQuantizationLike(result, image);
  return result;
}

// Averages over padded zeros divide by the whole kernel; this gives each its own divisor.
ValueId correctDivisors(Lowering& patch, const nn::Pool& pool, const Shape& data,
                        ValueId averages) {
  const Ints rows = divisorsAlong(pool, 0, data[1]);
  const Ints columns = divisorsAlong(pool, 1, data[2]);
  const auto taps = static_cast<float>(elementCount(pool.window.kernel));
  std::vector<float> factors;
  for (const int64_t row : rows) {
    for (const int64_t column : columns) factors.push_back(taps / static_cast<float>(row * column));
  }
  if (factors == std::vector<float>(factors.size(), 1)) return averages;
  const Tensor table = Tensor::of<float>({1, std::ssize(rows), std::ssize(columns), 1}, factors);
  return (Term(patch, averages) * Term(patch, patch.constant(table, "divisors"))).id();
}

// The node that clamps the value at zero, if there is one.
const Node* rectifierOf(const Graph& graph, ValueId id) {
  const Node* producer = graph.findValue(id) ? graph.producer(id) : nullptr;
  if (!producer) return nullptr;
  const std::optional<Builtin> builtin = tfl::builtinOf(producer->op);
  Activation activation = Activation::None;
  if (const auto* conv = producer->as<tfl::Conv2D>()) activation = conv->activation;
  if (const auto* conv = producer->as<tfl::DepthwiseConv2D>()) activation = conv->activation;
  if (const auto* binary = producer->as<tfl::Binary>()) activation = binary->activation;
  const bool rectifies = activation == Activation::Relu || activation == Activation::Relu6 ||
                         builtin == Builtin::RELU || builtin == Builtin::RELU6;
  return rectifies ? producer : nullptr;
}

// Pads with values that cannot win. A very negative constant would do too, but it would stretch
// the range of an int8 tensor until nothing else is left of it.
ValueId padForMax(Lowering& patch, const Window& window, ValueId image) {
  const Ints before = onSpatialAxes(window.padsBefore);
  const Ints after = onSpatialAxes(window.padsAfter);
  if (const Node* rectifier = rectifierOf(patch.graph(), image)) {
    patch.relyOn(*rectifier);
    return pad(patch, image, before, after);
  }
  // A window that hangs over by at most half holds the originals of its mirrored elements.
  bool mirrors = true;
  for (const int axis : {0, 1}) {
    mirrors &= 2 * std::max(window.padsBefore[axis], window.padsAfter[axis]) <= window.kernel[axis];
  }
  return padWithBorder(patch, image, before, after, mirrors ? Border::Symmetric : Border::Edge);
}

ValueId poolImage(Lowering& patch, const nn::Pool& pool, ValueId image) {
  const Window& window = pool.window;
  const Shape data = patch.shape(image);
  const std::optional<tfl::Padding> builtIn = builtInPaddingFor(window, data);
  if (builtIn && !countsPadding(pool, data)) {
    return addPool2D(patch, pool, *builtIn, window.strides, image);
  }
  const ValueId padded = isMax(pool) ? padForMax(patch, window, image)
                                     : pad(patch, image, onSpatialAxes(window.padsBefore),
                                           onSpatialAxes(window.padsAfter));
  const ValueId pooled = addPool2D(patch, pool, tfl::Padding::Valid, window.strides, padded);
  return isMax(pool) ? pooled : correctDivisors(patch, pool, data, pooled);
}

// Lays the windows along the width end to end, which leaves no gaps between their taps.
ValueId poolDilatedRows(Lowering& patch, const nn::Pool& pool, ValueId image) {
  const Window& window = pool.window;
  const Shape data = patch.shape(image);
  // A maximum can repeat a tap in place of the padding; an average needs a zero there.
  const ValueId source = isMax(pool) ? image : padAxis(patch, image, 2, 0, 1);
  Ints positions;
  for (Ints& taps : tapsWithin(window, 1, data[2], 0, data[2])) {
    taps.resize(window.kernel[1], isMax(pool) ? int64_t{taps[0]} : data[2]);
    positions.insert(positions.end(), taps.begin(), taps.end());
  }
  const ValueId pooled =
      addPool2D(patch, pool, tfl::Padding::Valid, window.kernel, pick(patch, source, 2, positions));
  return isMax(pool) ? pooled : correctDivisors(patch, pool, data, pooled);
}

nn::Pool onOneAxis(nn::Pool pool, int64_t axis) {
  Window& window = pool.window;
  for (Ints* values : {&window.kernel, &window.strides, &window.dilations, &window.padsBefore,
                       &window.padsAfter, &pool.countedBefore, &pool.countedAfter}) {
    if (!values->empty()) *values = {(*values)[axis]};
  }
  return pool;
}

Outcome lowerPoolAtFreeSize(Lowering& patch, nn::Pool pool) {
  const bool isRow = pool.window.rank() == 1;
  if (pool.window.rank() > 2 || pool.window.dilations != Ints(pool.window.rank(), 1))
    return decline("With dilation or three axes it needs fixed sizes.");
  const bool countsNone = isMax(pool) || std::ranges::count(pool.countedBefore, 0) +
                                                 std::ranges::count(pool.countedAfter, 0) ==
                                             2 * std::ssize(pool.countedBefore);
  const bool countsAll =
      pool.countedBefore == pool.window.padsBefore && pool.countedAfter == pool.window.padsAfter;
  if (isRow) pool.window = withUnitHeight(pool.window);
  const Window& window = pool.window;
  ValueId image = isRow ? addUnitHeight(patch, patch.input()) : patch.input();
  const std::optional<tfl::Padding> builtIn =
      countsNone ? builtInPaddingFor(window, patch.shape(image)) : std::nullopt;
  if (!builtIn && !isMax(pool) && !countsAll)
    return decline("Its divisors depend on a size that is not fixed.");
  if (!builtIn)
    image = isMax(pool) ? padForMax(patch, window, image)
                        : pad(patch, image, onSpatialAxes(window.padsBefore),
                              onSpatialAxes(window.padsAfter));
  const ValueId pooled =
      addPool2D(patch, pool, builtIn.value_or(tfl::Padding::Valid), window.strides, image);
  return patch.become(isRow ? dropUnitHeight(patch, pooled) : pooled, Claim::Rounding);
}

Outcome lowerPool(Lowering& patch) {
  const nn::Pool& pool = *patch.node().as<nn::Pool>();
  const Window& window = pool.window;
  const Shape& data = patch.inputShape();
  if (pool.order != AxisOrder::ChannelsLast) return decline("It is still channel-first.");
  if (!patch.hasFixedShapes()) return lowerPoolAtFreeSize(patch, pool);
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    if (std::ranges::count(divisorsAlong(pool, axis, data[axis + 1]), 0) > 0) {
      return decline("A window on spatial axis {} holds only padding, so it has no value.", axis);
    }
  }

  patch.callIt(
      fmt::format("{} pool of {}", isMax(pool) ? "Max" : "Average", shapeText(window.kernel)));
  const Claim claim = isMax(pool) ? Claim::Exact : Claim::Rounding;
  if (window.dilations == Ints{1, 1}) {
    return patch.become(poolImage(patch, pool, patch.input()), claim,
                        countsPadding(pool, data) ? ", since it counts its padding as zeros"
                                                  : paddingRemark(window, data));
  }
  ValueId result = patch.input();
  for (int64_t axis = 0; axis < window.rank(); ++axis) {
    result = poolAlong(patch, onOneAxis(pool, axis), result, axis + 1);
  }
  return patch.become(result, claim, window.rank() > 1 ? ", one axis at a time" : "");
}

}  // namespace

ValueId poolAlong(Lowering& patch, const nn::Pool& pool, ValueId x, int64_t axis) {
  if (pool.window == Window{{1}, {1}, {1}, {0}, {0}}) return x;
  nn::Pool planar = pool;
  planar.window = withUnitHeight(pool.window);
  for (Ints* counted : {&planar.countedBefore, &planar.countedAfter}) {
    if (!counted->empty()) counted->insert(counted->begin(), 0);
  }
  const Shape shape = patch.shape(x);
  const Shape around = aroundAxis(shape, axis);
  const ValueId rows = reshape(patch, x, {around[0], 1, around[1], around[2]});
  const ValueId pooled = pool.window.dilations[0] == 1 ? poolImage(patch, planar, rows)
                                                       : poolDilatedRows(patch, planar, rows);
  return reshape(patch, pooled, withSize(shape, axis, patch.shape(pooled)[2]));
}

Family poolFamily() {
  return {{"lower-pool", "Lower pool", "Lower"},
          {{"nn.Pool", lowerPool,
            "MAX_POOL_2D or AVERAGE_POOL_2D. Other pads than SAME or VALID take PAD or MIRROR_PAD; "
            "dilated, 1-D and 3-D pools go one axis at a time",
            "No window holds only padding."}}};
}

}  // namespace lowerdeck::lowering
