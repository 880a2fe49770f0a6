#pragma once

#include <optional>
#include <vector>

#include "ui/models/node_facts.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {

// Named values in one column, or before and after in two with the differences picked out. A row
// that is too long for the columns leaves them, so that no difference is cut away.
class FactTable : public TextTable {
  Q_OBJECT

 public:
  explicit FactTable(const QString& name, QWidget* parent = nullptr);

  // It has one column unless `before` differs. `absent` stands for a fact that only one side has.
  void showFacts(const std::optional<Facts>& before, const Facts& after,
                 const QString& absent = "—");

  bool differsAt(int row) const;

  QSize sizeHint() const override;

 protected:
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
  void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  enum class Form {
    OneValue,  // name         value
    Columns,   // name  before after
    Arrow,     // name before → after
    TwoLines,  // The same, with the values below the name.
  };

  struct Line {
    int nameWidth = 0;
    int beforeWidth = 0;
    int afterWidth = 0;
    Form form = Form::OneValue;
  };

  void addFact(const Fact* before, const Fact* after, const QString& absent);
  Form formOf(int row, int room) const;
  void arrange();

  std::vector<Line> lines_;  // One for each row.
  int afterColumnWidth_ = 0;
  int rowsHeight_ = 0;
};

}  // namespace lowerdeck
