#include <QFontMetrics>

#include "tests/ui/steps_fixture.h"
#include "ui/theme/names.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;

// With just the room for `wanted`.
QString elidedToFit(const QString& name, const QString& wanted) {
  const QFontMetrics metrics(theme::bodyFont());
  return elidedName(name, metrics, metrics.horizontalAdvance(wanted));
}

TEST(ElidedName, KeepsWhatTellsALayerFromItsNeighbours) {
  const std::pair<const char*, const char*> cases[] = {
      {"stem/conv", "stem/conv"},
      {"mobilenet_v2_alpha_0.35/conv2d_7/Conv2D", "…/conv2d_7"},
      {"mobilenet_v2_alpha_0.35/conv2d_7/Conv2D", "…/conv2d_7/Conv2D"},
      {"/features/features.3/conv/conv.0/Conv", "…/features.3/conv/conv.0"},
      {"/encoder/attention/MatMul_1", "…/MatMul_1"},
      {"MobilenetV1/MobilenetV1/Conv2d_11_depthwise/Relu6", "…/Conv2d_11_depthwise"},
      {"MobilenetV1/MobilenetV1/Conv2d_11_depthwise/Relu6", "…/Conv2d_11_dept…"},
      {"mobilenet_v2_alpha_0.35/batch_normalization_7/FusedBatchNormV3", "…/batch_norm…_7"},
      {"/encoder/layer.3/attention/MatMul_1", "…/layer.3/att…/Mat…_1"},
      {"functional_1/activation_2/Relu;functional_1/conv2d_1/Conv2D", "…/activation_2/Relu"}};
  for (const auto& [name, wanted] : cases) EXPECT_EQ(elidedToFit(name, wanted), QString(wanted));
}

TEST_F(StepsTest, AChangeThatIsTooLongForTheColumnsGetsASecondLine) {
  FactTable table("Facts");
  table.resize(280, 200);
  table.show();

  table.showFacts(Facts{{"axis", "1"}, {"the output", "1×512×128×128"}},
                  {{"axis", "3"}, {"the output", "int8 1×128×128×512"}});

  EXPECT_EQ(table.visualItemRect(table.topLevelItem(0)).height(), theme::kRowHeight);
  EXPECT_GT(table.visualItemRect(table.topLevelItem(1)).height(), theme::kRowHeight);
  EXPECT_GE(table.sizeHint().height(), table.visualItemRect(table.topLevelItem(1)).bottom());
}

TEST_F(StepsTest, AnAttributeThatIsOnlyRenamedIsNoDifference) {
  open(writeModel("conv.onnx", R"(
    g (float[1,2,4,8] x, float[2,1,1,5] w_a) => (float[1,2,4,4] y) {
      y = Conv<group = 2, kernel_shape = [1, 5]>(x, w_a)
    })"));

  goTo(Cursor::atStep(0));

  EXPECT_THAT(rowsOf("Attributes"), Contains("kernel | 1×5 | 1×5"));
  EXPECT_THAT(rowsOf("Attributes"), Contains("groups | 2 | 2"));
}

TEST_F(StepsTest, ThePanesDoNotBounceBetweenLongAndShortReasons) {
  QString name;
  for (int i = 0; i < 40; ++i) name += "scope_name/";
  open(writeModel("long.onnx", QString(R"(
    g (float[1,2,4,4] x, float[2,2,1,1] w_a) => (float[1,2,4,4] y) {
      "%1conv" = Conv(x, w_a)
      "%1relu" = Relu("%1conv")
      y = Tanh("%1relu")
    })")
                                   .arg(name)
                                   .toStdString()));
  window_.showNormal();
  window_.resize(1100, 680);
  goTo(Cursor::atStep(pass("fuse").begin));
  const int height = after().height();

  goTo(Cursor::atStep(document_.timeline().stepCount() - 1));

  EXPECT_GT(height, 300);
  EXPECT_EQ(after().height(), height);
}

}  // namespace
}  // namespace lowerdeck::test
