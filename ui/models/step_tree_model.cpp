#include "ui/models/step_tree_model.h"

#include "core/base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

StepTreeModel::StepTreeModel(const Document& document, QObject* parent)
    : QAbstractItemModel(parent), document_(document) {
  connect(&document, &Document::conversionChanged, this, &StepTreeModel::rebuild);
  rebuild();
}

void StepTreeModel::setFilter(const QString& words) {
  filter_ = words.split(' ', Qt::SkipEmptyParts);
  rebuild();
}

void StepTreeModel::rebuild() {
  beginResetModel();
  conversion_ = document_.conversion();
  rows_.assign(1, {});
  if (conversion_) {
    if (!isFiltered()) addRow(0, {Kind::Source});
    const int blockers = addRow(0, {Kind::Blockers});
    addItems(blockers, Kind::Blocker, 0, 0, std::ssize(conversion_->blockers));
    dropIfEmpty(blockers);
    for (int64_t i = 0; i < std::ssize(conversion_->timeline.passes()); ++i) addPass(i);
  }
  endResetModel();
}

int StepTreeModel::addRow(int parent, Row row) {
  const int added = static_cast<int>(rows_.size());
  row.parent = parent;
  row.position = static_cast<int>(rows_[parent].children.size());
  rows_[parent].children.push_back(added);
  rows_.push_back(std::move(row));
  return added;
}

void StepTreeModel::addItems(int parent, Kind kind, int64_t pass, int64_t begin, int64_t end) {
  for (int64_t item = begin; item < end; ++item) {
    if (const Row row{kind, pass, item}; matches(row)) addRow(parent, row);
  }
}

void StepTreeModel::addPass(int64_t index) {
  const PassRecord& pass = conversion_->timeline.passes()[index];
  const int row = addRow(0, {Kind::Pass, index});
  addItems(row, Kind::Step, index, pass.begin, pass.end);
  const int leftAlone = addRow(row, {Kind::LeftAlone, index});
  addItems(leftAlone, Kind::Declined, index, 0, std::ssize(pass.declined));
  dropIfEmpty(leftAlone);
  if (isFiltered()) dropIfEmpty(row);
}

// A row without children is still the last one.
void StepTreeModel::dropIfEmpty(int row) {
  if (!rows_[row].children.empty()) return;
  rows_[rows_[row].parent].children.pop_back();
  rows_.pop_back();
}

bool StepTreeModel::matches(const Row& row) const {
  if (!isFiltered()) return true;
  const QString text = entryOf(row).text;
  // In a sentence, "add" should not find "padding".
  const QString sentences = ' ' + explanationOf(row).replace('\n', ' ').remove('\'');
  return std::ranges::all_of(filter_, [&](const QString& word) {
    return text.contains(word, Qt::CaseInsensitive) ||
           sentences.contains(' ' + word, Qt::CaseInsensitive);
  });
}

StepTreeModel::Entry StepTreeModel::entryOf(const Row& row) const {
  const Timeline& timeline = conversion_->timeline;
  const auto counted = [&](const char* text) { return QString(text).arg(row.children.size()); };
  switch (row.kind) {
    case Kind::Source:
      return {"Source", theme::kText, qText(countText(timeline.source().nodeCount(), "node"))};
    case Kind::Blockers:
      return {counted("Blockers (%1)"), theme::kBad};
    case Kind::Blocker: {
      const Obstacle& blocker = conversion_->blockers[row.item];
      const Node* node = timeline.result().findNode(blocker.node);
      return {node ? qText(node->name) : "The model", theme::kBad, {}, qText(blocker.message)};
    }
    case Kind::Pass: {
      const PassRecord& pass = passOf(row);
      const int64_t steps = pass.end - pass.begin;
      return {qText(pass.info.title),
              theme::kText,
              steps == 0 ? "no steps" : QString::number(steps),
              {},
              statusOfPass(document_, pass)};
    }
    case Kind::Step: {
      const Step& step = timeline.step(row.item);
      // "Constant_7" needs no "Constant" in front.
      const bool repeats = step.patch.subject.starts_with(step.rule.label);
      const QString label = repeats ? QString() : qText(step.rule.label) + ' ';
      return {.text = label + qText(step.patch.subject),
              .color = theme::kText,
              .status = statusOfStep(document_, row.item),
              .labelLength = label.size()};
    }
    case Kind::LeftAlone:
      return {counted("Left alone (%1)"), theme::kWarning, "why?"};
    case Kind::Declined: {
      const Declined& declined = passOf(row).declined[row.item];
      return {qText(declined.nodeName), declined.invalid ? theme::kBad : theme::kText,
              declined.invalid ? "invalid" : "", qText(declined.reason)};
    }
    case Kind::Root:
      break;
  }
  return {};
}

QString StepTreeModel::explanationOf(const Row& row) const {
  if (row.kind == Kind::Step) {
    const Step& step = conversion_->timeline.step(row.item);
    return qText(step.rule.title) + '\n' + qText(step.patch.reason);
  }
  if (row.kind == Kind::Declined) {
    const Declined& declined = passOf(row).declined[row.item];
    return qText(declined.rule.title) + '\n' + qText(declined.reason);
  }
  return entryOf(row).detail;
}

std::optional<StepTreeModel::Destination> StepTreeModel::destinationOf(
    const QModelIndex& index) const {
  const Row& row = rowOf(index);
  if (row.kind == Kind::Source) return Destination{Cursor::atSource()};
  if (row.kind == Kind::Step) return Destination{Cursor::atStep(row.item)};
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
  const auto found = std::ranges::find_if(rows_, [&](const Row& row) {
    if (cursor.kind == Cursor::Kind::Source) return row.kind == Kind::Source;
    if (cursor.kind == Cursor::Kind::Pass)
      return row.kind == Kind::Pass && row.pass == cursor.index;
    return row.kind == Kind::Step && row.item == cursor.index;
  });
  return found == rows_.end() ? QModelIndex() : indexOfRow(static_cast<int>(found - rows_.begin()));
}

QModelIndex StepTreeModel::indexOfRow(int row) const {
  return row == 0 ? QModelIndex() : createIndex(rows_[row].position, 0, row);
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
  QStringList lines{entry.text, explanationOf(rowOf(index)), entry.status.sentence};
  lines.removeAll(QString());
  return role == Qt::ToolTipRole ? plainToolTip(lines.join('\n')) : lines.join('\n');
}

}  // namespace lowerdeck
