#include "tests/ui/edit/random_edits.h"

#include "core/base/files.h"
#include "core/edit/apply.h"
#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/project/recipe_command.h"
#include "tests/support/exports.h"
#include "tests/ui/edit/edit_fixture.h"
#include "ui/canvas/scene/scene.h"
#include "ui/panels/edit/editor.h"

namespace lowerdeck::test {
namespace {

void expectDrawable(const Timeline& timeline) {
  const Scene scene = must(buildScene(timeline, 0, timeline.stepCount(), {}));
  for (const SceneEdge& edge : scene.edges) {
    for (int64_t state = 0; state <= timeline.stepCount(); ++state) {
      if (!edge.life.contains(state)) continue;
      ASSERT_TRUE(scene.items[edge.ends.from].cardAt(state) &&
                  scene.items[edge.ends.to].cardAt(state))
          << "An edge has a loose end after step " << state;
    }
  }
}

// The window's document and editor, which take over what they can from one state to the next,
// against a conversion of the saved recipe from nothing.
class RandomSession {
 public:
  RandomSession(const std::filesystem::path& path, uint32_t seed) : random_(seed) {
    QObject::connect(&editor_, &Editor::accepted, &editor_, [this] { answered_ = true; });
    QObject::connect(&editor_, &Editor::refused, &editor_, [this](const Edit&, const QString& why) {
      answered_ = true;
      EXPECT_THAT(why.toStdString(), testing::Not(testing::HasSubstr("Internal error")));
    });
    // An edit may take away what an earlier one names.
    document_.open(path, [](const std::filesystem::path& file) -> Result<Recipe> {
      Recipe recipe = TRY(recipeFor(file));
      recipe.skipUnmatched = true;
      return recipe;
    });
    waitUntil([this] { return document_.isOpen(); });
    states_ = {checkedExports()};
  }

  void act() {
    const int64_t choice = random_.below(8);
    if (choice < 2 && position_ > 0) {
      document_.undo();
      EXPECT_TRUE(checkedExports() == states_[--position_]) << "after an undo";
    } else if (choice < 4 && position_ + 1 < states_.size()) {
      document_.redo();
      EXPECT_TRUE(checkedExports() == states_[++position_]) << "after a redo";
    } else {
      tryEdit(random_.next(*document_.conversion()));
    }
  }

  void expectOriginalAfterUndoingAll() {
    for (; position_ > 0; --position_) document_.undo();
    EXPECT_FALSE(document_.history().canUndo());
    EXPECT_TRUE(checkedExports() == states_.front());
  }

  const std::set<size_t>& acceptedKinds() const { return acceptedKinds_; }

 private:
  void tryEdit(const Edit& edit) {
    SCOPED_TRACE(summaryOf(edit));
    const std::shared_ptr<const Conversion> before = document_.conversion();
    answered_ = false;
    editor_.apply(edit);
    waitUntil([this] { return answered_; });
    if (document_.recipe() == before->recipe) {
      EXPECT_EQ(document_.conversion(), before);
      return;
    }
    acceptedKinds_.insert(edit.index());
    states_.resize(++position_);
    states_.push_back(checkedExports());
  }

  std::string checkedExports() {
    SCOPED_TRACE(must(commandFor(document_.recipe(), "out.tflite")));
    waitUntil([this] { return !document_.isConverting(); });
    while (document_.jobs().progress())
      document_.jobs().cancel();  // The checks and the comparison.
    const Conversion& shown = *document_.conversion();
    EXPECT_EQ(shown.recipe, document_.recipe());
    for (const Graph& graph : {shown.timeline.edited(), shown.timeline.result()}) {
      const Result<void> valid = validate(graph);
      EXPECT_TRUE(valid) << valid.error().message;
    }
    for (const Blocker& blocker : shown.blockers)
      EXPECT_FALSE(blocker.invalid) << blocker.message();
    expectDrawable(shown.timeline);
    // An export reads its file back, and runs it.
    if (shown.blockers.empty() && !shown.awaitsQuantization()) {
      const Result<int64_t> written = exportAlone(shown, scratch_ / "out.tflite");
      EXPECT_TRUE(written) << written.error().message;
    }

    must(document_.saveRecipeAs(scratch_ / "saved.json"));
    const Recipe saved = must(readRecipe(scratch_ / "saved.json"));
    const Conversion lowered = must(convertFloat(must(openModel(saved.model)), saved, {}));
    const std::string bytes = exportsOf(shown);
    // After a cut or a new shape the samples may no longer fit.
    EXPECT_TRUE(exportsOf(quantizeConversion(lowered, {}).value_or(lowered)) == bytes);
    return bytes;
  }

  ScratchFolder scratch_;
  RandomEdits random_;
  Document document_{1};
  Editor editor_{document_, nullptr};
  bool answered_ = false;
  std::vector<std::string> states_;  // The exports of each recipe in the undo list.
  size_t position_ = 0;
  std::set<size_t> acceptedKinds_;
};

// LOWERDECK_EDIT_SEEDS=200 searches further, and LOWERDECK_EDIT_MODEL=PATH in another model.
TEST(RandomEdits, EveryStateIsValidAndReplaysToTheSameBytes) {
  constexpr int kActions = 40;
  const int seeds = std::max(qEnvironmentVariableIntValue("LOWERDECK_EDIT_SEEDS"), 0);
  const std::filesystem::path model = qEnvironmentVariable("LOWERDECK_EDIT_MODEL").toStdString();
  std::set<size_t> kinds;
  for (int seed = 0; seed < (seeds > 0 ? seeds : 12); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const ScratchFolder scratch;
    RandomSession session(
        model.empty() ? writeEditedModel(scratch, static_cast<SourceKind>(seed % 4)) : model, seed);
    for (int action = 0; action < kActions; ++action) session.act();
    session.expectOriginalAfterUndoingAll();
    kinds.insert(session.acceptedKinds().begin(), session.acceptedKinds().end());
  }
  if (model.empty()) {
    EXPECT_EQ(kinds.size(), std::variant_size_v<Edit>) << "Some kind of edit was never made.";
  }
}

}  // namespace
}  // namespace lowerdeck::test
