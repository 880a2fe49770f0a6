#include "ui/theme/section_header.h"

#include <QHBoxLayout>
#include <QSplitter>

#include "ui/theme/labels.h"

namespace lowerdeck {

SectionHeader::SectionHeader(const QString& title, const QString& note, QWidget* parent)
    : QFrame(parent),
      row_(new QHBoxLayout(this)),
      title_(new ElidedLabel(title, theme::strongFont())),
      note_(new ElidedLabel(note, theme::bodyFont(), theme::kMuted)) {
  setFixedHeight(33);
  row_->setContentsMargins(theme::kMargin, 0, theme::kMargin, 0);
  row_->setSpacing(theme::kMargin);
  note_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  // The note gives way before the title does.
  note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  row_->addWidget(title_);
  row_->addWidget(note_, 1);
}

QString SectionHeader::title() const { return title_->text(); }
QString SectionHeader::note() const { return note_->text(); }
void SectionHeader::setTitle(const QString& title) { title_->setText(title); }
void SectionHeader::setNote(const QString& note) { note_->setText(note); }
void SectionHeader::addControl(QWidget* control) { row_->addWidget(control); }

QWidget* stackOf(std::initializer_list<QWidget*> widgets, Qt::Orientation direction) {
  auto* stack = new QWidget;
  auto* layout = new QBoxLayout(
      direction == Qt::Vertical ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight, stack);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* widget : widgets) layout->addWidget(widget, direction == Qt::Vertical ? 0 : 1);
  return stack;
}

void fillWith(QWidget& host, QWidget* content) {
  auto* layout = new QHBoxLayout(&host);
  layout->setContentsMargins({});
  layout->addWidget(content);
}

QWidget* columnsOf(QWidget* left, QWidget* centre, QWidget* right) {
  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  for (QWidget* column : {left, centre, right}) splitter->addWidget(column);
  splitter->setObjectName(kColumnsName);
  resetColumns(*splitter);
  return splitter;
}

// In a window of another width, the three keep their proportions.
void resetColumns(QSplitter& columns) {
  constexpr int kCentreWidth = 823;
  columns.setSizes({theme::kLeftPanelWidth, kCentreWidth, theme::kRightPanelWidth});
}

}  // namespace lowerdeck
