#include "core/measure/metric.h"

#include <algorithm>

#include <cmath>
#include <limits>
#include "core/measure/seen_ranges.h"
#include "core/measure/visible_range.h"

namespace lowerdeck {
namespace {

// A softmax sees neither what a row has in common, nor scores that lie far below its highest.
void keepWhatSoftmaxSees(std::span<float> row) {
  constexpr float kReach = 6.5;  // Below it, a weight is less than half a step of 1/256.
  const float best = std::ranges::max(row);
  for (float& score : row) score = score - best > -kReach ? score - best + kReach : 0;
}

// A masked score only has to stay below the others, and its size would drown them. Masked are
// those that lie beyond a wide gap, far down.
void clearSentinels(std::span<float> reference, std::span<float> actual) {
  constexpr float kHighestSentinel = -30;
  constexpr float kSurelyMasked = -4000;
  const float lowest = reference.empty() ? 0 : std::ranges::min(reference);
  if (!(lowest <= kHighestSentinel)) return;
  const float border = std::max(lowest / 2.5F, kSurelyMasked);
  float ordinary = std::numeric_limits<float>::infinity();
  for (const float value : reference) {
    if (value > border) ordinary = std::min(ordinary, value);
  }
  if (ordinary < border / 2.4F || std::isinf(ordinary)) return;
  for (size_t i = 0; i < reference.size(); ++i) {
    if (reference[i] <= border && actual[i] < ordinary) reference[i] = actual[i] = 0;
  }
}

bool leavesUnchanged(const Graph& graph, ValueId id) {
  return graph.isOutput(id) || std::ranges::any_of(graph.users(id), [&](NodeId user) {
           const Node& node = graph.node(user);
           const bool copies = node.isOneOf({OpKind::Reshape, OpKind::Transpose}) ||
                               graph.describe(node).category == OpCategory::Conversion;
           return copies && leavesUnchanged(graph, node.output());
         });
}

}  // namespace

bool isTakenApart(const Graph& graph, ValueId id) {
  using enum OpKind;
  return std::ranges::any_of(graph.users(id), [&](NodeId user) {
    const Node& node = graph.node(user);
    return node.isOneOf({Slice, Split, StridedSlice}) ||
           (node.isOneOf({Reshape, Transpose}) && isTakenApart(graph, node.output()));
  });
}

std::vector<TensorMetric> TensorMetric::ofOutputs(const Graph& graph, const Padding& padding) {
  std::vector<TensorMetric> metrics;
  for (TensorOrigins& origins : TensorOrigins::ofOutputs(graph)) {
    metrics.emplace_back().origins_ = std::move(origins);
    metrics.back().padding_ = padding;
  }
  return metrics;
}

std::optional<TensorMetric> TensorMetric::of(const Graph& graph, ValueId id, bool isCoded,
                                             const Padding& padding) {
  const auto isSoftmax = [&](NodeId user) { return graph.node(user).is(OpKind::Softmax); };
  TensorMetric metric;
  metric.padding_ = padding;
  metric.feedsSoftmax_ = !graph.isOutput(id) && graph.type(id).rank() > 0 &&
                         std::ranges::all_of(graph.users(id), isSoftmax);
  if (leavesUnchanged(graph, id) || isTakenApart(graph, id)) {
    metric.origins_ = TensorOrigins::of(graph, id);
  }
  // Equalizing leaves each channel saturating elsewhere.
  std::vector<kernels::Bounds> seen = seenRangesOf(graph, id);
  const kernels::Bounds common = visibleRangeOf(graph, id);
  const auto isNarrower = [&](kernels::Bounds bounds) {
    return bounds.low > common.low || bounds.high < common.high;
  };
  const bool isNarrowed = isCoded && std::ranges::any_of(seen, isNarrower);
  if (isCoded) metric.seen_ = std::move(seen);
  const bool isPlain = !isNarrowed && !metric.feedsSoftmax_ && !padding.covers(graph.shape(id)) &&
                       !metric.origins_.mayHaveParts();
  return isPlain ? std::nullopt : std::optional(metric);
}

TensorErrors TensorMetric::measure(std::span<const Tensor> inputs, const Tensor& reference,
                                   const Tensor& actual) const {
  std::vector<float> wanted = reference.toFloats();
  std::vector<float> given = actual.toFloats();
  padding_.clear(inputs, reference.shape(), wanted);
  padding_.clear(inputs, reference.shape(), given);
  const size_t width = feedsSoftmax_ ? reference.shape().back() : 0;
  for (size_t row = 0; width > 0 && row < wanted.size(); row += width) {
    keepWhatSoftmaxSees(std::span(wanted).subspan(row, width));
    keepWhatSoftmaxSees(std::span(given).subspan(row, width));
  }
  for (size_t row = 0; !seen_.empty() && row < wanted.size(); row += seen_.size()) {
    for (size_t c = 0; c < seen_.size(); ++c) {
      wanted[row + c] = std::clamp(wanted[row + c], seen_[c].low, seen_[c].high);
      given[row + c] = std::clamp(given[row + c], seen_[c].low, seen_[c].high);
    }
  }
  if (!feedsSoftmax_) clearSentinels(wanted, given);
  return origins_.measure(wanted, given);
}

double TensorMetric::worstSqnrDb(const TensorErrors& errors) const {
  double worst = errors.whole.sqnrDb();
  for (const Part& part : partsIn(errors)) worst = std::min(worst, errors.of(part).sqnrDb());
  return worst;
}

}  // namespace lowerdeck
