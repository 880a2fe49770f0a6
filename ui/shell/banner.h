#pragma once

#include "ui/theme/notice_bar.h"

namespace lowerdeck {

class Document;

struct Problem;

// Says what stops the conversion, and offers the ways out. It is hidden while all is well.
class Banner : public NoticeBar {
  Q_OBJECT

 public:
  explicit Banner(Document& document, QWidget* parent = nullptr);

 signals:
  void editsRequested();
  void optionsRequested();
  void samplesRequested();
  void stepsRequested();

 private:
  void refresh();
  void showProblem(const Problem& problem);
  void showBlockers();
  void showFailedCheck();
  void report(const QString& text);

  Document& document_;
};

}  // namespace lowerdeck
