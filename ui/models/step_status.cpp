#include "ui/models/step_status.h"

#include <array>

#include "core/base/text.h"
#include "core/tensor/statistics.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

StepStatus statusFor(Verdict verdict, double sqnrDb, const QString& detail) {
  switch (verdict) {
    case Verdict::Passed:
      return {"✓", "✓ " + detail, theme::kGood};
    case Verdict::Failed:
      return {"✗ failed", "✗ " + detail, theme::kBad};
    case Verdict::Lossy:
      if (sqnrDb >= Difference::kMaxSqnrDb) return {"exact", "= " + detail, theme::kGood};
      return {
          "≈ " + decibelText(sqnrDb),
          "≈ " + detail + " That is this step alone; Compare measures whole layers on all samples.",
          theme::kWarning};
    case Verdict::Unchecked:
      break;
  }
  return {"?", "? " + detail, theme::kMuted};
}

StepStatus statusWithoutChecks(const Document& document) {
  const bool coming = document.isChecking() || document.isConverting();
  return {{}, coming ? "Checking…" : "Not checked.", theme::kMuted};
}

}  // namespace

StepStatus statusOfStep(const Document& document, int64_t index) {
  if (document.checks().empty()) return statusWithoutChecks(document);
  const StepCheck& check = document.checks().at(index);
  return statusFor(check.verdict, check.sqnrDb, qText(check.detail));
}

StepStatus statusOfPass(const Document& document, const PassRecord& pass) {
  return statusOfSteps(document, pass.begin, pass.end);
}

StepStatus statusOfSteps(const Document& document, int64_t begin, int64_t end) {
  if (begin == end) return {{}, {}, theme::kMuted};
  if (document.checks().empty()) return statusWithoutChecks(document);
  std::array<int64_t, 4> counts{};
  const auto countOf = [&](Verdict verdict) -> int64_t& {
    return counts.at(static_cast<size_t>(verdict));
  };
  double worstDb = Difference::kMaxSqnrDb;
  for (int64_t index = begin; index < end; ++index) {
    const StepCheck& check = document.checks().at(index);
    ++countOf(check.verdict);
    if (check.verdict == Verdict::Lossy) worstDb = std::min(worstDb, check.sqnrDb);
  }

  const std::pair<Verdict, QString> worstFirst[] = {
      {Verdict::Failed, "failed the check"},
      {Verdict::Lossy, "lost precision, the worst down to " + decibelText(worstDb) +
                           " on the one input of its check; Compare measures all samples"},
      {Verdict::Passed, "gave the same result"},
      {Verdict::Unchecked, "could not be checked"}};
  std::optional<Verdict> worst;
  QStringList parts;
  for (const auto& [verdict, words] : worstFirst) {
    if (countOf(verdict) == 0) continue;
    worst = worst.value_or(verdict);
    parts << qText(countText(countOf(verdict), "step")) + ' ' + words;
  }
  StepStatus status = statusFor(*worst, worstDb, parts.join("; ") + '.');
  if (*worst == Verdict::Passed && countOf(Verdict::Unchecked) > 0) status.badge += " ?";
  return status;
}

}  // namespace lowerdeck
