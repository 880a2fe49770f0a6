#include "ui/canvas/scene.h"

#include <QFontMetricsF>
#include <QHash>
#include <cmath>

#include "ui/canvas/scene_recorder.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kNarrowestCard = 176;
constexpr double kWidestCard = 240;
constexpr double kNarrowestPill = 90;
constexpr double kConstantWidth = 116;
constexpr double kLabelMargin = 12;
constexpr int kMostLabelledOutputs = 4;

// Most texts repeat, and measuring is slow.
class Ruler {
 public:
  explicit Ruler(const QFont& font) : metrics_(font) {}

  double widthOf(const QString& text) {
    double& width = known_[text];
    if (width == 0) width = std::ceil(metrics_.horizontalAdvance(text));
    return width;
  }

 private:
  QFontMetricsF metrics_;
  QHash<QString, double> known_;
};

// All cards have one width, which fits the longest title and its mark, within reason. Constant
// nodes come in rows beside their reader, so they are narrower.
std::vector<drawing::Box> measureItems(const Scene& scene) {
  Ruler titles(theme::strongFont());
  const double margins = titles.widthOf("+ ") + 2 * Card::kPadding;
  std::vector<drawing::Box> boxes(scene.items.size());
  double cardWidth = kNarrowestCard;
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (const auto& [since, card] : scene.items[i].versions) {
      const double width = std::min(titles.widthOf(card.title) + margins, kWidestCard);
      boxes[i].height = std::max(boxes[i].height, card.height());
      boxes[i].width = std::max(width, kNarrowestPill);
      if (!card.isPort) cardWidth = std::max(cardWidth, width);
    }
  }
  for (const auto& [node, item] : scene.itemOfNode) {
    const bool isConstant = std::ranges::all_of(
        scene.items[item].versions,
        [](const auto& version) { return version.card.category == OpCategory::Constant; });
    boxes[item].width = isConstant ? std::max(boxes[item].width, kConstantWidth) : cardWidth;
  }
  return boxes;
}

void makeRoomForLabels(const Scene& scene, std::vector<drawing::Box>& boxes) {
  Ruler labels(theme::smallFont());
  std::vector<int> outputs(boxes.size());
  for (const SceneEdge& edge : scene.edges) {
    double& width = boxes[edge.ends.from].labelWidth;
    width = std::max(width, labels.widthOf(edge.label) + kLabelMargin);
    outputs[edge.ends.from] = std::max(outputs[edge.ends.from], edge.ends.port + 1);
  }
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (outputs[i] < 2) continue;
    const double needed = std::min(outputs[i], kMostLabelledOutputs) * boxes[i].labelWidth;
    boxes[i].width = std::max(boxes[i].width, needed);
  }
}

void arrange(Scene& scene) {
  drawing::History history{.diagram = {measureItems(scene)}};
  makeRoomForLabels(scene, history.diagram.boxes);
  for (const SceneItem& item : scene.items) history.boxLives.push_back(item.life);
  for (const SceneEdge& edge : scene.edges) {
    history.diagram.edges.push_back(edge.ends);
    history.edgeLives.push_back(edge.life);
  }
  scene.drawing = drawing::layOutHistory(history);

  std::vector<drawing::Rect> routeBounds;
  routeBounds.reserve(scene.edges.size());
  for (const drawing::Route& route : scene.drawing.routes) routeBounds.push_back(boundsOf(route));
  scene.itemIndex = drawing::SpatialIndex(scene.drawing.boxes);
  scene.edgeIndex = drawing::SpatialIndex(routeBounds);
}

}  // namespace

const Card* SceneItem::cardAt(int64_t state) const {
  if (!life.contains(state)) return nullptr;
  return &std::prev(std::ranges::upper_bound(versions, state, {}, &Version::since))->card;
}

Result<Scene> buildScene(const Timeline& timeline, int64_t begin, int64_t end, const Task& task) {
  SceneRecorder recorder(timeline.graphAt(begin), begin);
  for (int64_t step = begin; step < end; ++step) {
    TRY(task.report("Drawing", step - begin, end - begin));
    recorder.apply(timeline.step(step).patch);
  }
  Scene scene = std::move(recorder).take();
  arrange(scene);
  return scene;
}

}  // namespace lowerdeck
