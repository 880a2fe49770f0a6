#include "ui/shell/samples_dialog.h"

#include <fmt/format.h>

#include <QFormLayout>
#include <QLineEdit>

#include <QPushButton>
#include "core/project/recipe_options.h"
#include "core/project/samples/checked_samples.h"
#include "core/samples/state_pairs.h"
#include "ui/models/scheme_names.h"
#include "ui/shell/path_field.h"
#include "ui/shell/sample_probe.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QString numbersText(const std::vector<double>& numbers) {
  return qText(fmt::format("{}", fmt::join(numbers, ", ")));
}

// An empty field means what its placeholder shows.
std::string valueOf(const QLineEdit& field) {
  const QString text = field.text().trimmed();
  return (text.isEmpty() ? field.placeholderText() : text).toStdString();
}

QString countOrNothing(int count) { return count > 0 ? QString::number(count) : QString(); }

void showProbe(PathField& field, const Result<SampleProbe>& probe) {
  QString text =
      probe ? probe->summary : qText(probe.error().message).replace("(Edit › Samples)", "below");
  if (const QString path = qText(field.path().string()) + ": "; text.startsWith(path))
    text.remove(0, path.size());
  field.setStatus(probe ? text : text.replace(0, 1, text.left(1).toUpper()), !probe);
}

}  // namespace

Result<void> readNormalization(const QLineEdit& mean, const QLineEdit& std, Recipe& recipe) {
  recipe.preprocessing.mean = recipe.preprocessing.std = {};
  for (const auto& [option, field] : {std::pair("mean", &mean), std::pair("std", &std)}) {
    const std::string text = field->text().trimmed().toStdString();
    if (!text.empty())
      TRY(setOption(recipe, option, text).context("{}", field->accessibleName().toStdString()));
  }
  return {};
}

SamplesDialog::SamplesDialog(Document& document, Precision precision, QWidget* parent)
    : RecipeDialog(document, "Samples", parent),
      precision_(precision),
      lane_(document.jobs()),
      rankLane_(document.jobs()) {
  addSources();
  const auto addRows = [this](bool shown, void (SamplesDialog::*add)()) {
    const int first = form().rowCount();
    (this->*add)();
    for (int row = first; row < form().rowCount(); ++row) form().setRowVisible(row, shown);
  };
  // Only what the model could take is asked for.
  const Graph& graph = document.conversion()->floatGraph;
  const bool takesPictures = std::ranges::any_of(graph.inputs(), [&](const Port& port) {
    return !graph.type(port.value).ranked ||
           (graph.type(port.value).rank() >= 3 &&
            (!isStatic(graph.shape(port.value))
                 ? graph.type(port.value).rank() == 4
                 : PictureLayout::of(InputSlot(graph, port), graph.info().format).has_value()));
  });
  addRows(takesPictures || document.recipe().preprocessing.isStated(),
          &SamplesDialog::addPreprocessing);
  addRows(!takesPictures || graph.inputs().size() > 1 || document.recipe().streaming != Streaming(),
          &SamplesDialog::addStreaming);
  addPreview();
  setMinimumWidth(720);
  connect(&document, &Document::conversionChanged, this, &SamplesDialog::edited);
}

void SamplesDialog::accept() {
  RecipeDialog::accept();
  if (result() == Accepted) document().rereadSamples();
}

PathField* SamplesDialog::addPath(const QString& label, const std::filesystem::path& path,
                                  const QString& hint) {
  auto* field = new PathField(label, path, hint);
  addRow(label, field);
  connect(field, &PathField::changed, this, &SamplesDialog::edited);
  return field;
}

void SamplesDialog::addSources() {
  const Recipe& recipe = document().recipe();
  addHeading("Data: a folder or a file of pictures, sound or arrays");
  const auto addData = [this](const QString& label, const auto& path, const QString& hint) {
    PathField* field = addPath(label, path, hint);
    field->addBrowseButton("Folder…", QFileDialog::Directory);
    field->addBrowseButton("File…", QFileDialog::ExistingFile,
                           "Arrays and sound (*.npy *.npz *.wav *.flac);;All files (*)");
    return field;
  };
  calibration_ = addData("Calibration", recipe.calibration, "Sets the activations' ranges");
  samples_ = addData("Samples", recipe.samples,
                     "Judge the result; without them the calibration data does");
  labels_ =
      addPath("Labels", recipe.labels, "Optional: classes, COCO JSON, or a folder of paired files");
  labels_->addBrowseButton("Folder…", QFileDialog::Directory);
  labels_->addBrowseButton("File…", QFileDialog::ExistingFile);
  classNames_ =
      addPath("Class names", recipe.classNames, "Optional: a text file with one on each line");
  classNames_->addBrowseButton("File…", QFileDialog::ExistingFile);
}

