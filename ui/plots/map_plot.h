#pragma once

#include <functional>
#include <vector>

#include "ui/plots/plot.h"

class QCPColorMap;
class QCPColorScale;
class QCPItemRect;

namespace lowerdeck {

struct MapData {
  int rows = 0;
  int columns = 0;
  std::vector<float> values;  // Row-major.
  // The ends of the colour scale.
  double low = 0;
  double high = 1;
  // The tooltip of a cell, by its index in `values`.
  std::function<QString(int)> hoverText;
};

// A grid of numbers as colours, with its colour scale below.
class MapPlot : public Plot {
  Q_OBJECT

 public:
  enum class Colors {
    Sequential,  // Dark violet to yellow.
    Diverging,   // Blue, white in the middle, red.
  };

  MapPlot(Colors colors, const QString& caption, QWidget* parent = nullptr);

  void setCaption(const QString& caption);
  // Frames a cell; -1 is none.
  void setMarked(int cell);
  void setData(MapData data);
  const MapData& mapData() const { return data_; }

  // The middle of a cell, in this widget.
  QPoint positionOf(int row, int column) const;

 signals:
  void clicked(int cell);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QString hoverTextAt(QPoint position) const override;
  void clickAt(QPoint position) override;
  void moveBy(QPoint step, Qt::KeyboardModifiers modifiers) override;
  QString csv() const override;
  int cellAt(QPoint position) const;
  void restyle(Colors colors);
  void fitCells();

  MapData data_;
  int reached_ = -1;  // The cell that the keys start from.
  QCPColorMap* map_;
  QCPColorScale* scale_;
  QCPItemRect* mark_;
};

}  // namespace lowerdeck
