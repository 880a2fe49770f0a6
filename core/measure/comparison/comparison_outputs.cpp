#include "core/measure/comparison/comparison_outputs.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/measure/whole_outputs.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

int64_t topClass(const std::vector<float>& scores) {
  return std::ranges::max_element(scores) - scores.begin();
}

int64_t nanCount(const std::vector<float>& values) {
  return std::ranges::count_if(values, [](float value) { return std::isnan(value); });
}

bool isAllNan(const Tensor& tensor) {
  return isFloat(tensor.element()) && tensor.size() > 0 &&
         nanCount(tensor.toFloats()) == tensor.size();
}

}  // namespace

Tensor inSourceOrder(const Tensor& tensor, const Port& port) {
  return port.permutation.empty() ? tensor : transpose(tensor, inverseOf(port.permutation));
}

void Tally::merge(const Tally& other) {
  worstSamples.resize(other.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (other.outputs[i].whole.largest > outputs[i].whole.largest)
      worstSamples[i] = std::ssize(judged);
  }
  for (const auto list : {&Tally::outputs, &Tally::local, &Tally::accumulated}) {
    (this->*list).resize((other.*list).size());
    for (size_t i = 0; i < (other.*list).size(); ++i) (this->*list)[i].merge((other.*list)[i]);
  }
  answers.insert(answers.end(), other.answers.begin(), other.answers.end());
  classCount = other.classCount;
  sampleSqnrsDb.insert(sampleSqnrsDb.end(), other.sampleSqnrsDb.begin(), other.sampleSqnrsDb.end());
  judged.insert(judged.end(), other.judged.begin(), other.judged.end());
  work.floatRuns += other.work.floatRuns;
  work.nodeRuns += other.work.nodeRuns;
}

std::vector<Tensor> referenceInputs(const ComparedModels& models, const Captured& floats) {
  const Graph& graph = models.reference();
  const std::vector<Port>& ports = models.floatGraph.inputs();
  std::vector<Tensor> inputs;
  for (const Port& input : graph.inputs()) {
    const TensorType& type = graph.type(input.value);
    const auto port = std::ranges::find(ports, input.name, &Port::name);
    const Tensor tensor =
        models.dequantized ? floats.at(input.value)
        : port != ports.end()
            ? inSourceOrder(floats.at(port->value), *port)
            : Tensor::of<double>(Shape(type.rank(), 1), {models.inputValues.at(input.name)});
    inputs.push_back(cast(tensor, type.element));
  }
  return inputs;
}

Result<std::vector<Tensor>> measureOutputs(
    const Graph& graph, std::span<const TensorMetric> metrics, std::span<const Tensor> inputs,
    std::span<const Tensor> expected, std::span<const Tensor> actual, size_t main, Tally& tally) {
  std::vector<Tensor> reals;
  // NaN equals NaN here, so such a result would count as exact.
  if (!expected.empty() && std::ranges::all_of(expected, isAllNan)) {
    return fail("the source model gives nothing but NaN. Check the sample and the weights.");
  }
  const std::vector<WholeOutput> wholes = wholeOutputs(graph, actual);
  double& worstDb = tally.sampleSqnrsDb.emplace_back(Difference::kMaxSqnrDb);
  for (size_t i = 0; i < expected.size(); ++i) {
    const bool real = isFloat(expected[i].element());
    const Port& port = graph.outputs()[wholes[i].port];
    // A source that gives codes is compared on them.
    const bool givesCodes = !real && graph.type(port.value).quant;
    const Tensor given =
        givesCodes ? inSourceOrder(actual[wholes[i].port], port) : wholes[i].tensor;
    // Where the data decides a size, the two models may differ in it.
    const bool isFixed = graph.type(port.value).hasStaticShape();
    const Tensor output = isFixed ? given : resized(given, expected[i].shape());
    if (output.size() != expected[i].size()) {
      return fail("output '{}' is {}, but the source model gives {}.", wholes[i].name,
                  shapeText(output.shape()), shapeText(expected[i].shape()));
    }
    const std::vector<float> reference = expected[i].toFloats();
    const std::vector<float> converted = output.toFloats();
    if (const int64_t lost = nanCount(reference) - nanCount(converted); lost > 0) {
      return fail(
          "the source model gives NaN in output '{}' where the converted one gives {}, so there "
          "is no error to measure. Check the sample and the weights.",
          wholes[i].name, countText(lost, "number"));
    }
    tally.outputs.push_back(metrics[i].measure(inputs, expected[i], output));
    reals.push_back(isFixed ? output.reshaped(expected[i].shape()) : given);
    worstDb = std::min(worstDb, metrics[i].worstSqnrDb(tally.outputs.back()));
    if (i == main && real && (isFixed || classCountOf(graph) > 0) &&
        isRowOfScores(output.shape())) {
      tally.answers.push_back({topClass(reference), topClass(converted)});
      tally.classCount = output.size();
    }
  }
  return reals;
}

}  // namespace lowerdeck
