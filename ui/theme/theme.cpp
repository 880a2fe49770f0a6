#include "ui/theme/theme.h"

#include <QAbstractButton>
#include <QApplication>
#include <QHeaderView>
#include <QTreeView>

#include "ui/theme/finisher.h"

namespace lowerdeck::theme {
namespace {

QFont interFont(int pixels, QFont::Weight weight) {
  QFont font(QStringList{"Inter", "DejaVu Sans"});
  font.setPixelSize(pixels);
  font.setWeight(weight);
  return font;
}

}  // namespace

QColor colorOf(OpCategory category) {
  switch (category) {
    case OpCategory::Convolution:
      return {0x33, 0x5f, 0x9f};
    case OpCategory::Dense:
      return {0x55, 0x4d, 0xa3};
    case OpCategory::Normalization:
      return {0x3d, 0x7d, 0x5a};
    case OpCategory::Activation:
      return {0x9c, 0x4a, 0x3c};
    case OpCategory::Pool:
      return {0x24, 0x78, 0x86};
    case OpCategory::Arithmetic:
      return {0x55, 0x5c, 0x6b};
    case OpCategory::Movement:
      return {0x85, 0x68, 0x3c};
    case OpCategory::Conversion:
      return {0x8c, 0x4a, 0x86};
    case OpCategory::Constant:
      return {0x70, 0x78, 0x85};
    case OpCategory::Other:
      break;
  }
  return Color{0x3a404c, 0x485060};
}

QFont bodyFont() { return interFont(13, QFont::Normal); }
QFont strongFont() { return interFont(13, QFont::DemiBold); }
QFont smallFont() { return interFont(11, QFont::Normal); }
QFont titleFont() { return interFont(15, QFont::Bold); }
QFont figureFont() { return interFont(20, QFont::Bold); }

void apply(Choice choice) {
  QApplication::setStyle("Fusion");
  QApplication::setFont(bodyFont());
  QApplication::setWindowIcon(QIcon(":/theme/lowerdeck.png"));
  qApp->installEventFilter(new Finisher(qApp));
  choose(choice);
}

void makePrimary(QAbstractButton& button) { button.setProperty("primary", true); }

void makeFlat(QTreeView& view) {
  view.setFrameShape(QFrame::NoFrame);
  view.setRootIsDecorated(false);
  view.setUniformRowHeights(true);
  view.setAllColumnsShowFocus(true);
  view.setSelectionBehavior(QAbstractItemView::SelectRows);
  view.setEditTriggers(QAbstractItemView::NoEditTriggers);
  view.setTextElideMode(Qt::ElideMiddle);
  view.header()->setStretchLastSection(false);
  view.header()->setSectionsMovable(false);
}

}  // namespace lowerdeck::theme
