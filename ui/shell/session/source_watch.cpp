#include "ui/shell/session/source_watch.h"

#include <QFileInfo>
#include <algorithm>
#include <utility>

#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// What is left of a recipe once the model's file holds all that the `exported` one did to it.
Recipe afterExportOverSource(Recipe recipe, const Recipe& exported) {
  recipe.edits.erase(recipe.edits.begin(), std::ranges::mismatch(recipe.edits, exported.edits).in1);
  recipe.passes.inputShapes.clear();
  recipe.passes.inputValues.clear();
  if (exported.quantize != Precision::Float) {
    recipe.quantize = Precision::Float;
    recipe.quantization = {};
    recipe.fixes.clear();
  }
  return recipe;
}

}  // namespace

SourceWatch::SourceWatch(Document& document) : NoticeBar("Source file"), document_(document) {
  constexpr int kQuietMs = 400;
  quiet_.setSingleShot(true);
  quiet_.setInterval(kQuietMs);
  connect(&quiet_, &QTimer::timeout, this, &SourceWatch::look);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &quiet_, qOverload<>(&QTimer::start));
  // A file that is replaced, or removed and written again, is lost to a watcher.
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (!quiet_.isActive()) quiet_.start();
  });
  connect(&document, &Document::opened, this, [this] {
    hide();
    known_.clear();
  });
  connect(&document, &Document::recipeChanged, this, &SourceWatch::watchRecipe);
  connect(&document, &Document::exported, this, &SourceWatch::offerAfterExport);
}

SourceWatch::Stamp SourceWatch::stampOf(const QString& path) {
  const QFileInfo file(path);
  return {file.size(), file.lastModified()};
}

void SourceWatch::watchRecipe() {
  QStringList paths{qText(document_.recipe().model.string())};
  for (const Edit& edit : document_.recipe().edits) {
    const auto* replace = std::get_if<edit::ReplaceConstant>(&edit);
    if (replace) paths << qText(replace->file.string());
  }
  std::erase_if(known_, [&](const auto& file) { return !paths.contains(file.first); });
  for (const QString& path : std::as_const(paths)) known_.try_emplace(path, stampOf(path));
  for (const auto& [path, stamp] : known_) paths << QFileInfo(path).absolutePath();
  paths.removeDuplicates();
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.isEmpty()) watcher_.removePaths(watched);
  watcher_.addPaths(paths);
}

void SourceWatch::look() {
  if (document_.isExporting()) return quiet_.start();
  for (auto& [path, stamp] : known_) {
    if (!QFileInfo::exists(path)) continue;
    if (!watcher_.files().contains(path)) watcher_.addPath(path);
    const Stamp now = stampOf(path);
    if (std::exchange(stamp, now) == now) continue;
    warn(QFileInfo(path).fileName() + " has changed on disk. Reload it, and replay the recipe?");
    offer("Reload", [this] { document_.reload(); });
    offerHiding("Not now");
  }
}

void SourceWatch::offerAfterExport(const QString& written) {
  const QString source = qText(document_.recipe().model.string());
  if (QFileInfo(written) != QFileInfo(source)) return;
  known_[source] = stampOf(source);
  warn("The export has replaced the source, " + QFileInfo(source).fileName() +
       ". Reload it to go on from there, with a recipe that does not make the same changes twice.");
  offer("Reload", [this, exported = document_.recipe()] {
    document_.reload(afterExportOverSource(document_.recipe(), exported));
  });
  offerHiding("Not now");
}

}  // namespace lowerdeck
