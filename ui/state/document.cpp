#include "ui/state/document.h"

#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/project/repair/floor.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

template <class T>
Result<std::shared_ptr<const T>> shared(Result<T> result) {
  return std::make_shared<const T>(TRY(std::move(result)));
}

// The recipe's model, with no passes yet.
Result<std::shared_ptr<const Conversion>> sourceFor(const Recipe& recipe,
                                                    const std::optional<DiskCache::Place>& place) {
  auto cache = place ? std::make_shared<DiskCache>(*place) : nullptr;
  if (cache) cache->watch({&recipe.model, 1});
  const auto start = std::filesystem::file_time_type::clock::now();
  const Graph graph = TRY(openModel(recipe.model));
  // Only now is it known which other files were read.
  if (cache) cache->watch(graph.info().dataFiles);
  std::error_code gone;
  for (const std::filesystem::path& data : graph.info().dataFiles) {
    if (last_write_time(data, gone) >= start) cache = nullptr;
  }
  return shared<Conversion>(Conversion{
      .recipe = recipe, .timeline = Timeline(graph), .floatGraph = graph, .cache = cache});
}

// The last version of a node in any state of the timeline, or null.
NodePtr lastVersionOf(const Timeline& timeline, NodeId id) {
  if (timeline.result().findNode(id)) return timeline.result().shareNode(id);
  const std::span<const int64_t> steps = timeline.stepsTouching(id);
  if (steps.empty()) return nullptr;
  for (const NodePtr& node : timeline.step(steps.back()).patch.removed) {
    if (node->id == id) return node;
  }
  return nullptr;
}

// Only the ids of source nodes are sure to mean the same in another timeline.
NodePtr carriedOver(const NodePtr& node, const Timeline& to) {
  if (!node) return nullptr;
  const NodePtr same = lastVersionOf(to, node->id);
  if (to.source().findNode(node->id) || (same && same->name == node->name)) return node;
  for (const NodeId source : node->sources) {
    if (to.source().findNode(source)) return to.source().shareNode(source);
  }
  return nullptr;
}

}  // namespace

Document::Document(int threads, QObject* parent) : QObject(parent), jobs_(threads) {}

void Document::open(const std::filesystem::path& path, RecipeReader read) {
  openLane_.start(
      [path, read = std::move(read),
       place = cachePlace_](const Task& task) -> Result<ConversionPtr> {
        TRY(task.report("Reading " + path.filename().string()));
        const Recipe recipe = TRY(read(path));
        return sourceFor(recipe, place);
      },
      [this, path](const Result<ConversionPtr>& source) {
        if (source) {
          adopt(path, *source);
        } else if (!source.error().cancelled) {
          emit failed("The file could not be opened",
                      QString::fromStdString(source.error().message));
        }
      });
}

void Document::adopt(const std::filesystem::path& path, ConversionPtr source) {
  history_ = RecipeHistory(source->recipe);
  recipePath_ = formatOf(path) ? std::filesystem::path() : std::filesystem::absolute(path);
  startFrom(std::move(source));
}

void Document::reload(std::optional<Recipe> fresh) {
  CHECK(isOpen());
  openLane_.start(
      [recipe = recipe(), place = cachePlace_](const Task& task) -> Result<ConversionPtr> {
        TRY(task.report("Reading " + recipe.model.filename().string()));
        return sourceFor(recipe, place);
      },
      [this, fresh = std::move(fresh)](const Result<ConversionPtr>& source) {
        if (source) {
          if (fresh && *fresh != this->recipe()) history_.push(*fresh);
          startFrom(*source);
        } else if (!source.error().cancelled) {
          emit failed("The model could not be reloaded",
                      QString::fromStdString(source.error().message));
        }
      });
}

