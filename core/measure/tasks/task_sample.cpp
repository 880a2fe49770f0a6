#include "core/measure/tasks/task_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr float kThreshold = 0.5F;

// Of a picture or a map, whose channels are the shorter of the two axes that they may have.
bool hasChannelsFirst(const Shape& shape) { return shape.size() == 4 && shape[1] < shape[3]; }

std::optional<PictureSize> pictureIn(const Shape& shape) {
  if (shape.size() != 4) return std::nullopt;
  const Shape last = hasChannelsFirst(shape) ? permuted(shape, toChannelsLast(4)) : shape;
  const bool isPicture = (last[3] == 1 || last[3] == 3) && std::min(last[1], last[2]) > 3;
  return isPicture ? std::optional(PictureSize{last[1], last[2]}) : std::nullopt;
}

std::optional<PictureSize> pictureOf(const Graph& graph) {
  return graph.inputs().empty() ? std::nullopt : pictureIn(graph.shape(graph.inputs()[0].value));
}

// What gives the first output its numbers, behind all that only moves them.
OpKind lastFunctionOf(const Graph& graph) {
  const Node* node = graph.producer(graph.outputs()[0].value);
  using enum OpKind;
  while (node && node->isOneOf({Dequantize, Mean, Quantize, Reshape, ResizeBilinear, ResizeNearest,
                                Transpose}))
    node = graph.producer(node->input(0));
  return node ? node->kind() : None;
}

// The first output of both models, with a row for each position.
class OutputRows {
 public:
  OutputRows(const TaskOutputs& outputs, int64_t columns, bool movesChannels = false)
      : columns_(std::max<int64_t>(columns, 1)) {
    for (const size_t side : {0, 1}) {
      const Tensor tensor =
          (side == 0 ? outputs.expected : outputs.actual)[0].reshaped(outputs.expected[0].shape());
      numbers_[side] = (movesChannels ? transpose(tensor, toChannelsLast(4)) : tensor).toFloats();
    }
    for (size_t i = 0; i < outputs.inputs.size(); ++i) {
      if (outputs.graph.inputs()[i].name.find("mask") != std::string::npos &&
          outputs.inputs[i].size() == count())
        mask_ = outputs.inputs[i].toFloats();
    }
  }

  int64_t count() const { return std::ssize(numbers_[0]) / columns_; }
  bool isPadding(int64_t row) const { return !mask_.empty() && mask_[row] == 0; }
  std::span<const float> at(size_t side, int64_t row) const {
    return std::span(numbers_[side]).subspan(row * columns_, columns_);
  }
  int64_t topAt(size_t side, int64_t row) const {
    return std::ranges::max_element(at(side, row)) - at(side, row).begin();
  }

 private:
  int64_t columns_;
  std::array<std::vector<float>, 2> numbers_;
  std::vector<float> mask_;
};

double dotOf(std::span<const float> first, std::span<const float> second) {
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0, std::plus(),
                               std::multiplies<double>());
}

Result<TaskSample> judgeClasses(const TaskOutputs& outputs) {
  constexpr int64_t kTop = 5;
  if (!isRowOfScores(outputs.expected[0].shape()))
    return fail("its first output is not one row of scores.");
  const OutputRows rows(outputs, outputs.expected[0].size());
  TaskSample sample;
  for (const size_t side : {0, 1}) {
    Ints order = identityPermutation(outputs.expected[0].size());
    std::ranges::stable_sort(order, std::greater(),
                             [&](int64_t i) { return std::fmax(rows.at(side, 0)[i], -HUGE_VALF); });
    sample.vectors[side].assign(order.begin(), order.begin() + std::min(kTop, std::ssize(order)));
  }
  sample.isHarmed = sample.vectors[0][0] != sample.vectors[1][0];
  sample.score = sample.isHarmed ? 0 : 1;
  return sample;
}

Result<TaskSample> judgeBoxes(const TaskOutputs& outputs) {
  constexpr double kSameBox = 0.5;
  const auto head =
      DetectionHead::of(outputs.expected, pictureOf(outputs.graph).value_or(PictureSize()));
  if (!head)
    return fail("its outputs are not YOLO's, decoded boxes with scores, or final detections.");
  const auto isUnsure = [](const Detection& one) { return one.score <= kSureDetectionScore; };
  TaskSample sample{.truth = head->read(outputs.expected), .found = head->read(outputs.actual)};
  Detections sure = sample.found;
  std::erase_if(sure, isUnsure);
  std::erase_if(sample.truth, isUnsure);
  const int64_t kept = std::ranges::count(matchesOf(sure, sample.truth, kSameBox), true);
  const int64_t either = std::ssize(sure) + std::ssize(sample.truth) - kept;
  for (const int64_t count : {kept, std::ssize(sample.truth) - kept, std::ssize(sure) - kept})
    sample.ratios.push_back({static_cast<double>(count), 0});
  sample.score = static_cast<double>(kept - either);
  sample.isHarmed = kept < either;
  sample.text =
      fmt::format("{} kept, {} lost, {} new", kept, sample.ratios[1][0], sample.ratios[2][0]);
  return sample;
}

