#pragma once

#include "ui/panels/edit/editor.h"
#include "ui/theme/notice_bar.h"

namespace lowerdeck {

// Says how far the last edit moved the outputs or why it was refused, and which edits of the recipe
// find nothing in the model.
class EditReport : public NoticeBar {
  Q_OBJECT

 public:
  explicit EditReport(Editor& editor);

 signals:
  void listRequested();

 private:
  void reportUnused();

  Document& document_;
  QStringList unused_;  // As last reported.
};

}  // namespace lowerdeck
