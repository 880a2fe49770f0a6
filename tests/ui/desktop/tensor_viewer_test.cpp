#include "ui/panels/tensor/tensor_viewer.h"

#include <QClipboard>
#include <QLineEdit>
#include <QSpinBox>

#include "core/project/inspection/state_tensors.h"
#include "core/samples/arrays/npy.h"
#include "tests/ui/steps_fixture.h"
#include "ui/panels/tensor/element_table.h"
#include "ui/panels/tensor/slice_bar.h"
#include "ui/plots/map_plot.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

class TensorViewerTest : public StepsTest {
 protected:
  // Filter 0 is 1, 2, 3, 4 and filter 1 is 0, 0, 0, -8. The normalization doubles filter 1.
  void openLayer() {
    open(writeModel("layer.onnx", R"(
      g (float[1,2,2,3] x) => (float[1,2,2,2] y)
        <float[2,2,1,2] w = {1, 2, 3, 4, 0, 0, 0, -8}, float[2,1,1] k = {1, 2}> {
        conv = Conv(x, w)
        y = Mul(conv, k)
      })"));
    document_.select(sourceNode("conv"));
  }

  void openViewer() {
    press(Qt::Key_T);
    // As a modal dialog it becomes front().
    auto* viewer = window_.findChild<TensorViewer*>();
    CHECK(viewer != nullptr);
    viewer->hide();
    viewer->open();
    settle();
  }
  void slice(int axis, const QString& text) {
    find<AxisField>(QString("Axis %1").arg(axis)).findChild<QLineEdit*>()->setText(text);
    settle();
  }
  void pick(const QString& box, const QString& entry) {
    choose(box, entry);
    settle();
  }
  Tensor saved(const QString& buttonName) {
    std::filesystem::remove(scratch_ / "t.npy");
    click(buttonName);
    answerFileDialog(scratch_ / "t.npy");
    settle();
    return must(readNpy(scratch_ / "t.npy"));
  }
  const std::vector<float>& mapValues() { return find<MapPlot>().mapData().values; }
};

TEST_F(TensorViewerTest, WeightsAreSlicedCopiedAndSaved) {
  openLayer();
  openViewer();
  EXPECT_THAT(rowsOf("Statistics"), IsSupersetOf({"min | −8", "mean | 0.25", "zeros | 3"}));

  slice(1, "-1");
  EXPECT_THAT(mapValues(), ElementsAre(3, 4, 0, -8));
  find<ElementTable>().setFocus();
  press(QKeySequence::Copy);
  EXPECT_EQ(QApplication::clipboard()->text(), "3\t4\n0\t-8");

  EXPECT_THAT(saved("Save slice…").toFloats(), ElementsAre(3, 4, 0, -8));
  EXPECT_EQ(saved("Save as .npy…").shape(), (Shape{2, 2, 1, 2}));

  slice(0, "2");
  EXPECT_THAT(visibleText(), HasSubstr("Axis 0: There is no index 2; the last is 1."));
  EXPECT_FALSE(button("Save slice…").isEnabled());
}

TEST_F(TensorViewerTest, TheDifferenceLinesUpAcrossAFoldAndATranspose) {
  openLayer();
  goTo(Cursor::between(0, document_.timeline().stepCount()));
  openViewer();
  EXPECT_THAT(mapValues(), ElementsAre(1, 3, 2, 4, 0, 0, 0, -16));

  pick("Version", "After − before");

  EXPECT_THAT(mapValues(), ElementsAre(0, 0, 0, 0, 0, 0, 0, -8));
}

TEST_F(TensorViewerTest, AnActivationAsksForSamples) {
  openLayer();
  openViewer();

  pick("Tensor", "output");

  EXPECT_THAT(visibleText(), HasSubstr("needs samples. Give “Samples” (Edit › Samples) pictures"));
  EXPECT_FALSE(button("Save as .npy…").isEnabled());
}

TEST_F(TensorViewerTest, AnActivationFollowsTheSampleAndTheChannel) {
  openLayer();
  std::vector<float> zerosThenOnes(24, 1);
  std::fill_n(zerosThenOnes.begin(), 12, 0);
  must(saveTensor(Tensor::of<float>({2, 2, 2, 3}, zerosThenOnes), scratch_ / "x.npy"));
  Recipe recipe = document_.recipe();
  recipe.samples = scratch_ / "x.npy";
  document_.setRecipe(recipe);
  settle();
  openViewer();

  pick("Tensor", "output");
  EXPECT_THAT(mapValues(), ElementsAre(0, 0, 0, 0));
  find<QSpinBox>("Sample").stepUp();
  settle();
  EXPECT_THAT(mapValues(), ElementsAre(10, 10, 10, 10));
  find<AxisField>("Axis 1").stepUp();
  settle();
  EXPECT_THAT(mapValues(), ElementsAre(-8, -8, -8, -8));
}

TEST_F(TensorViewerTest, TheArrowKeysWalkTheHeatMapAndTheTableFollows) {
  openLayer();
  openViewer();
  find<MapPlot>().setFocus();

  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Right}) press(key);

  EXPECT_EQ(find<MapPlot>().readout(), "3\n[0, 1, 0, 0]");
  EXPECT_EQ(find<ElementTable>().currentIndex().data().toString(), "3");
}

}  // namespace
}  // namespace lowerdeck::test
