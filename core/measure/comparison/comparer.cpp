#include "core/measure/comparison/comparer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/samples/state_pairs.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/stored_difference.h"

namespace lowerdeck {
namespace {

// All float activations, so that neither they nor their rounding depend on how the result was
// quantized; and whatever else the layers stand for.
ValueIds valuesToProbe(const Graph& graph, std::span<const LayerPair> layers) {
  std::set<ValueId> probed;
  for (const Value* value : graph.values()) {
    const bool isActivation = graph.producer(value->id) && !unpackerOf(graph, value->id) &&
                              value->type.element == ElementType::Float32;
    if (isActivation || graph.isInput(value->id)) probed.insert(value->id);
  }
  for (const LayerPair& layer : layers) {
    probed.insert(layer.output.origin.from);
    for (const std::optional<ValuePair>& input : layer.inputs) {
      if (input) probed.insert(input->origin.from);
    }
  }
  return {probed.begin(), probed.end()};
}

Result<Engine> referenceEngineOf(const Graph& graph) { return floatEngine(graph, FloatMode::Fast); }

int64_t bytesToKeep(const TensorType& type) {
  return ResultCache::kEntryBytes + type.sizeOrZero() * sizeOf(type.element);
}

}  // namespace

// One sample's way through the engines, which takes what it can from the last comparison.
class Comparer::SampleRun {
 public:
  SampleRun(const Comparer& comparer, int64_t sample, int threads)
      : comparer_(comparer),
        models_(comparer.models_),
        sample_(sample),
        threads_(threads),
        name_(comparer.samples_.name(sample)),
        keepsAll_(sample < comparer.wholeSamples_),
        earlier_(comparer.kept_ ? comparer.kept_->tensorsOf(sample) : nullptr) {}

  Result<Tally> run() {
    tally_.local.resize(comparer_.layers_.size());
    tally_.accumulated.resize(comparer_.layers_.size());
    TRY(keepsAll_ ? takeTurnsOnKeptFloats() : takeTurnsAsFloatsCome());
    const std::vector<Tensor> actual = TRY(finishConverted().context("{}", name_));
    const std::vector<Tensor> expected = TRY(findExpected());
    const std::vector<Tensor> given = inputs();
    const std::vector<Tensor> outputs =
        TRY(measureOutputs(
                models_.timeline.result(), comparer_.outputMetrics_, given, expected, actual,
                mainOutputOf(models_.floatGraph, comparer_.samples_.source().streaming), tally_)
                .context("{}", name_));
    tally_.judged.push_back(TRY(
        judgeSample({models_.floatGraph, comparer_.samples_, sample_, given, expected, outputs})));
    if (comparer_.kept_) comparer_.kept_->keepTensors(sample_, std::move(toKeep_));
    return std::move(tally_);
  }

 private:
  using Keys = std::unordered_map<ValueId, Fingerprint>;

  static std::vector<Fingerprint> keysOf(const ValueIds& ids, const Keys& keys) {
    std::vector<Fingerprint> found;
    found.reserve(ids.size());
    for (const ValueId id : ids) found.push_back(keys.at(id));
    return found;
  }

  // The kept tensors if all are there, and otherwise what `compute` gives, which is kept then.
  template <class Compute>
  Result<std::vector<Tensor>> keptOr(std::span<const Fingerprint> keys, const Compute& compute) {
    std::vector<Tensor> tensors;
    if (std::ranges::all_of(keys, [&](Fingerprint key) { return earlier_->contains(key); })) {
      for (const Fingerprint key : keys) tensors.push_back(earlier_->at(key));
    } else {
      tensors = TRY(compute());
    }
    for (size_t i = 0; i < keys.size(); ++i) toKeep_[keys[i]] = tensors[i];
    return tensors;
  }

  // Loads the inputs and constants, and visits the values of all turns in order.
  Result<void> runFloat(const Engine::Observer& visit) {
    const Graph& graph = models_.floatGraph;
    const Engine stream = TRY(comparer_.lowered_.get());
    const std::vector<Tensor> inputs = TRY(floatInputs(models_, comparer_.samples_, sample_));
    for (size_t i = 0; i < inputs.size(); ++i) floats_[graph.inputs()[i].value] = inputs[i];
    ++tally_.work.floatRuns;
    for (const ComparisonTurn& turn : comparer_.turns_) {
      if (graph.producer(turn.value)) break;
      const Constant constant = graph.constant(turn.value);
      const Tensor given = constant ? constant.load() : floats_.at(turn.value);
      TRY(visit(turn.value, given).context("{}", name_));
    }
    return stream.visit(inputs, visit).context("{}", name_);
  }

  Result<void> takeTurnsAsFloatsCome() {
    auto next = comparer_.turns_.begin();
    return runFloat([&](ValueId id, const Tensor& tensor) -> Result<void> {
      const ComparisonTurn& turn = *next++;
      const bool isInput = models_.floatGraph.isInput(id);
      floats_[id] = turn.isReadLater ? ownCopyOf(tensor) : tensor;
      TRY(take(turn));
      if (!turn.isReadLater && !isInput) floats_.erase(id);
      return {};
    });
  }

