#include "core/advise/findings/blame.h"

#include <algorithm>
#include <cmath>

#include <numeric>
#include "core/measure/readouts.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck::findings {
namespace {

// Changing any part rounds all later values anew, which moves the output's error by chance. So
// what a part removes is believed only if it causes at least this share alone.
constexpr double kLeastBelievedShare = 0.02;

using Differences = std::vector<Difference>;

// A softmax ignores what all its inputs have in common.
Tensor centred(const Tensor& logits) {
  std::vector<float> values = logits.toFloats();
  const auto mean = static_cast<float>(summarize(values).mean());
  for (float& value : values) value -= mean;
  return Tensor::list(values);
}

bool isClippedValue(const Screening& screening, ValueId value) {
  const ValueSurvey* survey = screening.find(value);
  return survey && survey->isClipped();
}

// The outputs, with two exceptions. One that joins unlike ranges is taken apart, or else boxes
// would hide the scores. A classifier is judged before its softmax, which hides the error of all
// but the few samples that it is unsure of; unless those logits are clipped, since only the softmax
// can tell whether that matters.
class Yardstick {
 public:
  explicit Yardstick(const Screening& screening) : graph_(screening.graph()) {
    for (const Port& port : graph_.outputs()) {
      const Node* node = graph_.producer(port.value);
      if (!node) continue;
      while (handsOnAll(*node) && graph_.producer(node->input(0))) {
        node = graph_.producer(node->input(0));
      }
      const bool apart = joinsUnlikeRanges(screening, *node);
      const bool early = classifies(*node) && !isClippedValue(screening, node->input(0));
      values_.push_back(apart ? node->output() : early ? node->input(0) : port.value);
      lastNodes_.push_back(apart || early ? node : nullptr);
    }
  }

  const ValueIds& values() const { return values_; }
  bool needs(ValueId id) const { return graph_.isInput(id) || std::ranges::count(values_, id) > 0; }

  Differences measure(const Captured& exact, const std::vector<Tensor>& actual) const {
    Differences differences;
    for (size_t i = 0; i < values_.size(); ++i) {
      const std::vector<Tensor> references = piecesOf(exact.at(values_[i]), lastNodes_[i]);
      const std::vector<Tensor> pieces = piecesOf(actual[i], lastNodes_[i]);
      for (size_t k = 0; k < pieces.size(); ++k) {
        differences.push_back(difference(references[k].toFloats(), pieces[k].toFloats()));
      }
    }
    return differences;
  }

 private:
  static bool handsOnAll(const Node& node) {
    using enum OpKind;
    return node.isOneOf({Dequantize, Reshape, Transpose});
  }

  bool classifies(const Node& node) const {
    const Shape& shape = graph_.shape(node.output());
    return node.is(OpKind::Softmax) && graph_.producer(node.input(0)) && !shape.empty() &&
           shape.back() == elementCount(shape);
  }

  std::vector<Tensor> piecesOf(const Tensor& tensor, const Node* join) const {
    if (!join) return {tensor};
    if (classifies(*join)) return {centred(tensor)};
    const int64_t axis = join->traits().axis;
    std::vector<Tensor> pieces;
    for (int64_t start = 0; const ValueId input : join->inputs) {
      pieces.push_back(sliceAxis(tensor, axis, start, graph_.shape(input)[axis]));
      start += graph_.shape(input)[axis];
    }
    return pieces;
  }

  const Graph& graph_;
  ValueIds values_;
  std::vector<const Node*> lastNodes_;  // The join or the softmax; null for a plain output.
};

// By sample. Each output counts against its signal in all samples.
using Errors = std::vector<double>;

Errors relativeErrorsOf(const std::vector<Differences>& samples) {
  Differences totals;
  for (const Differences& sample : samples) addDifferences(totals, sample);
  Errors errors(samples.size());
  for (size_t i = 0; i < totals.size(); ++i) {
    if (totals[i].signal == 0 || !std::isfinite(totals[i].noise / totals[i].signal)) continue;
    for (size_t k = 0; k < samples.size(); ++k) errors[k] += samples[k][i].noise / totals[i].signal;
  }
  return errors;
}

double totalOf(const Errors& errors) { return std::reduce(errors.begin(), errors.end()); }

// Twice the standard error of the ratio of their totals.
double uncertaintyOf(const Errors& part, const Errors& whole) {
  const double ratio = totalOf(part) / totalOf(whole);
  const auto count = static_cast<double>(part.size());
  double squares = 0;
  for (size_t k = 0; k < part.size(); ++k) squares += std::pow(part[k] - ratio * whole[k], 2);
  return 2 * std::sqrt(squares * count / std::max(count - 1, 1.0)) / totalOf(whole);
}

enum class Trial { PartAlone, PartExact };

struct Trials {
  const MixedEngine& engine;
  const Yardstick yardstick;
  const SampleSet& samples;
  const Ints& chosen;
  const Task& task;

