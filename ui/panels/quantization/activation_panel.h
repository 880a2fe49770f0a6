#pragma once

#include <QWidget>

#include "core/quant/scheme.h"

namespace lowerdeck {

class BarPlot;
class EmptyState;
class SectionHeader;
struct Calibration;
struct TensorScale;

// What a tensor held during calibration, with the limits of its quantized range.
class ActivationPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ActivationPanel(const QString& title, QWidget* parent = nullptr);

  // `calibration` is null for a model that came quantized. `remark` goes before the header's note.
  void showTensor(const TensorScale& tensor, const Calibration* calibration,
                  const QString& remark = {});
  void clear();
  void setLimitsMovable(bool movable);

 signals:
  void limitsChosen(lowerdeck::RealRange limits);

 private:
  void showNote();

  QString note_;
  bool movable_ = false;
  bool symmetric_ = false;  // The limits mirror each other.
  SectionHeader* header_;
  BarPlot* plot_;
  EmptyState* unmeasured_;
};

}  // namespace lowerdeck
