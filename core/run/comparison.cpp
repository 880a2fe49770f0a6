#include "core/run/comparison.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.h"
#include "core/rewrite/lineage.h"
#include "core/run/comparison_layers.h"
#include "core/run/device_engine.h"
#include "core/run/float_probe.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// What one sample, or all samples so far, came to.
struct Tally {
  std::vector<Difference> outputs;
  std::vector<Difference> local;
  std::vector<Difference> accumulated;
  std::vector<SampleAnswers> answers;
  int64_t classCount = 0;

  void merge(const Tally& other) {
    for (const auto list : {&Tally::outputs, &Tally::local, &Tally::accumulated}) {
      (this->*list).resize((other.*list).size());
      for (size_t i = 0; i < (other.*list).size(); ++i) (this->*list)[i].merge((other.*list)[i]);
    }
    answers.insert(answers.end(), other.answers.begin(), other.answers.end());
    classCount = other.classCount;
  }
};

Tensor inSourceOrder(const Tensor& tensor, const Port& port) {
  return port.permutation.empty() ? tensor : transpose(tensor, inverseOf(port.permutation));
}

bool isRowOfScores(const Tensor& output) {
  return output.size() > 1 && std::ranges::count(output.shape(), output.size()) == 1;
}

int64_t topClass(const std::vector<float>& scores) {
  return std::ranges::max_element(scores) - scores.begin();
}

// The three engines, ready for any sample on any thread.
struct Comparer {
  const ComparedModels& models;
  std::vector<LayerTwin> layers;
  std::unordered_map<NodeId, size_t> layerIndex;
  FloatEngine source;
  FloatProbe lowered;
  DeviceEngine device;

  static Result<Comparer> create(const ComparedModels& models) {
    std::vector<LayerTwin> layers = layerTwins(models);
    std::unordered_map<NodeId, size_t> layerIndex;
    ValueIds probed;
    for (const LayerTwin& layer : layers) {
      layerIndex.emplace(layer.node->id, layerIndex.size());
      probed.push_back(layer.output.origin.from);
      for (const std::optional<ValueTwin>& input : layer.inputs) {
        if (input) probed.push_back(input->origin.from);
      }
    }
    FloatEngine source = TRY(FloatEngine::create(models.reference()));
    FloatProbe lowered = TRY(FloatProbe::create(models.floatGraph, probed));
    DeviceEngine device = TRY(DeviceEngine::create(models.timeline.result(), models.rounding));
    return Comparer{models,
                    std::move(layers),
                    std::move(layerIndex),
                    std::move(source),
                    std::move(lowered),
                    std::move(device)};
  }

  Result<Tally> measure(std::span<const Tensor> sample) const {
    const Captured floats = TRY(lowered.run(sample));
    Tally tally;
    for (const LayerTwin& layer : layers) tally.local.push_back(TRY(localError(layer, floats)));

    tally.accumulated.resize(layers.size());
    const auto observe = [&](const Node& node, std::span<const Tensor> outputs) {
      if (const auto found = layerIndex.find(node.id); found != layerIndex.end()) {
        tally.accumulated[found->second] = errorAt(layers[found->second], outputs[0], floats);
      }
    };
    const std::vector<Tensor> inputs = TRY(convertedInputs(models, floats));
    const std::vector<Tensor> actual = TRY(device.run(inputs, observe));
    const std::vector<Tensor> expected = TRY(source.run(sourceInputs(floats)));
    TRY(measureOutputs(expected, actual, tally));
    return tally;
  }

  static Difference errorAt(const LayerTwin& layer, const Tensor& output, const Captured& floats) {
    std::vector<float> reference = layer.output.reference(floats).toFloats();
    for (float& value : reference) value = std::clamp(value, layer.visible.low, layer.visible.high);
    return difference(reference, realValues(output, layer.output.type).data<float>());
  }

  Result<Difference> localError(const LayerTwin& layer, const Captured& floats) const {
    std::vector<Tensor> inputs;
    inputs.reserve(layer.inputs.size());
    for (const std::optional<ValueTwin>& input : layer.inputs) {
      inputs.push_back(input ? input->stored(floats)
                             : TRY(unpackedWeights(layer.node->input(inputs.size()))));
    }
    return errorAt(layer, TRY(device.runNode(layer.node->id, inputs))[0], floats);
  }

  // Empty for a plain constant, which the engine has itself.
  Result<Tensor> unpackedWeights(ValueId value) const {
    const Node* unpacker = unpackerOf(models.timeline.result(), value);
    if (!unpacker) return Tensor();
    const Tensor stored = TRY(unpackedWeights(unpacker->input(0)));
    return TRY(device.runNode(unpacker->id, {&stored, 1}))[0];
  }

  std::vector<Tensor> sourceInputs(const Captured& floats) const {
    const Graph& graph = models.reference();
    const std::vector<Port>& ports = models.floatGraph.inputs();
    std::vector<Tensor> inputs;
    for (const Port& input : graph.inputs()) {
      const TensorType& type = graph.type(input.value);
      const auto port = std::ranges::find(ports, input.name, &Port::name);
      const Tensor tensor =
          port != ports.end() ? inSourceOrder(floats.at(port->value), *port)
                              : Tensor::of<double>(Shape(type.rank(), 1), {inputValue(input.name)});
      inputs.push_back(cast(tensor, type.element));
    }
    return inputs;
  }

  double inputValue(const std::string& name) const { return models.inputValues.at(name); }

  Result<void> measureOutputs(std::span<const Tensor> expected, std::span<const Tensor> actual,
                              Tally& tally) const {
    const Graph& graph = models.timeline.result();
    for (size_t i = 0; i < expected.size(); ++i) {
      const Port& port = graph.outputs()[i];
      const bool real = isFloat(expected[i].element());
      const Tensor output =
          inSourceOrder(real ? realValues(actual[i], graph.type(port.value)) : actual[i], port);
      if (output.size() != expected[i].size()) {
        return fail("output '{}' is {}, but the source model gives {}.", port.name,
                    shapeText(output.shape()), shapeText(expected[i].shape()));
      }
      const std::vector<float> reference = expected[i].toFloats();
      const std::vector<float> converted = output.toFloats();
      tally.outputs.push_back(difference(reference, converted));
      if (i == 0 && real && isRowOfScores(output)) {
        tally.answers.push_back({topClass(reference), topClass(converted)});
        tally.classCount = output.size();
      }
    }
    return {};
  }
};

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

Comparison comparisonOf(const Comparer& comparer, const SampleSet& samples, Tally total) {
  const Timeline& timeline = comparer.models.timeline;
  Comparison comparison{.sampleCount = samples.size(),
                        .againstDequantized = comparer.models.dequantized,
                        .answers = std::move(total.answers)};
  for (size_t i = 0; i < total.outputs.size(); ++i) {
    comparison.outputs.push_back(
        {timeline.result().outputs()[i].name, total.outputs[i].sqnrDb(), total.outputs[i].largest});
  }
  for (size_t i = 0; i < comparer.layers.size(); ++i) {
    const Node& node = *comparer.layers[i].node;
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
                                 const Task& task) {
  const Comparer comparer = TRY(Comparer::create(models));
  Tally total;
  TRY(forEachInOrder(task, "Comparing", samples.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> sample = TRY(floatInputs(models, samples, index));
    Tally tally = TRY(comparer.measure(sample).context("{}", samples.name(index)));
    return Merge([&total, tally = std::move(tally)] { total.merge(tally); });
  }));
  return comparisonOf(comparer, samples, std::move(total));
}

}  // namespace lowerdeck
