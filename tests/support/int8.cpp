#include "tests/support/int8.h"

#include "core/backends/backends.h"
#include "core/rules/passes.h"
#include "core/rules/quantize/overrides.h"
#include "core/rules/quantize/quantize.h"
#include "core/samples/arrays/npy.h"
#include "core/samples/sample_set.h"

namespace lowerdeck::test {

Result<Calibration> calibrateOn(const Graph& graph, const std::vector<std::vector<float>>& samples,
                                int threads) {
  Shape shape = graph.shape(graph.inputs().at(0).value);
  shape.insert(shape.begin(), std::ssize(samples));
  std::vector<float> stacked;
  for (const std::vector<float>& sample : samples) {
    stacked.insert(stacked.end(), sample.begin(), sample.end());
  }
  const ScratchFolder folder;
  must(writeFileAtomically(folder / "samples.npy", must(writeNpy(Tensor::of(shape, stacked)))));
  return calibrate(graph, must(SampleSet::open({folder / "samples.npy"}, graph)),
                   {.threads = threads});
}

std::string Int8Conversion::reasonFor(const std::string& node) const {
  for (int64_t i = timeline.findPass(kQuantizePass.name)->begin; i < timeline.stepCount(); ++i) {
    if (timeline.step(i).patch.subject == node) return timeline.step(i).patch.reason;
  }
  throw std::runtime_error("No step quantized " + node);
}

Int8Conversion convertToInt8(const std::string& text,
                             const std::vector<std::vector<float>>& samples, IoType ioType) {
  return convertToScheme(text, samples, {}, ioType);
}

Int8Conversion convertToScheme(const std::string& text,
                               const std::vector<std::vector<float>>& samples,
                               const SchemeRequest& wish, IoType ioType) {
  Timeline timeline = convertUntil(liftOnnxText(text), kLowerPass.name);
  const Graph floatGraph = timeline.result();
  const SchemeRequest request =
      schemeRequestFor(timeline, wish.precision, wish.target, wish.options);
  const Task task;
  Rewriter rewriter(timeline, kQuantizePass, task);
  const auto notes = must(quantize(rewriter, must(calibrateOn(floatGraph, samples)), request));
  if (ioType == IoType::Quantized) must(quantizePorts(rewriter));
  rewriter.finish();
  return {std::move(timeline), floatGraph, request, notes};
}

std::vector<float> runOnDevice(const Graph& graph, const std::vector<float>& input) {
  const std::vector inputs = {Tensor::of(graph.shape(graph.inputs().at(0).value), input)};
  return must(must(deviceEngine(graph)).run(inputs)).at(0).toFloats();
}

}  // namespace lowerdeck::test
