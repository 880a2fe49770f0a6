#include "ui/panels/compare/sample_list.h"

#include <QListView>
#include <QPainter>
#include <QPainterPath>

#include <QScopedValueRollback>
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr int kPictureSide = 48;

void paintThumbnail(QPainter& painter, const QRect& frame, const QImage& image) {
  QPainterPath outline;
  outline.addRoundedRect(frame, 4, 4);
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  painter.fillPath(outline, theme::kGrid());
  painter.setClipPath(outline);
  QRect target({}, image.size().scaled(frame.size(), Qt::KeepAspectRatio));
  target.moveCenter(frame.center());
  if (!image.isNull()) painter.drawImage(target, image);
  painter.restore();
}

class SampleDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                 const QModelIndex& /*index*/) const override {
    return {kPictureSide, kPictureSide + 10};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, theme::kSelection);
    const QRect frame(option.rect.topLeft() + QPoint(theme::kMargin, 5),
                      QSize(kPictureSide, kPictureSide));
    paintThumbnail(*painter, frame, index.data(Qt::DecorationRole).value<QImage>());

    const bool isHarmed = index.data(SampleListModel::kHarmedRole).toBool();
    const QString answer = index.data(SampleListModel::kAnswerRole).toString();
    const int left = frame.right() + 10;
    QRect line(left, frame.center().y() - (answer.isEmpty() ? 8 : 17),
               option.rect.right() - left - 6, 18);
    const auto write = [&](const QString& text, const QColor& color) {
      painter->setPen(color);
      painter->drawText(line, Qt::AlignVCenter | Qt::TextSingleLine,
                        option.fontMetrics.elidedText(text, Qt::ElideMiddle, line.width()));
      line.translate(0, line.height());
    };
    write(index.data().toString(), theme::kText);
    write(answer, isHarmed ? theme::kBad : theme::kMuted);
  }
};

}  // namespace

SampleList::SampleList(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      model_(new SampleListModel(document.jobs(), this)),
      order_(new ChoiceBox<SampleListModel::Order>(
          "Order of samples", {{"worst first", SampleListModel::Order::WorstFirst},
                               {"in order", SampleListModel::Order::ByName}})),
      view_(new QListView) {
  view_->setAccessibleName("Sample list");
  view_->setModel(model_);
  setFocusProxy(view_);
  view_->setItemDelegate(new SampleDelegate(view_));
  view_->setUniformItemSizes(true);
  view_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  auto* header = new SectionHeader("Samples");
  order_->hugCurrentEntry();
  header->addControl(order_);
  fillWith(*this, stackOf({header, view_}));
  auto* waiting = new EmptyState("Listed once all are compared");
  fillWith(*view_->viewport(), waiting);

  connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex& row) {
            if (!isMarking_ && row.isValid()) document_.chooseSample(model_->sampleAt(row.row()));
          });
  connect(view_, &QListView::clicked, this, &SampleList::clicked);
  connect(order_, &QComboBox::currentIndexChanged, this, &SampleList::fill);
  connect(&document, &Document::sampleChanged, this, &SampleList::markCurrent);
  for (const auto signal : {&Document::opened, &Document::evaluationChanged}) {
    connect(&document, signal, this, [this, waiting] {
      evaluation_ = document_.evaluation();
      waiting->setVisible(!evaluation_);
      fill();
    });
  }
}

void SampleList::fill() {
  const QScopedValueRollback marking(isMarking_, true);
  model_->setSamples(evaluation_, order_->value());
  markCurrent();
}

void SampleList::markCurrent() {
  const QScopedValueRollback marking(isMarking_, true);
  view_->setCurrentIndex(model_->indexOf(document_.sample()));
  view_->scrollTo(view_->currentIndex());
}

}  // namespace lowerdeck