void Document::startFrom(ConversionPtr source) {
  source_ = std::move(source);
  conversion_ = source_;
  pipeline_ = Pipeline(*source_, recipe());
  kept_ = std::make_shared<ResultCache>();
  checks_.clear();
  evaluation_ = nullptr;
  earlier_.clear();
  runs_.clear();
  sampleRecipe_.reset();
  sample_ = 0;
  problem_.reset();
  selection_ = nullptr;
  channel_.reset();
  placeCursor(Cursor::atSource());
  emit opened();
  show(source_);
  followRecipe();
}

void Document::setRecipe(Recipe recipe) {
  CHECK(isOpen() && recipe.model == this->recipe().model);
  if (recipe == this->recipe()) return;
  history_.push(std::move(recipe));
  followRecipe();
}

void Document::rereadSamples() {
  pipeline_.forgetSamples();
  earlier_.clear();
  followRecipe();
}

void Document::undo() {
  if (!history_.canUndo()) return;
  history_.undo();
  followRecipe();
}

void Document::redo() {
  if (!history_.canRedo()) return;
  history_.redo();
  followRecipe();
}

Result<void> Document::saveRecipeAs(const std::filesystem::path& path, bool overwrite) {
  TRY(saveRecipe(recipe(), path, overwrite));
  recipePath_ = std::filesystem::absolute(path);
  history_.markSaved();
  emit recipeChanged();
  return {};
}

void Document::remember() {
  constexpr size_t kMostRecipes = 3;
  if (!isComplete() || conversion_ != pipeline_.latest() || conversion_ == source_) return;
  std::erase_if(earlier_, [&](const Earlier& other) {
    return other.pipeline.latest()->recipe == conversion_->recipe;
  });
  earlier_.push_back({pipeline_, checks_, evaluation_});
  if (earlier_.size() > kMostRecipes) earlier_.erase(earlier_.begin());
}

// Its members are empty if there is none.
Document::Earlier Document::earlierFor(const Recipe& recipe) const {
  const auto found = std::ranges::find(earlier_, recipe, [](const Earlier& one) -> const Recipe& {
    return one.pipeline.latest()->recipe;
  });
  return found == earlier_.end() ? Earlier() : *found;
}

void Document::followRecipe() {
  remember();
  convertLane_.drop();
  checkLane_.drop();
  compareLane_.drop();
  pipeline_.setRecipe(recipe());
  resume();
  emit recipeChanged();
}

void Document::resume() {
  if (!isOpen() || isConverting()) return;
  problem_.reset();
  if (isComplete()) {
    startJudging();
  } else {
    startNextStage();
  }
  emit activityChanged();
}

void Document::startNextStage() {
  const bool quantizes = pipeline_.nextStage() == Pipeline::Stage::Quantization;
  convertLane_.start(
      [pipeline = pipeline_, known = earlierFor(recipe()).pipeline](const Task& task) {
        return known.latest() ? Result<Pipeline>(known) : pipeline.advanced(task);
      },
      [this, quantizes](const Result<Pipeline>& result) {
        if (result) {
          pipeline_ = *result;
          if (!isComplete()) startNextStage();
          // One quantized model gives way to the next, so that the user keeps their
          // place in it.
          if (isComplete() || !conversion_->isQuantized()) show(pipeline_.latest());
          return;
        }
        record(quantizes ? Problem::Stage::Quantize : Problem::Stage::Convert, result.error());
        if (!quantizes) return show(source_);
        if (conversion_ != pipeline_.latest()) show(pipeline_.latest());
        // The float steps can still be checked.
        if (!result.error().cancelled) startJudging();
        emit activityChanged();
      });
}

Document::Earlier Document::earlierOfShown() const {
  const Earlier earlier = earlierFor(conversion_->recipe);
  return earlier.pipeline.latest() == conversion_ ? earlier : Earlier();
}

// The checks would take the cores from a comparison's first figures, so they start after those.
void Document::startJudging() {
  startComparing();
  if (!isComparing() || partial_) startChecking();
}

