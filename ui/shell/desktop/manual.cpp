#include "ui/shell/desktop/manual.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDialog>
#include <QFileInfo>
#include <QPushButton>
#include <QScreen>
#include <QTextBrowser>

namespace lowerdeck {
namespace {

// The pictures of the window are wider than a page.
class ManualPages : public QTextBrowser {
 public:
  QVariant loadResource(int type, const QUrl& name) override {
    constexpr int kWidest = 820;
    const QVariant resource = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return resource;
    const QImage image = QImage::fromData(resource.toByteArray());
    return image.width() > kWidest ? image.scaledToWidth(kWidest, Qt::SmoothTransformation) : image;
  }
};

}  // namespace

void showManual(QWidget* parent) {
  const QString installed =
      QCoreApplication::applicationDirPath() + "/../share/doc/lowerdeck/README.md";
  const QFileInfo start(QFileInfo::exists(installed) ? installed
                                                     : LOWERDECK_RESOURCES "/../README.md");
  auto* dialog = new QDialog(parent);
  dialog->setWindowTitle("Manual");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* pages = new ManualPages;
  pages->setAccessibleName("Manual");
  pages->setOpenExternalLinks(true);
  pages->document()->setDocumentMargin(20);
  pages->setSource(QUrl::fromLocalFile(start.canonicalFilePath()));
  auto* buttons = new QHBoxLayout;
  for (const auto& [text, slot] :
       {std::pair("Back", &QTextBrowser::backward), std::pair("Contents", &QTextBrowser::home)}) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, pages, slot);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  auto* layout = new QVBoxLayout(dialog);
  layout->addLayout(buttons);
  layout->addWidget(pages);
  dialog->resize(QSize(920, 800).boundedTo(dialog->screen()->availableSize() - QSize(40, 70)));
  dialog->show();
}

}  // namespace lowerdeck
