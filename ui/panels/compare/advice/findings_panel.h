#pragma once

#include <QWidget>
#include <memory>
#include <vector>

#include "core/advise/findings/finding.h"
#include "ui/panels/compare/advice/finding_card.h"
#include "ui/state/job_runner.h"

class QVBoxLayout;

namespace lowerdeck {

class Document;
class PlainLabel;
class SectionHeader;
struct Evaluation;

// The findings of the document's evaluation, the fixes that it has and could have, and Tune. It
// works only while it is on show.
class FindingsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit FindingsPanel(Document& document, QWidget* parent = nullptr);

  // The layer whose fixes are offered by hand; or None.
  void setLayer(NodeId node) { layer_ = node; }

 signals:
  // After the document has selected the layer and channel of a finding.
  void layerShown(lowerdeck::NodeId node);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Advice {
    std::weak_ptr<const Evaluation> evaluation;
    Findings findings;
    std::vector<std::vector<Offer>> offers;  // For each finding.
  };

  QWidget* makeFooter();
  void rememberEffects();
  void followDocument();
  void search();
  void showFindings(const Findings& findings, const std::vector<std::vector<Offer>>& offers);
  void showStatus(const QString& text);
  void measureNextOffer();
  void stopMeasuring();
  void select(const Finding& finding);
  void listFixesByHand(QMenu& menu);
  void offer(const Offer& offer);
  void openTuning();

  Document& document_;
  std::shared_ptr<const Evaluation> evaluation_;  // Null while it is not the recipe's.
  std::vector<Advice> known_;  // For as long as the document can return to their evaluations.
  bool searched_ = false;
  NodeId layer_ = NodeId::None;
  std::vector<FindingCard*> cards_;
  std::vector<FindingCard*> toMeasure_;  // Those of them whose fixes are wanted, in order.
  SectionHeader* header_;
  QVBoxLayout* column_;
  PlainLabel* status_;
  QPushButton* retry_;
  QPushButton* tune_;
  QPushButton* byHand_;
  JobRunner::Lane searchLane_;
  JobRunner::Lane measureLane_;
};

}  // namespace lowerdeck
