#include "ui/panels/tensor/tensor_viewer.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QRegularExpression>
#include <QScreen>
#include <QSpinBox>
#include <QStackedWidget>

#include "core/project/inspection/state_tensors.h"
#include "core/tensor/quantize.h"
#include "ui/panels/tensor/slice_bar.h"
#include "ui/panels/tensor/slice_view.h"
#include "ui/theme/divider.h"
#include "ui/theme/keyboard.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

int firstTensorOf(const std::vector<TensorSubject>& tensors, const QString& name) {
  auto first = std::ranges::find(tensors, name, &TensorSubject::name);
  if (first == tensors.end()) {
    first = std::ranges::max_element(tensors, {}, [](const TensorSubject& tensor) {
      return tensor.isConstant() ? tensor.after.value.constant.size() : 0;
    });
    if (!first->isConstant()) first = std::prev(tensors.end());
  }
  return static_cast<int>(first - tensors.begin());
}

// A picture-shaped activation starts at one channel, so that its heat map is a picture too.
Ints axesToFix(const TensorSubject& subject, const Shape& shape) {
  if (subject.isConstant() || shape.size() != 4) return {};
  const Timeline& timeline = subject.conversion->timeline;
  // What a rule put before a layer, such as a PAD, has the axis order of what it reads.
  const Graph graph = timeline.graphAt(subject.after.state);
  const Value* value = &subject.after.value;
  const auto isMoved = [&] {
    return !isIdentity(transposesSince(timeline, *value, timeline.source()));
  };
  while (!isMoved() && !timeline.source().findValue(value->id)) {
    const Node* producer = graph.producer(value->id);
    if (!producer || producer->inputs.empty() || !graph.findValue(producer->input(0))) break;
    value = graph.findValue(producer->input(0));
  }
  const bool hasMoved = isMoved();
  const bool channelsLast = hasMoved || timeline.source().info().format == ModelFormat::Tflite;
  const bool isPicture = shape[2] > 1 && shape[channelsLast ? 1 : 3] > 1;
  return isPicture ? Ints{0, channelsLast ? 3 : 1} : Ints();
}

QWidget* stripOf(std::initializer_list<QWidget*> widgets, const QWidget* stretching) {
  auto* strip = new QWidget;
  auto* row = new QHBoxLayout(strip);
  row->setContentsMargins(theme::kMargin, 6, theme::kMargin, 6);
  for (QWidget* widget : widgets) row->addWidget(widget, widget == stretching ? 1 : 0);
  return strip;
}

}  // namespace

const TensorSlice& TensorViewer::Request::whole() const {
  return version == Version::Before ? *tensors.before : tensors.after;
}

Result<std::pair<TensorSlice, std::optional<TensorSlice>>> TensorViewer::Request::cut(
    const std::vector<AxisRange>& ranges, const Task& task) const {
  TensorSlice slice = isNumeric(whole().elements.element()) ? whole().cut(ranges) : whole();
  std::optional<TensorSlice> before;
  if (version == Version::Difference) {
    slice = {TRY(differenceOf(tensors.before->cut(ranges), slice, task)), {}, ranges};
  } else if (codes && slice.quant) {
    slice.quant.reset();
  } else if (version == Version::After && tensors.linesUp()) {
    before = tensors.before->cut(ranges);
  }
  return std::pair(slice, before);
}

