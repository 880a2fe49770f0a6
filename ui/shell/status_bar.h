#pragma once

#include <QStatusBar>

class QProgressBar;
class QPushButton;

namespace lowerdeck {

class Document;
class ElidedLabel;

// The model in one line on the left; the running job, or the last result, on the right.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  explicit StatusBar(Document& document, QWidget* parent = nullptr);

 private:
  void showSummary();
  void showActivity();

  Document& document_;
  QString lastExport_;
  ElidedLabel* summary_;
  ElidedLabel* activity_;
  QProgressBar* progress_;
  QPushButton* cancel_;
  QPushButton* notes_;
};

}  // namespace lowerdeck
