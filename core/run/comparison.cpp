#include "core/run/comparison.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/rewrite/lineage.h"
#include "core/run/comparer.h"

namespace lowerdeck {
namespace {

// Sets the labels and the accuracy, or says why the labels do not suit the model.
void scoreAnswers(const SampleSet& samples, int64_t classCount, Comparison& comparison) {
  if (!samples.hasLabels()) return;
  if (comparison.answers.empty()) {
    comparison.notes.emplace_back("No accuracy: the first output is not one row of class scores.");
    return;
  }
  for (int64_t index = 0; index < samples.size(); ++index) {
    if (*samples.label(index) < classCount) continue;
    comparison.notes.push_back(
        fmt::format("No accuracy: {} has label {}, but the model's classes are 0 to {}.",
                    samples.name(index), *samples.label(index), classCount - 1));
    return;
  }
  if (const int64_t folders = std::ssize(samples.classNames()); folders && folders != classCount) {
    comparison.notes.push_back(fmt::format(
        "The model has {} classes but the samples have {}, so the labels may be off. Add an empty "
        "folder for each missing class, or give a labels file.",
        classCount, countText(folders, "folder")));
  }
  Accuracy right;
  for (int64_t index = 0; index < samples.size(); ++index) {
    SampleAnswers& answers = comparison.answers[index];
    answers.label = samples.label(index);
    right.floatTop1 += answers.floatAnswer == answers.label ? 1 : 0;
    right.convertedTop1 += answers.convertedAnswer == answers.label ? 1 : 0;
  }
  const auto count = static_cast<double>(samples.size());
  comparison.accuracy = {right.floatTop1 / count, right.convertedTop1 / count};
}

Comparison comparisonOf(const ComparedModels& models, std::span<const LayerTwin> layers,
                        const SampleSet& samples, Tally total) {
  const Timeline& timeline = models.timeline;
  Comparison comparison{.sampleCount = samples.size(),
                        .againstDequantized = models.dequantized,
                        .answers = std::move(total.answers),
                        .work = total.work};
  for (size_t i = 0; i < total.outputs.size(); ++i) {
    comparison.outputs.push_back({models.reference().outputs()[i].name, total.outputs[i].sqnrDb(),
                                  total.outputs[i].largest});
  }
  for (size_t i = 0; i < layers.size(); ++i) {
    const Node& node = *layers[i].node;
    comparison.layers.push_back({node.id, node.name, timeline.result().describe(node).title,
                                 sourceNamesOf(timeline, node), total.local[i].sqnrDb(),
                                 total.accumulated[i].sqnrDb()});
  }
  scoreAnswers(samples, total.classCount, comparison);
  return comparison;
}

}  // namespace

int64_t Comparison::changedAnswers() const {
  return std::ranges::count_if(answers, &SampleAnswers::changed);
}

Result<Comparison> compareModels(const ComparedModels& models, const SampleSet& samples,
                                 const Task& task, KeptResults* kept) {
  const Comparer comparer = TRY(Comparer::create(models, samples, kept));
  Tally total;
  TRY(forEachInOrder(task, "Comparing", samples.size(), [&](int64_t index) -> Result<Merge> {
    Tally tally = TRY(comparer.measure(index));
    return Merge([&total, tally = std::move(tally)] { total.merge(tally); });
  }));
  comparer.exchangeErrors(total);
  return comparisonOf(models, comparer.layers(), samples, std::move(total));
}

}  // namespace lowerdeck
