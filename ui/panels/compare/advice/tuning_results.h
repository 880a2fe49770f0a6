#pragma once

#include <QStackedWidget>
#include <optional>

#include "core/advise/tuning/tuning.h"

namespace lowerdeck {

class PointPlot;
class SectionHeader;
class TextTable;

// The trials of a search, and its recipes as a plot and a list, from which the user picks one.
class TuningResults : public QStackedWidget {
  Q_OBJECT

 public:
  explicit TuningResults(QWidget* parent = nullptr);

  // It picks the search's own choice.
  void setTuning(const std::optional<Tuning>& tuning);
  // Null without a result.
  const TuningPoint* picked() const { return tuning_ ? &tuning_->points.at(picked_) : nullptr; }

 signals:
  void pickedChanged();

 private:
  void pick(int index);

  std::optional<Tuning> tuning_;
  int picked_ = 0;
  SectionHeader* plotHeader_;
  PointPlot* plot_;
  TextTable* points_;
  SectionHeader* trialsHeader_;
  TextTable* trials_;
};

}  // namespace lowerdeck
