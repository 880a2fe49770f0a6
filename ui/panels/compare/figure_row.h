#pragma once

#include <QWidget>
#include <array>

namespace lowerdeck {

class PlainLabel;
struct Comparison;

// The headline numbers of a comparison. Those that it does not have are left out.
class FigureRow : public QWidget {
  Q_OBJECT

 public:
  explicit FigureRow(QWidget* parent = nullptr);

  // `precision` names the converted model: "int8". Partial figures are grey, and say so.
  void showComparison(const Comparison& comparison, const QString& precision,
                      bool isPartial = false);
  // Greys the figures, and says that they are those of the last recipe.
  void showPending();

 private:
  struct Figure {
    PlainLabel* caption = nullptr;
    PlainLabel* value = nullptr;
    PlainLabel* interval = nullptr;
  };

  std::array<Figure, 5> figures_;
};

}  // namespace lowerdeck
