#include "core/measure/tasks/task_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/option_text.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// What gives an output its numbers, behind all that only moves them.
OpKind lastFunctionOf(const Graph& graph, ValueId output) {
  const Node* node = graph.producer(output);
  using enum OpKind;
  while (node && node->isOneOf({Dequantize, Mean, Quantize, Reshape, ResizeBilinear, ResizeNearest,
                                Transpose}))
    node = graph.producer(node->input(0));
  return node ? node->kind() : None;
}

double dotOf(std::span<const float> first, std::span<const float> second) {
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0, std::plus(),
                               std::multiplies<double>());
}

Result<TaskSample> judgeClasses(const TaskOutputs& outputs) {
  constexpr int64_t kTop = 5;
  const int64_t classCount = outputs.expected[0].size();
  if (!isRowOfScores(outputs.expected[0].shape()))
    return fail("its first output is not one row of scores.");
  const OutputRows rows(outputs, classCount);
  TaskSample sample{.classCount = classCount};
  for (const size_t side : {0, 1}) {
    const Ints best = rows.bestAt(side, 0, kTop);
    sample.vectors[side].assign(best.begin(), best.end());
  }
  const std::optional<int64_t> label = outputs.samples.label(outputs.sample);
  sample.hasTruth = label && *label < classCount;
  sample.trueAnswers = {sample.hasTruth ? static_cast<float>(*label) : sample.vectors[0][0]};
  const float answer = sample.vectors[1][0];
  sample.isHarmed = answer != sample.vectors[0][0] && answer != sample.trueAnswers[0];
  sample.loss = answer != sample.vectors[0][0] ? 1 : 0;
  sample.score = sample.isHarmed ? 0 : 1;
  sample.text = fmt::format("{} → {}", outputs.samples.className(std::lround(sample.vectors[0][0])),
                            outputs.samples.className(std::lround(answer)));
  return sample;
}

// How far each box is from the nearest of its class among the others, and their scores from its.
double boxLossOf(const Detections& boxes, const Detections& others) {
  double loss = 0;
  for (const Detection& one : boxes) {
    float best = 0;
    for (const Detection& other : others) {
      if (other.label == one.label)
        best = std::max(best, overlapOf(one, other) - std::abs(one.score - other.score));
    }
    loss += 1 - best;
  }
  return loss;
}

Result<TaskSample> judgeBoxes(const TaskOutputs& outputs) {
  const auto head = DetectionHead::of(outputs.expected, outputs.picture.value_or(PictureSize()));
  if (!head)
    return fail("its outputs are not YOLO's, decoded boxes with scores, or final detections.");
  TaskSample sample{.classCount = head->classCount(),
                    .boxes = {head->read(outputs.expected), head->read(outputs.actual)}};
  const std::array sure{sureOnesOf(sample.boxes[0]), sureOnesOf(sample.boxes[1])};
  const std::optional<Detections> truth = TRY(outputs.samples.boxesOf(outputs.sample));
  sample.hasTruth = truth.has_value();
  sample.trueBoxes = truth.value_or(sure[0]);
  const int64_t kept = matchCountOf(sure[1], sure[0]);
  const int64_t lost = std::ssize(sure[0]) - kept;
  const int64_t added = std::ssize(sure[1]) - kept;
  for (const int64_t count : {kept, lost, added})
    sample.ratios[1].push_back({static_cast<double>(count), 0});
  const auto rightLessWrong = [&](const Detections& boxes) {
    return 2 * matchCountOf(boxes, sample.trueBoxes) - std::ssize(boxes);
  };
  sample.score = static_cast<double>(-lost - added);
  sample.loss = boxLossOf(sure[0], sample.boxes[1]) + boxLossOf(sure[1], sample.boxes[0]);
  sample.isHarmed = rightLessWrong(sure[1]) < rightLessWrong(sure[0]);
  sample.text = fmt::format("{} kept, {} lost, {} new", kept, lost, added);
  return sample;
}

