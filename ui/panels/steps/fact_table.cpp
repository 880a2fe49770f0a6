#include "ui/panels/steps/fact_table.h"

#include <QHash>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QResizeEvent>
#include <QScrollArea>
#include <QToolTip>

#include "ui/theme/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr size_t kMostFacts = 200;
constexpr int kFactGap = 14;
constexpr int kArrowWidth = 21;
constexpr int kSecondLineHeight = 18;

enum FactColumn { NameColumn, BeforeColumn, AfterColumn };

QHash<QString, const Fact*> factsByName(const Facts& facts) {
  QHash<QString, const Fact*> byName;
  for (const Fact& fact : facts) byName[fact.name] = &fact;
  return byName;
}

}  // namespace

FactTable::FactTable(const QString& name, QWidget* parent)
    : TextTable({"", "before", "after"}, Height::FitRows, parent) {
  setAccessibleName(name);
  setUniformRowHeights(false);
  setFocusPolicy(Qt::TabFocus);
  header()->setSectionResizeMode(QHeaderView::Fixed);
  header()->setSectionResizeMode(NameColumn, QHeaderView::Stretch);
  header()->setMinimumSectionSize(0);
  header()->setStyleSheet("QHeaderView::section { padding: 0 4px 0 0; }");
}

void FactTable::showFacts(const std::optional<Facts>& before, const Facts& after,
                          const QString& absent) {
  clear();
  lines_.clear();
  const Facts& earlier = before ? *before : after;
  const bool same = std::ranges::equal(earlier, after, [](const Fact& a, const Fact& b) {
    return a.name == b.name && a.text == b.text;
  });
  setHeaderHidden(same);
  setColumnHidden(BeforeColumn, same);
  const auto olds = factsByName(earlier);
  const auto news = factsByName(after);
  std::vector<std::pair<const Fact*, const Fact*>> rows;
  rows.reserve(after.size());
  for (const Fact& fact : after) rows.emplace_back(same ? &fact : olds.value(fact.name), &fact);
  for (const Fact& fact : earlier) {
    if (!news.contains(fact.name)) rows.emplace_back(&fact, nullptr);
  }
  const size_t shown = std::min(rows.size(), kMostFacts);
  for (size_t i = 0; i < shown; ++i) addFact(rows[i].first, rows[i].second, absent);
  if (shown < rows.size()) {
    const Fact rest{QString("… and %1 more").arg(rows.size() - shown)};
    addFact(&rest, &rest, absent);
  }
  arrange();
}

void FactTable::addFact(const Fact* before, const Fact* after, const QString& absent) {
  const QStringList cells{(after ? after : before)->name, before ? before->text : absent,
                          after ? after->text : absent};
  QTreeWidgetItem* row = addRow(cells);
  for (const auto& [column, fact] : {std::pair(BeforeColumn, before), {AfterColumn, after}}) {
    setColor(*row, column, fact ? theme::kText : theme::kMuted);
    if (fact && !fact->tip.isEmpty()) row->setToolTip(column, plainToolTip(fact->tip));
  }
  const QFontMetrics body(theme::bodyFont());
  const QFontMetrics strong(theme::strongFont());
  const bool differs = cells[BeforeColumn] != cells[AfterColumn];
  lines_.push_back({body.horizontalAdvance(cells[NameColumn]),
                    body.horizontalAdvance(cells[BeforeColumn]),
                    (differs ? strong : body).horizontalAdvance(cells[AfterColumn])});
}

bool FactTable::differsAt(int row) const {
  return topLevelItem(row)->text(BeforeColumn) != topLevelItem(row)->text(AfterColumn);
}

FactTable::Form FactTable::formOf(int row, int room) const {
  if (isColumnHidden(BeforeColumn)) return Form::OneValue;
  const Line& line = lines_[row];
  const int left = room - line.nameWidth - kFactGap - line.beforeWidth;
  if (line.afterWidth <= afterColumnWidth_ && kFactGap + afterColumnWidth_ <= left)
    return Form::Columns;
  if (!differsAt(row)) return Form::OneValue;
  return kArrowWidth + line.afterWidth <= left ? Form::Arrow : Form::TwoLines;
}

