#include <QHeaderView>
#include <QLineEdit>
#include <QMouseEvent>
#include <QTreeWidget>
#include <algorithm>
#include <array>
#include <map>

#include "core/edit/names.h"
#include "core/edit/source_places.h"
#include "ui/panels/edit/forms.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

// A row for each tensor, with a box that makes it an input and one that makes it an output.
class CutTable : public QTreeWidget {
 public:
  enum Column { Input, Output, Name, Producer, Type };

  CutTable(const Graph& graph, const Timeline& timeline, const ValueIds& inputs,
           const ValueIds& outputs) {
    setAccessibleName("Tensors");
    setHeaderLabels({"Input", "Output", "Tensor", "From", "Shape"});
    theme::makeFlat(*this);
    setSelectionBehavior(SelectItems);
    setAllColumnsShowFocus(false);
    setMinimumHeight(13 * theme::kRowHeight);
    header()->setSectionResizeMode(Name, QHeaderView::Stretch);
    for (const auto& [column, width] :
         {std::pair(Input, 58), {Output, 68}, {Producer, 150}, {Type, 130}}) {
      setColumnWidth(column, width);
    }
    for (const Node* node : graph.executionOrder()) {
      for (const ValueId id : node->outputs) {
        const bool isComputed = !node->reads().empty() || graph.isOutput(id);
        if (id != ValueId::None && isComputed) addTensor(graph, timeline, *node, id);
      }
    }
    connect(this, &QTreeWidget::itemChanged, this, &CutTable::follow);
    for (const auto& [column, ids] : {std::pair(Input, inputs), std::pair(Output, outputs)}) {
      for (const ValueId id : ids) {
        if (rows_.contains(id)) rows_[id]->setCheckState(column, Qt::Checked);
      }
    }
  }

  // In the order in which they were ticked.
  const std::vector<std::string>& ticked(Column column) const { return ticked_.at(column); }

  // Ticking an output then unticks those of the graph's own that depend on it.
  void endAtTickedOutputs(const Graph& graph) {
    connect(this, &QTreeWidget::itemChanged, this,
            [this, graph](const QTreeWidgetItem* row, int column) {
              if (column != Output || row->checkState(Output) != Qt::Checked) return;
              const auto ticked =
                  std::ranges::find(rows_, row, &decltype(rows_)::value_type::second);
              const ValueIds kept = outputsWhenCutAt(graph, ticked->first);
              for (const Port& port : graph.outputs()) {
                if (std::ranges::count(kept, port.value) > 0 || !rows_.contains(port.value))
                  continue;
                rows_[port.value]->setCheckState(Output, Qt::Unchecked);
              }
            });
  }

  void goTo(ValueId id, Column column) {
    if (!rows_.contains(id)) return;
    setCurrentItem(rows_[id], column);
    QTimer::singleShot(0, this, [this] { scrollToItem(currentItem(), PositionAtCenter); });
  }

  void filter(const QString& words) {
    for (const auto& [id, row] : rows_) {
      row->setHidden(!row->text(Name).contains(words, Qt::CaseInsensitive) &&
                     !row->text(Producer).contains(words, Qt::CaseInsensitive));
    }
  }

 protected:
  // All of a cell ticks its box.
  void mousePressEvent(QMouseEvent* event) override {
    const QModelIndex cell = indexAt(event->pos());
    if (!cell.isValid() || cell.column() > Output) return QTreeWidget::mousePressEvent(event);
    setCurrentIndex(cell);
    const bool isTicked = currentItem()->checkState(cell.column()) == Qt::Checked;
    currentItem()->setCheckState(cell.column(), isTicked ? Qt::Unchecked : Qt::Checked);
  }
  void mouseReleaseEvent(QMouseEvent* /*event*/) override {}

 private:
  void addTensor(const Graph& graph, const Timeline& timeline, const Node& node, ValueId id) {
    // Behind a computed Reshape, shapes are known only once Tidy has folded it.
    const Value* later = graph.type(id).ranked ? nullptr : timeline.findValue(id);
    const TensorType& type = later ? later->type : graph.type(id);
    auto* row = rows_[id] = new QTreeWidgetItem(
        this, {"", "", qText(tensorName(graph, id)), qText(graph.describe(node).title),
               type.ranked ? qText(shapeText(type.shape)) : "unknown"});
    row->setSizeHint(Name, {0, theme::kRowHeight});
    row->setToolTip(Name, plainToolTip(row->text(Name)));
    for (const Column column : {Input, Output}) row->setCheckState(column, Qt::Unchecked);
  }

  void follow(const QTreeWidgetItem* row, int column) {
    std::vector<std::string>& names = ticked_.at(column);
    const std::string name = row->text(Name).toStdString();
    std::erase(names, name);
    if (row->checkState(column) == Qt::Checked) names.push_back(name);
  }

  std::map<ValueId, QTreeWidgetItem*> rows_;
  std::array<std::vector<std::string>, 2> ticked_;
};

void fillCut(EditDialog& dialog, CutTable::Column end) {
  const Graph& graph = dialog.graph();
  const ValueId at = dialog.site().tensor;
  ValueIds inputs;
  ValueIds outputs;
  std::vector<std::string> oldOutputs;
  for (const Port& port : graph.outputs()) {
    outputs.push_back(port.value);
    oldOutputs.push_back(port.name);
  }
  if (graph.producer(at) && end == CutTable::Output) outputs = outputsWhenCutAt(graph, at);
  if (graph.producer(at) && end == CutTable::Input) inputs = {at};

  dialog.addNote("What leads from the inputs to the ticked outputs is kept. The rest is dropped.");
  auto* filter = new QLineEdit;
  filter->setPlaceholderText("Part of a name or of an operator");
  dialog.addRow("Filter", filter);
  auto* table = new CutTable(graph, dialog.document().timeline(), inputs, outputs);
  dialog.addRow({}, table);
  if (graph.producer(at)) dialog.startAt(table);
  table->goTo(at, end);
  if (end == CutTable::Output) table->endAtTickedOutputs(graph);
  QObject::connect(filter, &QLineEdit::textChanged, table, &CutTable::filter);
  QObject::connect(table, &QTreeWidget::itemChanged, &dialog, &EditDialog::edited);
  dialog.setReader([table, oldOutputs]() -> Result<Edit> {
    edit::Cut edit{table->ticked(CutTable::Input), table->ticked(CutTable::Output)};
    if (edit.outputs.empty()) return fail("Tick an output.");
    if (edit.outputs == oldOutputs) edit.outputs.clear();
    if (edit == edit::Cut()) return fail("Tick the tensors to cut at.");
    return edit;
  });
}

}  // namespace

void fillCutAfter(EditDialog& dialog) { fillCut(dialog, CutTable::Output); }
void fillCutBefore(EditDialog& dialog) { fillCut(dialog, CutTable::Input); }

}  // namespace lowerdeck
