#include "ui/canvas/graph_image.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <cmath>

#include "core/base/files.h"
#include "ui/canvas/edge_painter.h"
#include "ui/canvas/item_painter.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kImageMargin = 24;
constexpr double kLongestSide = 32'000;  // QPainter draws no further than 32,767.
constexpr double kMostPixels = 100e6;

}  // namespace

Result<void> saveGraphImage(const Timeline& timeline, int64_t state, const QString& path) {
  if (!path.endsWith(".png", Qt::CaseInsensitive)) {
    return fail("{}: a graph is saved as a PNG; give a name that ends in .png.",
                path.toStdString());
  }
  const auto scene = std::make_shared<const Scene>(TRY(buildScene(timeline, state, state, {})));
  const PaneContent content{std::make_shared<const Frame>(scene, state, state), state};
  const QRectF area = content.frame->bounds() + QMarginsF(1, 1, 1, 1) * kImageMargin;
  const double zoom = std::min({1.0, kLongestSide / std::max(area.width(), area.height()),
                                std::sqrt(kMostPixels / (area.width() * area.height()))});

  QImage image((area.size() * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  image.fill(theme::kPanel);
  QPainter painter(&image);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(zoom, zoom);
  painter.translate(-area.topLeft());
  paintEdges(painter, content, area, zoom);
  paintItems(painter, content, area, zoom);
  painter.end();

  QBuffer png;
  CHECK(image.save(&png, "PNG"));
  return writeFileAtomically(path.toStdString(), png.data().toStdString());
}

}  // namespace lowerdeck
