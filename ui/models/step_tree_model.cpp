#include "ui/models/step_tree_model.h"

#include "core/base/text.h"
#include "core/rules/housekeeping.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

StepTreeModel::StepTreeModel(Document& document, QObject* parent)
    : QAbstractItemModel(parent), document_(document), lane_(document.jobs()) {
  connect(&document, &Document::conversionChanged, this, &StepTreeModel::rebuild);
  rebuild();
}

void StepTreeModel::setFilter(const QString& words) {
  filter_ = words.split(' ', Qt::SkipEmptyParts);
  rebuild();
}

void StepTreeModel::rebuild() {
  constexpr int64_t kStepsSearchedInAFrame = 2000;
  lane_.drop();
  if (!document_.isOpen()) return;
  const auto build = [conversion = document_.conversion(), words = filter_](const Task& task) {
    return outlineOf(*conversion, words, task);
  };
  if (filter_.isEmpty() || document_.timeline().stepCount() <= kStepsSearchedInAFrame)
    return show(*build({}));
  lane_.start(build, [this](Result<StepOutline> outline) {
    if (outline) show(std::move(*outline));
  });
  // The rows on show must not outlive their timeline.
  if (conversion_ != document_.conversion()) show({.filtered = true});
}

void StepTreeModel::show(StepOutline outline) {
  beginResetModel();
  conversion_ = document_.conversion();
  outline_ = std::move(outline);
  endResetModel();
}

StepTreeModel::Entry StepTreeModel::entryOf(const QModelIndex& index) const {
  const Row& row = rowOf(index);
  switch (row.kind) {
    case Kind::Source:
      return {"Source", theme::kText,
              qText(countText(conversion_->timeline.source().nodeCount(), "node"))};
    case Kind::Pass: {
      const PassRecord& pass = passOf(row);
      const int64_t steps = pass.end - pass.begin;
      if (isFiltered())
        return {.text = qText(pass.info.title), .note = integerText(row.count) + " found"};
      return {.text = qText(pass.info.title),
              .note = steps == 0 ? "no steps" : integerText(steps),
              .status = statusOfPass(document_, pass)};
    }
    case Kind::Blockers:
      return {QString("Blockers (%1)").arg(row.count), theme::kBad};
    case Kind::LeftAlone:
      return {QString("Left alone (%1)").arg(row.count), theme::kWarning, "why?"};
    case Kind::Housekeeping:
    case Kind::Part:
      return entryOfGroup(row);
    default:
      return entryOfItem(row);
  }
}

StepTreeModel::Entry StepTreeModel::entryOfItem(const Row& row) const {
  const RowWords words = wordsOf(*conversion_, row);
  if (row.kind == Kind::Step) {
    const bool clearsUp = isHousekeeping(conversion_->timeline.step(row.item).rule);
    return {.text = words.label + words.name,
            .color = clearsUp ? theme::kMuted : theme::kText,
            .status = statusOfStep(document_, row.item),
            .labelLength = words.label.size()};
  }
  const bool invalid = row.kind == Kind::Declined && passOf(row).declined[row.item].invalid;
  return {words.name, invalid || row.kind == Kind::Blocker ? theme::kBad : theme::kText,
          invalid ? "invalid" : "", words.reason};
}

StepTreeModel::Entry StepTreeModel::entryOfGroup(const Row& row) const {
  const bool steps = outline_.isSteps(row);
  Entry entry{QString("%1%2 to %3")
                  .arg(steps ? "Steps " : "", integerText(row.item + 1), integerText(row.end))};
  if (row.kind == Kind::Housekeeping) entry = {"Housekeeping", theme::kMuted};
  if (row.kind == Kind::Housekeeping || isFiltered()) entry.note = integerText(row.count);
  if (steps && !isFiltered()) entry.status = statusOfSteps(document_, row.item, row.end);
  return entry;
}

std::optional<StepTreeModel::Destination> StepTreeModel::destinationOf(
    const QModelIndex& index) const {
  const Row& row = rowOf(index);
  if (row.kind == Kind::Source) return Destination{Cursor::atSource()};
  if (outline_.isSteps(row)) return Destination{Cursor::between(row.item, row.end)};
  if (row.kind == Kind::Pass) return Destination{Cursor::atPass(conversion_->timeline, row.pass)};
  if (row.kind == Kind::Declined) {
    return Destination{Cursor::atPass(conversion_->timeline, row.pass),
                       passOf(row).declined[row.item].node};
  }
  if (row.kind != Kind::Blocker) return std::nullopt;
  const Timeline& timeline = conversion_->timeline;
  const int64_t passes = std::ssize(timeline.passes());
  return Destination{passes == 0 ? Cursor::atSource() : Cursor::atPass(timeline, passes - 1),
                     conversion_->blockers[row.item].node};
}

QModelIndex StepTreeModel::indexOf(const Cursor& cursor) const {
  const std::vector<Row>& rows = outline_.rows;
  if (cursor.kind == Cursor::Kind::Source || cursor.kind == Cursor::Kind::Pass) {
    const Kind kind = cursor.kind == Cursor::Kind::Pass ? Kind::Pass : Kind::Source;
    for (const int row : rows.front().children) {
      if (rows[row].kind == kind && rows[row].pass == cursor.index) return indexOfRow(row);
    }
    return {};
  }
  if (cursor.index >= std::ssize(outline_.rowOfStep)) return {};
  const int last = outline_.rowOfStep[cursor.index];
  for (int row = last; row != 0; row = rows[row].parent) {
    if (rows[row].item == cursor.before && rows[row].end == cursor.after) return indexOfRow(row);
  }
  return indexOfRow(last);
}

bool StepTreeModel::isInRange(const QModelIndex& index) const {
  const Cursor& range = document_.cursor();
  const Row& row = rowOf(index);
  if (range.kind != Cursor::Kind::Range || (row.kind != Kind::Pass && !outline_.isSteps(row)))
    return false;
  const Cursor own = destinationOf(index)->cursor;
  return own.before >= range.before && own.after <= range.after;
}

QModelIndex StepTreeModel::indexOfRow(int row) const {
  return row == 0 ? QModelIndex() : createIndex(outline_.rows[row].position, 0, row);
}

QModelIndex StepTreeModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? indexOfRow(rowOf(parent).children[row]) : QModelIndex();
}

QModelIndex StepTreeModel::parent(const QModelIndex& index) const {
  return indexOfRow(rowOf(index).parent);
}

int StepTreeModel::rowCount(const QModelIndex& parent) const {
  return static_cast<int>(rowOf(parent).children.size());
}

QVariant StepTreeModel::data(const QModelIndex& index, int role) const {
  if (role == Qt::DisplayRole) return entryOf(index).text;
  if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole) return {};
  const Entry entry = entryOf(index);
  const RowWords words = wordsOf(*conversion_, rowOf(index));
  QStringList lines{entry.text, words.rule, words.reason, entry.status.sentence};
  lines.removeAll(QString());
  return role == Qt::ToolTipRole ? plainToolTip(lines.join('\n')) : lines.join('\n');
}

}  // namespace lowerdeck
