#pragma once

#include <optional>

#include "ui/models/node_facts.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {

// Named values in one column, or before and after in two with the differences picked out.
class FactTable : public TextTable {
  Q_OBJECT

 public:
  explicit FactTable(const QString& name, QWidget* parent = nullptr);

  // It has one column unless `before` differs. `absent` stands for a fact that only one side has.
  void showFacts(const std::optional<Facts>& before, const Facts& after,
                 const QString& absent = "—");

  bool differsAt(int row) const;

 protected:
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void addFact(const Fact* before, const Fact* after, const QString& absent);
  void shareWidth();
};

}  // namespace lowerdeck
