#include "ui/panels/steps/lineage_section.h"

#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

LineageSection::LineageSection(const QString& title, Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader(title)),
      table_(new TextTable({"", ""}, TextTable::Height::FitRows)) {
  table_->setAccessibleName(title);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setFocusPolicy(Qt::TabFocus);
  table_->viewport()->setCursor(Qt::PointingHandCursor);
  fillWith(*this, stackOf({header_, table_}));
  connect(table_, &TextTable::clicked, this, &LineageSection::follow);
  connect(table_, &TextTable::activated, this, &LineageSection::follow);
}

void LineageSection::setLinks(std::vector<Link> links) {
  constexpr size_t kMostLinks = 100;
  header_->setNote(links.size() > kMostLinks
                       ? QString("the first %1 of %2").arg(kMostLinks).arg(links.size())
                       : QString());
  links.resize(std::min(links.size(), kMostLinks));
  links_ = std::move(links);
  table_->clear();
  for (const Link& link : links_)
    TextTable::setColor(*table_->addRow({link.text, link.note}), 0, theme::kAccent);
  setVisible(!links_.empty());
}

void LineageSection::setTurns(const std::vector<Turn>& turns) {
  std::vector<Link> links;
  links.reserve(turns.size());
  for (const Turn& turn : turns) {
    links.push_back({qText(turn.text), QString("step %1").arg(turn.step + 1),
                     Cursor::atStep(turn.step), turn.node});
  }
  setLinks(std::move(links));
}

// Later, because going there replaces the rows while the table is still handling the click.
void LineageSection::follow(const QModelIndex& index) {
  QMetaObject::invokeMethod(
      this,
      [this, link = links_.at(index.row()), conversion = document_.conversion()] {
        if (conversion != document_.conversion()) return;
        document_.setCursor(link.cursor);
        document_.select(link.node);
      },
      Qt::QueuedConnection);
}

}  // namespace lowerdeck
