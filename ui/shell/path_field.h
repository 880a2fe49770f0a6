#pragma once

#include <QFileDialog>
#include <QWidget>
#include <filesystem>

class QHBoxLayout;
class QLineEdit;

namespace lowerdeck {

class PlainLabel;

// A path that can be typed or browsed for, with a line below it that says what was found there.
class PathField : public QWidget {
  Q_OBJECT

 public:
  PathField(const QString& name, const std::filesystem::path& path, const QString& placeholder,
            QWidget* parent = nullptr);

  void addBrowseButton(const QString& text, QFileDialog::FileMode mode, const QString& filter = {});

  // Absolute, or empty.
  std::filesystem::path path() const;
  void setStatus(const QString& text, bool isError);

 signals:
  void changed();

 private:
  QHBoxLayout* row_;
  QLineEdit* path_;
  PlainLabel* status_;
};

}  // namespace lowerdeck
