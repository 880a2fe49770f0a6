#include "core/board/dump_check.h"
#include "core/board/resolver_methods.h"
#include "core/samples/arrays/npz.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// As in TFLite Micro's micro_mutable_op_resolver.h.
TEST(Resolver, MethodsHaveTheRuntimesSpelling) {
  EXPECT_EQ(resolverMethodOf(tfl::Builtin::DEPTHWISE_CONV_2D), "AddDepthwiseConv2D");
  EXPECT_EQ(resolverMethodOf(tfl::Builtin::RELU6), "AddRelu6");
  EXPECT_EQ(resolverMethodOf(tfl::Builtin::BATCH_MATMUL), "AddBatchMatMul");
}

class CheckingADump : public testing::Test {
 protected:
  // The model gives -|x|, and the board was fed 1 and -2.
  DumpCheck checked(const std::vector<float>& inner, const std::vector<float>& output) const {
    const Graph source =
        liftOnnxText("g (float[1,2] x) => (float[1,2] y) { a = Abs(x) y = Neg(a) }");
    const std::vector<NamedTensor> tensors{{"x", Tensor::of<float>({1, 2}, {1, -2})},
                                           {"a", Tensor::of({1, 2}, inner)},
                                           {"y", Tensor::of({1, 2}, output)}};
    must(writeFileAtomically(folder_ / "dump.npz", must(writeNpz(tensors))));
    return must(checkBoardDump(must(convert(source, {}, {})), folder_ / "dump.npz", {}));
  }

  ScratchFolder folder_;
};

TEST_F(CheckingADump, ARightOneAgrees) {
  const DumpCheck check = checked({1, 2}, {-1, -2});

  EXPECT_EQ(check.firstDiffering, std::nullopt);
  EXPECT_THAT(conclusionOf(check), HasSubstr("agrees"));
}

TEST_F(CheckingADump, TheFirstWrongKernelIsToldFromThoseThatPassItsErrorOn) {
  const DumpCheck check = checked({1, 5}, {-1, -5});

  ASSERT_EQ(check.tensors.size(), 2);
  EXPECT_EQ(check.firstDiffering, 0);
  EXPECT_EQ(check.tensors[0].largest, 3);
  EXPECT_THAT((std::array{verdictOf(check.tensors[0]), verdictOf(check.tensors[1])}),
              ElementsAre("differs", "follows from its inputs"));
}

}  // namespace
}  // namespace lowerdeck::test
