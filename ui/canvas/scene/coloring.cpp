#include "ui/canvas/scene/coloring.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kWidestCostRatio = 1000;
constexpr double kWidestErrorSpanDb = 40;

// Each is brighter, or darker, than the one before, so the scale also reads in grey.
constexpr std::array<theme::Color, 3> kHeatStops{
    {{0xfbe7b2, 0x4d4630}, {0xee8f3a, 0xc2542b}, {0x9c1730, 0xffc24d}}};

constexpr theme::Color kOnAccelerator{0x335f9f, 0x3f6fb8};
constexpr theme::Color kLeftOut{0xe8a33d, 0xe8a33d};

struct PrecisionClass {
  const char* name;
  theme::Color color;
};
// From wide to narrow.
constexpr std::array<PrecisionClass, 5> kPrecisions{{{"float32", {0x335f9f, 0x3f6fb8}},
                                                     {"float16", {0x62b6c9, 0x62b6c9}},
                                                     {"int16", {0x3d7d5a, 0x3d8a60}},
                                                     {"8-bit", {0x8c4a86, 0x9e5598}},
                                                     {"4-bit", {0xe8a33d, 0xe8a33d}}}};

// An index into kPrecisions, or -1.
int precisionOf(ElementType element) {
  using enum ElementType;
  if (element == Float32) return 0;
  if (element == Float16 || element == BFloat16) return 1;
  if (element == Int16 || element == UInt16) return 2;
  if (element == Int8 || element == UInt8) return 3;
  return element == Int4 || element == UInt4 ? 4 : -1;
}

// Every layer with 16-bit activations has 8-bit filters, so those say nothing new.
bool isKnownByFilters(const NodeCost& cost) {
  const int output = precisionOf(cost.output);
  const int filters = precisionOf(cost.filters);
  return filters > output && (output != 2 || filters != 3);
}

QString precisionText(const NodeCost& cost) {
  if (cost.output == ElementType::Unknown) return {};
  const QString output = qText(nameOf(cost.output));
  const bool differs = precisionOf(cost.filters) > precisionOf(cost.output);
  return differs ? output + ", " + qText(nameOf(cost.filters)) + " weights" : output;
}

QColor heatColor(double heat) {
  return heat < 0.5 ? mixed(kHeatStops[0], kHeatStops[1], 2 * heat)
                    : mixed(kHeatStops[1], kHeatStops[2], 2 * heat - 1);
}

}  // namespace

QColor mixed(const QColor& from, const QColor& to, double part) {
  const auto along = [part](int a, int b) { return qRound(a + (b - a) * part); };
  return {along(from.red(), to.red()), along(from.green(), to.green()),
          along(from.blue(), to.blue())};
}

Coloring::Coloring(ColorBy by, const Scene& scene, const NodeNotes& notes) : by_(by) {
  if (by == ColorBy::Operator || by == ColorBy::Precision) return;
  if (by == ColorBy::Accelerator) {
    accelerator_ = notes.accelerator;
    for (const auto& [node, reason] : notes.fallbacks) {
      const auto item = scene.itemOfNode.find(node);
      if (item != scene.itemOfNode.end() && fallbacks_[item->second].isEmpty())
        fallbacks_[item->second] = reason;
    }
    return;
  }
  for (const auto& [node, db] : notes.sqnrDb) {
    const auto item = scene.itemOfNode.find(node);
    if (item == scene.itemOfNode.end() || std::isnan(db)) continue;
    double& worst = sqnrDb_.try_emplace(item->second, db).first->second;
    worst = std::min(worst, db);
  }
  std::vector<double> measures;
  for (int item = 0; item < std::ssize(scene.items); ++item) {
    for (const SceneItem::Version& version : scene.items[item].versions) {
      const std::optional<double> measure = measureOf(item, version);
      if (measure && std::isfinite(*measure)) measures.push_back(*measure);
    }
  }
  if (measures.empty()) return;
  const auto [least, most] = std::ranges::minmax(measures);
  const bool isError = by == ColorBy::Error;
  hottest_ = isError ? least : most;
  coldest_ = isError ? std::min(most, least + kWidestErrorSpanDb)
                     : std::max(least, most / kWidestCostRatio);
  steadyHeats_.resize(scene.items.size());
  for (int item = 0; item < std::ssize(scene.items); ++item) {
    const auto& versions = scene.items[item].versions;
    const auto isLikeTheFirst = [&](const SceneItem::Version& version) {
      return measureOf(item, version) == measureOf(item, versions.front());
    };
    if (!versions.empty() && std::ranges::all_of(versions, isLikeTheFirst)) {
      steadyHeats_[item] = static_cast<float>(heatOf(item, versions.front()));
    }
  }
}

