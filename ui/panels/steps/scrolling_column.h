#pragma once

#include <QWidget>

namespace lowerdeck {

// The sections from top to bottom, with a scroll bar if they need one.
QWidget* scrollingColumnOf(std::initializer_list<QWidget*> sections);

}  // namespace lowerdeck
