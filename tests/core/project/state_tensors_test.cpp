#include "core/project/inspection/state_tensors.h"

#include "core/samples/arrays/npy.h"
#include "core/tensor/quantize.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

TEST(ActivationOf, FeedsEachStateInItsOwnAxisOrderAndType) {
  const ScratchFolder scratch;
  const Graph source = liftOnnxText(R"(
    g (float[N,2,1,2] x) => (float[N,2,1,2] y) <float[2,2,1,1] w = {2, 0, 0, -1}> {
      y = Conv(x, w)
    })");
  must(saveTensor(Tensor::of<float>({2, 2, 1, 2}, {0, 0, 0, 0, 1, 2, 3, 4}), scratch / "x.npy"));
  Recipe recipe;
  recipe.quantize = Precision::Int8;
  recipe.ioType = IoType::Quantized;
  recipe.calibration = scratch / "x.npy";
  const Conversion conversion = must(convert(source, recipe, {}));
  const SampleSet samples = must(samplesToInspect(conversion, {}));
  const auto outputAt = [&](int64_t state) {
    const Graph graph = conversion.timeline.graphAt(state);
    const ValueId output = graph.outputs()[0].value;
    return realValues(must(activationOf(conversion, state, output, samples, 1)), graph.type(output))
        .toFloats();
  };

  EXPECT_THAT(outputAt(0), ElementsAre(2, 4, -3, -4));
  EXPECT_THAT(outputAt(conversion.floatSteps), ElementsAre(2, -3, 4, -4));
  // One step of the output is 8 / 255.
  EXPECT_THAT(outputAt(conversion.timeline.stepCount()),
              Pointwise(FloatNear(0.05f), std::vector<float>{2, -3, 4, -4}));
}

TEST(SaveTensor, WidensWhatNumPyLacks) {
  const ScratchFolder scratch;
  must(saveTensor(cast(Tensor::list<int8_t>({-8, 7}), ElementType::Int4), scratch / "w.npy"));

  const Tensor read = must(readNpy(scratch / "w.npy"));
  EXPECT_EQ(read.element(), ElementType::Int8);
  EXPECT_THAT(read.toInts(), ElementsAre(-8, 7));
}

}  // namespace
}  // namespace lowerdeck::test
