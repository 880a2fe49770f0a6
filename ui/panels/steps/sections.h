#pragma once

#include <QWidget>

namespace lowerdeck {

// The sections from top to bottom, with a scroll bar if they need one.
QWidget* scrollingColumnOf(std::initializer_list<QWidget*> sections);

// Makes `content` the only child of `widget`, with no margins.
void fillWith(QWidget& widget, QWidget* content);

}  // namespace lowerdeck
