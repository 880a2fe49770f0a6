#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>

#include "ui/theme/notice_bar.h"

namespace lowerdeck {

class Document;

// Offers to reload the model when its file changes. Until then the document has its own copy.
class SourceWatch : public NoticeBar {
  Q_OBJECT

 public:
  explicit SourceWatch(Document& document);

 private:
  using Stamp = std::pair<qint64, QDateTime>;  // Size and time of the last change.

  QString path() const;
  Stamp stamp() const;
  void start();
  void look();
  void offerAfterExport();

  Document& document_;
  QFileSystemWatcher watcher_;
  QTimer quiet_;  // An exporter writes in many pieces.
  Stamp known_;
};

}  // namespace lowerdeck