  Result<void> takeTurnsOnKeptFloats() {
    const ValueIds& probed = comparer_.probed_;
    const auto compute = [&]() -> Result<std::vector<Tensor>> {
      std::vector<Tensor> tensors;
      TRY(runFloat([&](ValueId, const Tensor& tensor) -> Result<void> {
        tensors.push_back(ownCopyOf(tensor));
        return {};
      }));
      return tensors;
    };
    const std::vector<Tensor> tensors =
        TRY(keptOr(keysOf(probed, comparer_.keys_.floats), compute));
    for (size_t i = 0; i < probed.size(); ++i) floats_[probed[i]] = tensors[i];
    for (const ComparisonTurn& turn : comparer_.turns_) TRY(take(turn).context("{}", name_));
    return {};
  }

  Result<void> take(const ComparisonTurn& turn) {
    for (const auto [layer, index] : turn.operands) {
      const LayerPair& reader = comparer_.layers_[layer];
      if (!comparer_.readAlone_.contains(reader.node->input(index))) continue;
      const Tensor stored = reader.inputs[index].value().stored(floats_);
      const bool isBorrowed = stored.bytes().data() == floats_.at(turn.value).bytes().data();
      stored_[reader.node->input(index)] = isBorrowed ? ownCopyOf(stored) : stored;
    }
    TRY(runConvertedUpTo(turn.nodesDone));
    for (const size_t layer : turn.layers) TRY(measureLayer(layer));
    for (const ValueId id : turn.spent) {
      stored_.erase(id);
      converted_.erase(id);
    }
    return {};
  }

  // The last samples leave threads idle, so a large layer offers them one of its two errors.
  Result<void> measureLayer(size_t i) {
    constexpr int64_t kLarge = 1 << 19;
    const LayerPair& layer = comparer_.layers_[i];
    const Task task{.threads = layer.output.type.sizeOrZero() >= kLarge ? threads_ : 1};
    return forEachIndex(task, 2, [&](int64_t which) -> Result<void> {
      if (which == 0 && !comparer_.keptAccumulated_[i]) {
        tally_.accumulated[i] = errorAt(layer, converted_.at(layer.node->output()));
      }
      if (which == 1 && !comparer_.keptLocal_[i]) {
        tally_.local[i] = errorAt(layer, TRY(runNode(*layer.node, stored_))[0]);
      }
      return {};
    });
  }

  Result<std::vector<Tensor>> findExpected() {
    const auto compute = [&]() -> Result<std::vector<Tensor>> {
      const Engine source = TRY(comparer_.source_.get());
      ++tally_.work.floatRuns;
      std::vector<Tensor> outputs =
          TRY(source.run(referenceInputs(models_, floats_)).context("{}", name_));
      for (size_t i = 0; i < outputs.size(); ++i)
        outputs[i] = ownCopyOf(inSourceOrder(outputs[i], models_.reference().outputs()[i]));
      return outputs;
    };
    return sample_ < comparer_.outputSamples_ ? keptOr(comparer_.keys_.expected, compute)
                                              : compute();
  }

  std::vector<Tensor> inputs() const {
    std::vector<Tensor> tensors;
    for (const Port& port : models_.floatGraph.inputs()) tensors.push_back(floats_.at(port.value));
    return tensors;
  }

  TensorErrors errorAt(const LayerPair& layer, const Tensor& given) const {
    const Tensor reference = layer.output.reference(floats_);
    const Tensor output =
        layer.output.type.hasStaticShape() ? given : resized(given, reference.shape());
    const auto [low, high] = layer.visible;
    if (!layer.metric) {
      return {storedDifference(reference, low, high, output, layer.output.type)};
    }
    return layer.metric->measure(inputs(), reference, realValues(output, layer.output.type));
  }

  // Its other inputs are constants, or are computed from those and the activations.
  Result<std::vector<Tensor>> runNode(const Node& node, const Captured& activations) {
    std::vector<Tensor> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId id : node.inputs) inputs.push_back(TRY(valueOf(id, activations)));
    ++tally_.work.nodeRuns;
    return comparer_.device_.runNode(node.id, inputs);
  }

  // Empty for a plain constant, which the engine has itself.
  Result<Tensor> valueOf(ValueId id, const Captured& activations) {
    if (const auto found = activations.find(id); found != activations.end()) return found->second;
    const Node* producer = models_.timeline.result().producer(id);
    return producer ? TRY(runNode(*producer, activations))[0] : Tensor();
  }

  Result<void> runConvertedUpTo(size_t count) {
    const Graph& graph = models_.timeline.result();
    if (!std::exchange(hasStarted_, true)) {
      const std::vector<Tensor> inputs =
          TRY(convertedInputs(models_, floats_, comparer_.samples_.convertedStates(sample_)));
      for (size_t i = 0; i < inputs.size(); ++i) converted_[graph.inputs()[i].value] = inputs[i];
    }
    for (; nodesDone_ < count; ++nodesDone_) {
      const Node& node = *comparer_.order_[nodesDone_];
      if (unpackerOf(graph, node.output())) continue;
      const auto compute = [&] { return runNode(node, converted_); };
      const std::vector<Tensor> outputs = TRY(
          keepsAll_ ? keptOr(keysOf(node.outputs, comparer_.keys_.converted), compute) : compute());
      for (size_t i = 0; i < outputs.size(); ++i) converted_[node.output(i)] = outputs[i];
    }
    return {};
  }

