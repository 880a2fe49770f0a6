#include <algorithm>
#include "core/rules/expand/expansion.h"

namespace lowerdeck::expansion {
namespace {

// One of the neighbours that a place is blended from, along one axis.
struct Tap {
  Expr index;  // int32, and inside the axis.
  Expr weight;
};
using Taps = std::vector<Tap>;

// The data's pixels as rows of channels.
Expr pixelsOf(const Call& call) {
  return call[0]
      .transpose(toChannelsLast(call[0].rank()))
      .reshape({kFreeDim, call.fixedSize(0, 1)});
}

// Calls visit(weighted pixels) for each combination of one tap from every axis.
template <class Visit>
void forEachTap(const Call& call, const Expr& pixels, std::span<const Taps> axes, const Expr& row,
                const std::optional<Expr>& weight, const Visit& visit) {
  if (axes.empty()) return visit(pixels.gather(row) * weight->unsqueeze({-1}));
  const Expr start = row * call[0].size(-std::ssize(axes)).to(ElementType::Int32);
  for (const Tap& tap : axes[0])
    forEachTap(call, pixels, axes.subspan(1), start + tap.index,
               weight ? *weight * tap.weight : tap.weight, visit);
}

// Folds whole positions back into an axis by mirroring, at its outer pixels or at its edges.
Expr mirrored(const Expr& position, const Expr& size, bool alignsCorners) {
  const Expr period = (alignsCorners ? (size - 1) * 2 : size * 2).apply("Max", {1});
  const Expr phase = position - (position / period).apply("Floor") * period;
  return phase.apply("Min", {(alignsCorners ? period : period - 1) - phase});
}

// Keys' cubic kernel with a = -0.75, within one pixel and beyond.
Expr cubicNear(const Expr& d) { return (d * 1.25 - 2.25) * d * d + 1; }
Expr cubicFar(const Expr& d) { return ((d * -0.75 + 3.75) * d - 6) * d + 3; }

Taps gridTapsOf(const Call& call, int64_t axis) {
  const std::string mode = call.op.getString("mode", "linear");
  const std::string padding = call.op.getString("padding_mode", "zeros");
  const bool alignsCorners = call.op.getInt("align_corners", 0) != 0;
  // The grid lists the last axis first, from -1 to 1.
  const Expr given = call[1].at(-1, call[0].rank() - 1 - axis) + 1;
  const Expr size = call[0].size(axis).to(given.element());
  const Expr place = alignsCorners ? given * ((size - 1) * 0.5) : (given * size - 1) * 0.5;

  const Expr below = place.apply(mode == "nearest" ? "Round" : "Floor");
  const Expr past = place - below;
  Taps taps{{below, place.number(1)}};
  if (mode == "linear") {
    taps = {{below, 1 - past}, {below + 1, past}};
  } else if (mode == "cubic") {
    taps = {{below - 1, cubicFar(past + 1)},
            {below, cubicNear(past)},
            {below + 1, cubicNear(1 - past)},
            {below + 2, cubicFar(2 - past)}};
  } else if (mode != "nearest") {
    Call::decline("Its mode is '{}'.", mode);
  }
  for (auto& [index, weight] : taps) {
    const Expr inside =
        padding == "reflection" ? mirrored(index, size, alignsCorners) : index.clamp(0, size - 1);
    // It is 1 or more where a whole position was moved.
    if (padding == "zeros") weight = weight * (1 - (inside - index).apply("Abs").apply("Min", {1}));
    index = inside.to(ElementType::Int32);
  }
  return taps;
}

// Gathers the neighbours of each place, and blends them.
Exprs gridSample(const Call& call) {
  const int64_t rank = call[0].rank();
  if (rank < 3 || rank > 5) Call::decline("Its input has rank {}.", rank);
  std::vector<Taps> axes;
  for (int64_t axis = 2; axis < rank; ++axis) axes.push_back(gridTapsOf(call, axis));
  const Expr images = call[0].size(0).range().to(ElementType::Int32).along(0, rank - 1);
  std::optional<Expr> sum;
  forEachTap(call, pixelsOf(call), axes, images, {},
             [&](const Expr& part) { sum = sum ? *sum + part : part; });
  return {sum->transpose(toChannelsFirst(rank))};
}

// For the samples of each box: [box, bin, sample] of the rows, and then the same of the columns.
Taps boxTapsOf(const Call& call, int64_t axis) {
  const bool isCentred =
      call.op.getString("coordinate_transformation_mode", "half_pixel") == "half_pixel";
  const Expr corners = call[1] * call.op.getFloat("spatial_scale", 1) - (isCentred ? 0.5 : 0);
  const Expr start = corners.at(1, 3 - axis).along(0, 3);
  const Expr length = corners.at(1, 5 - axis).along(0, 3) - start;
  const int64_t bins = call.op.getInt(axis == 2 ? "output_height" : "output_width", 1);
  const Expr bin = (isCentred ? length : length.apply("Max", {1})) / static_cast<double>(bins);

  // Without a ratio, a bin has as many samples as it spans pixels.
  const int64_t ratio = call.op.getInt("sampling_ratio", 0);
  const Expr count = ratio > 0 ? bin.number(static_cast<double>(ratio)) : bin.apply("Ceil");
  const Expr most =
      ratio > 0 ? count
                : concat({count.reshape(Shape{kFreeDim}), count.number(1).reshape(Shape{1})})
                      .reduce("ReduceMax", {0});
  const Expr samples = most.range();
  const Expr step = 1 / count.apply("Max", {1});
  const Expr place =
      start +
      (bin.number(static_cast<double>(bins)).range().along(1, 3) + (samples + 0.5) * step) * bin;

  const Expr size = call[0].size(axis).to(place.element());
  const Expr inside = place.clamp(0, size - 1);
  const Expr below = inside.apply("Floor");
  Expr share = ((-1 <= place) & (place <= size) & (samples < count)).to(place.element());
  if (call.op.getString("mode", "avg") == "avg") share = share * step;
  Taps taps{{below, (1 - (inside - below)) * share},
            {(below + 1).apply("Min", {size - 1}), (inside - below) * share}};
  const Ints added = axis == 2 ? Ints{3, 4} : Ints{1, 2};
  for (auto& [index, weight] : taps) {
    index = index.to(ElementType::Int32).unsqueeze(added);
    weight = weight.unsqueeze(added);
  }
  return taps;
}

// As in ONNX Runtime, `max` is that of the weighted neighbours.
Exprs roiAlign(const Call& call) {
  const bool isMax = call.op.getString("mode", "avg") == "max";
  if (isMax && call.op.getInt("sampling_ratio", 0) < 1)
    Call::decline("In the mode 'max' it needs a sampling_ratio.");
  const std::array axes{boxTapsOf(call, 2), boxTapsOf(call, 3)};
  std::optional<Expr> all;
  forEachTap(
      call, pixelsOf(call), axes, call[2].to(ElementType::Int32).along(0, 5), {},
      [&](const Expr& part) { all = all ? combine(isMax ? "Max" : "Add", *all, part) : part; });
  return {all->reduce(isMax ? "ReduceMax" : "ReduceSum", {2, 4}).transpose(toChannelsFirst(4))};
}

}  // namespace

Expansions samplingExpansions() {
  return {{"onnx.GridSample", {gridSample}}, {"onnx.RoiAlign", {roiAlign}}};
}

}  // namespace lowerdeck::expansion
