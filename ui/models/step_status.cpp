#include "ui/models/step_status.h"

#include <map>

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
      return {"≈ " + decibelText(sqnrDb), "≈ " + detail, theme::kWarning};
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
  if (pass.begin == pass.end) return {{}, {}, theme::kMuted};
  if (document.checks().empty()) return statusWithoutChecks(document);
  std::map<Verdict, int64_t> counts;
  double worstDb = Difference::kMaxSqnrDb;
  for (int64_t index = pass.begin; index < pass.end; ++index) {
    const StepCheck& check = document.checks().at(index);
    ++counts[check.verdict];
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
    if (!counts.contains(verdict)) continue;
    worst = worst.value_or(verdict);
    parts << qText(countText(counts[verdict], "step")) + ' ' + words;
  }
  StepStatus status = statusFor(*worst, worstDb, parts.join("; ") + '.');
  if (*worst == Verdict::Passed && counts.contains(Verdict::Unchecked)) status.badge += " ?";
  return status;
}

}  // namespace lowerdeck
