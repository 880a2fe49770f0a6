#include "ui/shell/desktop/manual.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDialog>
#include <QFileInfo>
#include <QPushButton>
#include <QScreen>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace lowerdeck {
namespace {

// The pictures of the window are wider than a page.
class ManualPages : public QTextBrowser {
 public:
  QVariant loadResource(int type, const QUrl& name) override {
    constexpr int kWidest = 820;
    QVariant resource = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return resource;
    const QImage image = QImage::fromData(resource.toByteArray());
    return image.width() > kWidest ? image.scaledToWidth(kWidest, Qt::SmoothTransformation) : image;
  }

 protected:
  // Qt sets Markdown without any room between its parts.
  void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override {
    QTextBrowser::doSetSource(name, type);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      QTextCursor cursor(block);
      QTextBlockFormat format = block.blockFormat();
      if (QTextTable* table = cursor.currentTable()) {
        QTextTableFormat cells = table->format();
        cells.setCellPadding(4);
        cells.setBorderCollapse(true);
        if (cells != table->format()) table->setFormat(cells);
      } else if (!format.hasProperty(QTextFormat::BlockCodeLanguage)) {
        format.setTopMargin(format.headingLevel() > 0 ? 20 : block.textList() ? 3 : 8);
        format.setBottomMargin(block.textList() ? 3 : 8);
        cursor.setBlockFormat(format);
      }
    }
    if (name.hasFragment()) scrollToAnchor(name.fragment());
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
