#include <QCheckBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QSpinBox>

#include "core/project/outputs.h"
#include "tests/ui/results_fixture.h"
#include "ui/plots/point_plot.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Channel 2 of 'wide' is about 200 times as wide as the others, and 'y' scales it back.
constexpr const char* kWideChannel = R"(
  g (float[1,1,28,28] x) => (float[1,2,28,28] y)
    <float[4,1,1,1] a = {1.0, 0.8, 200.0, -0.9}, float[4] b = {-20.0, 5.0, 0.0, 200.0},
     float[2,4,1,1] c = {0.9, -0.4, 0.003, 0.7, -0.5, 1.0, -0.002, 0.3}> {
    wide = Conv(x, a, b)
    active = Relu(wide)
    y = Conv(active, c)
  })";

class AdviceTest : public ResultsTest {
 protected:
  void openPatient(const std::string& text = kWideChannel) {
    must(saveRecipe({.model = writeModel("patient.onnx", text),
                     .quantize = Precision::Int8,
                     .repair = Repair::None,
                     .calibration = demoPath("calibration"),
                     .samples = demoPath("test/shirt"),
                     .preprocessing = {.mean = {0}, .std = {1}}},
                    scratch_ / "patient.json"));
    open(scratch_ / "patient.json");
    show("Compare");
  }

  double sqnr() { return document_.evaluation()->comparison.outputs.at(0).sqnrDb; }

  void chooseByHand(const QString& start) {
    QMenu& menu = *static_cast<QPushButton&>(button("Fix by hand")).menu();
    menu.popup({});
    for (QAction* action : menu.actions()) {
      if (!action->text().startsWith(start)) continue;
      clickEntry(menu, *action);
      return settle();
    }
    throw std::runtime_error("No fix by hand starts with " + start.toStdString());
  }

  // The edit joins the recipe, but its conversion has not arrived, when the button is clicked.
  void expectAnEditToSurvive(const QString& buttonName) {
    Recipe edited = document_.recipe();
    edited.edits.emplace_back(edit::RenameTensor{"y", "scores"});
    document_.setRecipe(edited);
    clickAndSettle(buttonName);
    EXPECT_EQ(document_.recipe(), edited);
  }

  void clickAndSettle(const QString& name) {
    click(name);
    settle();
  }
};

TEST_F(AdviceTest, AFindingSelectsItsLayerAndChannel) {
  openPatient();
  auto& layers = find<QTreeWidget>("Layers");
  clickRow(layers, layers.indexFromItem(layers.findItems("y", Qt::MatchExactly).at(0)));
  EXPECT_THAT(visibleText(), HasSubstr("One channel sets the range\nChannel 2 of 'wide'"));

  clickAndSettle("Show");

  EXPECT_EQ(layers.currentItem()->text(0), "wide");
  EXPECT_EQ(find<QSpinBox>("Channel").value(), 2);
}

TEST_F(AdviceTest, AFixDoesWhatWasMeasuredAndCanBeUndone) {
  openPatient();
  const Recipe before = document_.recipe();
  const double poor = sqnr();

  click("Equalize channels…");
  auto& effect = find<TextTable>("Effect of the fix");
  EXPECT_EQ(columnOf(effect, 0).join(','), "Output SQNR,Flash,Micro arena");
  EXPECT_EQ(columnOf(effect, 1)[0], decibelText(poor));
  const QString promised = columnOf(effect, 2)[0];
  EXPECT_EQ(document_.recipe(), before);
  clickAndSettle("Accept");

  EXPECT_EQ(decibelText(sqnr()), promised);
  EXPECT_GT(sqnr(), poor + 20);
  EXPECT_THAT(visibleText(), Not(HasSubstr("One channel sets the range")));

  press(QKeySequence::Undo);
  settle();
  EXPECT_EQ(document_.recipe(), before);
  EXPECT_THAT(visibleText(), HasSubstr("One channel sets the range"));
}

TEST_F(AdviceTest, AnAppliedFixIsListedAndCanBeRemoved) {
  openPatient();
  const Recipe before = document_.recipe();
  clickAndSettle("Show");
  chooseByHand("int16 here");
  clickAndSettle("Accept");
  EXPECT_EQ(document_.recipe().quantization.layers.at("wide").activations, ActivationType::Int16);

  auto& applied = find<TextTable>("Applied fixes");
  EXPECT_THAT(columnOf(applied, 0).join('\n').toStdString(), HasSubstr("'wide'"));
  clickRow(applied, applied.model()->index(0, 0));
  clickAndSettle("Remove");

  EXPECT_EQ(document_.recipe(), before);
  EXPECT_FALSE(applied.isVisible());
}

TEST_F(AdviceTest, AFixThatDoesNotApplyCannotBeAccepted) {
  openPatient();
  auto& layers = find<QTreeWidget>("Layers");
  clickRow(layers, layers.indexFromItem(layers.findItems("y", Qt::MatchExactly).at(0)));

  chooseByHand("Equalize channels");  // Nothing could scale an output's channels back.

  EXPECT_FALSE(button("Accept").isEnabled());
  EXPECT_THAT(visibleText(), Not(HasSubstr("Measuring")));
}

