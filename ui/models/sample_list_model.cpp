#include "ui/models/sample_list_model.h"

#include <map>
#include <numeric>

#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

namespace {

// On a scale of the root, so that quiet sound shows too.
QImage waveformOf(const std::vector<float>& sound, int side) {
  QImage image(side, side, QImage::Format_ARGB32);
  image.fill(Qt::transparent);
  const int64_t size = std::ssize(sound);
  for (int x = 0; x < side; ++x) {
    const int64_t first = x * size / side;
    const auto [low, high] = std::minmax_element(
        sound.begin() + first, sound.begin() + std::max((x + 1) * size / side, first + 1));
    const auto rowOf = [&](float value) {
      const float height = std::copysign(std::sqrt(std::fmin(std::abs(value), 1.0F)), value);
      return qRound((1 - height) / 2 * static_cast<float>(side - 1));
    };
    for (int y = rowOf(std::max(*high, 0.0F)); y <= rowOf(std::min(*low, 0.0F)); ++y)
      image.setPixel(x, y, 0xFF000000 | theme::kBar.light);
  }
  return image;
}

}  // namespace

QImage imageOf(const Picture& rgb) {
  const std::vector<uint8_t> bytes(rgb.pixels.begin(), rgb.pixels.end());
  return QImage(bytes.data(), static_cast<int>(rgb.width), static_cast<int>(rgb.height),
                3 * rgb.width, QImage::Format_RGB888)
      .copy();
}

QImage thumbnailOf(const SampleSet& samples, int64_t sample, int side) {
  if (samples.sampleRate() > 0) {
    const Result<std::vector<float>> sound = samples.soundOf(sample);
    return sound ? waveformOf(*sound, side) : QImage();
  }
  const std::optional<Picture> picture = samples.preview(sample);
  return picture
             ? imageOf(*picture).scaled(side, side, Qt::KeepAspectRatio, Qt::SmoothTransformation)
             : QImage();
}

SampleListModel::SampleListModel(JobRunner& jobs, QObject* parent)
    : QAbstractListModel(parent), loadSoon_(new QTimer(this)), lane_(jobs) {
  loadSoon_->setSingleShot(true);
  connect(loadSoon_, &QTimer::timeout, this, &SampleListModel::loadWanted);
}

void SampleListModel::setSamples(std::shared_ptr<const Evaluation> evaluation, Order order) {
  beginResetModel();
  if (evaluation != evaluation_) thumbnails_.clear();
  evaluation_ = std::move(evaluation);
  lane_.drop();
  wanted_.clear();
  samples_.resize(evaluation_ ? evaluation_->samples.size() : 0);
  std::iota(samples_.begin(), samples_.end(), 0);
  if (order == Order::WorstFirst && evaluation_)
    samples_ = evaluation_->comparison.samplesWorstFirst();
  endResetModel();
}

QModelIndex SampleListModel::indexOf(int64_t sample) const {
  return index(static_cast<int>(std::ranges::find(samples_, sample) - samples_.begin()));
}

int SampleListModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(samples_.size());
}

QVariant SampleListModel::data(const QModelIndex& index, int role) const {
  const int64_t sample = sampleAt(index.row());
  const SampleSet& samples = evaluation_->samples;
  switch (role) {
    case Qt::DisplayRole:
      return qText(samples.name(sample));
    case Qt::DecorationRole:
      return thumbnail(sample);
    case Qt::ToolTipRole: {
      QStringList lines{qText(samples.name(sample))};
      if (const auto label = samples.label(sample))
        lines << "label: " + qText(samples.className(*label));
      if (answersOf(sample)) lines << "float → converted: " + answerText(sample);
      return plainToolTip(lines.join('\n'));
    }
    case kAnswerRole:
      return answerText(sample);
    case kHarmedRole:
      return evaluation_->comparison.scores[sample].isHarmed;
    default:
      return {};
  }
}

const SampleAnswers* SampleListModel::answersOf(int64_t sample) const {
  const std::vector<SampleAnswers>& answers = evaluation_->comparison.answers;
  return answers.empty() ? nullptr : &answers[sample];
}

QString SampleListModel::answerText(int64_t sample) const {
  const SampleAnswers* answers = answersOf(sample);
  if (!answers) return qText(evaluation_->comparison.scores[sample].text);
  const SampleSet& samples = evaluation_->samples;
  return qText(samples.className(answers->floatAnswer)) + " → " +
         qText(samples.className(answers->convertedAnswer));
}

QImage SampleListModel::thumbnail(int64_t sample) const {
  if (const QImage* known = thumbnails_[sample]) return *known;
  wanted_.insert(sample);
  loadSoon_->start();
  return {};
}

void SampleListModel::loadWanted() {
  if (wanted_.empty() || lane_.isRunning()) return;
  constexpr int kSide = 96;  // Twice the size in the list, for dense screens.
  using Thumbnails = std::map<int64_t, QImage>;
  lane_.start(
      [samples = evaluation_->samples, wanted = wanted_](const Task& task) -> Result<Thumbnails> {
        Thumbnails loaded;
        for (const int64_t sample : wanted) {
          TRY(task.report("Reading pictures"));
          loaded[sample] = thumbnailOf(samples, sample, kSide);
        }
        return loaded;
      },
      [this](const Result<Thumbnails>& loaded) {
        if (!loaded) return;
        for (const auto& [sample, image] : *loaded) thumbnails_.insert(sample, new QImage(image));
        // The view asks again for those that it still shows.
        wanted_.clear();
        emit dataChanged(index(0), index(rowCount() - 1), {Qt::DecorationRole});
      });
}

}  // namespace lowerdeck
