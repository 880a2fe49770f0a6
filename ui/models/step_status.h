#pragma once

#include <QString>

#include "ui/state/document.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

// What the checks say about some steps.
struct StepStatus {
  QString badge;     // "✓", "≈ 27.5 dB"; empty while the checks are not known.
  QString sentence;  // It starts with the badge's sign.
  theme::Color color = theme::kText;
};

StepStatus statusOfStep(const Document& document, int64_t index);
// The worst of the steps [begin, end), or of a pass's.
StepStatus statusOfSteps(const Document& document, int64_t begin, int64_t end);
StepStatus statusOfPass(const Document& document, const PassRecord& pass);

}  // namespace lowerdeck