std::optional<double> Coloring::measureOf(int item, const SceneItem::Version& version) const {
  if (by_ == ColorBy::Error) {
    const auto found = sqnrDb_.find(item);
    return found == sqnrDb_.end() ? std::nullopt : std::optional(found->second);
  }
  const int64_t count = by_ == ColorBy::MultiplyAdds ? version.cost.multiplyAdds
                        : by_ == ColorBy::WeightSize ? version.cost.weightBytes
                                                     : version.cost.outputBytes;
  return count > 0 ? std::optional(static_cast<double>(count)) : std::nullopt;
}

double Coloring::heatOf(int item, const SceneItem::Version& version) const {
  const std::optional<double> measure = coldest_ ? measureOf(item, version) : std::nullopt;
  if (!measure) return -1;
  if (*coldest_ == hottest_) return *measure == hottest_ ? 1 : 0;
  // Decibels are logarithms already.
  const auto scaled = [this](double x) { return by_ == ColorBy::Error ? x : std::log(x); };
  return std::clamp((scaled(*measure) - scaled(*coldest_)) / (scaled(hottest_) - scaled(*coldest_)),
                    0.0, 1.0);
}

QColor Coloring::fillOf(int item, const SceneItem::Version& version) const {
  if (version.card.isPort) return theme::kEdge;
  if (by_ == ColorBy::Operator) return theme::colorOf(version.card.category);
  if (by_ == ColorBy::Precision) {
    const NodeCost& cost = version.cost;
    const int index = precisionOf(isKnownByFilters(cost) ? cost.filters : cost.output);
    return index < 0 ? theme::kBorder : kPrecisions.at(index).color;
  }
  if (fallbacks_.contains(item)) return fallbackOf(item).isEmpty() ? kOnAccelerator : kLeftOut;
  const double heat = heatOf(item, version);
  return heat < 0 ? theme::kBorder() : heatColor(heat);
}

QString Coloring::measureText(double measure) const {
  if (by_ == ColorBy::Error) return decibelText(measure);
  return by_ == ColorBy::MultiplyAdds ? magnitudeText(measure)
                                      : qText(bytesText(static_cast<int64_t>(measure)));
}

QString Coloring::textOf(int item, const SceneItem::Version& version) const {
  if (by_ == ColorBy::Operator) return {};
  if (by_ == ColorBy::Accelerator) return fallbackOf(item).isEmpty() ? "" : "left out";
  if (by_ == ColorBy::Precision) return precisionText(version.cost);
  const std::optional<double> measure = measureOf(item, version);
  return measure ? measureText(*measure) : QString();
}

Legend Coloring::legend() const {
  if (by_ == ColorBy::Operator) return {};
  if (by_ == ColorBy::Precision) {
    Legend legend{"Precision"};
    for (const auto& [name, color] : kPrecisions) legend.entries.push_back({color, name});
    legend.entries.push_back({theme::kBorder, "other"});
    return legend;
  }
  if (by_ == ColorBy::Accelerator) {
    if (accelerator_.isEmpty())
      return {"This target has no accelerator, or the model is not lowered."};
    return {"Where it runs",
            {{kOnAccelerator, accelerator_}, {kLeftOut, "left to slower kernels"}}};
  }
  const QString title = by_ == ColorBy::Error          ? "Signal-to-noise ratio of each layer alone"
                        : by_ == ColorBy::MultiplyAdds ? "Multiply-adds"
                        : by_ == ColorBy::WeightSize   ? "Size of the weights"
                                                       : "Size of the outputs";
  if (!coldest_) {
    return {by_ == ColorBy::Error
                ? "No error is known yet. Choose a precision and samples to measure it."
                : title + ": none here, or the shapes are not known."};
  }
  return {title,
          {{heatColor(0), measureText(*coldest_)},
           {heatColor(0.5), {}},
           {heatColor(1), measureText(hottest_)}},
          /*isScale=*/true};
}

}  // namespace lowerdeck
