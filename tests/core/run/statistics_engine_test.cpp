#include "core/backends/backends.h"

#include "core/kernels/fast/instruction_sets.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/statistics.h"
#include "tests/support/device_program.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

// Against ONNX Runtime, on each instruction set. The best comes last, and stays in use.
void expectStreamAgrees(const std::string& text, bool usesOwnKernels) {
  const Graph graph = convertUntil(liftOnnxText(text), "lower").result();
  const ValueIds ids = computedValuesOf(graph);
  const Tensor x = seededFloats(graph.shape(graph.inputs()[0].value), 1);
  const std::vector<Tensor> expected =
      must(must(floatEngine(graph, ids, FloatMode::AsWritten)).run({&x, 1}));
  const std::vector<std::string>& sets = kernels::fast::instructionSets();
  for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
    kernels::fast::useInstructionSet(*set);
    const Engine stream = must(statisticsEngine(graph, ids, {}));
    EXPECT_EQ(deviceProgramOf(stream) != nullptr, usesOwnKernels);
    ValueIds visited;
    must(stream.visit({&x, 1}, [&](ValueId id, const Tensor& tensor) -> Result<void> {
      const Tensor& right = expected.at(visited.size());
      EXPECT_EQ(tensor.shape(), right.shape());
      EXPECT_GT(difference(right.data<float>(), tensor.data<float>()).sqnrDb(), 100)
          << graph.producer(id)->name << " with " << *set;
      visited.push_back(id);
      return {};
    }));
    EXPECT_EQ(visited, ids);
  }
}

TEST(StatisticsEngine, LayersAgreeWithOnnxRuntime) {
  expectStreamAgrees(R"(
    g (float[2,3,11,9] x, float[20,3,3,3] w_a, float[20] w_b, float[20,1,3,3] w_c,
       float[20,5,3,2] w_d, float[5] w_e, float[5,7] w_f, float[18,10,1,1] w_g,
       float[20,3,1,1] w_h) => (float[2,7] y, float[2,18,11,9] g, float[2,3,21,17] h) {
      a = Conv<pads = [1, 1, 1, 1]>(x, w_a, w_b)
      r = Relu(a)
      g = Conv<group = 2>(r, w_g)
      h = ConvTranspose<strides = [2, 2]>(r, w_h)
      c = Conv<group = 20, strides = [2, 2]>(r, w_c)
      d = ConvTranspose<strides = [2, 2]>(c, w_d, w_e)
      m = GlobalAveragePool(d)
      f = Flatten(m)
      y = MatMul(f, w_f)
    })",
                     true);
}

// 60 tiles in several batches, cut off at both edges, with and without padding and bias.
TEST(StatisticsEngine, WinogradConvolutionsAgreeWithOnnxRuntime) {
  expectStreamAgrees(R"(
    g (float[2,9,22,19] x, float[35,9,3,3] w_a, float[35] w_b, float[8,35,3,3] w_c)
        => (float[2,8,20,17] y) {
      a = Conv<pads = [1, 1, 1, 1]>(x, w_a, w_b)
      r = Relu(a)
      y = Conv(r, w_c)
    })",
                     true);
}

TEST(StatisticsEngine, GatesPoolsAndResizesAgreeWithOnnxRuntime) {
  expectStreamAgrees(R"(
    g (float[2,30,7,6] x, float[5,30,1,1] w_a) => (float[2,5,21,18] y, float[2,5,7,1] m)
      <float[4] twice = {1, 1, 2, 2}, float[4] thrice = {1, 1, 3, 3}, int64[1] last = {3}> {
      a = Conv(x, w_a)
      s = Sigmoid(a)
      h = HardSwish(a)
      t = Tanh(s)
      b = Add(h, t)
      m = ReduceMean(b, last)
      p = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(a)
      n = Resize<mode = "nearest", coordinate_transformation_mode = "asymmetric",
                 nearest_mode = "floor">(p, "", twice)
      v = AveragePool<kernel_shape = [3, 3], strides = [2, 2], auto_pad = "SAME_UPPER">(n)
      y = Resize<mode = "linear">(v, "", thrice)
    })",
                     true);
}

TEST(StatisticsEngine, TheLogisticFunctionIsRightFarFromZero) {
  const Graph graph = convertUntil(liftOnnxText(R"(
    g (float[1,1,1,5] x) => (float[1,1,1,5] y) <float[1,1,1,1] w = {2.0}> {
      c = Conv(x, w)
      y = Sigmoid(c)
    })"),
                                   "lower")
                          .result();
  const Tensor x = Tensor::of<float>({1, 1, 1, 5}, {-1e30F, -10, 0, 10, 1e30F});
  const Engine stream = must(statisticsEngine(graph, {graph.outputs()[0].value}, {}));
  std::vector<float> y;

  must(stream.visit({&x, 1}, [&](ValueId, const Tensor& tensor) -> Result<void> {
    y = tensor.toFloats();
    return {};
  }));

  EXPECT_TRUE(deviceProgramOf(stream) != nullptr);
  EXPECT_THAT(y, testing::ElementsAre(testing::FloatNear(0, 1e-37F),
                                      testing::FloatEq(2.0611536e-9F), 0.5F, 1.0F, 1.0F));
}

TEST(StatisticsEngine, AGraphWithoutConvolutionsGoesToTheFloatEngine) {
  expectStreamAgrees("g (float[1,4] x) => (float[1,4] y) { a = Neg(x) y = Tanh(a) }", false);
}

TEST(StatisticsEngine, StopsAtTheVisitorsFirstFailure) {
  const Graph graph =
      convertUntil(liftOnnxText("g (float[1,2,3,3] x, float[2,2,1,1] w_a) => (float[1,2,3,3] y) "
                                "{ a = Conv(x, w_a) y = Sigmoid(a) }"),
                   "lower")
          .result();
  const Tensor x = seededFloats({1, 2, 3, 3}, 1);
  const Engine stream = must(statisticsEngine(graph, computedValuesOf(graph), {}));
  int visits = 0;

  const Result<void> outcome = stream.visit({&x, 1}, [&](ValueId, const Tensor&) -> Result<void> {
    ++visits;
    return fail("Enough.");
  });

  EXPECT_EQ(errorOf(outcome), "Enough.");
  EXPECT_EQ(visits, 1);
}

}  // namespace
}  // namespace lowerdeck::test
