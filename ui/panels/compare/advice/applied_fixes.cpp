#include "ui/panels/compare/advice/applied_fixes.h"

#include <QPushButton>
#include <QShortcut>

#include "core/advise/fixes/fix_effect.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

AppliedFixes::AppliedFixes(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader("Applied fixes")),
      table_(new TextTable({""}, TextTable::Height::Scroll)),
      remove_(new QPushButton("Remove")) {
  table_->setAccessibleName("Applied fixes");
  table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  header_->addControl(remove_);
  fillWith(*this, stackOf({header_, table_}));
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  hide();

  auto* key = new QShortcut(QKeySequence::Delete, table_, nullptr, nullptr, Qt::WidgetShortcut);
  connect(key, &QShortcut::activated, this, &AppliedFixes::removeSelected);
  connect(remove_, &QPushButton::clicked, this, &AppliedFixes::removeSelected);
  connect(table_, &QTreeWidget::itemSelectionChanged, this,
          [this] { remove_->setEnabled(!table_->selectedItems().isEmpty()); });
  connect(&document, &Document::recipeChanged, this, &AppliedFixes::showRecipe);
}

void AppliedFixes::showRecipe() {
  constexpr int kMostRows = 4;
  fixes_ = appliedFixes(document_.recipe());
  const auto count = static_cast<int>(fixes_.size());
  table_->clear();
  for (const Fix& fix : fixes_) table_->addRow({qText(titleOf(fix))});
  table_->setFixedHeight(std::min(count, kMostRows) * theme::kRowHeight + theme::kMargin / 2);
  header_->setNote(integerText(count));
  remove_->setEnabled(false);
  setVisible(count > 0);
}

void AppliedFixes::removeSelected() {
  Recipe recipe = document_.recipe();
  for (QTreeWidgetItem* row : table_->selectedItems()) {
    recipe = withoutFix(std::move(recipe), fixes_.at(table_->indexOfTopLevelItem(row)));
  }
  document_.setRecipe(std::move(recipe));
}

}  // namespace lowerdeck