TEST_F(AdviceTest, AJoinedOutputIsShownAndSplitByHand) {
  openPatient(R"(
    g (float[1,1,28,28] x) => (float[1,2,28,28] y)
      <float[1,1,1,1] a = {3.0}, float[1,1,1,1] b = {0.004}> {
      boxes = Conv(x, a)
      scores = Conv(x, b)
      y = Concat<axis = 1>(boxes, scores)
    })");
  EXPECT_THAT(visibleText(), HasSubstr("Unlike ranges share a scale"));
  clickAndSettle("Show");
  EXPECT_EQ(find<QSpinBox>("Channel").value(), 1);

  chooseByHand("Split the output");
  EXPECT_THAT(visibleText(), HasSubstr("This changes the model's outputs."));
  auto& effect = find<TextTable>("Effect of the fix");
  ASSERT_EQ(columnOf(effect, 0)[2], "SQNR of y[:, 1:2]");
  // The scores are 1/750 as wide as the boxes, and so all round to 0.
  EXPECT_EQ(columnOf(effect, 1)[2], "0.0 dB");
  EXPECT_GT(columnOf(effect, 3)[2].chopped(3).toDouble(), 40);
  clickAndSettle("Accept");

  EXPECT_EQ(document_.timeline().result().outputs().size(), 2);
}

TEST_F(AdviceTest, TuningIsOneUndoableChange) {
  openPatient();
  const Recipe before = document_.recipe();
  const double poor = sqnr();
  click("Tune…");
  EXPECT_FALSE(button("Use this recipe").isEnabled());

  clickAndSettle("Start");
  EXPECT_TRUE(columnOf(find<TextTable>("Fixes tried"), 2).contains("kept"));
  clickAndSettle("Use this recipe");

  EXPECT_GT(sqnr(), poor + 20);
  document_.undo();
  EXPECT_EQ(document_.recipe(), before);
}

TEST_F(AdviceTest, AFixDoesNotOverwriteALaterEdit) {
  openPatient();
  click("Equalize channels…");
  expectAnEditToSurvive("Accept");
}

TEST_F(AdviceTest, ATuningDoesNotOverwriteALaterEdit) {
  openPatient();
  click("Tune…");
  clickAndSettle("Start");
  expectAnEditToSurvive("Use this recipe");
}

TEST_F(AdviceTest, StoppingKeepsTheBestSoFar) {
  open(demoPath());
  show("Compare");
  click("Tune…");
  QTest::keyClick(&find<QCheckBox>(), Qt::Key_Space);
  EXPECT_THAT(visibleText(), HasSubstr("appear here"));
  click("Start");
  waitUntil([this] { return visibleText().find("appear here") == std::string::npos; });
  auto& recipes = find<TextTable>("Recipes");
  waitUntil([&] { return recipes.topLevelItemCount() > 0; });

  clickAndSettle("Stop");

  EXPECT_THAT(visibleText(), HasSubstr("Stopped: this is the best so far."));
  EXPECT_TRUE(button("Use this recipe").isEnabled());
}

TEST_F(AdviceTest, APointOfTheMixedPlotIsPicked) {
  openPatient();
  click("Tune…");
  QTest::keyClick(&find<QCheckBox>(), Qt::Key_Space);
  type("Minimum SQNR, dB", "loud");
  EXPECT_FALSE(button("Start").isEnabled());
  type("Minimum SQNR, dB", "150");
  clickAndSettle("Start");
  EXPECT_THAT(visibleText(), HasSubstr("This recipe misses the limits."));

  auto& plot = find<PointPlot>();
  auto& recipes = find<TextTable>("Recipes");
  const int other = plot.picked() == 0 ? recipes.topLevelItemCount() - 1 : 0;
  ASSERT_NE(other, plot.picked());
  clickAt(plot, plot.positionOf(other));
  ASSERT_EQ(recipes.currentIndex().row(), other);
  const double promised = recipes.currentItem()->text(4).chopped(3).toDouble();
  clickAndSettle("Use this recipe");

  EXPECT_NEAR(sqnr(), promised, 3);  // The promise was made on other samples.
}

TEST_F(AdviceTest, AFloatModelHasNothingToTune) {
  openPatient();
  choose("Precision", "float");
  settle();

  EXPECT_THAT(visibleText(), HasSubstr("there is nothing to find"));
  EXPECT_FALSE(button("Tune…").isEnabled());
}

TEST_F(AdviceTest, AccuracyComesWithItsIntervalAndCount) {
  open(demoPath());
  show("Compare");

  // Wilson's interval for 282 of 300.
  EXPECT_THAT(visibleText(), HasSubstr("94.0%\n90.7% to 96.2% of 300"));
}

TEST_F(AdviceTest, ALongNameLeavesTheHintWhole) {
  const std::string name(150, 'n');
  openPatient("g (float[1,1,28,28] x) => (float[1,1,28,28] " + name +
              ") <float[1,1,1,1] w = {2.0}> { " + name + " = Conv(x, w) }");

  const QList<QLabel*> labels = window_.findChildren<QLabel*>();
  const auto hint = std::ranges::find(labels, "click a value to see its arithmetic", &QLabel::text);
  ASSERT_NE(hint, labels.end());
  EXPECT_GE((*hint)->visibleRegion().boundingRect().width(), (*hint)->sizeHint().width());
}

}  // namespace
}  // namespace lowerdeck::test
