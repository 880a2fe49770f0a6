#include "ui/panels/steps/fact_table.h"

#include <QHash>
#include <QHeaderView>
#include <QPainter>

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr size_t kMostFacts = 200;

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
  header()->setSectionResizeMode(QHeaderView::Fixed);
  header()->setMinimumSectionSize(0);
  header()->setStyleSheet("QHeaderView::section { padding: 0 11px 0 0; }");
}

void FactTable::showFacts(const std::optional<Facts>& before, const Facts& after,
                          const QString& absent) {
  clear();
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
  if (shown < rows.size()) addRow({QString("… and %1 more").arg(rows.size() - shown)});
  shareWidth();
}

void FactTable::addFact(const Fact* before, const Fact* after, const QString& absent) {
  const QStringList cells{(after ? after : before)->name, before ? before->text : absent,
                          after ? after->text : absent};
  QTreeWidgetItem* row = addRow(cells);
  for (const auto& [column, fact] : {std::pair(BeforeColumn, before), {AfterColumn, after}}) {
    setColor(*row, column, fact ? theme::kText : theme::kMuted);
    if (fact && !fact->tip.isEmpty()) row->setToolTip(column, plainToolTip(fact->tip));
  }
  if (cells[BeforeColumn] != cells[AfterColumn]) row->setFont(AfterColumn, theme::strongFont());
}

bool FactTable::differsAt(int row) const {
  return topLevelItem(row)->text(BeforeColumn) != topLevelItem(row)->text(AfterColumn);
}

// The style sheet would paint over an item's own background.
void FactTable::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                        const QModelIndex& index) const {
  if (differsAt(index.row())) painter->fillRect(option.rect, theme::kSelection());
  TextTable::drawRow(painter, option, index);
}

// Columns get what they need, narrowest first; those that need too much share the rest equally.
void FactTable::shareWidth() {
  std::vector<std::pair<int, int>> needs;
  for (const int column : {NameColumn, BeforeColumn, AfterColumn}) {
    if (isColumnHidden(column)) continue;
    const int heading =
        isHeaderHidden() ? 0 : header()->sectionSizeHint(column) + theme::kMargin / 2;
    needs.emplace_back(std::max(sizeHintForColumn(column), heading), column);
  }
  std::ranges::sort(needs);
  int left = viewport()->width();
  for (int i = 0; i < std::ssize(needs); ++i) {
    const int width = std::min(needs[i].first, left / static_cast<int>(needs.size() - i));
    setColumnWidth(needs[i].second, width);
    left -= width;
  }
  setColumnWidth(NameColumn, columnWidth(NameColumn) + left);
}

void FactTable::resizeEvent(QResizeEvent* event) {
  TextTable::resizeEvent(event);
  shareWidth();
}

}  // namespace lowerdeck
