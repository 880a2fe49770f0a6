#include "ui/panels/steps/scrolling_column.h"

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

}  // namespace lowerdeck
