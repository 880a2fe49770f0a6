#include "ui/shell/session/source_watch.h"

#include <QFileInfo>

#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// What is left to say once the model's file holds all that the recipe did to it.
Recipe afterExportOverSource(Recipe recipe) {
  recipe.edits.clear();
  recipe.passes.inputShapes.clear();
  recipe.passes.inputValues.clear();
  if (std::exchange(recipe.quantize, Precision::Float) != Precision::Float) {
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
  connect(&document, &Document::opened, this, &SourceWatch::start);
  connect(&document, &Document::exported, this, [this](const QString& written) {
    if (QFileInfo(written) == QFileInfo(path())) offerAfterExport();
  });
}

QString SourceWatch::path() const { return qText(document_.recipe().model.string()); }

SourceWatch::Stamp SourceWatch::stamp() const {
  const QFileInfo file(path());
  return {file.size(), file.lastModified()};
}

void SourceWatch::start() {
  hide();
  known_ = stamp();
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.isEmpty()) watcher_.removePaths(watched);
  watcher_.addPaths({path(), QFileInfo(path()).absolutePath()});
}

void SourceWatch::look() {
  if (!QFileInfo::exists(path())) return;
  if (watcher_.files().isEmpty()) watcher_.addPath(path());
  if (document_.isExporting()) return quiet_.start();
  if (std::exchange(known_, stamp()) == stamp()) return;
  warn(QFileInfo(path()).fileName() +
       " has changed on disk. Reload it, and replay the recipe on it?");
  offer("Reload", [this] { document_.reload(); });
  offerHiding("Keep this version");
}

void SourceWatch::offerAfterExport() {
  known_ = stamp();
  warn("The export has replaced the source, " + QFileInfo(path()).fileName() +
       ". Reload it to go on from there, with a recipe that does not make the same changes "
       "twice.");
  offer("Reload", [this] { document_.reload(afterExportOverSource(document_.recipe())); });
  offerHiding("Keep this version");
}

}  // namespace lowerdeck
