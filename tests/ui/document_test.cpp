#include "ui/state/document.h"

#include "core/base/files.h"
#include "core/tflite/targets.h"
#include "tests/ui/quick_demo.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class DocumentTest : public testing::Test {
 protected:
  void finish() {
    waitUntil([this] { return document_.isIdle(); });
  }
  void openAndFinish() {
    document_.open(writeQuickDemo(scratch_));
    finish();
    ASSERT_TRUE(document_.evaluation());
  }
  void change(const std::function<void(Recipe&)>& edit) {
    Recipe recipe = document_.recipe();
    edit(recipe);
    document_.setRecipe(recipe);
    finish();
  }
  const Node& firstSourceNode(const std::string& op) const {
    const std::vector<const Node*> nodes = document_.timeline().source().executionOrder();
    return **std::ranges::find(nodes, op, [](const Node* node) { return node->op.name(); });
  }
  std::string selectedOpInResult() const {
    const Graph& result = document_.timeline().result();
    return result.node(document_.selectedIn(result).at(0)).op.name();
  }

  ScratchFolder scratch_;
  Document document_;
};

TEST_F(DocumentTest, ShowsTheSourceThenTheFloatPassesThenInt8) {
  std::vector<size_t> passCounts;
  QObject::connect(&document_, &Document::conversionChanged, [&] {
    passCounts.push_back(document_.timeline().passes().size());
    EXPECT_TRUE(document_.checks().empty());
    EXPECT_FALSE(document_.evaluation());
  });

  openAndFinish();

  EXPECT_THAT(passCounts, ElementsAre(0, 8, 9));
  EXPECT_EQ(std::ssize(document_.checks()), document_.timeline().stepCount());
  EXPECT_EQ(document_.evaluation()->comparison.sampleCount, 30);
  EXPECT_FALSE(document_.problem());
}

TEST_F(DocumentTest, UndoAndRedoWalkTheRecipes) {
  openAndFinish();
  change([](Recipe& recipe) { recipe.quantize = Precision::Float; });
  EXPECT_FALSE(document_.conversion()->isQuantized());
  EXPECT_TRUE(document_.history().isModified());

  document_.undo();
  finish();
  EXPECT_TRUE(document_.conversion()->isQuantized());
  EXPECT_FALSE(document_.history().isModified());

  document_.redo();
  document_.undo();
  change([](Recipe& recipe) { recipe.passes.target = tfl::micro(); });
  EXPECT_FALSE(document_.history().canRedo());
  EXPECT_EQ(document_.conversion()->recipe, document_.recipe());
}

TEST_F(DocumentTest, UndoBringsBackTheSameResultsUntilTheSamplesAreReadAgain) {
  openAndFinish();
  const auto conversion = document_.conversion();
  const auto evaluation = document_.evaluation();
  ASSERT_NE(evaluation, nullptr);
  change([](Recipe& recipe) { recipe.quantize = Precision::Float; });

  document_.undo();
  finish();
  EXPECT_EQ(document_.conversion(), conversion);
  EXPECT_EQ(document_.evaluation(), evaluation);
  EXPECT_EQ(std::ssize(document_.checks()), document_.timeline().stepCount());

  document_.rereadSamples();
  finish();
  EXPECT_NE(document_.conversion(), conversion);
  EXPECT_NE(document_.evaluation(), evaluation);
}

TEST_F(DocumentTest, TheSelectionFollowsANodeThatIsMergedAway) {
  openAndFinish();
  const NodeId normalization = firstSourceNode("onnx.BatchNormalization").id;
  document_.select(normalization);

  EXPECT_THAT(document_.selectedIn(document_.timeline().source()), ElementsAre(normalization));
  EXPECT_EQ(selectedOpInResult(), "tfl.CONV_2D");

  change([](Recipe& recipe) { recipe.until = "fuse"; });
  EXPECT_EQ(selectedOpInResult(), "nn.Conv");
}

TEST_F(DocumentTest, TheCursorKeepsItsPlaceOrFallsBackToTheLastPass) {
  openAndFinish();
  const Cursor inFuse = Cursor::atStep(document_.timeline().findPass("fuse")->begin + 1);
  document_.setCursor(inFuse);
  change([](Recipe& recipe) { recipe.rounding = Rounding::Single; });
  EXPECT_EQ(document_.cursor(), inFuse);
  EXPECT_EQ(document_.graphAfter().nodeCount(), document_.graphBefore().nodeCount() - 1);

  document_.setCursor(Cursor::atStep(document_.timeline().stepCount() - 1));
  change([](Recipe& recipe) { recipe.quantize = Precision::Float; });
  EXPECT_EQ(document_.cursor(), Cursor::atPass(document_.timeline(), 7));
}

TEST_F(DocumentTest, MissingSamplesLeaveTheFloatPassesAndCanBeMended) {
  openAndFinish();
  change([&](Recipe& recipe) { recipe.calibration = scratch_ / "later"; });

  ASSERT_TRUE(document_.problem());
  EXPECT_EQ(document_.problem()->stage, Problem::Stage::Quantize);
  EXPECT_THAT(document_.problem()->error.message, HasSubstr("later"));
  EXPECT_EQ(document_.timeline().passes().size(), 8);
  EXPECT_FALSE(document_.evaluation());

  std::filesystem::copy(demoPath("calibration/bag"), scratch_ / "later");
  document_.resume();
  finish();
  EXPECT_FALSE(document_.problem());
  EXPECT_TRUE(document_.evaluation());
}

TEST_F(DocumentTest, CancellingAnyStageLeavesItAbleToGoOn) {
  for (const size_t passesShown : {8, 9}) {
    const auto cancelling = QObject::connect(&document_, &Document::conversionChanged, [&] {
      while (document_.timeline().passes().size() == passesShown && document_.jobs().progress())
        document_.jobs().cancel();
    });
    document_.open(writeQuickDemo(scratch_));
    finish();
    QObject::disconnect(cancelling);

    ASSERT_TRUE(document_.problem() && document_.problem()->error.cancelled);
    EXPECT_EQ(document_.timeline().passes().size(), passesShown);
    EXPECT_FALSE(document_.evaluation());

    document_.resume();
    finish();
    EXPECT_FALSE(document_.problem());
    EXPECT_TRUE(document_.evaluation());
    EXPECT_EQ(std::ssize(document_.checks()), document_.timeline().stepCount());
  }
}

TEST_F(DocumentTest, AnExportDuringAConversionHoldsTheNewRecipe) {
  openAndFinish();
  Recipe recipe = document_.recipe();
  recipe.quantize = Precision::Float;
  document_.setRecipe(recipe);
  document_.exportTo(scratch_ / "early.tflite");
  finish();
  document_.exportTo(scratch_ / "late.tflite");
  finish();

  EXPECT_TRUE(must(readFile(scratch_ / "early.tflite")) ==
              must(readFile(scratch_ / "late.tflite")));
}

TEST_F(DocumentTest, AnExportAsMnnConvertsForThatTarget) {
  openAndFinish();
  document_.exportTo(scratch_ / "other.mnn");
  finish();
  Recipe recipe = document_.recipe();
  recipe.passes.target = targetNamed("mnn");
  document_.setRecipe(recipe);
  finish();
  document_.exportTo(scratch_ / "own.mnn");
  finish();

  EXPECT_TRUE(document_.evaluation());
  EXPECT_TRUE(must(readFile(scratch_ / "other.mnn")) == must(readFile(scratch_ / "own.mnn")));
}

}  // namespace
}  // namespace lowerdeck::test