TensorViewer::TensorViewer(JobRunner& jobs, std::vector<TensorSubject> tensors, const QString& name,
                           QWidget* parent, int64_t sample)
    : QDialog(parent),
      tensors_(std::move(tensors)),
      chooser_(new QComboBox),
      version_(new ChoiceBox<Version>("Version", {{"After", Version::After},
                                                  {"Before", Version::Before},
                                                  {"After − before", Version::Difference}})),
      codes_(new ChoiceBox<bool>("Numbers", {{"Real numbers", false}, {"Integer codes", true}})),
      sample_(new QSpinBox),
      origin_(new ElidedLabel({}, theme::bodyFont(), theme::kMuted)),
      slices_(new SliceBar),
      status_(new ElidedLabel),
      saveWhole_(new QPushButton("Save as .npy…")),
      saveSlice_(new QPushButton("Save slice…")),
      placeholder_(new EmptyState),
      view_(new SliceView),
      pages_(new QStackedWidget),
      loadLane_(jobs, "Loading the tensor"),
      sliceLane_(jobs),
      saveLane_(jobs, "Saving the tensor") {
  setAttribute(Qt::WA_DeleteOnClose);
  pages_->addWidget(placeholder_);
  pages_->addWidget(view_);
  fillWith(*this, stackOf({makeControls(), dividerOf(Qt::Horizontal), pages_,
                           dividerOf(Qt::Horizontal), makeFooter()}));
  resize(QSize(1080, 760).boundedTo(screen()->availableSize() - QSize(40, 70)));
  addAction(makeCopyAction(this));
  addAction("Close", QKeySequence::Close, this, &QDialog::close);
  sample_->setMaximum(static_cast<int>(sample) + 1);
  sample_->setValue(sample_->maximum());
  chooser_->setCurrentIndex(firstTensorOf(tensors_, name));

  connect(chooser_, &QComboBox::activated, this, &TensorViewer::load);
  connect(sample_, &QSpinBox::valueChanged, this, &TensorViewer::load);
  connect(version_, &QComboBox::activated, this, &TensorViewer::showVersion);
  connect(codes_, &QComboBox::activated, this, &TensorViewer::showSlice);
  connect(slices_, &SliceBar::changed, this, &TensorViewer::showSlice);
  load();
}

QWidget* TensorViewer::makeControls() {
  chooser_->setAccessibleName("Tensor");
  for (const TensorSubject& tensor : tensors_) chooser_->addItem(tensor.name);
  sample_->setAccessibleName("Sample");
  sample_->setPrefix("Sample ");
  sample_->setRange(1, 1);
  sample_->setMinimumWidth(130);
  sample_->setKeyboardTracking(false);
  status_->setAccessibleName("Status");
  QWidget* choices = stripOf({chooser_, version_, codes_, sample_, origin_}, origin_);
  for (QWidget* choice : std::initializer_list<QWidget*>{version_, codes_, sample_}) choice->hide();
  auto* gap = new QWidget;
  return stackOf({choices, stripOf({new PlainLabel("Slice"), slices_, gap}, gap)});
}

QWidget* TensorViewer::makeFooter() {
  auto* close = new QPushButton("Close");
  for (QPushButton* button : {saveSlice_, saveWhole_, close}) button->setAutoDefault(false);
  connect(saveWhole_, &QPushButton::clicked, this, [this] { chooseFile(/*whole=*/true); });
  connect(saveSlice_, &QPushButton::clicked, this, [this] { chooseFile(/*whole=*/false); });
  connect(close, &QPushButton::clicked, this, &QDialog::close);
  return stripOf({status_, saveSlice_, saveWhole_, close}, status_);
}

const TensorSubject& TensorViewer::subject() const { return tensors_.at(chooser_->currentIndex()); }

TensorViewer::Request TensorViewer::request() const {
  return {*loaded_, version_->value(), codes_->value()};
}

void TensorViewer::load() {
  loaded_.reset();
  sliceLane_.drop();
  for (QPushButton* button : {saveSlice_, saveWhole_}) button->setEnabled(false);
  placeholder_->setText("Loading…");
  origin_->setText("Loading…");
  status_->clear();
  loadLane_.start([subject = subject(), sample = sample_->value() - 1](
                      const Task& task) { return loadTensors(subject, sample, task); },
                  [this](Result<TensorPair> tensors) {
                    tensors ? adopt(std::move(*tensors)) : showProblem(tensors.error());
                  });
}