// A ratio for each class: the pixels that both give it, over those that either does.
TaskSample::Ratios overlapsOf(const Ints& truth, const Ints& found) {
  TaskSample::Ratios ratios;
  const auto count = [&](int64_t label, size_t part) {
    if (label < 0) return;
    if (label >= std::ssize(ratios)) ratios.resize(label + 1);
    ++ratios[label][part];
  };
  for (size_t pixel = 0; pixel < truth.size(); ++pixel) {
    if (truth[pixel] == Masks::kIgnored) continue;
    count(truth[pixel], 1);
    count(found[pixel], truth[pixel] == found[pixel] ? 0 : 1);
  }
  return ratios;
}

Result<TaskSample> judgeMasks(const TaskOutputs& outputs) {
  constexpr double kHarmfulIou = 0.9;
  const auto [size, classes, given] = TRY(Masks::of(outputs));
  const Ints& truth = given.empty() ? classes[0] : given;
  TaskSample sample{.hasTruth = !given.empty(),
                    .ratios = {overlapsOf(truth, classes[0]), overlapsOf(truth, classes[1])}};
  const auto iouOf = [](const TaskSample::Ratios& ratios) { return meanOf(ratios).value_or(1); };
  const auto changed =
      std::transform_reduce(classes[0].begin(), classes[0].end(), classes[1].begin(), 0.0,
                            std::plus(), std::not_equal_to());
  sample.score = iouOf(overlapsOf(classes[0], classes[1]));
  sample.loss = changed / static_cast<double>(truth.size());
  sample.isHarmed = sample.score < kHarmfulIou && iouOf(sample.ratios[1]) < iouOf(sample.ratios[0]);
  sample.text = fmt::format("IoU {:.3f}, {:.2g}% differ", sample.score, 100 * sample.loss);
  return sample;
}

// PSNR for a picture. SI-SDR is the part of a result that lies along the truth, over the rest.
Difference restorationErrorOf(std::span<const float> truth, std::span<const float> result,
                              bool isPicture) {
  const Difference error = difference(truth, result);
  if (isPicture) return {255.0 * 255 * static_cast<double>(truth.size()), error.noise};
  if (error.signal == 0 || error.noise == 0) return error;
  const double along = std::pow(dotOf(truth, result), 2) / error.signal;
  return along > 0 ? Difference{along, std::max(dotOf(result, result) - along, 0.0)} : error;
}

Result<TaskSample> judgeRestored(const TaskOutputs& outputs) {
  const auto [size, numbers, given] = TRY(Restored::of(outputs));
  TaskSample sample{.hasTruth = !given.empty(), .isPicture = size.has_value()};
  for (const size_t side : {0, 1}) {
    const Difference error =
        restorationErrorOf(given.empty() ? numbers[0] : given, numbers[side], sample.isPicture);
    // Silence has no SI-SDR.
    sample.ratios[side] = {error.signal > 0 ? std::array{error.sqnrDb(), 1.0}
                                            : std::array{0.0, 0.0}};
  }
  const Difference error = restorationErrorOf(numbers[0], numbers[1], sample.isPicture);
  sample.score = error.signal > 0 ? error.sqnrDb() : Difference::kMaxSqnrDb;
  sample.loss = Difference::kMaxSqnrDb - sample.score;
  sample.isHarmed = sample.score < (size ? 28 : 15) && sample.ratios[1] < sample.ratios[0];
  sample.text = error.signal > 0
                    ? fmt::format("{} {}", size ? "PSNR" : "SI-SDR", sqnrText(sample.score))
                    : "silent";
  return sample;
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
  sample.ratios = {{{{1, 1}}, {{sample.score, 1}}}};
  sample.loss = 1 - sample.score;
  sample.isHarmed = sample.score < kHarmfulCosine;
  sample.text = fmt::format("cosine {:.4f}", sample.score);
  return sample;
}

