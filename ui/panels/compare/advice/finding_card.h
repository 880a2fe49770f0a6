#pragma once

#include <QWidget>
#include <vector>

#include "core/advise/findings/remedies.h"

class QGridLayout;
class QPushButton;

namespace lowerdeck {

// One finding, with its fixes and their effects.
class FindingCard : public QWidget {
  Q_OBJECT

 public:
  FindingCard(const Finding& finding, std::vector<Offer> offers, QWidget* parent = nullptr);

  const std::vector<Offer>& offers() const { return offers_; }
  void setEffect(size_t offer, const Result<FixEffect>& effect);
  // Whether the figures that are missing are on their way.
  void setMeasuring(bool measuring);

 signals:
  void showRequested();
  void measuringRequested();
  void fixRequested(const lowerdeck::Offer& offer);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showOffers();
  void addOfferRow(const Offer& offer, int row);

  std::vector<Offer> offers_;
  bool measuring_ = false;
  QGridLayout* table_;
  QWidget* noHelp_;
  QPushButton* suggested_;
  QPushButton* others_;
};

}  // namespace lowerdeck
