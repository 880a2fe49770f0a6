#pragma once

#include <QFrame>

class QHBoxLayout;
class QSplitter;

namespace lowerdeck {

class ElidedLabel;

// The grey strip above a panel: a title on the left and a note on the right.
class SectionHeader : public QFrame {
  Q_OBJECT

 public:
  explicit SectionHeader(const QString& title = {}, const QString& note = {},
                         QWidget* parent = nullptr);

  QString title() const;
  QString note() const;
  void setTitle(const QString& title);
  void setNote(const QString& note);
  // Puts a small control at the right end.
  void addControl(QWidget* control);

 private:
  QHBoxLayout* row_;
  ElidedLabel* title_;
  ElidedLabel* note_;
};

// The widgets from top to bottom, or side by side, with no gaps.
QWidget* stackOf(std::initializer_list<QWidget*> widgets, Qt::Orientation direction = Qt::Vertical);

// Makes `content` cover all of `host`.
void fillWith(QWidget& host, QWidget* content);

// A workspace's three columns, with the side panels at their usual widths.
QWidget* columnsOf(QWidget* left, QWidget* centre, QWidget* right);
inline constexpr const char* kColumnsName = "columns";  // The object name of their splitter.
void resetColumns(QSplitter& columns);

}  // namespace lowerdeck
