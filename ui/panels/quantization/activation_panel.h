#pragma once

#include <QWidget>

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

 private:
  SectionHeader* header_;
  BarPlot* plot_;
  EmptyState* unmeasured_;
};

}  // namespace lowerdeck
