#include "core/measure/comparison/comparison.h"

#include <algorithm>
#include <chrono>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/measure/comparison/comparer.h"
#include "core/measure/comparison/loop_layers.h"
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

void scoreTask(const SampleSet& samples, Tally& total, Comparison& comparison) {
  TaskResult& task = comparison.task;
  task.samples = std::move(total.judged);
  const std::optional<TaskKind> likely = task.samples[0].kind;
  if (likely.value_or(TaskKind::Classify) == TaskKind::Classify) {
    comparison.answers = std::move(total.answers);
    scoreAnswers(samples, total.classCount, comparison);
    for (TaskSample& sample : task.samples) sample.hasTruth = comparison.accuracy.has_value();
  }
  task.summarize();
  comparison.isTaskGuessed = task.kind && !samples.source().task;
  for (size_t i = 0; i < task.samples.size(); ++i) {
    const double sqnrDb = total.sampleSqnrsDb[i];
    const TaskSample& sample = task.samples[i];
    const bool isChanged = !comparison.answers.empty() && comparison.answers[i].changed();
    comparison.scores.push_back(
        task.kind ? SampleScore{sqnrDb, sample.score, sample.text, sample.isHarmed}
                  : SampleScore{sqnrDb, sqnrDb, "SQNR " + sqnrText(sqnrDb), isChanged});
  }
  if (const int64_t classes = task.samples[0].classCount, names = samples.givenNameCount();
      classes > 0 && names > 0 && names != classes) {
    comparison.notes.push_back(
        fmt::format("The model has {} classes, but {} gives {}, so the names may be wrong.",
                    classes, optionText("class-names"), countText(names, "name")));
  }
  if (task.kind == TaskKind::Detect && !task.main()) {
    comparison.notes.emplace_back(
        task.hasTruth
            ? "No AP: the labels have no box in these pictures."
            : "No AP: the float model detects nothing. Check the samples and the preprocessing.");
  }
  const bool ignoresLabels =
      task.kind ? task.kind != TaskKind::Classify && !task.hasTruth : samples.hasTrueOutputs();
  if (ignoresLabels && !samples.source().labels.empty()) {
    comparison.notes.push_back(fmt::format(
        "The labels are not used: they need a {} that suits them.", optionText("task")));
  }
}

// The last layer before the conversions that lead to an output.
NodeId layerBehind(const Graph& graph, const std::string& output,
                   const std::vector<LayerComparison>& layers) {
  const auto port = std::ranges::find(graph.outputs(), output, [](const Port& one) {
    return one.part ? one.part->whole : one.name;
  });
  const Node* node = port == graph.outputs().end() ? nullptr : graph.producer(port->value);
  while (node && graph.describe(*node).category == OpCategory::Conversion &&
         std::ranges::count(layers, node->id, &LayerComparison::node) == 0)
    node = graph.producer(node->input(0));
  return node ? node->id : NodeId::None;
}

Comparison comparisonOf(const ComparedModels& models, const Comparer& comparer,
                        const SampleSet& samples, Tally total) {
  const std::vector<LayerPair>& layers = comparer.layers();
  const Timeline& timeline = models.timeline;
  Comparison comparison{
      .sampleCount = samples.size(), .againstDequantized = models.dequantized, .work = total.work};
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
  for (size_t i = 0; OutputComparison & output : comparison.outputs) {
    output.worstSample = total.worstSamples[i++];
    output.node = layerBehind(timeline.result(), output.name, comparison.layers);
  }
  scoreTask(samples, total, comparison);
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
    all.emplace_back(output).parts.clear();
    for (const PartComparison& part : output.parts) {
      all.push_back(
          {part.name, part.sqnrDb, part.largestDifference, {}, output.worstSample, output.node});
    }
  }
  return all;
}

double Comparison::worstSqnrDb() const {
  double worst = Difference::kMaxSqnrDb;
  for (const OutputComparison& output : outputsAndParts()) worst = std::min(worst, output.sqnrDb);
  return worst;
}

int64_t Comparison::changedAnswers() const {
  return std::ranges::count_if(answers, &SampleAnswers::changed);
}

Ints Comparison::samplesWorstFirst() const {
  Ints order = identityPermutation(std::ssize(scores));
  std::ranges::stable_sort(order, {}, [&](int64_t i) {
    const bool isChanged = !answers.empty() && answers[i].changed();
    // A small mask's IoU says little, so there the pixels that differ count.
    const double loss = task.kind ? task.samples[i].loss : 0;
    const double score = task.kind == TaskKind::Segment ? 0 : scores[i].score;
    return std::tuple(!scores[i].isHarmed, !isChanged, score, -loss, scores[i].sqnrDb);
  });
  return order;
}

Result<Comparison> compareModels(const ComparedModels& models, const SampleSet& samples,
                                 const Task& task, ResultCache* kept,
                                 const ComparisonObserver& observer) {
  const Comparer comparer = TRY(Comparer::create(models, samples, kept));
  Tally total;
  using Clock = std::chrono::steady_clock;
  Clock::time_point due;
  const auto tell = [&](int64_t done) {
    constexpr Clock::duration kPause = std::chrono::milliseconds(250);
    constexpr int kTimesItsCost = 20;
    const Clock::time_point start = Clock::now();
    if (!observer || start < due || done == samples.size()) return;
    observer(comparisonOf(models, comparer, samples.subset(identityPermutation(done)),
                          comparer.withKeptErrors(total)));
    due = Clock::now() + std::max(kPause, kTimesItsCost * (Clock::now() - start));
  };
  TRY(forEachInOrder(task, "Comparing", samples.size(), [&](int64_t index) -> Result<Merge> {
    Tally tally = TRY(comparer.measure(index, task.threads));
    return Merge([&, index, tally = std::move(tally)] {
      total.merge(tally);
      tell(index + 1);
    });
  }));
  total = comparer.withKeptErrors(std::move(total));
  comparer.keepErrors(total);
  Comparison comparison = comparisonOf(models, comparer, samples, std::move(total));
  for (const Node* loop : models.timeline.result().nodes()) {
    if (!loop->is(OpKind::While)) continue;
    const std::vector<LayerComparison> inner = TRY(compareInLoop(models, *loop, samples, task));
    std::vector<LayerComparison>& layers = comparison.layers;
    layers.insert(std::ranges::find(layers, loop->id, &LayerComparison::node), inner.begin(),
                  inner.end());
  }
  return comparison;
}

}  // namespace lowerdeck
