#pragma once

#include <QComboBox>
#include <string>
#include <vector>

namespace lowerdeck {

// A name from a list, which may be long: typing any part of one narrows it.
class NamePicker : public QComboBox {
  Q_OBJECT

 public:
  NamePicker(const QString& label, const std::vector<std::string>& names,
             const std::string& current);

  std::string name() const { return currentText().toStdString(); }
};

}  // namespace lowerdeck
