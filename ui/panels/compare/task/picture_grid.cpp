#include "ui/panels/compare/task/picture_grid.h"

#include <QBuffer>
#include <QPainter>

#include "ui/models/sample_list_model.h"
#include "ui/plots/view_export.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr int kCaptionHeight = 22;

// What differs comes last, so that nothing covers it. A label that would cover another is left out.
void paintBoxes(QPainter& painter, std::vector<ViewBox> boxes, const QRectF& frame, double scale) {
  using enum ViewBox::Fate;
  const auto differs = [](const ViewBox& box) { return box.fate == Lost || box.fate == New; };
  std::ranges::stable_partition(boxes, differs);
  const auto colorOf = [](const ViewBox& box) {
    return QColor::fromRgb((box.fate == Lost  ? theme::kBad
                            : box.fate == New ? theme::kWarning
                                              : theme::kGood)
                               .dark);
  };
  const auto areaOf = [&](const ViewBox& box) {
    const auto [left, top, right, bottom] = box.corners;
    return QRectF(frame.topLeft() + QPointF(left, top) * scale,
                  QSizeF(right - left, bottom - top) * scale) &
           frame;
  };
  for (auto box = boxes.rbegin(); box != boxes.rend(); ++box) {
    painter.setPen(QPen(colorOf(*box), 2, differs(*box) ? Qt::DashLine : Qt::SolidLine));
    painter.drawRect(areaOf(*box));
  }
  QRegion written;
  for (const ViewBox& box : boxes) {
    QRect label({}, painter.fontMetrics().size(Qt::TextSingleLine, qText(box.text)) + QSize(6, 0));
    label.moveBottomLeft(areaOf(box).topLeft().toPoint());
    label.moveRight(std::min(label.right(), qRound(frame.right()) - 1));
    label.moveTop(std::max(label.top(), qRound(frame.top())));
    if (written.intersects(label)) continue;
    written += label;
    painter.fillRect(label, colorOf(box));
    painter.setPen(Qt::black);
    painter.drawText(label, Qt::AlignCenter, qText(box.text));
  }
}

}  // namespace

PictureGrid::PictureGrid(QWidget* parent) : QWidget(parent) {
  setAccessibleName("Pictures of the sample");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  addExportAction(*this, {"png"}, [this](const QString&) {
    QBuffer file;
    grab().save(&file, "png");
    return file.data();
  });
}

void PictureGrid::setPictures(std::vector<ViewPicture> pictures) {
  pictures_ = std::move(pictures);
  images_.clear();
  for (const ViewPicture& picture : pictures_) images_.push_back(imageOf(picture.picture));
  update();
}

void PictureGrid::paintEvent(QPaintEvent* /*event*/) {
  if (images_.empty()) return;
  const int count = static_cast<int>(images_.size());
  const QSizeF room = size().shrunkBy({theme::kMargin / 2, theme::kMargin, theme::kMargin / 2, 0});
  const auto rowsFor = [&](int columns) { return (count + columns - 1) / columns; };
  const auto sizeIn = [&](int columns) {
    const QSizeF cell(room.width() / columns - theme::kMargin,
                      room.height() / rowsFor(columns) - kCaptionHeight);
    return QSizeF(images_[0].size()).scaled(cell, Qt::KeepAspectRatio);
  };
  int columns = 1;
  for (int more = 2; more <= count; ++more) {
    if (sizeIn(more).width() >= sizeIn(columns).width()) columns = more;
  }
  const QSizeF shown = sizeIn(columns);
  const QSizeF cell = shown + QSizeF(theme::kMargin, kCaptionHeight);
  const QPointF origin((width() - columns * cell.width() + theme::kMargin) / 2,
                       theme::kMargin + (room.height() - rowsFor(columns) * cell.height()) / 2);
  QPainter painter(this);
  painter.setFont(theme::smallFont());
  // Enlarged pixels stay sharp.
  painter.setRenderHint(QPainter::SmoothPixmapTransform, shown.width() < 3 * images_[0].width());
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div(i, columns);
    const QRectF frame(origin + QPointF(column * cell.width(), row * cell.height()), shown);
    painter.drawImage(frame, images_[i]);
    paintBoxes(painter, pictures_[i].boxes, frame, shown.width() / images_[i].width());
    painter.setPen(theme::kMuted());
    painter.drawText(QRectF(frame.bottomLeft(), QSizeF(shown.width(), kCaptionHeight)),
                     Qt::AlignCenter, qText(pictures_[i].caption));
  }
}

}  // namespace lowerdeck