void FactTable::arrange() {
  const int room = viewport()->width() - 2 * theme::kMargin;
  int beforeColumnWidth = fontMetrics().horizontalAdvance("before");
  afterColumnWidth_ = beforeColumnWidth;
  for (const Line& line : lines_) {
    if (line.afterWidth <= room / 3)
      afterColumnWidth_ = std::max(afterColumnWidth_, line.afterWidth);
  }
  rowsHeight_ = 0;
  for (int row = 0; row < std::ssize(lines_); ++row) {
    Line& line = lines_[row];
    line.form = formOf(row, room);
    if (line.form == Form::Columns)
      beforeColumnWidth = std::max(beforeColumnWidth, line.beforeWidth);
    const int height = theme::kRowHeight + (line.form == Form::TwoLines ? kSecondLineHeight : 0);
    topLevelItem(row)->setSizeHint(NameColumn, {0, height});
    rowsHeight_ += height;
  }
  // The headings and the tooltips go by these.
  setColumnWidth(AfterColumn, isHeaderHidden() ? room / 2 : afterColumnWidth_ + kFactGap);
  setColumnWidth(BeforeColumn, beforeColumnWidth + 2 * theme::kMargin);
  scheduleDelayedItemsLayout();
  updateGeometry();
}

QSize FactTable::sizeHint() const {
  const int heading = isHeaderHidden() ? 0 : header()->sizeHint().height();
  return {theme::kRightPanelWidth, heading + rowsHeight_ + theme::kMargin / 2};
}

void FactTable::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                        const QModelIndex& index) const {
  const Line& line = lines_.at(index.row());
  const QTreeWidgetItem& cells = *topLevelItem(index.row());
  const bool differs = differsAt(index.row());
  if (differs) painter->fillRect(option.rect, theme::kSelection());
  QRect name(theme::kMargin, option.rect.top(), viewport()->width() - 2 * theme::kMargin,
             theme::kRowHeight);
  QRect values = name.translated(0, option.rect.height() - theme::kRowHeight);
  // Each takes its width from the right end of `values`.
  const auto draw = [&](const QString& text, int width, const QColor& color, bool strong) {
    painter->setFont(strong ? theme::strongFont() : theme::bodyFont());
    painter->setPen(color);
    painter->drawText(values, Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine,
                      elidedName(text, painter->fontMetrics(), width));
    values.setRight(values.right() - width);
  };
  const auto drawCell = [&](int column, int width) {
    draw(cells.text(column), width, cells.foreground(column).color(),
         differs && column == AfterColumn);
  };
  // One of two texts has what the other leaves, and half the room in any case.
  const auto shareOf = [](int width, int otherWidth, int room) {
    return std::min(width, std::max(room / 2, room - otherWidth));
  };

  painter->save();
  if (hasFocus() && index.row() == currentIndex().row()) {
    painter->setPen(theme::kAccent);
    painter->drawRect(
        QRect(0, option.rect.top(), viewport()->width() - 1, option.rect.height() - 1));
  }
  if (line.form == Form::OneValue) {
    drawCell(AfterColumn, shareOf(line.afterWidth, line.nameWidth, values.width() - kFactGap));
  } else if (line.form == Form::Columns) {
    drawCell(AfterColumn, afterColumnWidth_ + kFactGap);
    drawCell(BeforeColumn, line.beforeWidth);
  } else {
    drawCell(AfterColumn, shareOf(line.afterWidth, line.beforeWidth, values.width() - kArrowWidth));
    draw("→ ", kArrowWidth, theme::kMuted, /*strong=*/false);
    drawCell(BeforeColumn, std::min(line.beforeWidth, values.width()));
  }
  if (line.form != Form::TwoLines) name.setRight(values.right() - kFactGap);
  painter->setFont(theme::bodyFont());
  painter->setPen(theme::kText);
  painter->drawText(name, Qt::AlignVCenter | Qt::TextSingleLine,
                    elidedName(cells.text(NameColumn), painter->fontMetrics(), name.width()));
  painter->restore();
}

// The table is as tall as its rows, so it is the column around it that scrolls.
void FactTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  TextTable::currentChanged(current, previous);
  viewport()->update();
  if (!hasFocus() || !current.isValid()) return;
  for (QWidget* outer = parentWidget(); outer; outer = outer->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(outer))
      area->ensureVisible(0, viewport()->mapTo(area->widget(), visualRect(current).center()).y());
  }
}

// Enter is a double click, and Space shows the tooltip.
void FactTable::keyPressEvent(QKeyEvent* event) {
  const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (!currentItem() || (!isEnter && event->key() != Qt::Key_Space))
    return TextTable::keyPressEvent(event);
  if (isEnter) return emit itemDoubleClicked(currentItem(), AfterColumn);
  QToolTip::showText(viewport()->mapToGlobal(visualItemRect(currentItem()).center()),
                     currentItem()->toolTip(AfterColumn), this);
}

void FactTable::resizeEvent(QResizeEvent* event) {
  TextTable::resizeEvent(event);
  if (event->size().width() != event->oldSize().width()) arrange();
}

}  // namespace lowerdeck
