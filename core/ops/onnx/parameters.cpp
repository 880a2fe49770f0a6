#include "core/ops/onnx/parameters.h"

#include <algorithm>
#include <limits>

#include "core/base/text.h"

namespace lowerdeck {
namespace {

Constant numericConstant(const Graph& graph, ValueId id) {
  const Constant constant = graph.constant(id);
  return constant && !graph.type(id).quant && isNumeric(constant.element()) ? constant : Constant();
}

// The list at an input, or the fallback if the input is omitted.
Result<Ints> listInput(const Graph& graph, const Node& node, size_t index, std::string_view what,
                       Ints fallback = {}) {
  if (!node.hasInput(index)) return fallback;
  if (std::optional<Ints> list = constantInts(graph, node.input(index))) return *list;
  return fail("Its {} are computed at run time, not constant.", what);
}

Result<float> scalarInput(const Graph& graph, const Node& node, size_t index, std::string_view what,
                          float fallback) {
  if (!node.hasInput(index)) return fallback;
  if (const std::optional<float> number = constantScalar(graph, node.input(index))) return *number;
  return fail("Its {} is not a constant number.", what);
}

Result<int64_t> inputRank(const Graph& graph, const Node& node) {
  if (!node.hasInput(0) || !graph.type(node.input(0)).ranked) {
    return fail("The rank of its input is not known.");
  }
  return graph.type(node.input(0)).rank();
}

}  // namespace

std::optional<Ints> constantInts(const Graph& graph, ValueId id) {
  const Constant constant = numericConstant(graph, id);
  if (!constant) return std::nullopt;
  return constant.load().toInts();
}

std::optional<float> constantScalar(const Graph& graph, ValueId id) {
  const Constant constant = numericConstant(graph, id);
  if (!constant || constant.size() != 1) return std::nullopt;
  return constant.load().toFloats()[0];
}

Result<ClampRange> clampRangeOf(const Graph& graph, const Node& node) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (matchOnnx(node, "Relu")) return ClampRange{0, kInfinity};
  ClampRange range;
  range.low = TRY(scalarInput(graph, node, 1, "lower bound", -kInfinity));
  range.high = TRY(scalarInput(graph, node, 2, "upper bound", kInfinity));
  // Exporters write the largest float for "no bound".
  if (range.low == std::numeric_limits<float>::lowest()) range.low = -kInfinity;
  if (range.high == std::numeric_limits<float>::max()) range.high = kInfinity;
  return range;
}

Result<Permutation> permutationOf(const Graph& graph, const Node& transpose) {
  const int64_t rank = TRY(inputRank(graph, transpose));
  Permutation reversal = identityPermutation(rank);
  std::ranges::reverse(reversal);
  Permutation permutation = transpose.as<OnnxOp>()->getInts("perm", reversal);
  if (std::ssize(permutation) != rank || !isPermutation(permutation)) {
    return fail("[{}] is not a permutation of {} axes.", listText(permutation), rank);
  }
  return permutation;
}

Result<int64_t> axisOf(const Graph& graph, const Node& node, int64_t fallback) {
  const int64_t rank = TRY(inputRank(graph, node));
  return normalizeAxis(node.as<OnnxOp>()->getInt("axis", fallback), rank);
}

Result<Ints> reducedAxesOf(const Graph& graph, const Node& reduce) {
  const int64_t rank = TRY(inputRank(graph, reduce));
  Ints axes = TRY(listInput(graph, reduce, 1, "axes"));
  if (axes.empty() && reduce.as<OnnxOp>()->getInt("noop_with_empty_axes", 0) == 0) {
    return identityPermutation(rank);
  }
  for (int64_t& axis : axes) axis = TRY(normalizeAxis(axis, rank));
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return axes;
}

Result<SliceRanges> sliceRangesOf(const Graph& graph, const Node& slice) {
  const int64_t rank = TRY(inputRank(graph, slice));
  const Ints starts = TRY(listInput(graph, slice, 1, "starts"));
  const Ints ends = TRY(listInput(graph, slice, 2, "ends"));
  const Ints axes =
      TRY(listInput(graph, slice, 3, "axes", identityPermutation(std::ssize(starts))));
  const Ints steps = TRY(listInput(graph, slice, 4, "steps", Ints(starts.size(), 1)));
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size()) {
    return fail("Its starts, ends, axes and steps differ in length.");
  }

  SliceRanges ranges{Ints(rank, 0), Ints(rank, 1), graph.shape(slice.input(0))};
  for (size_t i = 0; i < starts.size(); ++i) {
    const int64_t axis = TRY(normalizeAxis(axes[i], rank));
    const int64_t size = ranges.shape[axis];
    if (size < 0) return fail("The size of axis {} is not known.", axis);
    if (steps[i] == 0) return fail("Its step on axis {} is 0.", axis);
    if (size == 0) continue;
    const int64_t step = std::clamp(steps[i], -size, size);
    const auto resolve = [&](int64_t index, int64_t low) {
      return std::clamp(index < 0 ? index + size : index, low, step > 0 ? size : size - 1);
    };
    const int64_t start = resolve(starts[i], 0);
    const int64_t distance = (resolve(ends[i], step > 0 ? 0 : -1) - start) * (step > 0 ? 1 : -1);
    ranges.starts[axis] = start;
    ranges.steps[axis] = step;
    ranges.shape[axis] = distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1;
  }
  return ranges;
}

Result<PadAmounts> padAmountsOf(const Graph& graph, const Node& pad) {
  const int64_t rank = TRY(inputRank(graph, pad));
  const Ints pads = TRY(listInput(graph, pad, 1, "pads"));
  const Ints axes = TRY(listInput(graph, pad, 3, "axes", identityPermutation(rank)));
  if (pads.size() != 2 * axes.size()) {
    return fail("It has {} pads for {} axes; expected two for each.", pads.size(), axes.size());
  }
  PadAmounts amounts{Ints(rank), Ints(rank), pad.as<OnnxOp>()->getString("mode", "constant")};
  if (amounts.mode == "constant") amounts.value = TRY(scalarInput(graph, pad, 2, "fill value", 0));
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = TRY(normalizeAxis(axes[i], rank));
    amounts.before[axis] = pads[i];
    amounts.after[axis] = pads[i + axes.size()];
  }
  return amounts;
}

}  // namespace lowerdeck
