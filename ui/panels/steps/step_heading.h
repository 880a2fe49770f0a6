#pragma once

#include <QWidget>

namespace lowerdeck {

class Document;
class PlainLabel;
struct StepStatus;

// What the cursor's step or pass did, and what its check found.
class StepHeading : public QWidget {
  Q_OBJECT

 public:
  explicit StepHeading(const Document& document, QWidget* parent = nullptr);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  void showSource();
  void showPass();
  void showRange();
  void showStep();
  void showTexts(const QString& title, const QString& place, const QString& reason,
                 const StepStatus& status);

  const Document& document_;
  PlainLabel* title_;
  PlainLabel* place_;
  PlainLabel* reason_;
  PlainLabel* check_;
};

}  // namespace lowerdeck
