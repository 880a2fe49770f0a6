#include "core/measure/views/overview.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lowerdeck {

Result<FrameCurves> FrameCurves::of(const SampleSet& samples, const TaskResult& task,
                                    int64_t sample) {
  constexpr int64_t kFewestStretches = 2000;
  Stream stream = samples.streamAt(sample);
  const int64_t framesPerSample = std::ssize(task.samples[sample].vectors[0]);
  if ((stream.end - stream.begin) * framesPerSample == 1) stream = {0, samples.size()};
  FrameCurves curves;
  for (int64_t index = stream.begin; index < stream.end; ++index) {
    const TaskSample& judged = task.samples[index];
    for (const size_t side : {0, 1})
      std::ranges::copy(judged.vectors[side], std::back_inserter(curves.scores[side]));
    std::ranges::copy(judged.trueAnswers, std::back_inserter(curves.truth));
    curves.samples.resize(curves.scores[0].size(), index);
    if (samples.sampleRate() == 0) continue;

    const std::vector<float> frame = TRY(samples.soundOf(index));
    const int64_t hop = samples.source().streaming.hop;
    const int64_t length = hop > 0 ? std::min(hop, std::ssize(frame)) : std::ssize(frame);
    curves.secondsPerFrame = static_cast<double>(hop > 0 ? hop : length) /
                             static_cast<double>(samples.sampleRate() * framesPerSample);
    const int64_t parts = std::min(kFewestStretches / (stream.end - stream.begin) + 1, length);
    for (int64_t part = 0; part < parts; ++part) {
      const auto [low, high] = std::minmax_element(frame.begin() + part * length / parts,
                                                   frame.begin() + (part + 1) * length / parts);
      curves.waveform.push_back({*low, *high});
    }
  }
  return curves;
}

std::array<int64_t, 2> Confusion::cellOf(const TaskResult& task, int64_t sample) {
  const TaskSample& judged = task.samples[sample];
  return {std::lround((task.hasTruth ? judged.trueAnswers : judged.vectors[0])[0]),
          std::lround(judged.vectors[1][0])};
}

Confusion Confusion::of(const TaskResult& task, size_t mostClasses) {
  std::map<std::array<int64_t, 2>, int64_t> counts;
  std::map<int64_t, std::pair<int64_t, int64_t>> weights;  // By class: its confusions, and all.
  for (int64_t sample = 0; sample < std::ssize(task.samples); ++sample) {
    const std::array pair = cellOf(task, sample);
    ++counts[pair];
    for (const int64_t one : pair) {
      weights[one].first += pair[0] != pair[1] ? 1 : 0;
      ++weights[one].second;
    }
  }
  Confusion confusion;
  Ints& classes = confusion.classes;
  for (const auto& [one, weight] : weights) classes.push_back(one);
  std::ranges::stable_sort(classes, std::greater(), [&](int64_t one) { return weights.at(one); });
  classes.resize(std::min(classes.size(), mostClasses));
  std::ranges::sort(classes);
  for (const int64_t truth : classes) {
    for (const int64_t answer : classes) confusion.counts.push_back(counts[{truth, answer}]);
  }
  return confusion;
}

}  // namespace lowerdeck
