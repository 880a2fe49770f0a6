#include "ui/panels/compare/advice/findings_panel.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>

#include "core/advise/findings/findings.h"
#include "core/advise/findings/remedies.h"
#include "ui/panels/compare/advice/applied_fixes.h"
#include "ui/panels/compare/advice/fix_dialog.h"
#include "ui/panels/compare/advice/paragraph.h"
#include "ui/panels/compare/advice/tune_dialog.h"
#include "ui/panels/steps/scrolling_column.h"
#include "ui/state/document.h"
#include "ui/theme/divider.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// Each fix costs a conversion and a comparison. Those of later findings are measured when asked.
constexpr size_t kFindingsMeasuredUnasked = 2;

}  // namespace

FindingsPanel::FindingsPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader("Findings")),
      column_(new QVBoxLayout),
      status_(paragraphOf({}, theme::kMuted)),
      retry_(new QPushButton("Look again")),
      tune_(new QPushButton("Tune…")),
      byHand_(new QPushButton("Fix by hand")),
      searchLane_(document.jobs(), "Finding causes"),
      measureLane_(document.jobs(), "Measuring fixes") {
  auto* cards = new QWidget;
  cards->setLayout(column_);
  column_->setContentsMargins(theme::kMargin, 10, theme::kMargin, 10);
  column_->setSpacing(10);
  column_->addWidget(status_);
  column_->addWidget(retry_, 0, Qt::AlignLeft);
  QWidget* scrolling = scrollingColumnOf({cards});
  scrolling->setAccessibleName("Findings");
  fillWith(*this, stackOf({header_, scrolling, new AppliedFixes(document),
                           dividerOf(Qt::Horizontal), makeFooter()}));
  showStatus("Waiting for the comparison…");

  connect(retry_, &QPushButton::clicked, this, &FindingsPanel::search);
  connect(&document, &Document::recipeChanged, this, &FindingsPanel::followDocument);
  connect(&document, &Document::conversionChanged, this, &FindingsPanel::followDocument);
  connect(&document, &Document::evaluationChanged, this, &FindingsPanel::followDocument);
}

QWidget* FindingsPanel::makeFooter() {
  auto* menu = new QMenu(byHand_);
  byHand_->setMenu(menu);
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(tune_);
  buttons->addWidget(byHand_);
  buttons->addStretch();
  auto* footer = new QWidget;
  auto* layout = new QVBoxLayout(footer);
  layout->setContentsMargins(theme::kMargin, 8, theme::kMargin, 10);
  layout->setSpacing(4);
  layout->addWidget(new PlainLabel("Tune for me", theme::strongFont()));
  layout->addWidget(new ElidedLabel("Tries the fixes, and keeps those that help.",
                                    theme::bodyFont(), theme::kMuted));
  layout->addLayout(buttons);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { listFixesByHand(*menu); });
  connect(tune_, &QPushButton::clicked, this, &FindingsPanel::openTuning);
  return footer;
}

void FindingsPanel::showEvent(QShowEvent* /*event*/) {
  if (evaluation_ && !searched_) return search();
  measureNextOffer();
}

void FindingsPanel::followDocument() {
  const std::shared_ptr<const Evaluation> evaluation =
      document_.isStale() ? nullptr : document_.evaluation();
  const bool canFix = evaluation && !wholeModelFixes(*document_.conversion()).empty();
  for (QPushButton* button : {tune_, byHand_}) {
    button->setEnabled(canFix);
    button->setToolTip(
        canFix ? "" : "This needs a float model with a precision of int8, int16 or int4.");
  }
  if (evaluation == evaluation_) return;
  rememberEffects();
  evaluation_ = evaluation;
  searched_ = false;
  searchLane_.drop();
  measureLane_.drop();
  toMeasure_.clear();
  // A click on one of them may be what led here.
  for (FindingCard* card : std::exchange(cards_, {})) {
    card->hide();
    card->deleteLater();
  }
  header_->setNote({});
  showStatus("Waiting for the comparison…");
  if (evaluation_ && isVisible()) search();
}

void FindingsPanel::rememberEffects() {
  std::erase_if(known_, [](const Advice& advice) { return advice.evaluation.expired(); });
  for (Advice& advice : known_) {
    if (advice.evaluation.lock() != evaluation_) continue;
    std::ranges::transform(cards_, advice.offers.begin(), &FindingCard::offers);
  }
}

void FindingsPanel::showStatus(const QString& text) {
  status_->setText(text);
  retry_->hide();
}