Result<TaskSample> judgeFrames(const TaskOutputs& outputs) {
  const OutputRows rows(outputs, 1);
  const SampleSet& samples = outputs.samples;
  TaskSample sample{.vectors = {rows.all(0), rows.all(1)}};
  if (const auto truth = TRY(samples.trueOutputOf(outputs.sample, {rows.count()}))) {
    sample.trueAnswers = truth->numbers;
  } else if (samples.hasLabels() && !samples.source().labels.empty()) {
    sample.trueAnswers.assign(rows.count(), static_cast<float>(*samples.label(outputs.sample)));
  }
  sample.hasTruth = !sample.trueAnswers.empty();
  const auto agreementOf = [&](const std::vector<float>& first, const std::vector<float>& second) {
    return std::transform_reduce(
        first.begin(), first.end(), second.begin(), 0.0, std::plus(),
        [](float a, float b) { return (a > kDecisionThreshold) == (b > kDecisionThreshold); });
  };
  const auto count = static_cast<double>(rows.count());
  for (const size_t side : {0, 1}) {
    sample.ratios[side] = {
        {agreementOf(sample.hasTruth ? sample.trueAnswers : rows.all(0), rows.all(side)), count}};
  }
  const Difference error = difference(rows.all(0), rows.all(1));
  const bool agrees = agreementOf(rows.all(0), rows.all(1)) == count;
  sample.score = 1 - error.largest;
  sample.loss = std::sqrt(error.noise / count);
  sample.isHarmed = sample.ratios[1] < sample.ratios[0];
  sample.text = fmt::format("off by {:.2f}{}", error.largest, agrees ? "" : ", flips");
  return sample;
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
  return TaskSample{
      .score = count > 0 ? same / count : 1,
      .loss = divergence / std::max(count, 1.0),
      .text = text,
      .isHarmed = same < count,
      .ratios = {{{{count, count}, {0, count}}, {{same, count}, {divergence, count}}}}};
}

std::optional<TaskKind> guessTask(const TaskOutputs& outputs) {
  const Graph& graph = outputs.graph;
  const SampleSet& samples = outputs.samples;
  if (samples.hasBoxes()) return TaskKind::Detect;
  if (!isFloat(graph.type(outputs.main).realElement())) return std::nullopt;
  const Shape& shape = outputs.expected[0].shape();
  const OpKind last = lastFunctionOf(graph, outputs.main);
  if (samples.sampleRate() > 0 &&
      outputs.expected[0].size() == outputs.inputs[outputs.signal].size() &&
      last != OpKind::Sigmoid)
    return TaskKind::Restore;
  const std::optional<PictureSize> picture = outputs.picture;
  if (!picture && last == OpKind::Sigmoid && !shape.empty() && shape.back() == 1)
    return TaskKind::Frames;
  if (isRowOfScores(shape) && (samples.hasLabels() || last == OpKind::Softmax))
    return TaskKind::Classify;
  if (!picture) return std::nullopt;
  if (const auto head = DetectionHead::of(outputs.expected, *picture);
      head && head->isUnmistakable())
    return TaskKind::Detect;
  const bool isMap = shape.size() == 4 && shape[2] > 3 && std::max(shape[1], shape[3]) > 3;
  if (isMap && last == (withChannelsLast(shape)[3] == 1 ? OpKind::Sigmoid : OpKind::Softmax))
    return TaskKind::Segment;
  return std::nullopt;
}

}  // namespace

std::optional<double> meanOf(const TaskSample::Ratios& ratios) {
  double sum = 0;
  double count = 0;
  for (const auto& [numerator, denominator] : ratios) {
    sum += denominator > 0 ? numerator / denominator : 0;
    count += denominator > 0 ? 1 : 0;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

Result<TaskSample> judgeSample(const TaskOutputs& outputs) {
  constexpr std::array kJudges{judgeClasses,   judgeBoxes,  judgeMasks, judgeRestored,
                               judgeEmbedding, judgeFrames, judgeTokens};
  if (outputs.expected.empty() || outputs.expected[0].size() == 0) return TaskSample();
  const std::optional<TaskKind> given = outputs.samples.source().task;
  const std::optional<TaskKind> kind = given ? given : guessTask(outputs);
  if (!kind) return TaskSample();
  TaskSample sample = TRY(kJudges.at(static_cast<size_t>(*kind))(outputs).context(
      "{} does not suit the model or the labels", optionText("task", nameOf(*kind))));
  sample.kind = kind;
  return sample;
}

}  // namespace lowerdeck
