#include "core/measure/comparison/comparison.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/measure/comparison/comparer.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

// Classes that are given by name get their numbers from an order, which is a guess. It is wrong if
// the model mostly gives one class's samples a number that it does not give that number's own.
std::string doubtAboutClassOrder(const SampleSet& samples, int64_t classCount,
                                 const std::vector<SampleAnswers>& answers) {
  const int64_t named = std::ssize(samples.classNames());
  if (named == 0) return "";
  const int64_t fewest = named == classCount ? 3 : 1;
  std::map<int64_t, std::map<int64_t, int64_t>> confusion;
  std::map<int64_t, int64_t> totals;
  for (int64_t index = 0; index < samples.size(); ++index) {
    ++confusion[*samples.label(index)][answers[index].floatAnswer];
    ++totals[*samples.label(index)];
  }
  std::map<int64_t, int64_t> usual;  // By label, the answer that most of its samples get.
  for (const auto& [label, counts] : confusion) {
    for (const auto& [answer, count] : counts) {
      if (2 * count > totals[label] && count >= fewest) usual[label] = answer;
    }
  }
  int64_t misplaced = 0;
  std::string example;
  for (const auto& [label, answer] : usual) {
    const bool isFree =
        !totals.contains(answer) || (usual.contains(answer) && usual[answer] != answer);
    if (answer == label || !isFree || misplaced++ > 0) continue;
    example = fmt::format("'{}' is class {} by their order, but the float model mostly answers {}",
                          samples.className(label), label, answer);
  }
  // Among many classes, a model confuses a few.
  if (misplaced == 0 || 10 * misplaced < std::ssize(totals)) return "";
  return fmt::format(
      "No accuracy: the model has {} classes and the samples name {}. {}. Give the labels as "
      "numbers{}.",
      classCount, named, example,
      named < classCount ? ", or add an empty folder for each missing class" : "");
}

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
  if (std::string doubt = doubtAboutClassOrder(samples, classCount, comparison.answers);
      !doubt.empty()) {
    comparison.notes.push_back(std::move(doubt));
    return;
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

void scoreTask(const ComparedModels& models, Tally& total, Comparison& comparison) {
  for (const double sqnrDb : total.sampleSqnrsDb)
    comparison.scores.push_back({sqnrDb, sqnrDb, fmt::format("SQNR {:.1f} dB", sqnrDb)});
  if (total.judged.empty() ||
      std::ranges::count(total.judged, total.judged[0].first,
                         &std::pair<TaskKind, TaskSample>::first) != comparison.sampleCount)
    return;
  comparison.task = total.judged[0].first;
  comparison.isTaskGuessed = !models.task;
  if (comparison.task != TaskKind::Classify) {
    comparison.answers.clear();
    comparison.accuracy.reset();
  }
  Ints labels;
  for (const SampleAnswers& answers : comparison.answers) {
    if (answers.label) labels.push_back(*answers.label);
  }
  std::vector<TaskSample> samples;
  for (size_t i = 0; i < total.judged.size(); ++i) {
    const TaskSample& sample = samples.emplace_back(std::move(total.judged[i].second));
    SampleScore& score = comparison.scores[i];
    score = {score.sqnrDb, sample.score, sample.text, sample.isHarmed};
    if (!labels.empty() && comparison.answers[i].convertedAnswer == labels[i])
      score = {score.sqnrDb, 1};
  }
  comparison.metrics = taskMetricsOf(*comparison.task, samples, labels, total.firstOutput);
  if (comparison.task == TaskKind::Detect && comparison.metrics[0].name != "ap")
    comparison.notes.emplace_back(
        "No AP: the float model detects nothing. Check the samples and the preprocessing.");
}

Comparison comparisonOf(const ComparedModels& models, const Comparer& comparer,
                        const SampleSet& samples, Tally total) {
  const std::vector<LayerPair>& layers = comparer.layers();
  const Timeline& timeline = models.timeline;
  Comparison comparison{.sampleCount = samples.size(),
                        .againstDequantized = models.dequantized,
                        .answers = std::move(total.answers),
                        .work = total.work};
  for (size_t i = 0; i < total.outputs.size(); ++i) {
    const TensorErrors& errors = total.outputs[i];
    OutputComparison& output = comparison.outputs.emplace_back(
        models.reference().outputs()[i].name, errors.whole.sqnrDb(), errors.whole.largest);
    for (const Part& part : comparer.outputMetrics()[i].partsIn(errors)) {
      const Difference error = errors.of(part);
      output.parts.push_back({part.nameIn(output.name), part, error.sqnrDb(), error.largest});
    }
  }
  for (size_t i = 0; i < layers.size(); ++i) {
    const Node& node = *layers[i].node;
    const auto sqnrOf = [&](const TensorErrors& errors) {
      return layers[i].metric ? layers[i].metric->worstSqnrDb(errors) : errors.whole.sqnrDb();
    };
    const bool hasParts = layers[i].metric && !layers[i].metric->partsIn(total.local[i]).empty();
    if (onlyMovesCodes(timeline.result(), node) && !hasParts) continue;
    comparison.layers.push_back({node.id, node.name, timeline.result().describe(node).title,
                                 sourceNamesOf(timeline, node), sqnrOf(total.local[i]),
                                 sqnrOf(total.accumulated[i])});
  }
  if (models.task.value_or(TaskKind::Classify) == TaskKind::Classify)
    scoreAnswers(samples, total.classCount, comparison);
  scoreTask(models, total, comparison);
  return comparison;
}

}  // namespace

bool Comparison::isNoBetterThanGuessing() const {
  std::map<int64_t, int64_t> counts;
  int64_t mostCommon = 0;
  int64_t right = 0;
  for (const SampleAnswers& sample : answers) {
    if (!sample.label) return false;
    mostCommon = std::max(mostCommon, ++counts[*sample.label]);
    right += sample.floatAnswer == *sample.label ? 1 : 0;
  }
  return counts.size() > 1 && right <= mostCommon;
}

std::vector<OutputComparison> Comparison::outputsAndParts() const {
  std::vector<OutputComparison> all;
  for (const OutputComparison& output : outputs) {
    all.push_back({output.name, output.sqnrDb, output.largestDifference});
    for (const PartComparison& part : output.parts) {
      all.push_back({part.name, part.sqnrDb, part.largestDifference});
    }
  }
  return all;
}

int64_t Comparison::changedAnswers() const {
  return std::ranges::count_if(answers, &SampleAnswers::changed);
}

Ints Comparison::samplesWorstFirst() const {
  Ints order = identityPermutation(std::ssize(scores));
  std::ranges::stable_sort(order, {}, [&](int64_t i) {
    // A changed answer comes first, whatever the task.
    const bool isChanged = !answers.empty() && answers[i].changed();
    return std::tuple(!scores[i].isHarmed, !isChanged, scores[i].score, scores[i].sqnrDb);
  });
  return order;
}

Result<Comparison> compareModels(const ComparedModels& models, const SampleSet& samples,
                                 const Task& task, ResultCache* kept) {
  const Comparer comparer = TRY(Comparer::create(models, samples, kept));
  Tally total;
  TRY(forEachInOrder(task, "Comparing", samples.size(), [&](int64_t index) -> Result<Merge> {
    Tally tally = TRY(comparer.measure(index));
    return Merge([&total, tally = std::move(tally)] { total.merge(tally); });
  }));
  comparer.exchangeErrors(total);
  return comparisonOf(models, comparer, samples, std::move(total));
}

}  // namespace lowerdeck
