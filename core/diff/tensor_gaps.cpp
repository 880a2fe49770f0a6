#include "core/diff/tensor_gaps.h"

#include <algorithm>
#include <array>

#include "core/project/inference.h"
#include "core/project/samples/checked_samples.h"
#include "core/samples/input_slot.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

Shape withoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// The tensor in that shape, if it differs only in axes of size 1 or in where the channels are.
std::optional<Tensor> linedUpWith(const Tensor& tensor, const Shape& shape) {
  if (fitsPattern(tensor.shape(), shape)) return tensor;
  if (withoutOnes(tensor.shape()) == withoutOnes(shape)) return tensor.reshaped(shape);
  if (tensor.rank() < 3) return std::nullopt;
  for (const Permutation& order : {toChannelsLast(tensor.rank()), toChannelsFirst(tensor.rank())}) {
    if (fitsPattern(permuted(tensor.shape(), order), shape)) {
      return transpose(tensor, order);
    }
  }
  return std::nullopt;
}

struct RunSide {
  const Graph& graph;
  const std::filesystem::path& path;
  std::optional<DiffSide> DiffEntry::* side;
};

// Each input of `to` gets the real numbers that its partner in `from` has.
Result<std::vector<Tensor>> inputsFollowing(const FileDiff& diff, const RunSide& from,
                                            std::span<const Tensor> given, const RunSide& to) {
  std::vector<Tensor> inputs;
  for (const Port& port : to.graph.inputs()) {
    const auto entry = std::ranges::find_if(diff.graphs.entries, [&](const DiffEntry& candidate) {
      const std::optional<DiffSide>& side = candidate.*to.side;
      return side && side->op == "input" && side->name == port.name && candidate.*from.side;
    });
    if (entry == diff.graphs.entries.end()) {
      return fail("input '{}' has no counterpart in the other file.", port.name);
    }
    const std::vector<Port>& ports = from.graph.inputs();
    const auto partner = std::ranges::find(ports, ((*entry).*from.side)->name, &Port::name);
    const TensorType& type = from.graph.type(partner->value);
    const InputSlot slot(to.graph, port);
    Tensor tensor = given[partner - ports.begin()];
    if (type.quant) tensor = dequantize(tensor, *type.quant);
    const std::optional<Tensor> fitted =
        slot.type.ranked ? linedUpWith(tensor, slot.type.shape) : tensor;
    if (!fitted) {
      return fail("input '{}' is {}, but the other file's is {}, so no sample fits both.",
                  port.name, shapeText(slot.type.shape), shapeText(tensor.shape()));
    }
    inputs.push_back(TRY(slot.withPortType(*fitted)));
  }
  return inputs;
}

struct ValuePair {
  size_t entry = 0;
  std::array<ValueId, 2> values;
};

std::vector<ValuePair> comparableValues(const GraphDiff& diff) {
  const auto isComparable = [](const Graph& graph, ValueId id) {
    return id != ValueId::None && isNumeric(graph.type(id).element);
  };
  std::vector<ValuePair> pairs;
  for (size_t index = 0; index < diff.entries.size(); ++index) {
    const DiffEntry& entry = diff.entries[index];
    if (!entry.first || !entry.second) continue;
    for (size_t i = 0; i < std::min(entry.first->results.size(), entry.second->results.size());
         ++i) {
      const std::array values{entry.first->results[i], entry.second->results[i]};
      if (isComparable(diff.first, values[0]) && isComparable(diff.second, values[1])) {
        pairs.push_back({index, values});
      }
    }
  }
  return pairs;
}

// An ONNX file's codes have no scale of their own, so they say nothing beside real numbers.
bool areInOneUnit(const TensorType& first, const TensorType& second) {
  return isFloat(first.realElement()) == isFloat(second.realElement());
}

TensorGap gapOfSample(const Tensor& first, const Tensor& second) {
  const std::optional<Tensor> fitted = linedUpWith(second, first.shape());
  if (!fitted)
    return {.misfit = shapeText(first.shape()) + " against " + shapeText(second.shape())};
  return {.difference = difference(first.data<float>(), fitted->data<float>()),
          .magnitude = summarize(first.data<float>()).largestMagnitude()};
}

class GapMeter {
 public:
  explicit GapMeter(const FileDiff& diff)
      : diff_(diff),
        sides_{{{diff.graphs.first, diff.firstPath, &DiffEntry::first},
                {diff.graphs.second, diff.secondPath, &DiffEntry::second}}},
        pairs_(comparableValues(diff.graphs)) {
    std::erase_if(pairs_, [&](const ValuePair& pair) {
      return !areInOneUnit(typeOf(pair, 0), typeOf(pair, 1));
    });
  }