void Document::startChecking() {
  if (!checks_.empty() || isChecking()) return;
  checkLane_.start(
      [conversion = conversion_, known = earlierOfShown().checks](const Task& task) {
        return known.empty() ? checkConversion(*conversion, task)
                             : Result<std::vector<StepCheck>>(known);
      },
      [this](Result<std::vector<StepCheck>> result) {
        if (result) {
          checks_ = std::move(*result);
        } else {
          record(Problem::Stage::Check, result.error());
        }
        emit checksChanged();
        emit activityChanged();
      });
}

void Document::startComparing() {
  const bool hasSamples = !recipe().samples.empty() || !recipe().calibration.empty();
  if (evaluation_ || isComparing() || !isComplete() || !hasSamples) return;
  if (!exportedGraph(*conversion_, recipe().deviceFormat())) return;
  const Earlier earlier = earlierOfShown();
  using Judged = std::pair<std::shared_ptr<const Evaluation>, RunFigures>;
  std::optional<Judged> known;
  if (const auto run = std::ranges::find(runs_, conversion_->recipe, &RunFigures::recipe);
      earlier.evaluation && run != runs_.end())
    known.emplace(earlier.evaluation, *run);
  partial_ = nullptr;
  compareLane_.start(
      [this, conversion = conversion_, kept = kept_, known](const Task& task) -> Result<Judged> {
        if (known) return *known;
        const auto observe = [&](Comparison partial) {
          QMetaObject::invokeMethod(
              this, [this, shown = std::make_shared<const Comparison>(std::move(partial)),
                     job = task.stop] { showPartial(shown, job); });
        };
        const auto evaluation = TRY(shared(evaluate(*conversion, task, kept.get(), observe)));
        return Judged(evaluation, TRY(RunFigures::of(*conversion, *evaluation)));
      },
      [this](const Result<Judged>& result) {
        if (result) {
          adoptEvaluation(result->first, result->second);
        } else {
          record(Problem::Stage::Compare, result.error());
        }
        if (!partial_) startChecking();
        emit evaluationChanged();
        emit activityChanged();
      });
}

void Document::showPartial(const std::shared_ptr<const Comparison>& partial,
                           const std::stop_token& job) {
  if (job.stop_requested()) return;
  if (!std::exchange(partial_, partial)) startChecking();
  emit partialComparisonChanged();
  emit activityChanged();
}

void Document::adoptEvaluation(std::shared_ptr<const Evaluation> evaluation, RunFigures figures) {
  evaluation_ = std::move(evaluation);
  const std::optional<Recipe> earlier = std::exchange(sampleRecipe_, figures.recipe);
  const bool hasSample = earlier && earlier->judgingSource() == figures.recipe.judgingSource() &&
                         sample_ < evaluation_->samples.size();
  isSampleChosen_ &= hasSample;
  if (!isSampleChosen_ && !(hasSample && earlier->quantize == figures.recipe.quantize))
    sample_ = evaluation_->comparison.samplesWorstFirst().front();
  const auto same = std::ranges::find(runs_, figures.recipe, &RunFigures::recipe);
  (same == runs_.end() ? runs_.emplace_back() : *same) = std::move(figures);
}

void Document::chooseSample(int64_t sample) {
  isSampleChosen_ = true;
  if (std::exchange(sample_, sample) != sample) emit sampleChanged();
}

void Document::show(ConversionPtr conversion) {
  const ConversionPtr old = std::exchange(conversion_, std::move(conversion));
  checks_.clear();
  evaluation_ = nullptr;
  selection_ = carriedOver(selection_, timeline());
  placeCursor(carriedOver(cursor_, old->timeline, timeline()));
  checkLane_.drop();
  compareLane_.drop();
  if (isComplete() && conversion_ != source_) startJudging();
  emit conversionChanged();
  emit activityChanged();
}

void Document::record(Problem::Stage stage, Error error) {
  if (!problem_ || stage < problem_->stage) problem_ = Problem{stage, std::move(error)};
}

bool Document::isExporting() const {
  return std::ranges::any_of(exportLanes_, &JobRunner::Lane::isRunning);
}

