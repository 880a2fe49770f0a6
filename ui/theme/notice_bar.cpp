#include "ui/theme/notice_bar.h"

#include <QHBoxLayout>
#include <QPushButton>
#include <utility>

#include "ui/theme/labels.h"

namespace lowerdeck {

NoticeBar::NoticeBar(const QString& name, QWidget* parent)
    : QFrame(parent), row_(new QHBoxLayout(this)), mark_(new PlainLabel), text_(new PlainLabel) {
  setAccessibleName(name);
  text_->setWordWrap(true);
  text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  row_->setContentsMargins(theme::kMargin, 5, theme::kMargin, 5);
  row_->setSpacing(8);
  row_->addWidget(mark_);
  row_->addWidget(text_, 1);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  hide();
}

QString NoticeBar::text() const { return isHidden() ? QString() : text_->text(); }

void NoticeBar::say(const QString& mark, theme::Color color, const QString& text) {
  // One of them may be in the middle of its click.
  for (QPushButton* button : std::exchange(buttons_, {})) {
    button->hide();
    button->deleteLater();
  }

  mark_->setText(mark);
  mark_->setColor(color);
  text_->setText(text.size() > kMostCharacters ? text.left(kMostCharacters) + "…" : text);
  show();
}

void NoticeBar::offer(const QString& text, const std::function<void()>& action) {
  QPushButton* button = buttons_.emplace_back(new QPushButton(text));
  row_->addWidget(button);
  button->show();
  connect(button, &QPushButton::clicked, this, action);
}

void NoticeBar::offerHiding(const QString& text) {
  offer(text, [this] { hide(); });
}

}  // namespace lowerdeck
