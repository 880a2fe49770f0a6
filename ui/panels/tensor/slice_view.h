#pragma once

#include <QWidget>

#include "core/tensor/inspection/tensor_profile.h"
#include "ui/models/node_facts.h"

namespace lowerdeck {

class BarPlot;
class ElementTable;
class FactTable;
class MapPlot;
class SectionHeader;

// All that a SliceView shows.
struct SliceDigest {
  TensorSlice slice;
  std::optional<TensorSlice> before;  // Of the same shape.
  TensorProfile profile;
  TensorOverview overview;
  Facts facts;
};
// It reads every element, so it belongs in a job.
Result<SliceDigest> digestOf(TensorSlice slice, std::optional<TensorSlice> before,
                             const Task& task);

// A slice of a tensor as statistics, a histogram, a heat map and a table.
class SliceView : public QWidget {
  Q_OBJECT

 public:
  explicit SliceView(QWidget* parent = nullptr);

  void setDigest(SliceDigest digest);
  const TensorSlice& slice() const { return digest_.slice; }

 private:
  void showHistogram();
  void showMap();
  void showTable();
  void findInTable(int cell);

  SliceDigest digest_;
  FactTable* statistics_;
  BarPlot* histogram_;
  SectionHeader* mapHeader_;
  MapPlot* map_;
  SectionHeader* tableHeader_;
  ElementTable* table_;
};

}  // namespace lowerdeck
