#include "core/ops/onnx/onnx_op.h"
#include "tests/support/passes.h"

namespace lowerdeck::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

struct OldSpelling {
  int opset;
  const char* nodes;
};

// ONNX Runtime runs the source at its own opset, so it judges what each operator meant there.
TEST(Upgrade, KeepsTheMeaningOfEachOldSignature) {
  const std::vector<OldSpelling> spellings{
      {9, "y = Clip <min = -1.0> (x)"},
      {9, "y = Pad <pads = [0,0,1,0,0,0,0,2], value = 3.0> (x)"},
      {9, "y = Slice <starts = [1], ends = [-1], axes = [2]> (x)"},
      {9, "y, i = TopK <k = 2> (x)"},
      {7, "y = Upsample <scales = [1.0, 1.0, 2.0, 3.0], mode = \"linear\"> (x)"},
      {10, "s = Constant <value = float[4] {1, 1, 0.6, 0.7}> () y = Resize(x, s)"},
      {10, "s = Constant <value = float[4] {1, 1, 2.0, 0.7}> () y = Resize(x, s)"},
      {11, "y = Softmax(x)"},
      {11, "y = LogSoftmax <axis = 2> (x)"},
      {11, "y = Hardmax <axis = 2> (x)"},
      {11, "y = ReduceSum <axes = [-1, 1]> (x)"},
      {17, "y = ReduceMax <axes = [0], keepdims = 0> (x)"},
      {11, "a, y = Split <axis = 2, split = [1, 3]> (x)"},
      {13, "a, y = Split <axis = 2> (x)"},
      {11, "a = Unsqueeze <axes = [0, 2]> (x) y = Squeeze <axes = [2]> (a)"},
      {7, "y = BatchNormalization <spatial = 0> (x, w_e, w_e, w_e, p_e)"},
  };
  for (const auto& [opset, nodes] : spellings) {
    const Timeline timeline = convertChecked(fmt::format(R"(<ir_version: 7, opset_import: ["" : {}]>
        g (float[2,3,4,5] x, float[3,4,5] w_e, float[3,4,5] p_e) => (float[] y) {{ {} }})",
                                                         opset, nodes),
                                             "tidy");
    for (const Node* node : timeline.result().nodes())
      EXPECT_NE(matchOnnx(*node), nullptr) << nodes;
  }
}

TEST(Upgrade, GroupNormalizationOfOpset18HasOneScaleForEachGroup) {
  const Graph source = liftOnnxText(R"(<ir_version: 8, opset_import: ["" : 18]>
    g (float[1,4,1] x) => (float[1,4,1] y) <float[2] s = {2, 3}, float[2] b = {0, 10}> {
      y = GroupNormalization <num_groups = 2> (x, s, b)
    })");
  EXPECT_THAT(runFloat(convertUntil(source, "fuse").result(), {0, 2, 9, 5}),
              Pointwise(FloatNear(1e-4F), {-2, 2, 13, 7}));
}

}  // namespace
}  // namespace lowerdeck::test
