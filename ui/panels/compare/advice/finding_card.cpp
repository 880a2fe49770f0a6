#include "ui/panels/compare/advice/finding_card.h"

#include <QGridLayout>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <algorithm>
#include <array>
#include <tuple>

#include "core/advise/findings/remedies.h"
#include "core/base/text.h"
#include "ui/panels/compare/advice/paragraph.h"
#include "ui/panels/compare/advice/trend_color.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

PlainLabel* findingTitleOf(const Finding& finding) {
  return new ElidedLabel(markOf(finding.harm) + qText(titleOf(finding)), theme::strongFont(),
                         colorOf(finding.harm));
}

// Lets a long name wrap after each of its parts.
QString breakableText(const std::string& text) {
  const QString zeroWidthSpace(QChar(0x200B));
  return qText(text).replace("_", "_" + zeroWidthSpace);
}

QString blameToolTip(const Finding& finding) {
  return plainToolTip(QString("Making this exact removes %1 of the output's squared error. In an "
                              "otherwise exact model it causes %2.\nSource nodes: %3")
                          .arg(percentText(finding.blame.removed, 0),
                               percentText(finding.blame.alone, 0),
                               qText(listText(finding.sources))));
}

// A split is made for the part that is worst off, which hardly counts in the whole output.
FigureChange sqnrChangeOf(const FixEffect& effect) {
  const std::vector<PartScore>& parts = effect.before.parts;
  if (effect.fix.kind != FixKind::SplitOutput || parts.empty()) {
    return sqnrChange(effect.before, effect.after);
  }
  const auto worst = std::ranges::min_element(parts, {}, &PartScore::sqnrDb);
  FigureChange figure = partChange(effect.before, effect.after, worst - parts.begin());
  figure.before = fmt::format("'{}': {}", worst->name, figure.before);
  return figure;
}

bool isMeasured(const Offer& offer) { return offer.effect && *offer.effect; }
bool isRefused(const Offer& offer) { return offer.effect && !*offer.effect; }

}  // namespace

FindingCard::FindingCard(const Finding& finding, std::vector<Offer> offers, QWidget* parent)
    : QWidget(parent),
      offers_(std::move(offers)),
      table_(new QGridLayout),
      noHelp_(paragraphOf("None helps alone: errors can partly cancel. Tune tries fixes together.",
                          theme::kMuted)),
      suggested_(new QPushButton),
      others_(new QPushButton("More")) {
  setAccessibleName(qText(titleOf(finding)));
  setToolTip(blameToolTip(finding));
  auto* show = new QPushButton("Show");
  show->setAccessibleDescription(qText(finding.text));
  auto* menu = new QMenu(others_);
  for (size_t index = 0; index < offers_.size(); ++index) {
    menu->addAction(qText(shortTitleOf(offers_[index].fix)) + "…", this,
                    [this, index] { emit fixRequested(offers_[index]); });
  }
  others_->setMenu(menu);
  others_->setAccessibleName("All fixes of this finding");
  theme::makePrimary(*suggested_);
  table_->setColumnStretch(0, 1);
  table_->setHorizontalSpacing(10);

  auto* heading = new QHBoxLayout;
  heading->addWidget(paragraphOf(qText(shareText(finding)), theme::kMuted), 1);
  auto* buttons = new QHBoxLayout;
  for (QPushButton* button : {suggested_, others_}) buttons->addWidget(button);
  buttons->addStretch();
  heading->addWidget(show);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(theme::kMargin, 10, theme::kMargin, 10);
  layout->setSpacing(5);
  layout->addWidget(findingTitleOf(finding));
  layout->addWidget(paragraphOf(breakableText(finding.text)));
  layout->addLayout(heading);
  layout->addLayout(table_);
  layout->addWidget(noHelp_);
  layout->addLayout(buttons);

  connect(show, &QPushButton::clicked, this, &FindingCard::showRequested);
  connect(suggested_, &QPushButton::clicked, this, [this] {
    const Offer* recommended = recommendedOf(offers_);
    recommended ? emit fixRequested(*recommended) : emit measuringRequested();
  });
  showOffers();
}

void FindingCard::setEffect(size_t offer, const Result<FixEffect>& effect) {
  offers_.at(offer).effect = effect;
  showOffers();
}

void FindingCard::setMeasuring(bool measuring) {
  if (std::exchange(measuring_, measuring) != measuring) showOffers();
}

void FindingCard::showOffers() {
  while (QLayoutItem* item = table_->takeAt(0)) {
    delete item->widget();
    delete item;
  }
  const Offer* suggested = recommendedOf(offers_);
  const bool isOpen =
      std::ranges::any_of(offers_, [](const Offer& offer) { return !offer.effect; });
  suggested_->setVisible(suggested || (isOpen && !measuring_));
  noHelp_->setVisible(!suggested && !isOpen && std::ranges::any_of(offers_, isMeasured));
  suggested_->setText(suggested ? qText(shortTitleOf(suggested->fix)) + "…" : "Measure the fixes");
  others_->setVisible(offers_.size() > (suggested ? 1 : 0));
  if (!measuring_ &&
      std::ranges::none_of(offers_, [](const Offer& o) { return o.effect.has_value(); }))
    return;

  const auto scored = std::ranges::find_if(offers_, isMeasured);
  const QString metric =
      scored == offers_.end() ? "" : qText(metricName((*scored->effect)->after.task));
  const QStringList headings{"fix", "dB",
                             metric.size() > 6 ? metric.left(5).toLower() + '.' : metric, "flash"};
  for (int column = 0; column < headings.size(); ++column) {
    table_->addWidget(new PlainLabel(headings[column], theme::smallFont(), theme::kMuted), 0,
                      column, column == 0 ? Qt::AlignLeft : Qt::AlignRight);
  }
  for (int row = 1; const Offer& offer : offers_) addOfferRow(offer, row++);
}

void FindingCard::addOfferRow(const Offer& offer, int row) {
  const QString name = qText(shortTitleOf(offer.fix));
  auto* title = paragraphOf(name, isRefused(offer) ? theme::kMuted : theme::kText);
  title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  table_->addWidget(title, row, 0);
  if (!isMeasured(offer)) {
    const char* state = offer.effect ? "does not apply"
                        : measuring_ ? "measuring…"
                                     : "not measured";
    auto* label = new PlainLabel(state, theme::bodyFont(), theme::kMuted);
    if (offer.effect) label->setToolTip(plainToolTip(qText(offer.effect->error().message)));
    return table_->addWidget(label, row, 1, 1, 3, Qt::AlignRight);
  }
  const Score& before = (*offer.effect)->before;
  const Score& after = (*offer.effect)->after;
  const std::array figures{sqnrChangeOf(**offer.effect), metricChange(before, after),
                           flashChange(before, after)};
  for (int column = 1; const FigureChange& figure : figures) {
    auto* label = new PlainLabel(qText(figure.change), theme::bodyFont(), colorOf(figure));
    label->setToolTip(plainToolTip(qText(fmt::format("{} → {}, on {}", figure.before, figure.after,
                                                     countText(after.sampleCount, "sample")))));
    table_->addWidget(label, row, column++, Qt::AlignRight);
  }
}

void FindingCard::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme::kBorder());
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

}  // namespace lowerdeck
