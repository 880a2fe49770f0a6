#include "core/project/samples/top_answers.h"

#include <algorithm>
#include <numeric>
#include "core/measure/tasks/task_outputs.h"
#include "core/measure/whole_outputs.h"

namespace lowerdeck {

Result<TopAnswers> TopAnswers::create(const Graph& model) {
  TopAnswers answers;
  answers.scores_ = model.outputs().at(0).value;
  answers.engine_ = TRY(engineFor(model, {answers.scores_}, {}));
  return answers;
}

Result<Ints> TopAnswers::of(const SampleSet& samples, const Task& task) const {
  Ints answers(samples.size());
  TRY(forEachInOrder(
      task, "Checking the samples", samples.size(), [&](int64_t index) -> Result<Merge> {
        const std::vector<Tensor> inputs = TRY(samples.load(index));
        const std::vector<float> scores =
            TRY(engine_.capture(inputs).context("{}", samples.name(index))).at(scores_).toFloats();
        answers[index] = std::ranges::max_element(scores) - scores.begin();
        return Merge();
      }));
  return answers;
}

size_t bestLabeling(const SampleSet& samples, const Ints& answers) {
  const auto agreement = [&](const Labeling& labeling) {
    return std::inner_product(answers.begin(), answers.end(), labeling.labels.begin(), 0,
                              std::plus(), std::equal_to());
  };
  const Labelings labelings = samples.labelings();
  return std::ranges::max_element(labelings, {}, agreement) - labelings.begin();
}

Result<size_t> bestNumbering(const Graph& model, const SampleSet& samples, const Task& task) {
  const SampleSet some = samples.spread(kTellingSamples);
  const Engine engine = TRY(engineFor(model, outputValuesOf(model), {}));
  Ints found(some.labelings().size());
  TRY(forEachInOrder(task, "Checking the labels", some.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> outputs = wholeTensors(model, TRY(engine.run(TRY(some.load(index)))));
    const auto head = DetectionHead::of(outputs, pictureOf(model).value_or(PictureSize()));
    const Detections boxes = head ? sureOnesOf(head->read(outputs)) : Detections();
    Ints counts(found.size());
    for (size_t way = 0; way < counts.size(); ++way)
      counts[way] = matchCountOf(boxes, *TRY(some.labelledAs(way).boxesOf(index)));
    return Merge(
        [&found, counts] { std::ranges::transform(found, counts, found.begin(), std::plus()); });
  }));
  return std::ranges::max_element(found) - found.begin();
}

}  // namespace lowerdeck
