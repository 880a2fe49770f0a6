#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>
#include <map>

#include "ui/theme/notice_bar.h"

namespace lowerdeck {

class Document;

// Offers to reload the model when its file changes, or an .npy that an edit reads.
class SourceWatch : public NoticeBar {
  Q_OBJECT

 public:
  explicit SourceWatch(Document& document);

 private:
  using Stamp = std::pair<qint64, QDateTime>;  // Size and time of the last change.

  static Stamp stampOf(const QString& path);
  void watchRecipe();
  void look();
  void offerAfterExport(const QString& written);

  Document& document_;
  QFileSystemWatcher watcher_;
  QTimer quiet_;                    // An exporter writes in many pieces.
  std::map<QString, Stamp> known_;  // By path.
};

}  // namespace lowerdeck
