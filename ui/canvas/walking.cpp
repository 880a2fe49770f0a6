#include "ui/canvas/walking.h"

#include <QLineF>

namespace lowerdeck {
namespace {

std::vector<int> itemsTowards(const PaneContent& content, int item, Direction direction) {
  const Frame& frame = *content.frame;
  QRectF area = frame.placeOf(item);
  if (direction == Direction::Left || direction == Direction::Right) {
    const bool left = direction == Direction::Left;
    area.moveLeft(left ? area.left() - frame.bounds().width() - 1 : area.right() + 1);
    area.setWidth(frame.bounds().width());
    return frame.itemsIn(area, content.state);
  }
  std::vector<int> items;
  for (const drawing::Edge& ends : frame.edgesAt(item, content.state)) {
    if (direction == Direction::Up && ends.to == item) items.push_back(ends.from);
    if (direction == Direction::Down && ends.from == item) items.push_back(ends.to);
  }
  return items;
}

}  // namespace

std::optional<NodeId> walk(const PaneContent& content, Direction direction, QPointF middle) {
  const Frame& frame = *content.frame;
  const bool fresh = content.selected.empty();
  std::vector<int> items = fresh ? frame.itemsIn(frame.bounds(), content.state)
                                 : itemsTowards(content, content.selected.front(), direction);
  std::erase_if(items, [&](int item) { return content.cardOf(item).isPort; });
  if (items.empty()) return std::nullopt;
  const QPointF start = fresh ? middle : frame.placeOf(content.selected.front()).center();
  const int nearest = std::ranges::min(
      items, {}, [&](int item) { return QLineF(start, frame.placeOf(item).center()).length(); });
  return frame.scene().items[nearest].node;
}

}  // namespace lowerdeck