  Result<std::vector<Tensor>> finishConverted() {
    TRY(runConvertedUpTo(comparer_.order_.size()));
    const Graph& graph = models_.timeline.result();
    std::vector<Tensor> outputs;
    outputs.reserve(graph.outputs().size());
    for (const Port& port : graph.outputs()) {
      const Constant constant = graph.constant(port.value);
      outputs.push_back(constant ? constant.load() : TRY(valueOf(port.value, converted_)));
    }
    return outputs;
  }

  const Comparer& comparer_;
  const ComparedModels& models_;
  int64_t sample_;
  int threads_;
  std::string name_;
  bool keepsAll_;
  std::shared_ptr<const ResultCache::Tensors> earlier_;
  ResultCache::Tensors toKeep_;
  Captured floats_;
  Captured stored_;     // Floats as the converted graph would store them, by its values.
  Captured converted_;  // What it computes itself.
  bool hasStarted_ = false;
  size_t nodesDone_ = 0;
  Tally tally_;
};

Result<Comparer> Comparer::create(const ComparedModels& models, const SampleSet& samples,
                                  ResultCache* kept) {
  Comparer comparer(models, samples, kept);
  comparer.order_ = models.timeline.result().executionOrder();
  const ValueIds probed = valuesToProbe(models.floatGraph, comparer.layers_);
  comparer.turns_ = turnsOf(models, probed, comparer.layers_, comparer.order_);
  ValueIds computed;
  for (const ComparisonTurn& turn : comparer.turns_) {
    comparer.probed_.push_back(turn.value);
    if (models.floatGraph.producer(turn.value)) computed.push_back(turn.value);
  }
  comparer.source_ = std::async(std::launch::deferred, referenceEngineOf, models.reference());
  comparer.lowered_ = std::async(std::launch::deferred, statisticsEngine, models.floatGraph,
                                 computed, Task{.threads = 1});
  comparer.device_ = TRY(deviceEngine(models.timeline.result(), {models.rounding}));
  comparer.keptLocal_.resize(comparer.layers_.size());
  comparer.keptAccumulated_.resize(comparer.layers_.size());
  if (kept) TRY(comparer.planKeeping());
  for (size_t i = 0; i < comparer.layers_.size(); ++i) {
    const ValueIds& inputs = comparer.layers_[i].node->inputs;
    if (!comparer.keptLocal_[i]) comparer.readAlone_.insert(inputs.begin(), inputs.end());
  }
  return comparer;
}

Result<void> Comparer::planKeeping() {
  keys_ = TRY(ComparisonKeys::of(models_, samples_, layers_));
  for (size_t i = 0; i < layers_.size(); ++i) {
    keptLocal_[i] = kept_->findError(keys_.local[i]);
    keptAccumulated_[i] = kept_->findError(keys_.accumulated[i]);
  }
  const Graph& result = models_.timeline.result();
  int64_t outputBytes = 0;
  for (const Port& port : models_.floatGraph.outputs()) {
    outputBytes += bytesToKeep(models_.floatGraph.type(port.value));
  }
  int64_t activationBytes = 0;
  for (const ValueId id : probed_) {
    activationBytes += bytesToKeep(models_.floatGraph.type(id));
  }
  for (const Value* value : result.values()) {
    if (!result.producer(value->id) || unpackerOf(result, value->id)) continue;
    activationBytes += bytesToKeep(value->type);
  }
  // Outputs save a whole run for a few bytes, so they come first, up to half of the budget.
  outputSamples_ =
      std::min(samples_.size(), kept_->budget() / 2 / std::max<int64_t>(outputBytes, 1));
  // What free sizes take is not known beforehand.
  if (hasFreeShapes(result)) {
    outputSamples_ = 0;
    return {};
  }
  wholeSamples_ =
      (kept_->budget() - outputSamples_ * outputBytes) / std::max<int64_t>(activationBytes, 1);
  return {};
}

Result<Tally> Comparer::measure(int64_t sample, int threads) const {
  return SampleRun(*this, sample, threads).run();
}

Tally Comparer::withKeptErrors(Tally total) const {
  for (size_t i = 0; i < layers_.size(); ++i) {
    if (keptLocal_[i]) total.local[i] = *keptLocal_[i];
    if (keptAccumulated_[i]) total.accumulated[i] = *keptAccumulated_[i];
  }
  return total;
}

void Comparer::keepErrors(const Tally& total) const {
  for (size_t i = 0; kept_ && i < layers_.size(); ++i) {
    kept_->keepError(keys_.local[i], total.local[i]);
    kept_->keepError(keys_.accumulated[i], total.accumulated[i]);
  }
}

}  // namespace lowerdeck
