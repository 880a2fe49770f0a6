#include "ui/panels/steps/scale_section.h"

#include <QComboBox>
#include <QStyledItemDelegate>

#include "core/tensor/blocks.h"
#include "ui/panels/tensor/element_table.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

ScaleSection::ScaleSection(QWidget* parent)
    : QWidget(parent),
      header_(new SectionHeader("Scales")),
      chooser_(new QComboBox),
      table_(new ElementTable) {
  header_->addControl(chooser_);
  chooser_->setItemDelegate(new QStyledItemDelegate(chooser_));
  chooser_->setAccessibleName("Part of the scales");
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  table_->setAccessibleName("Scales");
  table_->setToolTip(
      "A row for each channel, and a column for each block.\nreal = scale × (code − zero point) + "
      "offset");
  fillWith(*this, stackOf({header_, table_}));
  connect(chooser_, &QComboBox::activated, this, &ScaleSection::showPart);
  hide();
}

void ScaleSection::setType(const TensorType& type) {
  setVisible(type.quant && type.quant->scales.size() > 1);
  if (isHidden()) return;
  const QuantParams& quant = *type.quant;
  const int64_t count = std::ssize(quant.scales);
  const int64_t rows = quant.inBlocks() ? gridOf(type.shape, quant.block).front() : 1;
  const Shape shape = rows > 1 ? Shape{rows, count / rows} : Shape{count, 1};
  const bool hasOffsets = !quant.offsets.empty();
  parts_ = {Tensor::of(shape, quant.scales),
            hasOffsets ? Tensor::of(shape, quant.offsets) : Tensor::of(shape, quant.zeroPoints)};
  const int chosen = std::max(chooser_->currentIndex(), 0);
  chooser_->clear();
  chooser_->addItems({"scales", hasOffsets ? "offsets" : "zero points"});
  chooser_->setCurrentIndex(chosen);
  header_->setNote(qText(scalesText(quant)));
  showPart(chosen);
}

void ScaleSection::showPart(int index) {
  constexpr int kScaleRows = 6;
  table_->elements().setSlice(TensorSlice::whole(parts_.at(index)),
                              TensorTableModel::Numbers::Stored, std::nullopt);
  table_->fitRows(kScaleRows);
}

}  // namespace lowerdeck
