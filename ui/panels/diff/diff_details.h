#pragma once

#include <QTextBrowser>

#include "ui/panels/diff/diff_report.h"

namespace lowerdeck {

// What differs in one entry, or without one in the files as wholes. The text can be copied.
class DiffDetails : public QTextBrowser {
  Q_OBJECT

 public:
  explicit DiffDetails(QWidget* parent = nullptr);

  void showEntry(DiffReport report, std::optional<size_t> entry);

 private:
  void write();

  DiffReport report_;
  std::optional<size_t> entry_;
};

}  // namespace lowerdeck
