#pragma once

#include "ui/theme/labels.h"

namespace lowerdeck {

// Wraps at any width, and so never widens its panel.
inline PlainLabel* paragraphOf(const QString& text, theme::Color color = theme::kText) {
  auto* label = new PlainLabel(text, theme::bodyFont(), color);
  label->setWordWrap(true);
  QSizePolicy policy = label->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  label->setSizePolicy(policy);
  return label;
}

}  // namespace lowerdeck
