#include "ui/canvas/item_painter.h"

#include <QPainter>
#include <QPainterPath>

#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kTitleZoom = 0.22;  // Below it, items are plain blocks.
constexpr double kCardRadius = 5;
constexpr double kFadedOpacity = 0.68;

QString markedTitle(const Card& card, Mark mark) {
  static const std::array<QString, 4> kSigns{"", "− ", "+ ", "~ "};
  return kSigns.at(static_cast<size_t>(mark)) + card.title;
}

QColor fillOf(const Card& card) {
  return card.isPort ? theme::kEdge() : theme::colorOf(card.category);
}

double radiusOf(const Card& card) { return card.isPort ? card.height() / 2 : kCardRadius; }

QRectF grown(const QRectF& rect, double by) { return rect.adjusted(-by, -by, by, by); }

void drawTextLine(QPainter& painter, const QRectF& line, const QString& text,
                  Qt::Alignment alignment = Qt::AlignLeft) {
  const QRectF area = line.adjusted(Card::kPadding, 0, -Card::kPadding, 0);
  const Qt::TextElideMode mode = alignment == Qt::AlignLeft ? Qt::ElideRight : Qt::ElideMiddle;
  painter.drawText(
      area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
      QFontMetricsF(painter.font()).elidedText(text, mode, area.width() + 1));
}

class ItemPainter {
 public:
  ItemPainter(QPainter& painter, const PaneContent& content, double zoom)
      : painter_(painter), content_(content), frame_(*content.frame), zoom_(zoom) {
    farFont_.setPixelSize(24);
  }

  void paint(int item) {
    const Card& card = content_.cardOf(item);
    const QRectF rect = frame_.rectOf(item, content_.state);
    const Mark mark = frame_.markOf(item);
    const bool selected = content_.isSelected(item);
    const bool faded = mark == Mark::Unchanged && !selected && !frame_.marked().empty();
    if (selected) drawHalo(rect, radiusOf(card));
    painter_.setOpacity(faded ? kFadedOpacity : 1);
    if (zoom_ < kTitleZoom) {
      const QSizeF extra = rect.size().expandedTo(QSizeF(3, 1.2) / zoom_) - rect.size();
      painter_.fillRect(
          rect + QMarginsF(extra.width(), extra.height(), extra.width(), extra.height()) / 2,
          fillOf(card));
    } else if (card.isPort) {
      drawPill(rect, card, mark);
    } else if (zoom_ < kDetailZoom) {
      drawFarCard(rect, card, mark);
    } else {
      drawCard(rect, card, mark);
    }
    if (zoom_ >= kTitleZoom || mark != Mark::Unchanged) drawOutline(rect, radiusOf(card), mark);
    painter_.setOpacity(1);
  }

 private:
  // A width that stays visible from far away.
  double visible(double width) const { return std::max(width, 0.6 * width / zoom_); }

  void drawHalo(const QRectF& rect, double radius) {
    const double gap = visible(5);
    painter_.setPen(QPen(theme::kAccent(), visible(1.5)));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(grown(rect, gap), radius + gap, radius + gap);
  }

  // White text never fades, or it could not be read.
  void drawTitle(const QRectF& line, const QString& title) {
    const double opacity = painter_.opacity();
    painter_.setOpacity(1);
    painter_.setPen(theme::kOnColor);
    drawTextLine(painter_, line, title);
    painter_.setOpacity(opacity);
  }

  void drawPill(const QRectF& rect, const Card& card, Mark mark) {
    fillShape(rect, card, theme::kGrid);
    painter_.setPen(theme::kText);
    painter_.setFont(titleFont_);
    drawTextLine(painter_, rect, markedTitle(card, mark), Qt::AlignHCenter);
  }

  void drawFarCard(const QRectF& rect, const Card& card, Mark mark) {
    fillShape(rect, card, fillOf(card));
    painter_.setFont(farFont_);
    drawTitle(rect, markedTitle(card, mark));
  }

  void fillShape(const QRectF& rect, const Card& card, const QColor& fill) {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(fill);
    painter_.drawRoundedRect(rect, radiusOf(card), radiusOf(card));
  }

  void drawCard(const QRectF& rect, const Card& card, Mark mark) {
    QRectF line(rect.topLeft(), QSizeF(rect.width(), Card::kTitleHeight));
    fillShape(rect, card, theme::kPanel);
    QPainterPath band;
    band.setFillRule(Qt::WindingFill);
    band.addRoundedRect(line, kCardRadius, kCardRadius);
    band.addRect(line.adjusted(0, kCardRadius, 0, 0));
    painter_.fillPath(band, fillOf(card));
    painter_.setFont(titleFont_);
    drawTitle(line, markedTitle(card, mark));

    line = {rect.left(), line.bottom() + 4, rect.width(), Card::kLineHeight};
    const auto addLine = [&](const QString& text, const QFont& font, const QColor& color) {
      painter_.setFont(font);
      painter_.setPen(color);
      drawTextLine(painter_, line, text);
      line.translate(0, Card::kLineHeight);
    };
    if (!card.summary.isEmpty()) addLine(card.summary, summaryFont_, theme::kText);
    for (const QString& constant : card.constants) addLine(constant, smallFont_, theme::kText);
    if (card.summary.isEmpty() && card.constants.isEmpty())
      addLine(card.name, smallFont_, theme::kMuted);
  }

  void drawOutline(const QRectF& rect, double radius, Mark mark) {
    const bool marked = mark != Mark::Unchanged;
    QPen pen(colorOf(mark), visible(marked ? 2 : 1));
    pen.setCapStyle(Qt::FlatCap);
    if (mark == Mark::Removed) pen.setDashPattern({2.5, 1.5});
    painter_.setPen(pen);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(grown(rect, pen.widthF() / 2), radius + 1, radius + 1);
  }

  QPainter& painter_;
  const PaneContent& content_;
  const Frame& frame_;
  double zoom_;
  QFont titleFont_ = theme::strongFont();
  QFont farFont_ = theme::strongFont();
  QFont summaryFont_ = theme::bodyFont();
  QFont smallFont_ = theme::smallFont();
};

}  // namespace

QColor colorOf(Mark mark) {
  constexpr std::array<theme::Color, 4> kColors{theme::kBorder, theme::kBad, theme::kGood,
                                                theme::kHighlight};
  return kColors.at(static_cast<size_t>(mark));
}

void paintItems(QPainter& painter, const PaneContent& content, const QRectF& area, double zoom) {
  ItemPainter items(painter, content, zoom);
  const Frame& frame = *content.frame;
  // From very far away, one item stands for all that share its pixel.
  std::pair<QPoint, Mark> last{{-1, -1}, Mark::Unchanged};
  for (const int item : frame.itemsIn(grown(area, 8 / zoom), content.state)) {
    const QPoint pixel = painter.transform().map(frame.placeOf(item).center()).toPoint();
    const std::pair spot(pixel, frame.markOf(item));
    if (std::exchange(last, spot) != spot || content.isSelected(item)) items.paint(item);
  }
}

}  // namespace lowerdeck