void SamplesDialog::addPreprocessing() {
  const Preprocessing& now = document().recipe().preprocessing;
  addHeading("Pictures become (pixel − mean) / std, with pixels from 0 to 255");
  std::vector<std::pair<QString, const Normalization*>> presets{{"None", nullptr}};
  for (const Normalization& preset : normalizations()) {
    presets.emplace_back(qText(preset.name + ": " + preset.description), &preset);
  }
  preset_ = new ChoiceBox<const Normalization*>("Preset", presets);
  connect(preset_, &QComboBox::activated, this, &SamplesDialog::takePreset);
  ranking_ = new ElidedLabel({}, theme::bodyFont(), theme::kMuted);
  ranking_->setAccessibleName("Best preset");
  addRow("Preset", stackOf({preset_, ranking_}));
  mean_ = addField("Mean", numbersText(now.mean), "not stated");
  std_ = addField("Std", numbersText(now.std), "not stated");
  for (QLineEdit* field : {mean_, std_}) field->setToolTip("One value, or one for each channel");
  bgr_ = addChoice<bool>("Channels", {{"Red, green, blue", false}, {"Blue, green, red", true}},
                         now.bgr);
  resize_ = addChoice<Resize>("Resize",
                              {{"Stretch", Resize::Stretch},
                               {"Crop the middle", Resize::Crop},
                               {"Letterbox", Resize::Letterbox}},
                              now.resize);
  interpolation_ = addChoice<Interpolation>("Interpolation",
                                            {{"Bilinear", Interpolation::Bilinear},
                                             {"Nearest", Interpolation::Nearest},
                                             {"Bicubic", Interpolation::Bicubic},
                                             {"Bilinear, as OpenCV", Interpolation::OpenCv}},
                                            now.interpolation);
  padValue_ = addField("Pad value", QString::number(now.padValue), "0");
  cropFrom_ = addField("Crop from", countOrNothing(now.shorterSide),
                       "Optional: the shorter side before the crop, such as 256");
  trusted_ = addChoice<bool>("If contradicted", {{"Stop", false}, {"Keep this mean and std", true}},
                             now.trusted);
  trusted_->setToolTip("What happens if the model clearly works better with another preset");
}

void SamplesDialog::addStreaming() {
  const Streaming& now = document().recipe().streaming;
  addHeading("Sound and frames");
  sampleRate_ = addField("Sample rate", countOrNothing(now.sampleRate),
                         "In hertz. Without it, that of the files");
  hop_ = addField("Hop", countOrNothing(now.hop),
                  "From one frame's start to the next. Without it, a file is one sample");
  states_ = addField("State", qText(statePairsText(now.states)),
                     "Outputs that are fed back: INPUT=OUTPUT, …");
  const QString suggested =
      qText(statePairsText(suggestStatePairs(document().conversion()->floatGraph)));
  if (suggested.isEmpty()) return;
  auto* use = new QPushButton("Use these");
  use->setAutoDefault(false);
  connect(use, &QPushButton::clicked, this, [this, suggested] { states_->setText(suggested); });
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  layout->addWidget(
      new ElidedLabel("These look like state: " + suggested, theme::bodyFont(), theme::kMuted), 1);
  layout->addWidget(use);
  addRow({}, row);
}

void SamplesDialog::takePreset() {
  const Normalization preset = preset_->value() ? *preset_->value() : Normalization();
  mean_->setText(numbersText(preset.mean));
  std_->setText(numbersText(preset.std));
  if (preset.bgr) bgr_->setValue(true);
  edited();
}

void SamplesDialog::rankPresets(const Recipe& recipe) {
  SampleSource source = recipe.judgingSource();
  source.preprocessing.mean = source.preprocessing.std = {};
  if (document().isConverting() || std::exchange(ranked_, source) == source) return;
  ranking_->setText({});
  if (source.path.empty()) return rankLane_.drop();
  rankLane_.start(
      [source, conversion = document().conversion()](const Task& task) {
        return rankNormalizations(source, *conversion, task);
      },
      [this](const Result<std::vector<RankedNormalization>>& ranking) {
        if (!ranking || ranking->empty()) return;
        const auto& [best, evidence] = ranking->front();
        ranking_->setText(qText(fmt::format("Best fit: {} ({}).", best->name, evidence.text())));
        ranking_->setToolTip(plainToolTip(qText(rankingText(*ranking))));
      });
}

