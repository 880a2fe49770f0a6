#include "ui/panels/steps/scrubber.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/models/step_navigation.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kHandleRadius = 8;
constexpr double kTrackMiddle = 11;
constexpr double kTrackHeight = 8;
constexpr double kSegmentGap = 2;
constexpr double kTitlesTop = 21;

}  // namespace

Scrubber::Scrubber(Document& document, QWidget* parent)
    : QAbstractSlider(parent), document_(document) {
  setOrientation(Qt::Horizontal);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setAccessibleName("Step");
  setFont(theme::smallFont());
  setCursor(Qt::PointingHandCursor);
  connect(this, &Scrubber::valueChanged, this,
          [this](int state) { document_.setCursor(cursorEndingAt(state)); });
  connect(&document, &Document::conversionChanged, this, &Scrubber::followCursor);
  connect(&document, &Document::cursorChanged, this, &Scrubber::followCursor);
  followCursor();
}

void Scrubber::followCursor() {
  const QSignalBlocker quiet(this);
  setRange(0, document_.isOpen() ? static_cast<int>(document_.timeline().stepCount()) : 0);
  setValue(static_cast<int>(document_.cursor().after));
  setEnabled(maximum() > 0);
  update();
}

// Each pass has room for its name. The rest is shared by the square root of the number of steps,
// so that hundreds of small steps do not crowd out a few large ones.
std::vector<Scrubber::Segment> Scrubber::segments() const {
  if (maximum() == 0) return {};
  const auto nameWidth = [this](const Segment& s) {
    return fontMetrics().horizontalAdvance(s.title) + 8.0;
  };
  const auto weight = [](const Segment& s) {
    return std::sqrt(static_cast<double>(s.end - s.begin));
  };
  std::vector<Segment> all;
  double names = 0;
  double weights = 0;
  const std::vector<PassRecord>& passes = document_.timeline().passes();
  for (int64_t i = 0; i < std::ssize(passes); ++i) {
    if (passes[i].begin == passes[i].end) continue;
    all.push_back({i, passes[i].begin, passes[i].end, qText(passes[i].info.shortTitle)});
    names += nameWidth(all.back());
    weights += weight(all.back());
  }
  const double length = width() - 2 * kHandleRadius;
  const double forNames = std::min(names, length);
  double left = kHandleRadius;
  for (Segment& segment : all) {
    const double share =
        forNames * nameWidth(segment) / names + (length - forNames) * weight(segment) / weights;
    segment.track = {left, kTrackMiddle - kTrackHeight / 2, share - kSegmentGap, kTrackHeight};
    left += share;
  }
  return all;
}

Scrubber::Segment Scrubber::segmentAt(double x) const {
  const std::vector<Segment> all = segments();
  const auto found =
      std::ranges::find_if(all, [&](const Segment& s) { return x <= s.track.right(); });
  return found == all.end() ? all.back() : *found;
}

// Each step has an equal part of its segment, and the handle stands in the middle of it.
QPointF Scrubber::positionOf(int64_t state) const {
  for (const Segment& segment : segments()) {
    if (state <= segment.begin || state > segment.end) continue;
    const double part = (static_cast<double>(state - segment.begin) - 0.5) /
                        static_cast<double>(segment.end - segment.begin);
    return {segment.track.left() + part * segment.track.width(), kTrackMiddle};
  }
  return {kHandleRadius, kTrackMiddle};
}

void Scrubber::paintEvent(QPaintEvent* /*event*/) {
  if (maximum() == 0) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const Cursor& cursor = document_.cursor();
  const int64_t current = passIndexOf(document_.timeline(), cursor);
  const bool wholePass = cursor.kind == Cursor::Kind::Pass;
  const QPointF handle = positionOf(value());
  const auto fill = [&](const QRectF& track, const QColor& color) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawRoundedRect(track, 3, 3);
  };
  for (const Segment& segment : segments()) {
    const bool isCurrent = segment.pass == current;
    fill(segment.track, isCurrent ? theme::kBar().lighter(145) : theme::kBorder());
    QRectF done = segment.track;
    if (isCurrent && !wholePass) done.setRight(handle.x());
    if (segment.pass <= current)
      fill(done, isCurrent && wholePass ? theme::kAccent() : theme::kBar().lighter(112));
    const int room = qCeil(segment.track.width());
    painter.setPen(isCurrent ? theme::kText : theme::kMuted);
    painter.drawText(QRectF(segment.track.left(), kTitlesTop, room, height() - kTitlesTop),
                     fontMetrics().elidedText(segment.title, Qt::ElideRight, room));
  }
  if (wholePass) return;
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::kAccent());
  painter.drawEllipse(handle, kHandleRadius, kHandleRadius);
}

void Scrubber::mousePressEvent(QMouseEvent* event) {
  if (event->position().y() > kTitlesTop) {
    return document_.setCursor(
        Cursor::atPass(document_.timeline(), segmentAt(event->position().x()).pass));
  }
  setSliderDown(true);
  mouseMoveEvent(event);
}

void Scrubber::mouseMoveEvent(QMouseEvent* event) {
  if (!isSliderDown()) return;
  const double x = event->position().x();
  const Segment segment = segmentAt(x);
  const double part = (x - segment.track.left()) / segment.track.width();
  const auto step =
      segment.begin + static_cast<int64_t>(part * static_cast<double>(segment.end - segment.begin));
  document_.setCursor(x < kHandleRadius
                          ? Cursor::atSource()
                          : Cursor::atStep(std::clamp(step, segment.begin, segment.end - 1)));
}

void Scrubber::mouseReleaseEvent(QMouseEvent* /*event*/) { setSliderDown(false); }

}  // namespace lowerdeck
