#pragma once

#include <QWidget>
#include <array>

#include "ui/panels/compare/serial_lane.h"
#include "ui/panels/steps/inspected_node.h"

namespace lowerdeck {

class BarPlot;
class SectionHeader;

// The largest |weight| of each filter. It hides itself for a node without constant filters.
class FilterSection : public QWidget {
  Q_OBJECT

 public:
  explicit FilterSection(JobRunner& jobs, QWidget* parent = nullptr);

  void inspect(const InspectedNode& inspected);
  void clear();

 private:
  struct Magnitudes {
    std::vector<double> before;  // Empty unless they are as many, and differ.
    std::vector<double> after;
  };

  void plot(const Magnitudes& magnitudes);

  SectionHeader* header_;
  BarPlot* plot_;
  std::array<std::optional<Value>, 2> shown_;  // The filters before and after.
  SerialLane lane_;
};

}  // namespace lowerdeck
