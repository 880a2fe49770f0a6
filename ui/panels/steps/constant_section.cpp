#include "ui/panels/steps/constant_section.h"

#include <QComboBox>
#include <QStyledItemDelegate>

#include "ui/models/tensor_facts.h"
#include "ui/panels/steps/constant_digest.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/node_tensors.h"
#include "ui/panels/steps/scale_section.h"
#include "ui/panels/tensor/element_table.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

struct LoadedConstant {
  std::optional<Facts> before;
  Facts after;
  Facts change;
  TensorPair elements;
};

Result<LoadedConstant> loadConstant(const TensorSubject& constant, const Task& task) {
  LoadedConstant loaded{.elements = TRY(loadTensors(constant, 0, task))};
  const TensorSlice& after = loaded.elements.after;
  loaded.after = tensorFactsOf(after, TRY(profileOf(after, 1, task)));
  if (constant.before) loaded.before = statisticsOf(constant.before->value);
  if (loaded.elements.linesUp())
    loaded.change = changeFactsOf(after, TRY(changeBetween(*loaded.elements.before, after, task)));
  return loaded;
}

bool isSameSubject(const TensorSubject& a, const TensorSubject& b) {
  const auto earlier = [](const TensorSubject& subject) {
    return subject.before ? &subject.before->value : nullptr;
  };
  return isSameConstant(&a.after.value, &b.after.value) && isSameConstant(earlier(a), earlier(b)) &&
         a.transposes == b.transposes;
}

}  // namespace

ConstantSection::ConstantSection(JobRunner& jobs, QWidget* parent)
    : QWidget(parent),
      header_(new SectionHeader("Constants")),
      chooser_(new QComboBox),
      statistics_(new FactTable("Statistics")),
      change_(new FactTable("Change")),
      table_(new ElementTable),
      scales_(new ScaleSection),
      lane_(jobs) {
  header_->addControl(chooser_);
  // Qt leaves a default delegate behind at each switch of the theme.
  chooser_->setItemDelegate(new QStyledItemDelegate(chooser_));
  chooser_->setAccessibleName("Constant");
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  fillWith(*this, stackOf({header_, statistics_, change_, table_, scales_}));
  connect(chooser_, &QComboBox::activated, this, &ConstantSection::load);
  connect(table_, &ElementTable::activated, this,
          [this] { emit openRequested(chooser_->currentText()); });
}

void ConstantSection::inspect(const InspectedNode& inspected) {
  if (constantsOf(inspected.shown).empty()) return clear();
  constants_ = tensorsOf(inspected);
  std::erase_if(constants_, [](const TensorSubject& tensor) { return !tensor.isConstant(); });
  if (constants_.empty()) return clear();
  show();
  const QString chosen = chooser_->currentText();
  chooser_->clear();
  for (const TensorSubject& constant : constants_) chooser_->addItem(constant.name);
  chooser_->setCurrentText(chosen);
  load(chooser_->currentIndex());
}

void ConstantSection::clear() {
  hide();
  lane_.drop();
  constants_.clear();
  shown_.reset();
  table_->elements().setSlice({}, TensorTableModel::Numbers::Stored, std::nullopt);
}

void ConstantSection::load(int index) {
  constexpr int kElementRows = 8;
  const bool isShown = shown_ && isSameSubject(*shown_, constants_.at(index));
  shown_ = constants_.at(index);
  if (isShown) return;
  header_->setNote("Loading…");
  scales_->setType(shown_->after.value.type);
  lane_.start(
      [constant = constants_.at(index)](const Task& task) { return loadConstant(constant, task); },
      [this](const Result<LoadedConstant>& result) {
        const LoadedConstant loaded =
            result ? *result : LoadedConstant{.after = {{"error", qText(result.error().message)}}};
        header_->setNote({});
        statistics_->showFacts(loaded.before, loaded.after);
        change_->showFacts({}, loaded.change);
        change_->setVisible(!loaded.change.empty());
        const TensorPair& elements = loaded.elements;
        table_->elements().setSlice(elements.after, TensorTableModel::Numbers::Stored,
                                    elements.linesUp() ? elements.before : std::nullopt);
        table_->fitRows(kElementRows);
      });
}

}  // namespace lowerdeck