// A ratio for each class: the pixels that both give it, over those that either does.
Result<TaskSample> judgeMasks(const TaskOutputs& outputs) {
  constexpr double kHarmfulIou = 0.9;
  constexpr int64_t kMostClasses = 1 << 16;
  const Tensor& map = outputs.expected[0];
  if (map.rank() < 2) return fail("its first output is not a map of pixels.");
  const bool isFirst = hasChannelsFirst(map.shape());
  const int64_t channels = map.rank() == 4 ? map.shape()[isFirst ? 1 : 3] : 1;
  const bool hasForeground = channels == 1 && isFloat(map.element());
  const OutputRows rows(outputs, channels, isFirst);
  const auto classAt = [&](size_t side, int64_t row) -> int64_t {
    if (channels > 1) return rows.topAt(side, row);
    const float number = rows.at(side, row)[0];
    return hasForeground ? (number > kThreshold ? 0 : -1)
                         : std::min(std::lround(number), kMostClasses);
  };
  TaskSample sample;
  const auto count = [&](int64_t label, size_t part) {
    if (label < 0) return;
    if (label >= std::ssize(sample.ratios)) sample.ratios.resize(label + 1);
    ++sample.ratios[label][part];
  };
  for (int64_t row = 0; row < rows.count(); ++row) {
    const int64_t truth = classAt(0, row);
    const int64_t found = classAt(1, row);
    count(truth, 1);
    count(found, truth == found ? 0 : 1);
  }
  double present = 0;
  for (const auto& [both, either] : sample.ratios) {
    present += either > 0 ? 1 : 0;
    sample.score += either > 0 ? both / either : 0;
  }
  sample.score = present > 0 ? sample.score / present : 1;
  sample.isHarmed = sample.score < kHarmfulIou;
  sample.text = fmt::format("IoU {:.3f}", sample.score);
  return sample;
}

Result<TaskSample> judgeRestored(const TaskOutputs& outputs) {
  const OutputRows rows(outputs, outputs.expected[0].size());
  const std::span<const float> truth = rows.at(0, 0);
  Difference error = difference(truth, rows.at(1, 0));
  const bool isSound = isSignal(outputs.expected[0].shape());
  if (isSound && error.signal > 0) {
    // The part of the result that lies along the truth, over the rest.
    const double along = std::pow(dotOf(truth, rows.at(1, 0)), 2) / error.signal;
    const double rest = error.noise > 0 ? dotOf(rows.at(1, 0), rows.at(1, 0)) - along : 0;
    if (along > 0) error = {along, std::max(rest, 0.0)};
  } else if (!isSound) {
    const auto [low, high] = std::ranges::minmax(truth);
    const double peak = high > 4 ? 255 : low < -kThreshold ? 2 : 1;
    error.signal = peak * peak * static_cast<double>(truth.size());
  }
  return TaskSample{
      .score = error.sqnrDb(),
      .text = fmt::format("{} {:.1f} dB", isSound ? "SI-SDR" : "PSNR", error.sqnrDb()),
      .ratios = {{error.sqnrDb(), 1}}};
}

// An output with a vector for each token is averaged over the real tokens.
Result<TaskSample> judgeEmbedding(const TaskOutputs& outputs) {
  constexpr double kHarmfulCosine = 0.95;
  const Tensor& first = outputs.expected[0];
  const OutputRows rows(outputs, first.rank() == 3 ? first.shape().back() : first.size());
  TaskSample sample;
  for (const size_t side : {0, 1}) {
    std::vector<float>& mean = sample.vectors[side];
    mean.resize(rows.at(side, 0).size());
    for (int64_t row = 0; row < rows.count(); ++row) {
      if (!rows.isPadding(row))
        std::ranges::transform(mean, rows.at(side, row), mean.begin(), std::plus());
    }
    const auto length = static_cast<float>(std::sqrt(dotOf(mean, mean)));
    for (float& number : mean) number = length > 0 && std::isfinite(length) ? number / length : 0;
  }
  sample.score =
      sample.vectors[0] == sample.vectors[1] ? 1 : dotOf(sample.vectors[0], sample.vectors[1]);
  sample.ratios = {{sample.score, 1}};
  sample.isHarmed = sample.score < kHarmfulCosine;
  sample.text = fmt::format("cosine {:.4f}", sample.score);
  return sample;
}

