#include "ui/panels/layers/layer_list.h"

#include <numeric>

#include "core/tensor/statistics.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kPoorSqnrDb = 20;  // The error is a tenth of the signal.

void addLayerRow(TextTable& table, const LayerRow& layer) {
  const bool poor = layer.sqnrDb && *layer.sqnrDb < kPoorSqnrDb;
  const QString error = layer.sqnrDb ? (poor ? "▲ " : "") + decibelText(*layer.sqnrDb) : QString();
  QTreeWidgetItem* row = table.addRow({layer.name, error});
  row->setToolTip(0, plainToolTip(layer.name + '\n' + layer.title));
  row->setToolTip(1,
                  "Signal to noise ratio of this layer alone, given float inputs, over all "
                  "samples. Lower is worse.");
  if (poor) TextTable::setColor(*row, 1, theme::kBad);
}

}  // namespace

LayerList::LayerList(Document& document, Order order, QWidget* parent)
    : QWidget(parent),
      document_(document),
      order_(new ChoiceBox<Order>(
          "Order of layers", {{"in order", Order::Execution}, {"worst first", Order::WorstFirst}})),
      table_(new TextTable({"", ""}, TextTable::Height::Scroll)) {
  order_->setValue(order);
  table_->setAccessibleName("Layers");
  setFocusProxy(table_);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  auto* header = new SectionHeader("Layers", "own SQNR");
  order_->hugCurrentEntry();
  header->addControl(order_);
  fillWith(*this, stackOf({header, table_}));

  const auto choose = [this](QTreeWidgetItem* row) {
    if (row) document_.select(layers_[shown_[table_->indexOfTopLevelItem(row)]].node);
  };
  connect(table_, &QTreeWidget::currentItemChanged, this, choose);
  connect(table_, &QTreeWidget::itemClicked, this, choose);
  connect(table_, &QTreeWidget::itemClicked, this, &LayerList::clicked);
  connect(order_, &QComboBox::currentIndexChanged, this, &LayerList::fill);
  connect(&document, &Document::selectionChanged, this, [this] {
    const int selected = selectedLayer();
    if (selected < 0 || selected == current_) return;
    current_ = selected;
    markCurrent();
    emit currentChanged();
  });
}

void LayerList::setLayers(std::vector<LayerRow> layers, int fallback) {
  layers_ = std::move(layers);
  const int selected = selectedLayer();
  current_ = layers_.empty() ? -1 : selected >= 0 ? selected : fallback;
  fill();
  emit currentChanged();
}

int LayerList::selectedLayer() const {
  if (layers_.empty()) return -1;
  for (const NodeId node : document_.selectedIn(document_.timeline().result())) {
    const auto found = std::ranges::find(layers_, node, &LayerRow::node);
    if (found != layers_.end()) return static_cast<int>(found - layers_.begin());
  }
  return -1;
}

void LayerList::showEvent(QShowEvent* /*event*/) {
  if (!isFilled_) fill();
}

// Thousands of rows take longer than a frame, so they wait until they can be seen.
void LayerList::fill() {
  isFilled_ = isVisible();
  shown_.resize(isFilled_ ? layers_.size() : 0);
  std::iota(shown_.begin(), shown_.end(), 0);
  if (order_->value() == Order::WorstFirst) {
    std::ranges::stable_sort(shown_, {}, [this](int layer) {
      return layers_[layer].sqnrDb.value_or(Difference::kMaxSqnrDb);
    });
  }
  const QSignalBlocker quiet(table_);
  table_->clear();
  for (const int layer : shown_) addLayerRow(*table_, layers_[layer]);
  markCurrent();
}

void LayerList::markCurrent() {
  const QSignalBlocker quiet(table_);
  const auto row = std::ranges::find(shown_, current_) - shown_.begin();
  table_->setCurrentItem(table_->topLevelItem(static_cast<int>(row)));
}

}  // namespace lowerdeck
