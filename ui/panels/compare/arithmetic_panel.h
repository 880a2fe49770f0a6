#pragma once

#include <QWidget>

#include "core/base/result.h"

namespace lowerdeck {

class EmptyState;
class SectionHeader;
class TextTable;
struct ArithmeticTrace;

// How the device arrives at one output value, step by step, beside the float layer.
class ArithmeticPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ArithmeticPanel(QWidget* parent = nullptr);

  // `reference` names what the last column holds: "float".
  void showTrace(const QString& title, const Result<ArithmeticTrace>& trace,
                 const QString& reference);

 signals:
  void closed();

 private:
  SectionHeader* header_;
  TextTable* steps_;
  EmptyState* error_;
};

}  // namespace lowerdeck