void FindingsPanel::search() {
  searched_ = true;
  for (const Advice& advice : known_) {
    if (advice.evaluation.lock() == evaluation_)
      return showFindings(advice.findings, advice.offers);
  }
  showStatus("Looking for causes…");
  searchLane_.start(
      [conversion = document_.conversion(),
       evaluation = evaluation_](const Task& task) -> Result<Advice> {
        Advice advice{evaluation, TRY(findCauses(*conversion, *evaluation, task)), {}};
        for (const Finding& finding : advice.findings.list) {
          advice.offers.push_back(remediesFor(*conversion, finding));
        }
        return advice;
      },
      [this](const Result<Advice>& advice) {
        if (advice) {
          known_.push_back(*advice);
          return showFindings(advice->findings, advice->offers);
        }
        const Error& error = advice.error();
        showStatus(error.cancelled ? "The search was cancelled."
                                   : "There are no findings: " + qText(error.message));
        retry_->setVisible(error.cancelled);
      });
}

void FindingsPanel::showFindings(const Findings& findings,
                                 const std::vector<std::vector<Offer>>& offers) {
  showStatus(qText(searchText(findings)));
  header_->setNote(findings.list.empty() ? "" : "worst first");
  for (const Finding& finding : findings.list) {
    auto* card = new FindingCard(finding, offers[cards_.size()]);
    column_->insertWidget(static_cast<int>(cards_.size()), card);
    cards_.push_back(card);
    connect(card, &FindingCard::showRequested, this, [this, finding] { select(finding); });
    if (cards_.size() <= kFindingsMeasuredUnasked) toMeasure_.push_back(card);
    connect(card, &FindingCard::measuringRequested, this, [this, card] {
      card->setMeasuring(true);
      toMeasure_.insert(toMeasure_.begin(), card);
      measureNextOffer();
    });
    connect(card, &FindingCard::fixRequested, this, &FindingsPanel::offer);
  }
  measureNextOffer();
}

void FindingsPanel::measureNextOffer() {
  if (measureLane_.isRunning()) return;
  if (!isVisible()) return stopMeasuring();
  for (FindingCard* card : toMeasure_) card->setMeasuring(true);
  for (FindingCard* card : toMeasure_) {
    for (size_t index = 0; index < card->offers().size(); ++index) {
      if (card->offers()[index].effect) continue;
      return measureLane_.start(
          [conversion = document_.conversion(), fix = card->offers()[index].fix](const Task& task) {
            return measureFix(*conversion, fix, task);
          },
          [this, card, index](const Result<FixEffect>& effect) {
            if (!effect && effect.error().cancelled) return stopMeasuring();
            card->setEffect(index, effect);
            measureNextOffer();
          });
    }
  }
  stopMeasuring();
}

void FindingsPanel::stopMeasuring() {
  measureLane_.drop();
  for (FindingCard* card : cards_) card->setMeasuring(false);
}

void FindingsPanel::select(const Finding& finding) {
  document_.select(finding.node);
  if (finding.input.empty() && !finding.channels.empty()) {
    document_.selectChannel(static_cast<int>(finding.channels.front()));
  }
  emit layerShown(finding.node);
}

void FindingsPanel::listFixesByHand(QMenu& menu) {
  const Conversion& conversion = *document_.conversion();
  menu.clear();
  const auto addGroup = [&](const std::string& heading, const std::vector<Fix>& fixes,
                            std::string (*textOf)(const Fix&)) {
    if (fixes.empty()) return;
    menu.addSeparator();
    menu.addAction(menuText(heading))->setEnabled(false);
    for (const Fix& fix : fixes) {
      menu.addAction(menuText(textOf(fix)) + "…", this, [this, fix] { offer({fix}); });
    }
  };
  if (const Node* layer = conversion.timeline.result().findNode(layer_)) {
    addGroup(layer->name, fixesAt(conversion, layer_), shortTitleOf);
  }
  addGroup("Whole model", wholeModelFixes(conversion), titleOf);
}

void FindingsPanel::offer(const Offer& offer) {
  stopMeasuring();
  const bool isKnown = offer.effect && *offer.effect;
  auto* dialog = new FixDialog(document_, offer.fix,
                               isKnown ? std::optional(**offer.effect) : std::nullopt, this);
  connect(dialog, &QDialog::rejected, this, &FindingsPanel::measureNextOffer);
  dialog->open();
}

void FindingsPanel::openTuning() {
  stopMeasuring();
  auto* dialog = new TuneDialog(document_, this);
  connect(dialog, &QDialog::rejected, this, &FindingsPanel::measureNextOffer);
  dialog->open();
}

}  // namespace lowerdeck
