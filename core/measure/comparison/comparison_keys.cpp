#include "core/measure/comparison/comparison_keys.h"

namespace lowerdeck {

Result<ComparisonKeys> ComparisonKeys::of(const ComparedModels& models, const SampleSet& samples,
                                          std::span<const LayerPair> layers) {
  // The source decides how samples are read, and what inputs that became constants are fed.
  Fingerprint fed = fingerprintOf(samples.fingerprint(), TRY(modelFingerprint(models.reference())));
  for (const auto& [name, value] : models.inputValues) fed = fingerprintOf(fed, name, value);

  ComparisonKeys keys{.floats = GraphFingerprints::of(models.floatGraph, fed).values};
  for (const Port& port : models.floatGraph.inputs()) {
    fed = fingerprintOf(fed, keys.floats.at(port.value));
  }
  for (size_t i = 0; i < models.reference().outputs().size(); ++i) {
    keys.expected.push_back(fingerprintOf(fed, i));
  }
  // With a state, every value depends on the whole result.
  if (!samples.source().streaming.states.empty())
    fed = fingerprintOf(fed, TRY(modelFingerprint(models.timeline.result())));
  GraphFingerprints result =
      GraphFingerprints::of(models.timeline.result(), fingerprintOf(fed, models.rounding));

  const auto floatsOf = [&](const ValuePair& twin) {
    return fingerprintOf(keys.floats.at(twin.origin.from), twin.origin.permutation);
  };
  for (const LayerPair& layer : layers) {
    const Node& node = *layer.node;
    const Fingerprint reference =
        fingerprintOf(floatsOf(layer.output), layer.visible.low, layer.visible.high);
    keys.accumulated.push_back(fingerprintOf(reference, result.values.at(node.output())));
    Fingerprint local = fingerprintOf(reference, result.nodes.at(node.id), models.rounding);
    for (size_t i = 0; i < layer.inputs.size(); ++i) {
      local = fingerprintOf(
          local, layer.inputs[i] ? floatsOf(*layer.inputs[i]) : result.values.at(node.input(i)));
    }
    keys.local.push_back(local);
  }
  keys.converted = std::move(result.values);
  return keys;
}

}  // namespace lowerdeck
