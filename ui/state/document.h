#pragma once

#include <QObject>
#include <filesystem>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <set>
#include "core/base/disk_cache.h"
#include "core/project/evaluation.h"
#include "core/project/outputs.h"
#include "core/project/pipeline.h"
#include "core/project/run_figures.h"
#include "ui/state/cursor.h"
#include "ui/state/job_runner.h"
#include "ui/state/recipe_history.h"

namespace lowerdeck {

// Why a part of a document's work is missing.
struct Problem {
  enum class Stage { Convert, Quantize, Check, Compare };

  Stage stage = Stage::Convert;
  Error error;
};

// The open model, its recipe, all that follows from the two, one cursor and one selection. Panels
// talk to each other only through it.
//
// Results arrive in stages: the source graph, the float passes, the Quantize pass, and then the
// checks and the comparison. Whenever a signal is sent, all members agree with each other.
class Document : public QObject {
  Q_OBJECT

 public:
  using RecipeReader = std::function<Result<Recipe>(const std::filesystem::path&)>;

  explicit Document(int threads = 0, QObject* parent = nullptr);

  // Keeps what is computed from samples there, from the next model on.
  void useDiskCache(DiskCache::Place place) { cachePlace_ = std::move(place); }

  // For the lanes of panels.
  JobRunner& jobs() { return jobs_; }
  // No job is running, a panel's included.
  bool isIdle() const { return jobs_.isIdle(); }

  // Reads a model or a recipe in the background. Only success touches the open document.
  void open(const std::filesystem::path& path, RecipeReader read = recipeFor);
  // Reads the model again, and keeps the undo list. `fresh` then becomes the recipe.
  void reload(std::optional<Recipe> fresh = {});
  bool isOpen() const { return conversion_ != nullptr; }

  const Recipe& recipe() const { return history_.current(); }
  const RecipeHistory& history() const { return history_; }
  // An undoable change of anything but the model.
  void setRecipe(Recipe recipe);
  // Converts again without the kept calibration, since the files behind it may have changed.
  void rereadSamples();
  void undo();
  void redo();
  // Empty until the recipe has a file.
  const std::filesystem::path& recipePath() const { return recipePath_; }
  Result<void> saveRecipeAs(const std::filesystem::path& path, bool overwrite = false);

  // Null until a model is open. Capture it to use the timeline in a job. After a change of the
  // recipe the old one stays until a new one is there.
  const std::shared_ptr<const Conversion>& conversion() const { return conversion_; }
  // These three need an open model.
  const Timeline& timeline() const { return conversion_->timeline; }
  const Graph& graphBefore() const { return before_; }
  const Graph& graphAfter() const { return after_; }

  // One for each step, or none while they are not known.
  const std::vector<StepCheck>& checks() const { return checks_; }
  // Of conversion(); null while it is not known.
  const std::shared_ptr<const Evaluation>& evaluation() const { return evaluation_; }

  // Of the first samples, while the comparison runs; otherwise null.
  std::shared_ptr<const Comparison> partialComparison() const {
    return isComparing() ? partial_ : nullptr;
  }

  // One for each recipe that was compared since the model was read, in that order.
  const std::vector<RunFigures>& runs() const { return runs_; }

  // conversion() and what follows from it belong to an earlier recipe.
  bool isStale() const {
    return isOpen() && conversion_ != source_ && conversion_->recipe != recipe();
  }
  bool isConverting() const { return convertLane_.isRunning(); }
  bool isChecking() const { return checkLane_.isRunning(); }
  bool isComparing() const { return compareLane_.isRunning(); }
  bool isExporting() const;
  // The earliest stage that failed or was cancelled.
  const std::optional<Problem>& problem() const { return problem_; }
  // Runs again whatever is missing.
  void resume();

  // Writes the file in the background, and answers with exported(), refused() or failed().
  void exportTo(const std::filesystem::path& path);
  // The same for any other export. `write` gets all that the recipe asks for, and gives the size.
  using Writer = std::function<Result<int64_t>(const Conversion&, Outputs&, const Task&)>;
  void exportWith(const std::filesystem::path& path, Writer write);
  // The state after that many steps of a conversion, by default the shown one, as an .onnx.
  void exportStepTo(const std::filesystem::path& path, int64_t step,
                    std::shared_ptr<const Conversion> of = nullptr);

