#pragma once

#include <QObject>

namespace lowerdeck::theme {

// Installed on the application, it does what the style sheet cannot: it rings a panel that the Tab
// key reaches, and fits the columns of Qt's file dialog to the sheet's padding.
class Finisher : public QObject {
 public:
  using QObject::QObject;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
};

}  // namespace lowerdeck::theme
