#include "ui/panels/steps/filter_section.h"

#include "ui/panels/steps/constant_digest.h"
#include "ui/plots/bar_plot.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

FilterSection::FilterSection(JobRunner& jobs, QWidget* parent)
    : QWidget(parent),
      header_(new SectionHeader("Largest |weight| per filter")),
      plot_(new BarPlot),
      lane_(jobs) {
  plot_->setFixedHeight(160);
  plot_->setAccessibleName(header_->title());
  fillWith(*this, stackOf({header_, plot_}));
}

void FilterSection::inspect(const InspectedNode& inspected) {
  const auto after = filtersOf(inspected.shown);
  if (!after) return clear();
  const auto before = inspected.before ? filtersOf(*inspected.before) : std::nullopt;
  const std::array<std::optional<Value>, 2> filters{before.value_or(*after).first, after->first};
  const auto isShown = [&](size_t side) {
    return shown_.at(side) && isSameConstant(&*shown_.at(side), &*filters.at(side));
  };
  if (isShown(0) && isShown(1)) return;
  shown_ = filters;
  show();
  header_->setNote("Loading…");
  lane_.start(
      [inspected](const Task&) -> Result<Magnitudes> {
        Magnitudes magnitudes{.after = largestPerFilter(inspected.shown)};
        if (inspected.before) magnitudes.before = largestPerFilter(*inspected.before);
        if (magnitudes.before.size() != magnitudes.after.size() ||
            magnitudes.before == magnitudes.after) {
          magnitudes.before.clear();
        }
        return magnitudes;
      },
      [this](const Result<Magnitudes>& magnitudes) {
        if (magnitudes) return plot(*magnitudes);
        plot_->setData({});
        header_->setNote(qText(magnitudes.error().message));
      });
}

void FilterSection::clear() {
  hide();
  lane_.drop();
  shown_ = {};
}

void FilterSection::plot(const Magnitudes& magnitudes) {
  const bool compared = !magnitudes.before.empty();
  const auto hoverText = [magnitudes, compared](int filter) {
    QString text = QString("filter %1: %2").arg(filter).arg(numberText(magnitudes.after[filter]));
    return compared ? text + "\nbefore: " + numberText(magnitudes.before[filter]) : text;
  };
  plot_->setData({.bars = magnitudes.after,
                  .dots = magnitudes.before,
                  .caption = compared ? "filter (bars: after, dots: before)" : "filter",
                  .hoverText = hoverText});
  const auto largest = std::ranges::max_element(magnitudes.after);
  plot_->setHighlighted(static_cast<int>(largest - magnitudes.after.begin()));
  const QString was =
      compared ? numberText(std::ranges::max(magnitudes.before), 3) + " → " : QString();
  header_->setNote(was + numberText(*largest, 3));
}

}  // namespace lowerdeck