void Document::exportTo(const std::filesystem::path& path) {
  const Result<ModelFormat> format = formatOf(path);
  const auto write = [path](const Conversion& conversion, Outputs& outputs, const Task& task) {
    return exportModel(conversion, path, outputs, task);
  };
  exportWith(path, write, format ? trimmedFor(recipe(), *format) : recipe());
}

void Document::exportWith(const std::filesystem::path& path, Writer write) {
  exportWith(path, std::move(write), trimmedFor(recipe(), ModelFormat::Tflite));
}

void Document::exportWith(const std::filesystem::path& path, Writer write, const Recipe& needed) {
  Pipeline pipeline = pipeline_;
  if (!isComplete() || needed.passes.target != recipe().passes.target) pipeline.setRecipe(needed);
  startExport(path,
              [write = std::move(write), pipeline](Outputs& outputs, bool checksFloor,
                                                   const Task& task) -> Result<int64_t> {
                const ConversionPtr conversion = TRY(pipeline.finish(task));
                if (checksFloor)
                  TRY(checkFloor(*conversion, TRY(measureQuickly(*conversion, task))));
                return write(*conversion, outputs, task);
              });
}

void Document::exportStepTo(const std::filesystem::path& path, int64_t step, ConversionPtr of) {
  startExport(path, [path, step, shown = of ? std::move(of) : conversion_](Outputs& outputs, bool,
                                                                           const Task& task) {
    return exportStep(*shown, step, path, outputs, task);
  });
}

void Document::startExport(const std::filesystem::path& path, const ExportWork& work,
                           const std::set<Safeguard>& overruled) {
  CHECK(isOpen());
  exportLanes_.remove_if([](const JobRunner::Lane& lane) { return !lane.isRunning(); });
  const auto write = [work, overruled](const Task& task) -> Result<int64_t> {
    Outputs outputs(overruled.contains(Safeguard::Overwrite));
    const int64_t bytes = TRY(work(outputs, !overruled.contains(Safeguard::Floor), task));
    TRY(outputs.commit());
    return bytes;
  };
  exportLanes_.emplace_back(jobs_, "Exporting")
      .start(write, [this, path, work, overruled](const Result<int64_t>& bytes) {
        if (bytes) {
          emit exported(QString::fromStdString(path.string()), *bytes);
        } else if (bytes.error().safeguard != Safeguard::None) {
          std::set<Safeguard> more = overruled;
          more.insert(bytes.error().safeguard);
          emit refused(bytes.error(), [this, path, work, more] { startExport(path, work, more); });
        } else if (!bytes.error().cancelled) {
          emit failed("Nothing was exported", QString::fromStdString(bytes.error().message));
        }
      });
}

void Document::setCursor(const Cursor& cursor) {
  if (cursor == cursor_) return;
  CHECK(isOpen() && cursor.before >= 0 && cursor.after <= timeline().stepCount());
  placeCursor(cursor);
  emit cursorChanged();
}

void Document::placeCursor(const Cursor& cursor) {
  cursor_ = cursor;
  before_ = timeline().graphAt(cursor.before);
  after_ = cursor.kind == Cursor::Kind::Step ? before_.apply(timeline().step(cursor.index).patch)
                                             : timeline().graphAt(cursor.after);
}

void Document::select(NodeId node) {
  if (node == selection()) return;
  selection_ = node == NodeId::None ? nullptr : lastVersionOf(timeline(), node);
  for (const Graph* graph : {&after_, &before_}) {
    if (selection_ || node == NodeId::None) break;
    if (const Graph* body = bodyHolding(*graph, node)) selection_ = body->shareNode(node);
  }
  channel_.reset();
  emit selectionChanged();
}

void Document::selectChannel(int channel) {
  if (std::exchange(channel_, channel) != channel) emit channelChanged();
}

std::vector<NodeId> Document::selectedIn(const Graph& graph) const {
  return selection_ ? counterpartsIn(graph, *selection_) : std::vector<NodeId>();
}

}  // namespace lowerdeck
