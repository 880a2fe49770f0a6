#include "ui/panels/steps/sections.h"

#include <QBoxLayout>
#include <QScrollArea>

#include "ui/theme/section_header.h"

namespace lowerdeck {

QWidget* scrollingColumnOf(std::initializer_list<QWidget*> sections) {
  QWidget* column = stackOf(sections);
  static_cast<QBoxLayout*>(column->layout())->addStretch();
  column->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setBackgroundRole(QPalette::Base);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidgetResizable(true);
  area->setWidget(column);
  return area;
}

void fillWith(QWidget& widget, QWidget* content) {
  auto* layout = new QVBoxLayout(&widget);
  layout->setContentsMargins({});
  layout->addWidget(content);
}

}  // namespace lowerdeck
