#include "ui/panels/steps/constant_section.h"

#include <QComboBox>
#include <QHeaderView>
#include <QTableView>

#include "ui/panels/steps/fact_table.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr int kElementRowHeight = 20;
constexpr int kElementRows = 8;

struct LoadedConstant {
  std::optional<Facts> before;
  Facts after;
  Tensor elements;
};

}  // namespace

ConstantSection::ConstantSection(JobRunner& jobs, QWidget* parent)
    : QWidget(parent),
      chooser_(new QComboBox),
      statistics_(new FactTable("Statistics")),
      table_(new QTableView),
      lane_(jobs) {
  auto* header = new SectionHeader("Constants");
  header->addControl(chooser_);
  chooser_->setAccessibleName("Constant");
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  table_->setAccessibleName("Values");
  table_->setModel(&elements_);
  table_->setFont(theme::smallFont());
  table_->setFrameShape(QFrame::NoFrame);
  table_->setTabKeyNavigation(false);
  table_->setCornerButtonEnabled(false);
  table_->setShowGrid(false);
  table_->setStyleSheet(
      "QHeaderView { font-size: 11px; }"
      "QHeaderView::section { border: none; height: 14px; padding: 3px 0; }"
      "QHeaderView::up-arrow, QHeaderView::down-arrow { width: 0; height: 0; }"
      "QTableCornerButton::section { border: none; background: transparent; }");
  table_->horizontalHeader()->setDefaultSectionSize(70);
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table_->verticalHeader()->setMinimumSectionSize(kElementRowHeight);
  table_->verticalHeader()->setDefaultSectionSize(kElementRowHeight);
  table_->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table_->verticalHeader()->setMinimumWidth(32);
  fillWith(*this, stackOf({header, statistics_, table_}));
  connect(chooser_, &QComboBox::activated, this, &ConstantSection::load);
}

void ConstantSection::inspect(const InspectedNode& inspected) {
  lane_.drop();
  shown_ = constantsOf(inspected.shown);
  before_ = inspected.before ? constantsOf(*inspected.before) : std::vector<NamedConstant>();
  setVisible(!shown_.empty());
  if (shown_.empty()) return;
  const QString chosen = chooser_->currentText();
  chooser_->clear();
  for (const NamedConstant& constant : shown_) chooser_->addItem(constant.name);
  chooser_->setCurrentText(chosen);
  load(chooser_->currentIndex());
}

void ConstantSection::load(int index) {
  const NamedConstant& shown = shown_.at(index);
  const auto earlier = std::ranges::find(before_, shown.input, &NamedConstant::input);
  std::optional<Value> before;
  if (earlier != before_.end() && earlier->value.constant != shown.value.constant)
    before = earlier->value;
  lane_.start(
      [before, after = shown.value](const Task&) -> Result<LoadedConstant> {
        LoadedConstant loaded{.after = statisticsOf(after)};
        if (before) loaded.before = statisticsOf(*before);
        if (isNumeric(after.type.element)) loaded.elements = after.constant.load();
        return loaded;
      },
      [this](const Result<LoadedConstant>& result) {
        const LoadedConstant loaded =
            result ? *result : LoadedConstant{.after = {{"error", qText(result.error().message)}}};
        statistics_->showFacts(loaded.before, loaded.after);
        elements_.setTensor(loaded.elements);
        // With the heading and the scroll bar.
        table_->setFixedHeight((std::min(elements_.rowCount(), kElementRows) + 2) *
                               kElementRowHeight);
      });
}

}  // namespace lowerdeck
