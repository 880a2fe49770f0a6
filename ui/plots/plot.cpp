#include "ui/plots/plot.h"

#include <qcustomplot.h>

#include <QApplication>
#include <QBuffer>
#include <QLabel>
#include <QPdfWriter>
#include <QVBoxLayout>

#include "ui/plots/axis_style.h"
#include "ui/plots/view_export.h"
#include "ui/theme/keyboard.h"

namespace lowerdeck {

Plot::Plot(QWidget* parent)
    : QWidget(parent), plot_(new QCustomPlot(this)), readout_(new QLabel(this)) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(plot_);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);

  setFocusPolicy(Qt::TabFocus);
  plot_->setMinimumSize(40, 24);
  plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  plot_->setFocusPolicy(Qt::NoFocus);
  plot_->installEventFilter(this);
  // Or each replot paints all that is pending in the window, once more for every plot.
  plot_->setPlottingHint(QCP::phImmediateRefresh, false);
  styleFrame();
  theme::onChange(this, [this] { styleFrame(); });

  readout_->setTextFormat(Qt::RichText);
  readout_->setAttribute(Qt::WA_TransparentForMouseEvents);
  readout_->setObjectName("readout");  // For the style sheet.
  readout_->hide();
  addExportAction(*this, {"png", "pdf", "csv"},
                  [this](const QString& format) { return contentsAs(format); });
  // QCustomPlot hands no mouse event on to its parent.
  plot_->addActions(actions());
  plot_->setContextMenuPolicy(contextMenuPolicy());
}

void Plot::styleFrame() {
  plot_->setBackground(theme::kPanel());
  styleAxis(*plot_->xAxis);
  styleAxis(*plot_->yAxis);
}

QByteArray Plot::contentsAs(const QString& format) const {
  if (format == "csv") return csv().toUtf8();
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  if (format == "png") {
    plot_->toPixmap(0, 0, /*scale=*/2).save(&file, "png");
    return file.data();
  }
  QPdfWriter pdf(&file);
  pdf.setTitle(accessibleName());
  pdf.setResolution(72);  // One point for each pixel.
  pdf.setPageSize(QPageSize(plot_->size(), QPageSize::Point, {}, QPageSize::ExactMatch));
  pdf.setPageMargins({});
  QCPPainter painter(&pdf);
  painter.setMode(QCPPainter::pmVectorized);
  plot_->toPainter(&painter);
  painter.end();
  return file.data();
}

void Plot::hideReadout() {
  readoutText_.clear();
  readout_->hide();
}

void Plot::showReadout(QPoint position, const QString& text) {
  readoutText_ = text;
  setAccessibleDescription(text);
  if (readoutText_.isEmpty()) return hideReadout();

  const QString first = readoutText_.section('\n', 0, 0).toHtmlEscaped();
  const QString rest = readoutText_.section('\n', 1).toHtmlEscaped().replace('\n', "<br>");
  readout_->setText(rest.isEmpty() ? first
                                   : QString("%1<br><span style='color: %2'>%3</span>")
                                         .arg(first, theme::kBorder().name(), rest));
  readout_->adjustSize();

  constexpr int kGap = 14;
  const bool fitsRight = position.x() + kGap + readout_->width() <= width();
  const int x = fitsRight ? position.x() + kGap : position.x() - kGap - readout_->width();
  const int y = std::min(position.y() - readout_->height() / 2, height() - readout_->height());
  readout_->move(std::max(x, 0), std::max(y, 0));
  readout_->show();
}

bool Plot::event(QEvent* event) {
  if (claimsMovementKey(*event)) return true;
  if (event->type() == QEvent::FocusOut) hideReadout();
  if (event->type() != QEvent::KeyPress) return QWidget::event(event);
  const auto* press = static_cast<QKeyEvent*>(event);
  const auto is = [press](Qt::Key key) { return press->key() == key ? 1 : 0; };
  const QPoint step(is(Qt::Key_Right) - is(Qt::Key_Left), is(Qt::Key_Down) - is(Qt::Key_Up));
  if (step.isNull()) return QWidget::event(event);
  moveBy(step, press->modifiers());
  return true;
}

bool Plot::eventFilter(QObject* /*watched*/, QEvent* event) {
  const auto position = [event] { return static_cast<QMouseEvent*>(event)->pos(); };
  switch (event->type()) {
    case QEvent::MouseMove:
      showReadout(position(), hoverTextAt(position()));
      break;
    case QEvent::MouseButtonPress:
      pressedAt_ = position();
      break;
    case QEvent::MouseButtonRelease:
      if (static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton &&
          (position() - pressedAt_).manhattanLength() < QApplication::startDragDistance()) {
        clickAt(position());
      }
      break;
    case QEvent::Leave:
    case QEvent::Wheel:
      hideReadout();
      break;
    default:
      break;
  }
  return false;
}

}  // namespace lowerdeck
