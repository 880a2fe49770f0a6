#include "ui/shell/messages.h"

#include <QMessageBox>

#include "ui/theme/text.h"
#include "ui/theme/wording.h"

namespace lowerdeck {
namespace {

// More than this could push the buttons off the screen.
constexpr int kMostMessageLines = 12;

}  // namespace

void showMessage(QWidget* window, const QString& title, const QString& message) {
  const QString text = windowText(message.toStdString());
  const QString start = text.section('\n', 0, kMostMessageLines - 1);
  const bool cut = start.size() < text.size();
  auto* box = new QMessageBox(QMessageBox::NoIcon, title,
                              title + "\n\n" + start + (cut ? "\n…" : ""), QMessageBox::Ok, window);
  if (cut) box->setDetailedText(text);
  box->setTextFormat(Qt::PlainText);
  box->setTextInteractionFlags(Qt::TextSelectableByMouse);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

void showList(QWidget* window, const QString& title, const std::vector<std::string>& items) {
  QStringList lines;
  for (const std::string& item : items) lines << "• " + qText(item);
  showMessage(window, title, lines.join('\n'));
}

}  // namespace lowerdeck