  // By sample, the inputs and the yardstick's values in float. PartAlone leaves them for PartExact.
  std::vector<Captured> ends = std::vector<Captured>(chosen.size());

  Result<std::vector<Differences>> runSample(int64_t index, Trial trial,
                                             const std::vector<ErrorSource>& parts) {
    const std::set<ValueId> needed = engine.neededBy(parts, yardstick.values());
    const bool isAlone = trial == Trial::PartAlone;
    Captured exact = std::move(ends[index]);
    if (isAlone) {
      exact = TRY(engine.runExact(TRY(samples.load(chosen[index])), needed));
      ends[index] = exact;
      std::erase_if(ends[index], [&](const auto& value) { return !yardstick.needs(value.first); });
    }
    Captured coded;
    if (!isAlone) coded = TRY(engine.runCoded(exact, needed));
    std::vector<Differences> differences;
    for (const ErrorSource& part : parts) {
      if (task.stop.stop_requested()) return Failure(Error{"Cancelled.", true});
      const std::vector<Tensor> outputs =
          TRY(isAlone ? engine.runOnly(part, exact, yardstick.values())
                      : engine.runWithout(part, exact, coded, yardstick.values()));
      differences.push_back(yardstick.measure(exact, outputs));
    }
    return differences;
  }

  // The output's error for each part.
  Result<std::vector<Errors>> run(Trial trial, const std::vector<ErrorSource>& parts) {
    std::vector byPart(parts.size(), std::vector<Differences>(chosen.size()));
    TRY(forEachInOrder(task, "Finding causes", std::ssize(chosen), [&](int64_t i) -> Result<Merge> {
      const std::vector<Differences> measured = TRY(runSample(i, trial, parts));
      for (size_t part = 0; part < parts.size(); ++part) byPart[part][i] = measured[part];
      return Merge();
    }));
    std::vector<Errors> errors(parts.size());
    std::ranges::transform(byPart, errors.begin(), relativeErrorsOf);
    return errors;
  }
};

}  // namespace

Result<void> measureBlame(const Screening& screening, const MixedEngine& engine,
                          const SampleSet& samples, const Ints& chosen,
                          std::vector<Suspect>& suspects, const Task& task) {
  std::vector<ErrorSource> parts(suspects.size());
  std::ranges::transform(suspects, parts.begin(), &Suspect::part);
  if (std::ranges::all_of(parts, &ErrorSource::isEmpty)) return {};
  Trials trials{engine, Yardstick(screening), samples, chosen, task};
  const std::vector<Errors> alone = TRY(trials.run(Trial::PartAlone, parts));

  const double worst = totalOf(std::ranges::max(alone, {}, totalOf));
  for (size_t i = 0; i < parts.size(); ++i) {
    if (totalOf(alone[i]) < kLeastBelievedShare * worst) parts[i] = {};
  }
  parts.emplace_back();  // With nothing exact, it is the whole error.
  const std::vector<Errors> left = TRY(trials.run(Trial::PartExact, parts));
  const double whole = totalOf(left.back());
  for (size_t i = 0; i < suspects.size() && whole > 0; ++i) {
    Blame& blame = suspects[i].finding.blame;
    // Saturating outputs can make a part's error alone exceed the whole. The worst then counts
    // as 1.
    blame.alone = totalOf(alone[i]) / std::max(whole, worst);
    const bool isBelieved = blame.alone >= kLeastBelievedShare;
    if (isBelieved) blame.removed = std::max(1 - totalOf(left[i]) / whole, 0.0);
    const double doubt = isBelieved ? uncertaintyOf(left[i], left.back()) : 0;
    blame.share = (blame.alone + blame.removed) / 2;
    blame.low = std::max(std::min(blame.alone, blame.removed - doubt), 0.0);
    blame.high = std::min(std::max(blame.alone, blame.removed + doubt), 1.0);
  }
  return {};
}

}  // namespace lowerdeck::findings
