#pragma once

#include <QColor>
#include <QString>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ui/canvas/scene/scene.h"

namespace lowerdeck {

enum class ColorBy {
  Operator,
  Error,
  MultiplyAdds,
  WeightSize,
  OutputSize,
  Precision,
  Accelerator
};

// What a conversion has found out about nodes.
struct NodeNotes {
  std::unordered_map<NodeId, double> sqnrDb;     // Of each layer alone.
  std::unordered_map<NodeId, QString> blockers;  // Why it cannot be exported.
  // Why the accelerator leaves it out; empty if it runs there.
  std::unordered_map<NodeId, QString> fallbacks;
  QString accelerator;  // Empty if the target has none, or the model is not lowered.
};

struct Legend {
  struct Entry {
    QColor color;
    QString text;
  };

  QString title;
  std::vector<Entry> entries;
  bool isScale = false;  // The entries are evenly spaced stops, and only the outer ones have text.
};

// The colour of each item of a scene. A scale spans the whole scene, so it holds through a pass.
class Coloring {
 public:
  Coloring() = default;
  Coloring(ColorBy by, const Scene& scene, const NodeNotes& notes);

  ColorBy by() const { return by_; }
  QColor fillOf(int item, const SceneItem::Version& version) const;
  // What the colour stands for, in words; empty for an operator or where nothing was measured.
  QString textOf(int item, const SceneItem::Version& version) const;
  // Why the accelerator leaves it out, while the colours show that.
  QString fallbackOf(int item) const {
    return fallbacks_.contains(item) ? fallbacks_.at(item) : QString();
  }
  // From 0 to 1 along the scale, and -1 off it. From far away, the hottest item is the one to show.
  double heatOf(int item, const SceneItem::Version& version) const;
  // The same, if all of the item's versions share it. It is far quicker for a whole scene.
  std::optional<float> steadyHeatOf(int item) const {
    return steadyHeats_.empty() ? -1.0f : steadyHeats_[item];
  }
  Legend legend() const;

 private:
  std::optional<double> measureOf(int item, const SceneItem::Version& version) const;
  QString measureText(double measure) const;

  ColorBy by_ = ColorBy::Operator;
  std::unordered_map<int, double> sqnrDb_;      // By item; of a block, its worst.
  std::unordered_map<int, QString> fallbacks_;  // By item, likewise.
  QString accelerator_;
  std::optional<double> coldest_;
  double hottest_ = 0;
  std::vector<std::optional<float>> steadyHeats_;  // By item; empty without a scale.
};

// `part` of the way from one colour to another.
QColor mixed(const QColor& from, const QColor& to, double part);

}  // namespace lowerdeck