  const Cursor& cursor() const { return cursor_; }
  void setCursor(const Cursor& cursor);

  // A node of any state of the timeline, or None.
  NodeId selection() const { return selection_ ? selection_->id : NodeId::None; }
  void select(NodeId node);
  // What stands for the selection in a state of the timeline: the node itself if it is there.
  std::vector<NodeId> selectedIn(const Graph& graph) const;
  // An output channel of the selected node. Selecting another node clears it.
  std::optional<int> channel() const { return channel_; }
  void selectChannel(int channel);
  // One of the judged samples. Until the user chooses, it is the worst, and a fix leaves it.
  int64_t sample() const { return sample_; }
  void chooseSample(int64_t sample);

 signals:
  // Another model. It comes before the conversionChanged() that shows its source.
  void opened();
  void recipeChanged();
  // Everything else may have changed too, with no signal of its own: checks, evaluation, cursor
  // and selection.
  void conversionChanged();
  void checksChanged();
  void evaluationChanged();
  void partialComparisonChanged();
  void cursorChanged();
  void selectionChanged();
  void channelChanged();
  void sampleChanged();
  // A stage started or ended, or problem() changed.
  void activityChanged();

  void exported(const QString& path, qint64 bytes);
  // A safeguard stopped an export. `overrule` starts it again without that one.
  void refused(const lowerdeck::Error& error, const std::function<void()>& overrule);
  // Opening or exporting failed.
  void failed(const QString& title, const QString& message);

 private:
  using ConversionPtr = std::shared_ptr<const Conversion>;

  // All that was computed for a recipe that the user has left.
  struct Earlier {
    Pipeline pipeline;
    std::vector<StepCheck> checks;
    std::shared_ptr<const Evaluation> evaluation;
  };

  void remember();
  Earlier earlierFor(const Recipe& recipe) const;
  void adopt(const std::filesystem::path& path, ConversionPtr source);
  void startFrom(ConversionPtr source);
  void followRecipe();
  using ExportWork = std::function<Result<int64_t>(Outputs&, bool checksFloor, const Task&)>;
  void startExport(const std::filesystem::path& path, const ExportWork& work,
                   const std::set<Safeguard>& overruled = {});
  void exportWith(const std::filesystem::path& path, Writer write, const Recipe& needed);
  bool isComplete() const { return pipeline_.nextStage() == Pipeline::Stage::Done; }
  void startNextStage();
  void startJudging();
  void startChecking();
  void startComparing();
  Earlier earlierOfShown() const;
  void show(ConversionPtr conversion);
  void adoptEvaluation(std::shared_ptr<const Evaluation> evaluation, RunFigures figures);
  void showPartial(const std::shared_ptr<const Comparison>& partial, const std::stop_token& job);
  void placeCursor(const Cursor& cursor);
  void record(Problem::Stage stage, Error error);

  JobRunner jobs_;
  JobRunner::Lane openLane_{jobs_, "Opening"};
  JobRunner::Lane convertLane_{jobs_, "Converting"};
  JobRunner::Lane checkLane_{jobs_, "Checking steps"};
  JobRunner::Lane compareLane_{jobs_, "Comparing"};
  std::list<JobRunner::Lane> exportLanes_;  // One each, so that no export replaces another.

  RecipeHistory history_;
  std::filesystem::path recipePath_;

  ConversionPtr source_;      // With no passes.
  ConversionPtr conversion_;  // What is shown.
  Pipeline pipeline_;
  std::vector<StepCheck> checks_;
  std::shared_ptr<const Evaluation> evaluation_;
  std::shared_ptr<const Comparison> partial_;
  std::optional<DiskCache::Place> cachePlace_;
  std::shared_ptr<ResultCache> kept_;  // What one evaluation leaves to the next.
  std::vector<Earlier> earlier_;       // Oldest first, so that undo and redo compute nothing again.
  std::vector<RunFigures> runs_;
  std::optional<Problem> problem_;

  Cursor cursor_;
  Graph before_;
  Graph after_;
  NodePtr selection_;
  std::optional<int> channel_;
  int64_t sample_ = 0;
  bool isSampleChosen_ = false;
  std::optional<Recipe> sampleRecipe_;  // The last one that the sample was shown with.
};

}  // namespace lowerdeck
