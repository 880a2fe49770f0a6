#include "ui/panels/steps/step_row_delegate.h"

#include <QPainter>
#include <QTextLayout>
#include <QTreeView>

#include "ui/models/step_tree_model.h"
#include "ui/theme/names.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

using RowKind = StepTreeModel::Kind;

constexpr int kDetailPadding = 6;

// Returns its height. Long names break anywhere.
int layOutDetail(QTextLayout& layout, int width) {
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  layout.setTextOption(option);
  layout.beginLayout();
  double height = 0;
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(width);
    line.setPosition({0, height});
    height += line.height() + 1;
  }
  layout.endLayout();
  return qCeil(height);
}

void drawDisclosure(QPainter& painter, QPointF centre, bool open) {
  const QPolygonF arrow = QList<QPointF>{{-2, -3.5}, {3.5, 0}, {-2, 3.5}};
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme::kText());
  painter.drawPolygon(
      QTransform::fromTranslate(centre.x(), centre.y()).rotate(open ? 90 : 0).map(arrow));
}

QString fittedText(const StepTreeModel::Entry& entry, const QFontMetrics& metrics, int width) {
  const QString label = entry.text.left(entry.labelLength);
  return label + elidedName(entry.text.mid(entry.labelLength), metrics,
                            width - metrics.horizontalAdvance(label));
}

// Draws at the right end of the line, and shortens the line.
void drawTrailing(QPainter& painter, QRect& line, const QString& text, const QColor& color) {
  if (text.isEmpty()) return;
  painter.setPen(color);
  painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, text);
  line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(text) - 5);
}

}  // namespace

StepRowDelegate::StepRowDelegate(const StepTreeModel& model, QTreeView& view)
    : QStyledItemDelegate(&view), model_(model), view_(view) {}

int StepRowDelegate::indentOf(const QModelIndex& index) const {
  if (!index.parent().isValid()) return 24;
  return indentOf(index.parent()) + 6 + (model_.hasChildren(index) ? 12 : 0);
}

void StepRowDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const {
  const StepTreeModel::Entry entry = model_.entryOf(index);
  painter->save();
  painter->setRenderHint(QPainter::Antialiasing);
  const bool shown = (option.state & QStyle::State_Selected) || model_.isInRange(index);
  if (shown || (option.state & QStyle::State_MouseOver))
    painter->fillRect(option.rect, shown ? theme::kSelection : theme::kChrome);
  QRect line = option.rect.adjusted(indentOf(index), 0, -theme::kMargin, 0);
  line.setHeight(theme::kRowHeight);
  if (model_.hasChildren(index)) {
    drawDisclosure(*painter, {line.left() - 9.0, QRectF(line).center().y()},
                   view_.isExpanded(index));
  }
  if (!entry.detail.isEmpty()) {
    QTextLayout detail(entry.detail, theme::smallFont());
    layOutDetail(detail, line.width());
    painter->setPen(theme::kMuted);
    detail.draw(painter, line.bottomLeft());
  }
  painter->setFont(theme::bodyFont());
  drawTrailing(*painter, line, entry.status.badge, entry.status.color);
  drawTrailing(*painter, line, entry.note, theme::kMuted);
  if (!index.parent().isValid()) painter->setFont(theme::strongFont());
  painter->setPen(entry.color);
  painter->drawText(line, Qt::AlignVCenter | Qt::TextSingleLine,
                    fittedText(entry, painter->fontMetrics(), line.width()));
  painter->restore();
}

QSize StepRowDelegate::sizeHint(const QStyleOptionViewItem& /*option*/,
                                const QModelIndex& index) const {
  const RowKind kind = model_.kindOf(index);
  if (kind != RowKind::Declined && kind != RowKind::Blocker) return {0, theme::kRowHeight};
  QTextLayout detail(model_.entryOf(index).detail, theme::smallFont());
  const int width = view_.viewport()->width() - indentOf(index) - theme::kMargin;
  return {0, theme::kRowHeight + layOutDetail(detail, width) + kDetailPadding};
}

}  // namespace lowerdeck
