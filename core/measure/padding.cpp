#include "core/measure/padding.h"

#include <algorithm>
#include <set>

#include "core/run/float/float_engine.h"

namespace lowerdeck {
namespace {

constexpr float kMaskedBelow = -30;

// What the first softmax reads that the value reaches without passing a layer; or None.
ValueId scoresReachedBy(const Graph& graph, ValueId id) {
  std::set<ValueId> reached{id};
  for (const Node* node : graph.executionOrder()) {
    const OpCategory category = graph.describe(*node).category;
    const auto isReached = [&](ValueId read) { return reached.contains(read); };
    if (node->is(OpKind::Shape) || category == OpCategory::Convolution ||
        category == OpCategory::Dense || std::ranges::none_of(node->reads(), isReached)) {
      continue;
    }
    if (node->is(OpKind::Softmax)) return node->input(0);
    reached.insert(node->outputs.begin(), node->outputs.end());
  }
  return ValueId::None;
}

// How many scores are masked when one input holds `fill` throughout, and the others 0.
Result<int64_t> maskedCount(const Graph& graph, const Engine& probe, ValueId scores, ValueId filled,
                            float fill) {
  std::vector<Tensor> inputs;
  for (const Port& port : graph.inputs()) {
    const TensorType& type = graph.type(port.value);
    Shape shape = type.shape;
    std::ranges::replace(shape, kFreeDim, 4);
    const std::vector<float> values(elementCount(shape), port.value == filled ? fill : 0);
    inputs.push_back(cast(Tensor::of(shape, values), type.element));
  }
  return std::ranges::count_if(TRY(probe.capture(inputs)).at(scores).toFloats(),
                               [](float score) { return score < kMaskedBelow; });
}

}  // namespace

Padding::Padding(const Graph& floatGraph) {
  const auto isRanked = [&](const Port& port) { return floatGraph.type(port.value).ranked; };
  if (floatGraph.inputs().size() < 2 || !std::ranges::all_of(floatGraph.inputs(), isRanked)) return;
  for (size_t i = 0; i < floatGraph.inputs().size(); ++i) {
    const ValueId input = floatGraph.inputs()[i].value;
    const ValueId scores = scoresReachedBy(floatGraph, input);
    if (scores == ValueId::None || floatGraph.type(input).sizeOrZero() == 1) continue;
    const Result<Engine> probe = floatEngine(floatGraph, {scores});
    if (!probe) continue;
    const int64_t byZeros = maskedCount(floatGraph, *probe, scores, input, 0).value_or(0);
    const int64_t byOnes = maskedCount(floatGraph, *probe, scores, input, 1).value_or(byZeros);
    if (byZeros == byOnes) continue;
    masks_.push_back({i, floatGraph.shape(input), byOnes > byZeros ? 1.0F : 0.0F});
  }
}

bool Padding::Mask::covers(const Shape& tensor) const {
  return tensor.size() > shape.size() &&
         fitsPattern({tensor.begin(), tensor.begin() + std::ssize(shape)}, shape);
}

bool Padding::covers(const Shape& shape) const {
  return std::ranges::any_of(masks_, [&](const Mask& mask) { return mask.covers(shape); });
}

void Padding::clear(std::span<const Tensor> inputs, const Shape& shape,
                    std::span<float> values) const {
  for (const Mask& mask : masks_) {
    if (!Mask{.shape = inputs[mask.input].shape()}.covers(shape) || values.empty()) continue;
    const std::vector<float> marks = inputs[mask.input].toFloats();
    const size_t width = values.size() / marks.size();
    for (size_t row = 0; row < marks.size(); ++row) {
      if (marks[row] == mask.padded) std::ranges::fill(values.subspan(row * width, width), 0.0F);
    }
  }
}

}  // namespace lowerdeck