void SamplesDialog::addPreview() {
  auto* strip = new QWidget;
  auto* row = new QHBoxLayout(strip);
  row->setContentsMargins(0, 6, 0, 4);
  for (int i = 0; i < SampleProbe::kPictures; ++i) {
    auto* picture = new QLabel;
    picture->setAccessibleName(QString("Preview %1").arg(i + 1));
    picture->setFixedSize(SampleProbe::kPictureSide, SampleProbe::kPictureSide);
    picture->setAlignment(Qt::AlignCenter);
    picture->setObjectName("thumbnail");
    row->addWidget(picture);
    pictures_.push_back(picture);
  }
  row->addStretch();
  values_ = new ElidedLabel({}, theme::bodyFont(), theme::kMuted);
  values_->setAccessibleName("Input values");
  addRow("Preview", stackOf({strip, values_}));
}

Result<Recipe> SamplesDialog::readForm() const {
  Recipe recipe = document().recipe();
  recipe.quantize = precision_;
  recipe.calibration = calibration_->path();
  recipe.samples = samples_->path();
  recipe.labels = labels_->path();
  TRY(readNormalization(*mean_, *std_, recipe));
  recipe.preprocessing.trusted = trusted_->value();
  TRY(setOption(recipe, "pad-value", valueOf(*padValue_)).context("Pad value"));
  recipe.classNames = classNames_->path();
  for (const auto& [option, field] :
       {std::pair("crop-from", cropFrom_), std::pair("sample-rate", sampleRate_),
        std::pair("hop", hop_)}) {
    const std::string text = field->text().trimmed().toStdString();
    TRY(setOption(recipe, option, text.empty() ? "0" : text)
            .context("{}", field->accessibleName().toStdString()));
  }
  recipe.streaming.states.clear();
  for (const QString& pair : states_->text().split(',', Qt::SkipEmptyParts)) {
    const QString text = pair.trimmed().replace(QRegularExpression(R"(\s*=\s*)"), "=");
    if (!text.isEmpty()) TRY(setOption(recipe, "state", text.toStdString()).context("State"));
  }
  recipe.preprocessing.bgr = bgr_->value();
  recipe.preprocessing.resize = resize_->value();
  recipe.preprocessing.interpolation = interpolation_->value();
  return recipe;
}

void SamplesDialog::edited() {
  padValue_->setEnabled(resize_->value() == Resize::Letterbox);
  cropFrom_->setEnabled(resize_->value() == Resize::Crop);
  const std::optional<Recipe> recipe = validate();
  if (!recipe) return lane_.drop();
  preset_->setValue(nullptr);
  for (const Normalization& preset : normalizations()) {
    if (preset.appliedTo(recipe->preprocessing) == recipe->preprocessing)
      preset_->setValue(&preset);
  }
  rankPresets(*recipe);

  using Probes = std::pair<Result<SampleProbe>, Result<SampleProbe>>;
  lane_.start(
      [recipe = *recipe, graph = document().conversion()->floatGraph](const Task& task) {
        // The labels belong to whichever set judges.
        const bool isJudged = recipe.samples.empty();
        return Result<Probes>(
            Probes(probeSamples(isJudged ? recipe.judgingSource() : recipe.calibrationSource(),
                                graph, task),
                   probeSamples(isJudged ? SampleSource() : recipe.judgingSource(), graph, task)));
      },
      [this](const Result<Probes>& probes) {
        if (!probes) return showProbes(Failure(probes.error()), SampleProbe());
        showProbes(probes->first, probes->second);
      });
}

void SamplesDialog::showProbes(const Result<SampleProbe>& calibration,
                               const Result<SampleProbe>& samples) {
  showProbe(*calibration_, calibration);
  showProbe(*samples_, samples);
  if (needsSamples(precision_) && calibration_->path().empty()) {
    calibration_->setStatus(precisionName(precision_) +
                                " needs these: 100 or so typical inputs, with no labels needed.",
                            false);
  }
  const QString labelProblem = calibration.value_or(SampleProbe()).labelProblem +
                               samples.value_or(SampleProbe()).labelProblem;
  labels_->setStatus(labelProblem, true);
  setAcceptable(calibration && samples && labelProblem.isEmpty());

  const bool judged = samples && !samples->summary.isEmpty();
  const SampleProbe shown = judged ? *samples : calibration.value_or(SampleProbe());
  for (size_t i = 0; i < pictures_.size(); ++i) {
    pictures_[i]->setPixmap(i < shown.pictures.size() ? QPixmap::fromImage(shown.pictures[i])
                                                      : QPixmap());
  }
  values_->setText(shown.values);
  // A message may have grown.
  resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

}  // namespace lowerdeck
