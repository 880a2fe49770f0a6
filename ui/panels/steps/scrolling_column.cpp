#include "ui/panels/steps/scrolling_column.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QCoreApplication>
#include <QScrollArea>
#include <QScrollBar>
#include <QWheelEvent>

#include "ui/plots/plot.h"
#include "ui/theme/section_header.h"

namespace lowerdeck {
namespace {

// A plot or a combo box that slides under the pointer must not stop the scrolling. With Ctrl, the
// wheel is theirs.
class WheelPasser : public QObject {
 public:
  explicit WheelPasser(QScrollBar* bar) : QObject(bar), bar_(bar) {}

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::Wheel) return false;
    if (static_cast<QWheelEvent*>(event)->modifiers() & Qt::ControlModifier) return false;
    QCoreApplication::sendEvent(bar_, event);
    return true;
  }

 private:
  QScrollBar* bar_;
};

}  // namespace

QWidget* scrollingColumnOf(std::initializer_list<QWidget*> sections) {
  QWidget* column = stackOf(sections);
  static_cast<QBoxLayout*>(column->layout())->addStretch();
  column->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* area = new QScrollArea;
  area->setAccessibleName("Inspector");
  area->setFrameShape(QFrame::NoFrame);
  area->setBackgroundRole(QPalette::Base);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidgetResizable(true);
  area->setWidget(column);

  auto* passer = new WheelPasser(area->verticalScrollBar());
  for (QWidget* child : column->findChildren<QWidget*>()) {
    if (qobject_cast<QComboBox*>(child) || qobject_cast<Plot*>(child->parent()))
      child->installEventFilter(passer);
  }
  return area;
}

}  // namespace lowerdeck
