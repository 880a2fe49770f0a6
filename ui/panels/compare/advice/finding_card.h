#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "core/advise/findings/finding.h"
#include "core/advise/fixes/fix_effect.h"

class QGridLayout;
class QMenu;
class QPushButton;

namespace lowerdeck {

// A fix that a finding offers.
struct Offer {
  Fix fix;
  std::optional<Result<FixEffect>> effect;  // Missing until it has been measured.
};

// One finding, with its fixes and their effects.
class FindingCard : public QWidget {
  Q_OBJECT

 public:
  FindingCard(const Finding& finding, const std::vector<Fix>& fixes, QWidget* parent = nullptr);

  const std::vector<Offer>& offers() const { return offers_; }
  void setEffect(size_t offer, const Result<FixEffect>& effect);
  // Whether the figures that are missing are on their way.
  void setMeasuring(bool measuring);

 signals:
  void showRequested();
  void fixRequested(const lowerdeck::Offer& offer);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showOffers();
  void addOfferRow(const Offer& offer, int row, bool hasAccuracy);
  const Offer* suggestedOffer() const;

  std::vector<Offer> offers_;
  bool measuring_ = false;
  QGridLayout* table_;
  QPushButton* suggested_;
  QPushButton* others_;
};

}  // namespace lowerdeck