Result<TaskSample> judgeFrames(const TaskOutputs& outputs) {
  const OutputRows rows(outputs, 1);
  double same = 0;
  double largest = 0;
  for (int64_t row = 0; row < rows.count(); ++row) {
    same += (rows.at(0, row)[0] > kThreshold) == (rows.at(1, row)[0] > kThreshold) ? 1 : 0;
    largest = std::max<double>(largest, std::abs(rows.at(0, row)[0] - rows.at(1, row)[0]));
  }
  const auto count = static_cast<double>(rows.count());
  return TaskSample{
      .score = 1 - largest,
      .text = fmt::format("off by {:.2f}{}", largest, same < count ? ", decides otherwise" : ""),
      .isHarmed = same < count,
      .ratios = {{same, count}}};
}

std::vector<double> logProbabilitiesOf(std::span<const float> logits) {
  const double highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  std::vector<double> logs(logits.begin(), logits.end());
  for (double& number : logs) number -= highest + std::log(sum);
  return logs;
}

Result<TaskSample> judgeTokens(const TaskOutputs& outputs) {
  if (outputs.expected[0].rank() < 2)
    return fail("its first output is not a row of logits for each token.");
  const OutputRows rows(outputs, outputs.expected[0].shape().back());
  double count = 0;
  double same = 0;
  double divergence = 0;
  std::string text = "all tokens agree";
  for (int64_t row = 0; row < rows.count(); ++row) {
    if (rows.isPadding(row)) continue;
    const bool agrees = rows.topAt(0, row) == rows.topAt(1, row);
    if (!agrees && same == count) text = fmt::format("differs first at token {}", row);
    ++count;
    same += agrees ? 1 : 0;
    const std::vector<double> truth = logProbabilitiesOf(rows.at(0, row));
    const std::vector<double> found = logProbabilitiesOf(rows.at(1, row));
    for (size_t i = 0; i < truth.size(); ++i)
      divergence += std::exp(truth[i]) > 0 ? std::exp(truth[i]) * (truth[i] - found[i]) : 0;
  }
  return TaskSample{.score = count > 0 ? same / count : 1,
                    .text = text,
                    .isHarmed = same < count,
                    .ratios = {{same, count}, {divergence, count}}};
}

}  // namespace

bool isRowOfScores(const Shape& shape) {
  return elementCount(shape) > 1 && std::ranges::count(shape, elementCount(shape)) == 1;
}

bool isSignal(const Shape& shape) { return !pictureIn(shape); }

std::optional<TaskKind> guessTask(const Graph& floatGraph, std::span<const Tensor> expected,
                                  bool hasLabels) {
  if (expected.empty() || expected[0].size() == 0 || !isFloat(expected[0].element()))
    return std::nullopt;
  const Shape& shape = expected[0].shape();
  const OpKind last = lastFunctionOf(floatGraph);
  if (isRowOfScores(shape) && (hasLabels || last == OpKind::Softmax)) return TaskKind::Classify;
  const std::optional<PictureSize> picture = pictureOf(floatGraph);
  if (!picture) {
    const bool isCurve = last == OpKind::Sigmoid && !shape.empty() && shape.back() == 1;
    return isCurve ? std::optional(TaskKind::Frames) : std::nullopt;
  }
  if (const auto head = DetectionHead::of(expected, *picture); head && head->isUnmistakable())
    return TaskKind::Detect;
  const bool isMap = shape.size() == 4 && shape[2] > 3 && std::max(shape[1], shape[3]) > 3;
  const bool hasOneChannel = isMap && std::min(shape[1], shape[3]) == 1;
  if (isMap && last == (hasOneChannel ? OpKind::Sigmoid : OpKind::Softmax))
    return TaskKind::Segment;
  return std::nullopt;
}

Result<TaskSample> judgeSample(TaskKind kind, const TaskOutputs& outputs) {
  constexpr std::array kJudges{judgeClasses,   judgeBoxes,  judgeMasks, judgeRestored,
                               judgeEmbedding, judgeFrames, judgeTokens};
  if (outputs.expected.empty() || outputs.expected[0].size() == 0) return fail("it has no output.");
  return kJudges.at(static_cast<size_t>(kind))(outputs);
}

}  // namespace lowerdeck
