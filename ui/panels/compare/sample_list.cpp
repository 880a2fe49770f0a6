#include "ui/panels/compare/sample_list.h"

#include <QListView>
#include <QPainter>
#include <QPainterPath>

#include <QScopedValueRollback>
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

SampleList::SampleList(JobRunner& jobs, QWidget* parent)
    : QWidget(parent),
      model_(new SampleListModel(jobs, this)),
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

  connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          &SampleList::currentChanged);
  connect(view_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this] {
    if (!isFilling_ && current() >= 0) chosen_ = evaluation_->samples.name(current());
  });
  connect(order_, &QComboBox::currentIndexChanged, this, [this] { fill(current()); });
}

void SampleList::setEvaluation(std::shared_ptr<const Evaluation> evaluation) {
  evaluation_ = std::move(evaluation);
  int64_t kept = -1;
  for (int64_t index = 0; evaluation_ && index < evaluation_->samples.size(); ++index) {
    if (evaluation_->samples.name(index) == chosen_) kept = index;
  }
  fill(kept);
}

int64_t SampleList::current() const {
  const QModelIndex index = view_->currentIndex();
  return index.isValid() ? model_->sampleAt(index.row()) : -1;
}

void SampleList::fill(int64_t current) {
  const QScopedValueRollback filling(isFilling_, true);
  model_->setSamples(evaluation_, order_->value());
  view_->setCurrentIndex(current >= 0 ? model_->indexOf(current) : model_->index(0));
}

}  // namespace lowerdeck
