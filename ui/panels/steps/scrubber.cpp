#include "ui/panels/steps/scrubber.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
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
  setFocusPolicy(Qt::TabFocus);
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

double Scrubber::edgeOf(int64_t state) const {
  if (state == 0) return kHandleRadius;
  if (state >= maximum()) return width() - kHandleRadius - kSegmentGap;
  for (const Segment& segment : segments()) {
    if (state == segment.end) return segment.track.right() + kSegmentGap / 2;
  }
  return (positionOf(state).x() + positionOf(state + 1).x()) / 2;
}

Cursor Scrubber::cursorAt(double x) const {
  if (x < kHandleRadius) return Cursor::atSource();
  const Segment segment = segmentAt(x);
  const double part = (x - segment.track.left()) / segment.track.width();
  const auto step =
      segment.begin + static_cast<int64_t>(part * static_cast<double>(segment.end - segment.begin));
  return Cursor::atStep(std::clamp(step, segment.begin, segment.end - 1));
}

void Scrubber::setMark(int64_t state) {
  mark_ = state;
  update();
}

void Scrubber::paintEvent(QPaintEvent* /*event*/) {
  if (maximum() == 0) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  paintTrack(painter);
  paintHandles(painter);
}

// What lies behind the cursor is tinted, and what a pass or a range covers is strong.
void Scrubber::paintTrack(QPainter& painter) const {
  const Cursor& cursor = document_.cursor();
  const bool onStep = cursor.kind == Cursor::Kind::Step;
  const double from = onStep ? positionOf(cursor.after).x() : edgeOf(cursor.before);
  const double to = onStep ? from : edgeOf(cursor.after);
  QColor behind = theme::kBar;
  behind.setAlpha(onStep ? 220 : 90);
  for (const Segment& segment : segments()) {
    const auto fill = [&](double left, double right, const QColor& color) {
      painter.setPen(Qt::NoPen);
      painter.setBrush(color);
      painter.drawRoundedRect(segment.track & QRectF(left, 0, right - left, height()), 3, 3);
    };
    fill(0, width(), theme::kBorder);
    fill(0, from, behind);
    fill(from, to, theme::kAccent);
    const int room = qCeil(segment.track.width());
    const bool isCurrent = segment.begin < cursor.after && cursor.before < segment.end;
    painter.setPen(isCurrent ? theme::kText : theme::kMuted);
    painter.drawText(QRectF(segment.track.left(), kTitlesTop, room, height() - kTitlesTop),
                     fontMetrics().elidedText(segment.title, Qt::ElideRight, room));
  }
}

void Scrubber::paintHandles(QPainter& painter) const {
  const Cursor& cursor = document_.cursor();
  painter.setPen(Qt::NoPen);
  if (mark_ > 0) {
    const double x = edgeOf(mark_);
    painter.setBrush(theme::kHighlight());
    painter.drawPolygon(QList<QPointF>{{x - 5, 0}, {x + 5, 0}, {x, kTrackMiddle - 3}});
  }
  painter.setBrush(theme::kAccent());
  if (cursor.kind == Cursor::Kind::Range) {
    painter.setPen(QPen(theme::kPanel(), 1));
    for (const int64_t state : {cursor.before, cursor.after}) {
      painter.drawRoundedRect(
          QRectF(edgeOf(state) - 4, kTrackMiddle - kHandleRadius, 8, 2 * kHandleRadius), 3, 3);
    }
  } else if (cursor.kind != Cursor::Kind::Pass) {
    painter.drawEllipse(positionOf(value()), kHandleRadius, kHandleRadius);
  }
}

bool Scrubber::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || maximum() == 0) return QAbstractSlider::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Cursor there = cursorAt(help->pos().x());
  QString text = "Source";
  if (help->pos().y() > kTitlesTop) {
    text = "The whole pass";
  } else if (there.kind == Cursor::Kind::Step) {
    const Step& step = document_.timeline().step(there.index);
    text = qText(fmt::format("{}. {}: {}", there.after, step.rule.title, step.patch.subject));
  }
  QToolTip::showText(help->globalPos(), plainToolTip(text + "\nShift+click compares up to there."),
                     this);
  return true;
}

void Scrubber::keyPressEvent(QKeyEvent* event) {
  const bool sideways = event->key() == Qt::Key_Left || event->key() == Qt::Key_Right;
  if (!sideways || !(event->modifiers() & Qt::ShiftModifier))
    return QAbstractSlider::keyPressEvent(event);
  const Cursor& cursor = document_.cursor();
  const int64_t after = cursor.after + (event->key() == Qt::Key_Right ? 1 : -1);
  if (after > cursor.before && after <= maximum())
    document_.setCursor(Cursor::between(cursor.before, after));
}

void Scrubber::mousePressEvent(QMouseEvent* event) {
  const Cursor cursor = document_.cursor();
  const double x = event->position().x();
  const bool extends = event->modifiers() & Qt::ShiftModifier;
  if (event->position().y() > kTitlesTop) {
    const Cursor pass = Cursor::atPass(document_.timeline(), segmentAt(x).pass);
    return document_.setCursor(extends ? spanOf(cursor, pass) : pass);
  }
  anchor_ = extends ? std::optional(cursor) : std::nullopt;
  const double toStart = std::abs(x - edgeOf(cursor.before));
  const double toEnd = std::abs(x - edgeOf(cursor.after));
  if (cursor.kind == Cursor::Kind::Range && (extends || std::min(toStart, toEnd) <= kHandleRadius))
    anchor_ = Cursor::atStep(toStart < toEnd ? cursor.after - 1 : cursor.before);
  setSliderDown(true);
  mouseMoveEvent(event);
}

void Scrubber::mouseMoveEvent(QMouseEvent* event) {
  if (!isSliderDown() || maximum() == 0) return;
  if (anchor_ && anchor_->after > maximum()) anchor_.reset();
  const Cursor there = cursorAt(event->position().x());
  document_.setCursor(anchor_ ? spanOf(*anchor_, there) : there);
}

void Scrubber::mouseReleaseEvent(QMouseEvent* /*event*/) { setSliderDown(false); }

}  // namespace lowerdeck
