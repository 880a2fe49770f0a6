#pragma once

#include <QAbstractItemView>
#include <QComboBox>
#include <QStandardItemModel>
#include <QStyledItemDelegate>
#include <utility>
#include <vector>

namespace lowerdeck {

// A combo box whose entries stand for values.
template <class T>
class ChoiceBox : public QComboBox {
 public:
  // `name` is what screen readers call it.
  ChoiceBox(const QString& name, const std::vector<std::pair<QString, T>>& choices) {
    setAccessibleName(name);
    setSizeAdjustPolicy(AdjustToContents);
    setItemDelegate(new QStyledItemDelegate(this));  // The default one ignores the style sheet.
    for (const auto& [text, value] : choices) {
      addItem(text);
      values_.push_back(value);
    }
  }

  // As wide as the current entry, not the longest, for a box without a frame.
  void hugCurrentEntry() {
    constexpr int kArrowAndPadding = 36;
    view()->setMinimumWidth(sizeHint().width());
    const auto hug = [this] {
      setFixedWidth(fontMetrics().horizontalAdvance(currentText()) + kArrowAndPadding);
    };
    connect(this, &QComboBox::currentIndexChanged, this, hug);
    hug();
  }

  T value() const { return values_.at(currentIndex()); }
  void setValue(const T& value) {
    const auto found = std::find(values_.begin(), values_.end(), value);
    if (found != values_.end()) setCurrentIndex(static_cast<int>(found - values_.begin()));
  }
  void setEnabledAt(const T& value, bool enabled) {
    const auto row = std::find(values_.begin(), values_.end(), value) - values_.begin();
    static_cast<QStandardItemModel*>(model())->item(static_cast<int>(row))->setEnabled(enabled);
  }

 private:
  std::vector<T> values_;
};

}  // namespace lowerdeck