void TensorViewer::adopt(TensorPair tensors) {
  loaded_ = std::move(tensors);
  sample_->setVisible(loaded_->sampleCount > 0);
  if (loaded_->sampleCount > 0) sample_->setMaximum(static_cast<int>(loaded_->sampleCount));
  version_->setVisible(loaded_->before.has_value());
  version_->setEnabledAt(Version::Difference, loaded_->linesUp());
  if (!loaded_->before || (version_->value() == Version::Difference && !loaded_->linesUp()))
    version_->setValue(Version::After);
  showVersion();
}

void TensorViewer::showVersion() {
  if (!loaded_) return;
  const Request asked = request();
  const TensorVersion& version =
      asked.version == Version::Before ? *subject().before : subject().after;
  QStringList parts{
      loaded_->sampleName, qText(version.value.name),
      version.state == 0 ? "in the source" : QString("after step %1").arg(version.state)};
  if (asked.version == Version::Before && !isIdentity(subject().transposes))
    parts << "in the later axis order";
  parts.removeAll(QString());
  origin_->setText(parts.join(" · "));
  codes_->setVisible(asked.whole().quant && asked.version != Version::Difference);
  const Shape& shape = asked.whole().elements.shape();
  slices_->setShape(shape, axesToFix(subject(), shape));
  saveWhole_->setEnabled(true);
  showSlice();
}

void TensorViewer::showSlice() {
  if (!loaded_) return;
  const Result<std::vector<AxisRange>> ranges = slices_->ranges();
  status_->setColor(theme::kBad);
  status_->setText(ranges ? QString() : qText(ranges.error().message));
  saveSlice_->setEnabled(ranges.has_value());
  if (!ranges) return sliceLane_.drop();
  sliceLane_.start(
      [asked = request(), ranges = *ranges](const Task& task) -> Result<SliceDigest> {
        auto [slice, before] = TRY(asked.cut(ranges, task));
        return digestOf(std::move(slice), std::move(before), task);
      },
      [this](Result<SliceDigest> digest) {
        if (!digest) return showProblem(digest.error());
        view_->setDigest(std::move(*digest));
        pages_->setCurrentWidget(view_);
      });
}

void TensorViewer::showProblem(const Error& error) {
  origin_->setText(qText(subject().after.value.name));
  placeholder_->setText(error.cancelled ? "Cancelled. Choose the tensor again to load it."
                                        : qText(error.message));
  pages_->setCurrentWidget(placeholder_);
}

void TensorViewer::chooseFile(bool whole) {
  auto* dialog = new QFileDialog(this, whole ? "Save the tensor" : "Save the slice", {},
                                 "NumPy arrays (*.npy)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("npy");
  dialog->selectFile(qText(subject().after.value.name).replace(QRegularExpression("\\W+"), "_") +
                     (whole ? ".npy" : "_slice.npy"));
  connect(dialog, &QDialog::accepted, this,
          [this, dialog, whole] { save(dialog->selectedFiles().value(0), whole); });
  dialog->open();
}

// It saves the numbers that are on show: the codes, or else what they stand for.
void TensorViewer::save(const QString& path, bool whole) {
  const Request asked = request();
  saveLane_.start(
      [asked, path, ranges = whole ? asked.whole().ranges : *slices_->ranges()](
          const Task& task) -> Result<bool> {
        const TensorSlice slice = TRY(asked.cut(ranges, task)).first;
        TRY(saveTensor(slice.quant ? dequantize(slice.elements, *slice.quant) : slice.elements,
                       path.toStdString()));
        return true;
      },
      [this, path](const Result<bool>& saved) {
        status_->setColor(saved ? theme::kGood : theme::kBad);
        status_->setText(saved ? "✓ Saved " + path
                               : "Nothing was saved: " + qText(saved.error().message));
      });
}

}  // namespace lowerdeck