  Result<TensorGaps> measure(const SampleSource& source, Rounding rounding, const Task& task) {
    const SampleSet samples = TRY(openForBoth(source, task));
    for (const int side : {0, 1}) {
      ValueIds wanted;
      for (const ValuePair& pair : pairs_) wanted.push_back(pair.values[side]);
      engines_[side] = TRY(engineFor(sides_[side].graph, wanted, {.rounding = rounding})
                               .context("{}", sides_[side].path.string()));
    }
    std::vector<TensorGap> totals(pairs_.size());
    TRY(forEachInOrder(task, "Running both", samples.size(), [&](int64_t index) -> Result<Merge> {
      std::vector<TensorGap> gaps = TRY(gapsFor(TRY(samples.load(index))));
      return Merge([&, gaps = std::move(gaps)] {
        for (size_t i = 0; i < totals.size(); ++i) {
          totals[i].difference.merge(gaps[i].difference);
          totals[i].magnitude = std::max(totals[i].magnitude, gaps[i].magnitude);
          if (totals[i].misfit.empty()) totals[i].misfit = gaps[i].misfit;
        }
      });
    }));
    return TensorGaps{samples.size(), worstOfEachEntry(std::move(totals)), samples.notes()};
  }

 private:
  const TensorType& typeOf(const ValuePair& pair, int side) const {
    return sides_[side].graph.type(pair.values[side]);
  }

  // For the model that they fit. One with float inputs is tried first, so that it gets them whole.
  Result<SampleSet> openForBoth(const SampleSource& source, const Task& task) {
    const Graph& first = sides_[0].graph;
    const auto isCodes = [&](const Port& port) { return first.type(port.value).quant.has_value(); };
    leader_ = std::ranges::any_of(first.inputs(), isCodes) ? 1 : 0;
    Result<SampleSet> samples = openChecked(source, sides_[leader_].graph, task);
    if (samples) return samples;
    leader_ = 1 - leader_;
    Result<SampleSet> other = openChecked(source, sides_[leader_].graph, task);
    return other ? std::move(other) : std::move(samples);
  }

  Result<std::vector<TensorGap>> gapsFor(std::vector<Tensor> sample) const {
    const RunSide& follower = sides_[1 - leader_];
    std::array<std::vector<Tensor>, 2> inputs;
    inputs[1 - leader_] = TRY(inputsFollowing(diff_, sides_[leader_], sample, follower)
                                  .context("{}", follower.path.string()));
    inputs[leader_] = std::move(sample);
    std::array<Captured, 2> values;
    for (const int side : {0, 1}) {
      values[side] =
          TRY(engines_[side].capture(inputs[side]).context("{}", sides_[side].path.string()));
    }
    std::vector<TensorGap> gaps;
    gaps.reserve(pairs_.size());
    for (const ValuePair& pair : pairs_) {
      const auto real = [&](int side) {
        return realValues(values[side].at(pair.values[side]), typeOf(pair, side));
      };
      gaps.push_back(gapOfSample(real(0), real(1)));
    }
    return gaps;
  }

  std::vector<std::optional<TensorGap>> worstOfEachEntry(std::vector<TensorGap> gaps) const {
    std::vector<std::optional<TensorGap>> worst(diff_.graphs.entries.size());
    for (size_t i = 0; i < gaps.size(); ++i) {
      gaps[i].first = sides_[0].graph.value(pairs_[i].values[0]).name;
      gaps[i].second = sides_[1].graph.value(pairs_[i].values[1]).name;
      std::optional<TensorGap>& kept = worst[pairs_[i].entry];
      if (!kept || gaps[i].share() > kept->share()) kept = std::move(gaps[i]);
    }
    return worst;
  }

  const FileDiff& diff_;
  std::array<RunSide, 2> sides_;
  std::vector<ValuePair> pairs_;
  std::array<Engine, 2> engines_;
  int leader_ = 0;  // The side that the samples are read for.
};

}  // namespace

double TensorGap::share() const {
  if (!misfit.empty()) return 1;
  return difference.largest == 0 ? 0 : std::min(difference.largest / magnitude, 1.0);
}

Result<TensorGaps> measureTensorGaps(const FileDiff& diff, const SampleSource& samples,
                                     Rounding rounding, const Task& task) {
  return GapMeter(diff).measure(samples, rounding, task);
}

}  // namespace lowerdeck
