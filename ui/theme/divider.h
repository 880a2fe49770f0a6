#pragma once

#include <QWidget>

#include "ui/theme/theme.h"

namespace lowerdeck {

// A hairline between two parts of a panel.
inline QWidget* dividerOf(Qt::Orientation direction) {
  auto* divider = new QWidget;
  direction == Qt::Horizontal ? divider->setFixedHeight(1) : divider->setFixedWidth(1);
  divider->setObjectName("divider");  // For the style sheet.
  return divider;
}

}  // namespace lowerdeck
