#pragma once

#include <QStackedWidget>

class QPushButton;

namespace lowerdeck {

class Document;
class EmptyState;

// A workspace that needs a finished conversion. Until it has one, it says what to do next.
class ResultWorkspace : public QStackedWidget {
  Q_OBJECT

 public:
  bool hasContent() const { return currentIndex() > 0; }

 signals:
  void int8Requested();
  void samplesRequested();

 protected:
  enum class Remedy { None, Int8, Samples };
  struct Hint {
    QString text;
    Remedy remedy = Remedy::None;
  };

  ResultWorkspace(Document& document, QWidget* parent);

  Document& document() const { return document_; }
  void showContent() { setCurrentIndex(1); }
  // A reason that lies in the conversion itself is shown in place of `hint`.
  void showHint(const Hint& hint);

 private:
  Document& document_;
  EmptyState* text_;
  QPushButton* button_;
  Remedy remedy_ = Remedy::None;
};

}  // namespace lowerdeck
