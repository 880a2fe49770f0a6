#include "core/run/comparer.h"

#include <algorithm>
#include <set>

#include "core/tensor/stored_difference.h"

namespace lowerdeck {
namespace {

// All float activations, so that neither they nor their rounding depend on how the result was
// quantized; and whatever else the layers stand for.
ValueIds valuesToProbe(const Graph& graph, std::span<const LayerTwin> layers) {
  std::set<ValueId> probed;
  for (const Value* value : graph.values()) {
    const bool isActivation = graph.producer(value->id) && !unpackerOf(graph, value->id) &&
                              value->type.element == ElementType::Float32;
    if (isActivation || graph.isInput(value->id)) probed.insert(value->id);
  }
  for (const LayerTwin& layer : layers) {
    probed.insert(layer.output.origin.from);
    for (const std::optional<ValueTwin>& input : layer.inputs) {
      if (input) probed.insert(input->origin.from);
    }
  }
  return {probed.begin(), probed.end()};
}

Result<FloatEngine> referenceEngineOf(const Graph& graph) {
  ValueIds outputs;
  for (const Port& port : graph.outputs()) outputs.push_back(port.value);
  return FloatEngine::createFast(graph, outputs);
}

int64_t activationBytesOf(const TensorType& type) {
  return type.hasStaticShape() ? elementCount(type.shape) * sizeOf(type.element) : 0;
}

// An engine's tensors hold on to its memory.
Tensor ownCopyOf(const Tensor& tensor) {
  const auto bytes =
      std::make_shared<const std::vector<std::byte>>(tensor.bytes().begin(), tensor.bytes().end());
  return {tensor.element(), tensor.shape(), {bytes, *bytes}};
}

}  // namespace

// One sample's way through the engines, which takes what it can from the last comparison.
class Comparer::SampleRun {
 public:
  SampleRun(const Comparer& comparer, int64_t sample)
      : comparer_(comparer),
        models_(comparer.models_),
        sample_(sample),
        keepsAll_(sample < comparer.wholeSamples_),
        earlier_(comparer.kept_ ? comparer.kept_->tensorsOf(sample) : nullptr) {}

  Result<Tally> run() {
    TRY(findFloats());
    const std::string name = comparer_.samples_.name(sample_);
    TRY(measureLayersAlone().context("{}", name));
    const std::vector<Tensor> actual = TRY(runConverted().context("{}", name));
    const std::vector<Tensor> expected = TRY(findExpected());
    TRY(measureOutputs(models_.timeline.result(), expected, actual, tally_).context("{}", name));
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
      for (Tensor& tensor : tensors) tensor = ownCopyOf(tensor);
    }
    for (size_t i = 0; i < keys.size(); ++i) toKeep_[keys[i]] = tensors[i];
    return tensors;
  }

  Result<void> findFloats() {
    const ValueIds& probed = comparer_.probed_;
    const auto compute = [&]() -> Result<std::vector<Tensor>> {
      const FloatProbe probe = TRY(comparer_.lowered_.get());
      const std::vector<Tensor> inputs = TRY(floatInputs(models_, comparer_.samples_, sample_));
      const Captured floats =
          TRY(probe.run(inputs).context("{}", comparer_.samples_.name(sample_)));
      ++tally_.work.floatRuns;
      std::vector<Tensor> tensors;
      tensors.reserve(probed.size());
      for (const ValueId id : probed) tensors.push_back(floats.at(id));
      return tensors;
    };
    const std::vector<Tensor> tensors =
        TRY(keepsAll_ ? keptOr(keysOf(probed, comparer_.keys_.floats), compute) : compute());
    for (size_t i = 0; i < probed.size(); ++i) floats_[probed[i]] = tensors[i];
    return {};
  }

  Result<std::vector<Tensor>> findExpected() {
    const auto compute = [&]() -> Result<std::vector<Tensor>> {
      const FloatEngine source = TRY(comparer_.source_.get());
      ++tally_.work.floatRuns;
      return source.run(referenceInputs(models_, floats_))
          .context("{}", comparer_.samples_.name(sample_));
    };
    return sample_ < comparer_.outputSamples_ ? keptOr(comparer_.keys_.expected, compute)
                                              : compute();
  }

  Difference errorAt(const LayerTwin& layer, const Tensor& output) const {
    return storedDifference(layer.output.reference(floats_), layer.visible.low, layer.visible.high,
                            output, layer.output.type);
  }

  Result<std::vector<Tensor>> runNode(const Node& node, std::span<const Tensor> inputs) {
    ++tally_.work.nodeRuns;
    return comparer_.device_.runNode(node.id, inputs);
  }

  // Empty for a plain constant, which the engine has itself.
  Result<Tensor> unpackedWeights(ValueId value) {
    const Node* unpacker = unpackerOf(models_.timeline.result(), value);
    if (!unpacker) return Tensor();
    const Tensor stored = TRY(unpackedWeights(unpacker->input(0)));
    return TRY(runNode(*unpacker, {&stored, 1}))[0];
  }

