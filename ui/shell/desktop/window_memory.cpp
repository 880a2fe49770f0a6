#include "ui/shell/desktop/window_memory.h"

#include <QEvent>
#include <QSplitter>

#include <QScreen>
#include "ui/shell/demo.h"
#include "ui/shell/desktop/recent_menu.h"
#include "ui/shell/main_window.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {

WindowMemory::WindowMemory(MainWindow& window, Document& document, QString path)
    : QObject(&window), window_(window), document_(document), path_(std::move(path)) {
  const Preferences preferences = readPreferences(path_);
  restoreLayout(preferences);
  window.recentMenu().setFiles(preferences.recentFiles);
  window.installEventFilter(this);

  connect(&document, &Document::opened, this, [this] { noted_.clear(); });
  connect(&document, &Document::recipeChanged, this, &WindowMemory::noteOpenFile);
  connect(&window.recentMenu(), &RecentMenu::cleared, this, [this] {
    changePreferences(path_, [](Preferences& stored) { stored.recentFiles.clear(); });
  });
  connect(&window, &MainWindow::themeChosen, this, [this] {
    changePreferences(path_, [](Preferences& stored) { stored.theme = theme::choice(); });
  });
  connect(&window, &MainWindow::layoutReset, this, [this] { columns_.clear(); });
}

void WindowMemory::restoreLayout(const Preferences& preferences) {
  window_.restoreGeometry(preferences.geometry);
  // It may have been saved on a larger screen.
  const QRect room = window_.screen()->availableGeometry();
  if (!preferences.geometry.isEmpty() && !room.contains(window_.geometry())) {
    QRect place({}, window_.size().boundedTo(room.size()));
    place.moveCenter(room.center());
    window_.setGeometry(place);
  }
  columns_ = preferences.columns;
  const std::pair<Workspace, const char*> names[] = {{Workspace::Steps, "steps"},
                                                     {Workspace::Quantization, "quantization"},
                                                     {Workspace::Compare, "compare"}};
  for (const auto& entry : names) {
    QSplitter* splitter = window_.columnsIn(entry.first);
    const QString name = entry.second;
    if (columns_.value(name).size() == splitter->count()) splitter->setSizes(columns_[name]);
    connect(splitter, &QSplitter::splitterMoved, this,
            [this, splitter, name] { columns_[name] = splitter->sizes(); });
  }
}

void WindowMemory::noteOpenFile() {
  const std::filesystem::path& file =
      document_.recipePath().empty() ? document_.recipe().model : document_.recipePath();
  const QString path = qText(std::filesystem::absolute(file).lexically_normal().string());
  if (file == demoRecipePath() || std::exchange(noted_, path) == path) return;
  changePreferences(path_, [&](Preferences& stored) {
    stored.addRecentFile(path);
    window_.recentMenu().setFiles(stored.recentFiles);
  });
}

bool WindowMemory::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::Close) return false;
  changePreferences(path_, [this](Preferences& stored) {
    stored.geometry = window_.saveGeometry();
    stored.columns = columns_;
  });
  return false;
}

}  // namespace lowerdeck
