#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ui/plots/plot.h"

class QCPAxisRect;
class QCPItemStraightLine;

namespace lowerdeck {

struct CurveData {
  std::array<std::vector<float>, 2> scores;    // By frame: float's, and the converted model's.
  std::vector<float> truth;                    // Likewise, or empty.
  std::vector<std::array<float, 2>> waveform;  // Its extremes in equal stretches, or empty.
  double secondsPerFrame = 0;                  // With 0, the axis counts frames.
};

// Two models' scores over time, under the waveform. The wheel zooms, and a drag pans.
class CurvePlot : public Plot {
  Q_OBJECT

 public:
  explicit CurvePlot(QWidget* parent = nullptr);

  void setData(CurveData data);
  const CurveData& curveData() const { return data_; }
  void setMarked(int frame);
  QPoint positionOf(int frame) const;

 signals:
  void clicked(int frame);

 private:
  QString hoverTextAt(QPoint position) const override;
  void clickAt(QPoint position) override;
  void moveBy(QPoint step, Qt::KeyboardModifiers modifiers) override;
  QString csv() const override;

  int count() const { return static_cast<int>(data_.scores[0].size()); }
  double step() const { return data_.secondsPerFrame > 0 ? data_.secondsPerFrame : 1; }
  int frameAt(QPoint position) const;
  void draw();

  CurveData data_;
  int marked_ = 0;
  QCPAxisRect* sound_;
  QCPItemStraightLine* mark_;
};

}  // namespace lowerdeck