  Result<void> measureLayersAlone() {
    tally_.local.resize(comparer_.layers_.size());
    for (size_t i = 0; i < comparer_.layers_.size(); ++i) {
      if (comparer_.keptLocal_[i]) continue;
      const LayerTwin& layer = comparer_.layers_[i];
      std::vector<Tensor> inputs;
      inputs.reserve(layer.inputs.size());
      for (const std::optional<ValueTwin>& input : layer.inputs) {
        inputs.push_back(input ? input->stored(floats_)
                               : TRY(unpackedWeights(layer.node->input(inputs.size()))));
      }
      tally_.local[i] = errorAt(layer, TRY(runNode(*layer.node, inputs))[0]);
    }
    return {};
  }

  void observe(const Node& node, std::span<const Tensor> outputs) {
    const auto found = comparer_.layerIndex_.find(node.id);
    if (found == comparer_.layerIndex_.end() || comparer_.keptAccumulated_[found->second]) return;
    tally_.accumulated[found->second] = errorAt(comparer_.layers_[found->second], outputs[0]);
  }

  Result<std::vector<Tensor>> runConverted() {
    tally_.accumulated.resize(comparer_.layers_.size());
    const std::vector<Tensor> inputs = TRY(convertedInputs(models_, floats_));
    if (keepsAll_) return runChangedNodes(inputs);
    tally_.work.nodeRuns += std::ssize(comparer_.order_);
    return comparer_.device_.run(
        inputs, [&](const Node& node, std::span<const Tensor> outputs) { observe(node, outputs); });
  }

  Result<std::vector<Tensor>> runChangedNodes(std::span<const Tensor> inputs) {
    const Graph& graph = models_.timeline.result();
    Captured values;
    for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs()[i].value] = inputs[i];
    for (const Node* node : comparer_.order_) {
      if (unpackerOf(graph, node->output())) continue;
      const auto compute = [&]() -> Result<std::vector<Tensor>> {
        std::vector<Tensor> operands;
        operands.reserve(node->inputs.size());
        for (const ValueId id : node->inputs) {
          operands.push_back(values.contains(id) ? values.at(id) : TRY(unpackedWeights(id)));
        }
        return runNode(*node, operands);
      };
      const std::vector<Tensor> outputs =
          TRY(keptOr(keysOf(node->outputs, comparer_.keys_.converted), compute));
      observe(*node, outputs);
      for (size_t i = 0; i < outputs.size(); ++i) values[node->output(i)] = outputs[i];
    }
    std::vector<Tensor> outputs;
    for (const Port& port : graph.outputs()) {
      if (const Constant constant = graph.constant(port.value))
        values[port.value] = constant.load();
      outputs.push_back(values.contains(port.value) ? values.at(port.value)
                                                    : TRY(unpackedWeights(port.value)));
    }
    return outputs;
  }

  const Comparer& comparer_;
  const ComparedModels& models_;
  int64_t sample_;
  bool keepsAll_;
  std::shared_ptr<const KeptResults::Tensors> earlier_;
  KeptResults::Tensors toKeep_;
  Captured floats_;
  Tally tally_;
};

Result<Comparer> Comparer::create(const ComparedModels& models, const SampleSet& samples,
                                  KeptResults* kept) {
  Comparer comparer(models, samples, kept);
  for (const LayerTwin& layer : comparer.layers_) {
    comparer.layerIndex_.emplace(layer.node->id, comparer.layerIndex_.size());
  }
  comparer.order_ = models.timeline.result().executionOrder();
  comparer.probed_ = valuesToProbe(models.floatGraph, comparer.layers_);
  comparer.source_ = std::async(std::launch::deferred, referenceEngineOf, models.reference());
  comparer.lowered_ =
      std::async(std::launch::deferred, FloatProbe::create, models.floatGraph, comparer.probed_);
  comparer.device_ = TRY(DeviceEngine::create(models.timeline.result(), models.rounding));
  comparer.keptLocal_.resize(comparer.layers_.size());
  comparer.keptAccumulated_.resize(comparer.layers_.size());
  if (kept) TRY(comparer.planKeeping());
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
    outputBytes +=
        KeptResults::kEntryBytes + activationBytesOf(models_.floatGraph.type(port.value));
  }
  int64_t activationBytes = 0;
  for (const ValueId id : probed_) {
    activationBytes += KeptResults::kEntryBytes + activationBytesOf(models_.floatGraph.type(id));
  }
  for (const Value* value : result.values()) {
    if (!result.producer(value->id) || unpackerOf(result, value->id)) continue;
    activationBytes += KeptResults::kEntryBytes + activationBytesOf(value->type);
  }
  // Outputs save a whole run for a few bytes, so they come first, up to half of the budget.
  outputSamples_ =
      std::min(samples_.size(), kept_->budget() / 2 / std::max<int64_t>(outputBytes, 1));
  wholeSamples_ = (kept_->budget() - outputSamples_ * outputBytes) / activationBytes;
  return {};
}

Result<Tally> Comparer::measure(int64_t sample) const { return SampleRun(*this, sample).run(); }

void Comparer::exchangeErrors(Tally& total) const {
  for (size_t i = 0; kept_ && i < layers_.size(); ++i) {
    total.local[i] = keptLocal_[i].value_or(total.local[i]);
    total.accumulated[i] = keptAccumulated_[i].value_or(total.accumulated[i]);
    kept_->keepError(keys_.local[i], total.local[i]);
    kept_->keepError(keys_.accumulated[i], total.accumulated[i]);
  }
}

}  // namespace lowerdeck
