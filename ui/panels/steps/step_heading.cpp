#include "ui/panels/steps/step_heading.h"

#include <QBoxLayout>
#include <QRegularExpression>
#include <QResizeEvent>
#include <map>

#include "core/base/text.h"
#include "ui/models/step_status.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr int kHeadingHeight = 100;  // With a reason of two lines.
constexpr int kMostKeptHeight = 140;

PlainLabel* wrappedLabel(const char* name) {
  auto* label = new PlainLabel;
  label->setObjectName(name);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

// A name can have hundreds of characters, and no place to break a line.
QString withShortNames(QString sentence) {
  static const QRegularExpression kLongName(R"((\S{20})\S{2,}(\S{44}))");
  return sentence.replace(kLongName, "\\1…\\2");
}

// "Fold scale into layer: 35. Fuse activation: 12."
QString tallyOf(const Timeline& timeline, int64_t begin, int64_t end) {
  constexpr size_t kMostRules = 3;
  std::map<std::string_view, int64_t> byTitle;
  for (int64_t index = begin; index < end; ++index) ++byTitle[timeline.step(index).rule.title];
  std::vector<std::pair<std::string_view, int64_t>> rules(byTitle.begin(), byTitle.end());
  std::ranges::stable_sort(rules, std::greater(), [](const auto& rule) { return rule.second; });
  QStringList parts;
  int64_t others = end - begin;
  for (size_t i = 0; i < std::min(rules.size(), kMostRules); ++i) {
    parts << qText(rules[i].first) + ": " + QString::number(rules[i].second) + '.';
    others -= rules[i].second;
  }
  if (others > 0) parts << "Others: " + QString::number(others) + '.';
  if (rules.empty()) parts << "This pass changed nothing.";
  return parts.join(' ');
}

}  // namespace

StepHeading::StepHeading(const Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      title_(new ElidedLabel({}, theme::titleFont())),
      place_(new ElidedLabel({}, theme::bodyFont(), theme::kMuted)),
      reason_(wrappedLabel("stepReason")),
      check_(wrappedLabel("stepCheck")) {
  title_->setObjectName("stepTitle");
  place_->setObjectName("stepPlace");
  auto* firstLine = new QHBoxLayout;
  firstLine->setSpacing(5);
  firstLine->addWidget(title_);
  firstLine->addWidget(place_, 1);
  auto* lines = new QVBoxLayout(this);
  lines->setContentsMargins(16, theme::kMargin, 16, 6);
  lines->setSpacing(4);
  lines->addLayout(firstLine);
  lines->addWidget(reason_);
  lines->addWidget(check_);
  lines->setAlignment(Qt::AlignTop);
  setMinimumHeight(kHeadingHeight);

  connect(&document, &Document::opened, this, [this] { setMinimumHeight(kHeadingHeight); });
  for (const auto signal : {&Document::conversionChanged, &Document::cursorChanged,
                            &Document::checksChanged, &Document::activityChanged}) {
    connect(&document, signal, this, &StepHeading::refresh);
  }
  refresh();
}

void StepHeading::refresh() {
  if (!document_.isOpen()) {
    return showTexts("No model", {}, "Open an ONNX model, or drop one on this window.", {});
  }
  switch (document_.cursor().kind) {
    case Cursor::Kind::Source:
      return showSource();
    case Cursor::Kind::Pass:
      return showPass();
    case Cursor::Kind::Range:
      return showRange();
    case Cursor::Kind::Step:
      return showStep();
  }
}

void StepHeading::showSource() {
  const Timeline& timeline = document_.timeline();
  QString reason = "The model as its file has it. ";
  if (timeline.stepCount() > 0) {
    reason += qText(fmt::format(
        "In {} it goes from {} to {}.", countText(timeline.stepCount(), "step"),
        timeline.source().nodeCount(), countText(timeline.result().nodeCount(), "node")));
  }
  StepStatus hint{.color = theme::kMuted};
  if (document_.isConverting()) {
    hint.sentence = "Converting…";
  } else if (const int64_t blockers = std::ssize(document_.conversion()->blockers); blockers > 0) {
    hint = {{},
            "✗ " + qText(countText(blockers, "blocker")) + ": see the list on the left.",
            theme::kBad};
  } else if (timeline.stepCount() > 0) {
    hint.sentence = "Pick a pass on the left, or press → for the first step.";
  }
  showTexts("Source", qText(document_.recipe().model.filename().string()), reason, hint);
}

void StepHeading::showPass() {
  const Timeline& timeline = document_.timeline();
  const PassRecord& pass = timeline.passes().at(document_.cursor().index);
  const QString place = pass.end - pass.begin > 1 ? QString("steps %1 to %2 of %3")
                                                        .arg(pass.begin + 1)
                                                        .arg(pass.end)
                                                        .arg(timeline.stepCount())
                                                  : qText(countText(pass.end - pass.begin, "step"));
  QString tally = qText(pass.info.summary) + '\n' + tallyOf(timeline, pass.begin, pass.end);
  if (!pass.declined.empty()) tally += QString(" Left alone: %1.").arg(pass.declined.size());
  showTexts(qText(pass.info.title), "whole pass, " + place, tally, statusOfPass(document_, pass));
}

void StepHeading::showRange() {
  const Timeline& timeline = document_.timeline();
  const Cursor& range = document_.cursor();
  const QString first = qText(timeline.passOf(range.before).info.title);
  const QString last = qText(timeline.passOf(range.index).info.title);
  showTexts(QString("Steps %1 to %2").arg(range.before + 1).arg(range.after),
            first == last ? "in " + first : "from " + first + " to " + last,
            tallyOf(timeline, range.before, range.after),
            statusOfSteps(document_, range.before, range.after));
}

void StepHeading::showStep() {
  const Timeline& timeline = document_.timeline();
  const int64_t index = document_.cursor().index;
  const Step& step = timeline.step(index);
  showTexts(qText(step.rule.title),
            QString("step %1 of %2").arg(index + 1).arg(timeline.stepCount()),
            qText(step.patch.reason), statusOfStep(document_, index));
}

void StepHeading::showTexts(const QString& title, const QString& place, const QString& reason,
                            const StepStatus& status) {
  title_->setText(title);
  place_->setText(place.isEmpty() ? place : "· " + place);
  reason_->setText(withShortNames(reason));
  reason_->setToolTip(reason_->text() == reason ? QString() : plainToolTip(reason));
  check_->setText(withShortNames(status.sentence));
  check_->setColor(status.color);
  // It keeps the room that a long reason took, so that the panes below hold still from step to
  // step.
  if (isVisible())
    setMinimumHeight(std::clamp(heightForWidth(width()), minimumHeight(), kMostKeptHeight));
}

void StepHeading::resizeEvent(QResizeEvent* event) {
  if (event->size().width() != event->oldSize().width()) setMinimumHeight(kHeadingHeight);
}

}  // namespace lowerdeck
