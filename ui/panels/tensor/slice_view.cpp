#include "ui/panels/tensor/slice_view.h"

#include <QBoxLayout>

#include "core/base/text.h"
#include "ui/models/tensor_facts.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/scrolling_column.h"
#include "ui/panels/tensor/element_table.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/map_plot.h"
#include "ui/theme/divider.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

Result<SliceDigest> digestOf(TensorSlice slice, std::optional<TensorSlice> before,
                             const Task& task) {
  constexpr int64_t kBins = 64;
  constexpr int64_t kMapSide = 192;  // Each cell gets a pixel at least.
  SliceDigest digest{std::move(slice), std::move(before)};
  digest.profile = TRY(profileOf(digest.slice, kBins, task));
  digest.overview = TRY(overviewOf(digest.slice, kMapSide, task));
  digest.facts = tensorFactsOf(digest.slice, digest.profile);
  if (digest.before) {
    const TensorChange change = TRY(changeBetween(*digest.before, digest.slice, task));
    std::ranges::copy(changeFactsOf(digest.slice, change), std::back_inserter(digest.facts));
  }
  return digest;
}

SliceView::SliceView(QWidget* parent)
    : QWidget(parent),
      statistics_(new FactTable("Statistics")),
      histogram_(new BarPlot),
      mapHeader_(new SectionHeader("Heat map")),
      map_(new MapPlot(MapPlot::Colors::Diverging, {})),
      tableHeader_(new SectionHeader("Values")),
      table_(new ElementTable) {
  histogram_->setAccessibleName("Histogram");
  map_->setAccessibleName("Heat map");
  QWidget* facts = stackOf({new SectionHeader("Statistics"), scrollingColumnOf({statistics_})});
  facts->setFixedWidth(270);
  QWidget* pictures = stackOf(
      {facts, dividerOf(Qt::Vertical), stackOf({new SectionHeader("Histogram"), histogram_}),
       dividerOf(Qt::Vertical), stackOf({mapHeader_, map_})},
      Qt::Horizontal);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(pictures, 3);
  column->addWidget(tableHeader_);
  column->addWidget(table_, 2);
  connect(map_, &MapPlot::clicked, this, &SliceView::findInTable);
}

void SliceView::setDigest(SliceDigest digest) {
  digest_ = std::move(digest);
  statistics_->showFacts({}, digest_.facts);
  showHistogram();
  showMap();
  showTable();
}

void SliceView::showHistogram() {
  const TensorProfile& profile = digest_.profile;
  const auto describe = [&profile](int bin) {
    const double width = (profile.high - profile.low) / static_cast<double>(profile.counts.size());
    return qText(countText(profile.counts[bin], "value")) + '\n' +
           numberText(profile.low + bin * width) + " … " +
           numberText(profile.low + (bin + 1) * width);
  };
  histogram_->setData({.bars = {profile.counts.begin(), profile.counts.end()},
                       .axis = ValueAxis::Log,
                       .caption = "value (counts on a log axis)",
                       .hoverText = describe,
                       .span = Interval{profile.low, profile.high},
                       .headings = {"count"}});
}

void SliceView::showMap() {
  const TensorOverview& overview = digest_.overview;
  const Summary& summary = digest_.profile.summary;
  const double reach =
      summary.finite > 0 && summary.largestMagnitude() > 0 ? summary.largestMagnitude() : 1;
  const bool pooled = std::ssize(overview.values) < digest_.slice.rows() * digest_.slice.columns();
  mapHeader_->setNote(pooled ? "largest |value| of each block" : "");
  map_->setMarked(-1);
  map_->setData({static_cast<int>(overview.rows), static_cast<int>(overview.columns),
                 overview.values, -reach, reach, [this](int cell) {
                   const int64_t element = digest_.overview.elements[cell];
                   return numberText(digest_.slice.reals(element, 1)[0]) + "\n[" +
                          qText(listText(digest_.slice.indexOf(element))) + ']';
                 }});
}

void SliceView::showTable() {
  const TensorSlice& slice = digest_.slice;
  table_->elements().setSlice(slice, TensorTableModel::Numbers::Real, digest_.before);
  QStringList notes;
  if (!isNumeric(slice.elements.element())) notes << "only numbers can be shown";
  if (slice.rows() > 1) notes << QString("axis %1 runs down").arg(slice.downAxis());
  if (std::max(slice.rows(), slice.columns()) > TensorTableModel::kMostSections) {
    notes << "the first " + integerText(TensorTableModel::kMostSections) +
                 " rows and columns; slice to see the others";
  }
  if (digest_.before) notes << "changed values are bold";
  tableHeader_->setNote(notes.join(" · "));
}

void SliceView::findInTable(int cell) {
  const int64_t element = digest_.overview.elements[cell];
  const auto section = [](int64_t index) {
    return static_cast<int>(std::min(index, TensorTableModel::kMostSections));
  };
  const int64_t columns = digest_.slice.columns();
  map_->setMarked(cell);
  table_->setCurrentIndex(
      table_->elements().index(section(element / columns), section(element % columns)));
}

}  // namespace lowerdeck
