#include "ui/shell/path_field.h"

#include <QHBoxLayout>
#include <QLineEdit>
#include <QPushButton>

#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {

PathField::PathField(const QString& name, const std::filesystem::path& path,
                     const QString& placeholder, QWidget* parent)
    : QWidget(parent),
      row_(new QHBoxLayout),
      path_(new QLineEdit(qText(path.string()))),
      status_(new PlainLabel) {
  path_->setAccessibleName(name);
  path_->setPlaceholderText(placeholder);
  status_->setAccessibleName(name + " status");
  status_->setWordWrap(true);
  status_->hide();
  row_->addWidget(path_);
  row_->setSpacing(6);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  layout->addLayout(row_);
  layout->addWidget(status_);
  connect(path_, &QLineEdit::textChanged, this, &PathField::changed);
}

void PathField::addBrowseButton(const QString& text, QFileDialog::FileMode mode,
                                const QString& filter) {
  auto* button = new QPushButton(text);
  button->setAutoDefault(false);
  row_->addWidget(button);
  connect(button, &QPushButton::clicked, this, [this, mode, filter] {
    auto* dialog = new QFileDialog(this, path_->accessibleName(),
                                   qText(path().parent_path().string()), filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    connect(dialog, &QFileDialog::fileSelected, path_, &QLineEdit::setText);
    dialog->open();
  });
}

std::filesystem::path PathField::path() const {
  QString text = path_->text().trimmed();
  if (text.startsWith("~/")) text.replace(0, 1, QDir::homePath());
  return text.isEmpty() ? std::filesystem::path() : std::filesystem::absolute(text.toStdString());
}

void PathField::setStatus(const QString& text, bool isError) {
  // The path stands above already, and has no place to break a line.
  const QString own = qText(path().string());
  status_->setText(own.isEmpty() ? text : QString(text).remove(own + ": ").remove(own + '/'));
  status_->setMinimumHeight(0);
  status_->setMinimumHeight(std::max(status_->heightForWidth(std::max(width(), 400)), 0));
  status_->setColor(isError ? theme::kBad : theme::kMuted);
  status_->setVisible(!text.isEmpty());
}

}  // namespace lowerdeck
